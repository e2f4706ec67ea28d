// Emits the code that decides which work-items run which region next, for kernels whose sub-groups may
// diverge.
//
// It works in rounds. In each, every sub-group runs the earliest region for which any of its work-items
// waits. So diverged work-items reconverge at the first barrier that they share, and no sub-group blocks
// another. A work-item that has yielded runs in every round. A work-group barrier is passed only when no
// work-item waits at any other kind.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <vector>

namespace clbootstrap {

class SubGroupScheduler {
 public:
  static bool is_needed(llvm::Function& kernel);

  // Adds a sub-group's barrier to the end of each loop that has one.
  explicit SubGroupScheduler(llvm::Function& kernel);

  // Returns all barriers. The regions must be numbered in this order.
  std::vector<llvm::Instruction*> barriers() const { return barriers_; }

  // Returns the group array in which each work-item must record where it waits.
  llvm::AllocaInst* add_storage(llvm::IRBuilder<>& entry);
  // `starts` holds the first block of each region, followed by the kernel's exit block.
  void write(llvm::ArrayRef<llvm::BasicBlock*> starts);

  // A work-item runs the region if its element of this array holds the region's number.
  llvm::AllocaInst* records_for(unsigned region) const {
    return region <= last_in_rounds_ ? turns_ : waits_at_;
  }
  llvm::BasicBlock* block_after(unsigned region) const {
    return after_[region <= last_in_rounds_ ? region : 0];
  }

 private:
  llvm::Value* write_turns(llvm::IRBuilder<>& builder);

  llvm::Function& kernel_;
  std::vector<llvm::Instruction*> barriers_;
  // The regions after yields come first, and then those after the barriers of sub-groups.
  unsigned last_yield_ = 0;
  unsigned last_in_rounds_ = 0;
  llvm::Value* items_ = nullptr;
  llvm::AllocaInst* waits_at_ = nullptr;
  // For each work-item, the region that it runs in this round, or 0.
  llvm::AllocaInst* turns_ = nullptr;
  // For each region, whether it is some sub-group's earliest.
  llvm::AllocaInst* wanted_ = nullptr;
  std::vector<llvm::BasicBlock*> after_;
};

}  // namespace clbootstrap
