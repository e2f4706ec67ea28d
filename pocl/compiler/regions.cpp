#include "regions.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

#include "kernel.hpp"

namespace clbootstrap {
using namespace llvm;

Regions::Regions(Function& kernel) {
  SmallPtrSet<BasicBlock*, 16> starts;
  starts.insert(kernel.getEntryBlock().getSingleSuccessor());
  for (Instruction* barrier : barriers_of(kernel)) {
    starts.insert(barrier->getParent()->splitBasicBlock(barrier, "after_barrier"));
    barrier->eraseFromParent();
  }
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel))
    if (starts.contains(block)) {
      starts_[block] = size();
      regions_.emplace_back().blocks.insert(block);
    }

  for (Region& region : regions_)
    for (size_t next = 0; next < region.blocks.size(); ++next) {
      BasicBlock* block = region.blocks[next];
      if (isa<ReturnInst>(block->getTerminator())) region.exits.insert(size());
      for (BasicBlock* successor : successors(block)) {
        if (const auto other = starting_at(successor))
          region.exits.insert(*other);
        else
          region.blocks.insert(successor);
      }
    }
}

std::optional<unsigned> Regions::starting_at(const BasicBlock* block) const {
  const auto found = starts_.find(block);
  if (found == starts_.end()) return std::nullopt;
  return found->second;
}

}  // namespace clbootstrap
