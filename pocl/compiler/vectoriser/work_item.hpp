// One trip of a work-item loop, copied into a function of its own and brought into the form that the
// vectoriser reads. That function is never run.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PassManager.h>

namespace llvm {
class Loop;
}

namespace clbootstrap {

struct WorkItem {
  // Its first arguments are the local ID that the loop counts, the work-item's lane, and the number of lanes.
  enum { kId, kLane, kWidth, kFirstInput };
  llvm::Function* function = nullptr;
  // The kernel's values that the other arguments stand for.
  llvm::SmallVector<llvm::Value*, 16> inputs;

  // Null for any other value of the function.
  llvm::Value* input_for(const llvm::Value* value) const {
    const auto* argument = llvm::dyn_cast<llvm::Argument>(value);
    if (argument == nullptr || argument->getArgNo() < kFirstInput) return nullptr;
    return inputs[argument->getArgNo() - kFirstInput];
  }
};

// Why a loop stays as it is; null if nothing stands in the way.
using Obstacle = const char*;

// The steps, in order. Once the first has set `function`, the caller must erase it.

// `loop` is as work_item_loops.cpp wrote it. Its private variables become the function's own.
Obstacle copy_work_item(const llvm::Loop& loop, WorkItem& item);
// Inlines all calls, and leaves only plain branches, and loops in LLVM's simplified and closed forms.
Obstacle flatten(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
// Code for GPUs makes `local` memory volatile for work-items in lock step, which is just what vector code
// gives it. Only a load in a loop stays volatile, since it may be waiting.
void make_local_accesses_plain(const WorkItem& item, llvm::FunctionAnalysisManager& analyses);
// Whether work-items may run the function in lock step, and all of it is understood.
Obstacle find_obstacle(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

// The instruction that is the obstacle, or else the loop's first line. Null without debug information.
const llvm::DILocation* place_of_obstacle(const llvm::Loop& loop, Obstacle obstacle);

}  // namespace clbootstrap
