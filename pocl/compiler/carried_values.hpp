// Finds a home for all that a work-item keeps from one region to the next.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "divergence.hpp"
#include "regions.hpp"

namespace clbootstrap {

// Where values wait at a barrier. At each barrier it holds at most one.
struct Slot {
  // One copy serves the whole work-group.
  bool uniform;
  // Each work-item has a copy, but they seldom differ.
  bool likely_uniform;
  llvm::Type* type;
  // For each region, the variable whose value the slot holds when it starts, or null.
  std::vector<llvm::AllocaInst*> occupants;
};

// Afterwards, no value of one region is used in another. Each of those that were is either computed anew, or
// goes through a variable that is an occupant of a slot. Private variables that outlive a region have become
// elements of group arrays.
//
// `divergence` is null if work-items may be at different barriers; then no slot is uniform, and `guess`
// says which are likely to be.
std::vector<Slot> carry_values(llvm::Function& kernel, const Regions& regions, const Divergence* divergence,
                               const Divergence* guess);

// The work-item's index in a group array, from its local IDs.
llvm::Value* linear_id(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> ids);

// `array` is from add_group_array.
llvm::Value* element_address(llvm::IRBuilder<>& builder, llvm::AllocaInst* array, llvm::Value* index);

}  // namespace clbootstrap
