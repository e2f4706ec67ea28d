// Asks for a kernel's short loops of constant length to be unrolled in full. The private arrays that they
// index then become registers, and their accesses can be merged.
//
// Legal because LLVM's unroller decides that. PoCL has Clang mark every loop as not to be unrolled;
// "#pragma nounroll" leaves the same mark, and is overridden too.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/IntrinsicInst.h>

#include "../kernel.hpp"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

void unroll_if_short(Loop& loop, ScalarEvolution& evolution) {
  constexpr unsigned kMostIterations = 32;
  constexpr size_t kMostInstructions = 640;
  const unsigned iterations = evolution.getSmallConstantTripCount(&loop);
  if (!loop.isInnermost() || work_item_trips(loop) || iterations == 0 || iterations > kMostIterations) return;

  size_t size = 0;
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& instruction : *block) {
      // Each copy of a barrier would be another region, and each of a call may yet be inlined.
      if (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction) && !is_rare_call(instruction))
        return;
      size += isa<DbgInfoIntrinsic>(instruction) ? 0 : 1;
    }
  if (size * iterations > kMostInstructions) return;

  LLVMContext& context = loop.getHeader()->getContext();
  MDNode* full = MDNode::get(context, MDString::get(context, "llvm.loop.unroll.full"));
  loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {"llvm.loop.unroll."}, {full}));
}

}  // namespace clbootstrap
