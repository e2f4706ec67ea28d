#include "regions.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

#include "kernel.hpp"

namespace clbootstrap {
using namespace llvm;

std::vector<Instruction*> barriers_in_program_order(Function& kernel) {
  std::vector<Instruction*> barriers;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel))
    copy_if(make_pointer_range(*block), std::back_inserter(barriers),
            [](const Instruction* instruction) { return is_barrier(*instruction); });
  return barriers;
}

Regions::Regions(Function& kernel, ArrayRef<Instruction*> barriers) {
  const auto add_region = [&](BasicBlock* start) {
    starts_[start] = size();
    regions_.emplace_back().blocks.insert(start);
  };
  add_region(kernel.getEntryBlock().getSingleSuccessor());
  for (Instruction* barrier : barriers) {
    add_region(barrier->getParent()->splitBasicBlock(barrier, "after_barrier"));
    barrier->eraseFromParent();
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
