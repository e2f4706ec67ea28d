// Asks for a kernel's short loops of constant length to be unrolled in full. The private arrays that they
// index then become registers, and their accesses can be merged.
//
// Legal for any loop, because it only sets metadata, and LLVM's unroller checks legality. PoCL has Clang mark
// every loop as not to be unrolled. "#pragma nounroll" leaves the same mark, so it is overridden too.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/IntrinsicInst.h>

#include "../kernel.hpp"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

void unroll_if_short(Loop& loop, ScalarEvolution& evolution) {
  constexpr unsigned kMaxIterations = 32;
  constexpr size_t kMaxInstructions = 640;
  const unsigned iterations = evolution.getSmallConstantTripCount(&loop);
  if (!loop.isInnermost() || work_item_trips(loop) || iterations == 0 || iterations > kMaxIterations) return;

  size_t size = 0;
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& instruction : *block) {
      // Each copy of a barrier would add a region, and each copy of a call may still be inlined.
      if (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction) && !is_rare_call(instruction))
        return;
      size += isa<DbgInfoIntrinsic>(instruction) ? 0 : 1;
    }
  if (size * iterations > kMaxInstructions) return;

  LLVMContext& context = loop.getHeader()->getContext();
  MDNode* full = MDNode::get(context, MDString::get(context, "llvm.loop.unroll.full"));
  loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {"llvm.loop.unroll."}, {full}));
}

}  // namespace clbootstrap
