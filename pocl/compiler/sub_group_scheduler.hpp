// Says which work-items run which region next, where the sub-groups of a work-group go their own ways.
//
// It works in rounds. In each, every sub-group runs the earliest region at which any of its work-items waits.
// So work-items that have parted meet again at the first barrier that they share, and no sub-group keeps
// another from going on. A work-item that has yielded runs in every round. A work-group's barrier is passed
// only when nobody waits at any other kind.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <vector>

namespace clbootstrap {

class SubGroupScheduler {
 public:
  static bool is_needed(llvm::Function& kernel);

  // Adds a sub-group's barrier to the end of each loop that has one.
  explicit SubGroupScheduler(llvm::Function& kernel);

  // All of them. The regions must be numbered in this order.
  std::vector<llvm::Instruction*> barriers() const { return barriers_; }

  // Returns the group array in which each work-item must record where it waits.
  llvm::AllocaInst* add_storage(llvm::IRBuilder<>& entry);
  // `starts` are those of the regions, and last the kernel's end.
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
