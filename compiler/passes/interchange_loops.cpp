// Puts a barrier into a kernel's own loop, so that the work-item loop ends up inside it and can be
// vectorised.
//
// Legal because every work-item runs the loop equally often, even if the kernel has a data race, and none can
// hold a lock there. The barrier then only picks one of the orders that OpenCL allows.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include "../divergence.hpp"
#include "../kernel.hpp"
#include "../private_memory.hpp"
#include "../switches.h"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

constexpr uint64_t kLeastInterchangeWidth = 8;
// Each work-item then needs its own copy of the private variables that outlive an iteration.
constexpr uint64_t kMostInterchangeBytes = 1024;

bool all_run_it_together(const Loop& loop, const Divergence& divergence) {
  const BasicBlock* latch = loop.getLoopLatch();
  return latch != nullptr && loop.getExitingBlock() == latch && isa<BranchInst>(latch->getTerminator()) &&
         divergence.is_uniform(loop.getHeader()) && divergence.is_uniform(latch->getTerminator()) &&
         !divergence.follows_atomic(&loop.getHeader()->front());
}

// Neighbours must touch the same or neighbouring elements: otherwise the kernel's own order suits the cache
// better.
bool would_vectorise_well(const Loop& loop, const Divergence& divergence) {
  bool varies = false;
  for (BasicBlock* block : loop.blocks())
    for (Instruction& instruction : *block) {
      if (isa<DbgInfoIntrinsic>(instruction)) continue;
      if (instruction.isAtomic() || instruction.isVolatile() || instruction.getType()->isVectorTy() ||
          isa<SwitchInst, ExtractElementInst>(instruction))
        return false;
      if (const auto* call = dyn_cast<CallBase>(&instruction))
        if (!isTriviallyVectorizable(call->getIntrinsicID()) && !is_maths_choice(*call)) return false;
      varies |= !divergence.is_uniform(&instruction);
      Value* address = getLoadStorePointerOperand(&instruction);
      if (address == nullptr) continue;
      const Stride stride = stride_of(address, divergence);
      if (stride == Stride::kOther || (stride == Stride::kSame && isa<StoreInst>(instruction))) return false;
    }
  return varies;
}

}  // namespace

bool interchange_loops(Function& kernel, FunctionAnalysisManager& analyses) {
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(kernel);
  if (loops.empty() || fixed_local_size(*kernel.getParent(), 0) < kLeastInterchangeWidth ||
      frame_bytes(kernel) > kMostInterchangeBytes || is_skipped("uniform-barriers"))
    return false;

  // With a barrier that may part the work-items, each keeps its own loop counter, and nothing is gained.
  const Divergence race_free(kernel, Divergence::Memory::kRaceFree);
  for (const Instruction* barrier : barriers_of(kernel))
    if (!race_free.is_uniform(barrier->getParent())) return false;

  const Divergence certain(kernel, Divergence::Memory::kUnknown);
  SmallVector<BasicBlock*, 4> headers;
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (loop->isInnermost() && all_run_it_together(*loop, certain) && would_vectorise_well(*loop, certain))
      headers.push_back(loop->getHeader());
  for (BasicBlock* header : headers) add_barrier_at_start(*header);
  return !headers.empty();
}

}  // namespace clbootstrap
