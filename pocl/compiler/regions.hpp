// Splits a kernel at its barriers into parallel regions.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>

#include <optional>
#include <vector>

namespace clbootstrap {

// The blocks that a work-item may run from one barrier, or the kernel's start, to the next barrier. Regions
// may overlap.
struct Region {
  // The first block is the region's entry. It has no PHI node, and only a barrier leads to it.
  llvm::SmallSetVector<llvm::BasicBlock*, 8> blocks;
  // The regions that may come next; Regions::size() stands for the kernel's end.
  llvm::SmallSetVector<unsigned, 2> exits;
};

// The order is reverse post-order, which ignores back edges.
std::vector<llvm::Instruction*> barriers_in_program_order(llvm::Function& kernel);

class Regions {
 public:
  // Region 0 starts the kernel, and one follows each barrier, in their order. Removes the barriers. The entry
  // block is in no region.
  Regions(llvm::Function& kernel, llvm::ArrayRef<llvm::Instruction*> barriers);

  unsigned size() const { return regions_.size(); }
  const Region& operator[](unsigned number) const { return regions_[number]; }
  std::optional<unsigned> starting_at(const llvm::BasicBlock* block) const;

 private:
  std::vector<Region> regions_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> starts_;
};

}  // namespace clbootstrap
