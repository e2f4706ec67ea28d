// Finds the values and blocks that are the same for all work-items of a work-group. What it cannot show to be
// uniform is not, and that includes all that is added to the function later. A work-item that takes a way on
// which no barrier follows has left the group, and no longer counts.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/PostDominators.h>

namespace clbootstrap {

class Divergence {
 public:
  // A branch that decides whether a barrier is reached is nearly always uniform in fact. What is found by
  // assuming so is only a guess.
  enum class BarrierBranches { kAsFound, kAssumedUniform };

  Divergence(llvm::Function& kernel, BarrierBranches barrier_branches);

  // For a block: all work-items run it equally often, and in step with their other uniform blocks.
  bool is_uniform(const llvm::Value* value) const;

  // Whether some work-items may leave while others go on to a barrier.
  bool has_leavers() const { return !partings_.empty(); }

  // Whether the paths from `fork` can pass a barrier before they meet again.
  bool decides_on_barrier(llvm::BasicBlock* fork) const;
  // Where all paths from `fork` meet again; null if they do not.
  llvm::BasicBlock* join_of(llvm::BasicBlock* fork) const;

 private:
  // The blocks on the paths from `fork`, without their join. They include the fork if it ends a loop.
  llvm::SmallPtrSet<llvm::BasicBlock*, 16> blocks_under(llvm::BasicBlock* fork) const;
  void find_what_follows_atomics(llvm::Function& kernel);
  void find_what_leads_to_barriers(llvm::Function& kernel);
  void part_at(llvm::BasicBlock* fork);
  bool stays_uniform(const llvm::Instruction& instruction) const;
  bool reads_one_value(const llvm::LoadInst& load) const;

  llvm::PostDominatorTree post_dominators_;
  BarrierBranches barrier_branches_;
  llvm::SmallPtrSet<const llvm::Value*, 32> uniform_;
  // An atomic or volatile access may have run since the last barrier. Work-items can then hand each other
  // data, or a lock, without a race.
  llvm::SmallPtrSet<const llvm::Instruction*, 32> after_atomic_;
  llvm::SmallPtrSet<const llvm::Instruction*, 8> may_race_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 8> with_barrier_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> before_barrier_;
  // The divergent forks with only one way to a barrier.
  llvm::SmallPtrSet<const llvm::BasicBlock*, 4> partings_;
};

}  // namespace clbootstrap
