// Saves and restores the values and private variables that are live across a barrier.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "divergence.hpp"
#include "regions.hpp"

namespace clbootstrap {

// Storage for values that are live across barriers. At each barrier it holds at most one value.
struct SpillSlot {
  // One copy serves the whole work-group.
  bool uniform;
  // Each work-item has a copy, but the copies rarely differ.
  bool likely_uniform;
  llvm::Type* type;
  // For each region, the variable whose value the slot holds when it starts, or null.
  std::vector<llvm::AllocaInst*> variable_at;
};

// Afterwards, no SSA value of one region is used in another. Each such value is either rematerialised, or
// goes through a variable that belongs to a slot. Private variables that outlive a region become elements of
// group arrays.
//
// `divergence` is null if work-items may be at different barriers. Then no slot is uniform, and `optimistic`
// says which are likely to be.
std::vector<SpillSlot> spill_live_values(llvm::Function& kernel, const Regions& regions,
                                         const Divergence* divergence, const Divergence* optimistic);

// The work-item's index in a group array, from its local IDs.
llvm::Value* linear_id(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> ids);

// `array` is from add_group_array.
llvm::Value* element_address(llvm::IRBuilder<>& builder, llvm::AllocaInst* array, llvm::Value* index);

}  // namespace clbootstrap
