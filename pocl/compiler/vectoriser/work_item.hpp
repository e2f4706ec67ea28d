// Outlines one iteration of a work-item loop into its own function, and canonicalises it for the vectoriser.
// That function is only analysed and never run. legality.cpp has the checks that it can be vectorised.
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

  // Returns the kernel's value that an argument stands for, or null for any other value.
  llvm::Value* input_for(const llvm::Value* value) const {
    const auto* argument = llvm::dyn_cast<llvm::Argument>(value);
    if (argument == nullptr || argument->getArgNo() < kFirstInput) return nullptr;
    return inputs[argument->getArgNo() - kFirstInput];
  }
};

// Why a loop is not vectorised, or null if nothing prevents it.
using BailoutReason = const char*;

// The steps follow in their order. Once outline_work_item() has set `function`, the caller must erase it.
// `loop` must be as work_item_loops.cpp emitted it. Its private variables become the function's own.

// `loop` is as work_item_loops.cpp wrote it. Its private variables become the function's own.
BailoutReason outline_work_item(const llvm::Loop& loop, WorkItem& item);
// Inlines all calls, lowers switches to branches, and puts loops in LoopSimplify and LCSSA form.
BailoutReason flatten(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
// Drops `volatile` from accesses to `local` memory. GPU code uses it to rely on lock-step execution, which
// vector code provides anyway. A load in a loop stays volatile, because it may be a spin wait.
void make_local_accesses_plain(const WorkItem& item, llvm::FunctionAnalysisManager& analyses);

}  // namespace clbootstrap
