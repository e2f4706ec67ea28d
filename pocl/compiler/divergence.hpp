// Uniformity analysis: finds the values and blocks that are the same for all work-items of a work-group. It
// is conservative: anything not proven uniform is divergent, including code that is added later. A work-item
// that takes a path with no further barrier has exited early, and no longer counts.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/PostDominators.h>

namespace clbootstrap {

class Divergence {
 public:
  // In practice, a branch that controls a barrier is nearly always uniform. kAssumedUniform assumes so, and
  // its results may be used only as hints.
  enum class BarrierBranches { kAsFound, kAssumedUniform };

  Divergence(llvm::Function& kernel, BarrierBranches barrier_branches);

  // A block is uniform if all work-items run it equally often, and in the same order relative to the other
  // uniform blocks.
  bool is_uniform(const llvm::Value* value) const;

  // Whether some work-items may exit while others go on to a barrier.
  bool has_early_exits() const { return !early_exit_branches_.empty(); }

  // Whether the paths from `branch_block` can pass a barrier before they reconverge.
  bool controls_barrier(llvm::BasicBlock* branch_block) const;
  // Returns the block where all paths from `branch_block` reconverge, or null.
  llvm::BasicBlock* join_of(llvm::BasicBlock* branch_block) const;

 private:
  // Returns the blocks between `branch_block` and its join, without the join. They include `branch_block`
  // itself if it controls a loop.
  llvm::SmallPtrSet<llvm::BasicBlock*, 16> control_dependent_blocks(llvm::BasicBlock* branch_block) const;
  void find_what_follows_atomics(llvm::Function& kernel);
  void find_what_leads_to_barriers(llvm::Function& kernel);
  void mark_divergent_branch(llvm::BasicBlock* branch_block);
  bool stays_uniform(const llvm::Instruction& instruction) const;
  bool reads_one_value(const llvm::LoadInst& load) const;

  llvm::PostDominatorTree post_dominators_;
  BarrierBranches barrier_branches_;
  llvm::SmallPtrSet<const llvm::Value*, 32> uniform_;
  // The instructions before which an atomic or volatile access may have run since the last barrier.
  // Work-items can then pass each other data, or a lock, without a race.
  llvm::SmallPtrSet<const llvm::Instruction*, 32> after_atomic_;
  llvm::SmallPtrSet<const llvm::Instruction*, 8> may_race_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 8> with_barrier_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> before_barrier_;
  // The divergent branches of which only one successor leads to a barrier.
  llvm::SmallPtrSet<const llvm::BasicBlock*, 4> early_exit_branches_;
};

}  // namespace clbootstrap
