// Adds software prefetches, a few iterations ahead, to a loop such as "for (i = id; i < n; i += size)". Each
// iteration of its vector code reads another page, which the hardware prefetcher does not predict.
//
// Legal for any address, because a prefetch is only a hint and cannot fault.
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "indices.hpp"
#include "lanes.hpp"
#include "rewrites.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

constexpr uint64_t kMinStepToPrefetch = 2048;
constexpr uint64_t kTripsAhead = 4;
// A CPU can wait for only so many lines at once.
constexpr size_t kMaxStreams = 4;

// Returns the address's step per iteration, in bytes. Returns null unless the step is uniform and may be
// long.
const SCEV* long_step_of(Value* address, const Loop& loop, const Shapes& shapes, ScalarEvolution& evolution) {
  const auto* series = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(address));
  if (series == nullptr || series->getLoop() != &loop || !series->isAffine()) return nullptr;
  const SCEV* step = series->getStepRecurrence(evolution);
  if (const auto* fixed = dyn_cast<SCEVConstant>(step))
    return fixed->getAPInt().abs().uge(kMinStepToPrefetch) ? step : nullptr;
  const bool is_awkward = SCEVExprContains(step, [&](const SCEV* part) {
    const auto* unknown = dyn_cast<SCEVUnknown>(part);
    return isa<SCEVUDivExpr, SCEVAddRecExpr>(part) ||
           (unknown != nullptr && !shapes[unknown->getValue()].is_uniform());
  });
  return is_awkward ? nullptr : step;
}

}  // namespace

void add_prefetches(Function& function, const Shapes& shapes, FunctionAnalysisManager& analyses) {
  analyses.invalidate(function, PreservedAnalyses::none());
  ScalarEvolution& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  for (const Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    if (!loop->isInnermost()) continue;
    SmallMapVector<Value*, std::pair<Instruction*, const SCEV*>, 4> streams;
    for (BasicBlock* block : loop->blocks())
      for (Instruction& access : *block) {
        Value* address = getLoadStorePointerOperand(&access);
        const int64_t stride = address != nullptr ? guessed_stride(address, shapes) : 0;
        if (stride <= 0 || stride > 16 || isa<AllocaInst>(getUnderlyingObject(address))) continue;
        if (const SCEV* step = long_step_of(address, *loop, shapes, evolution))
          streams.insert({address, {&access, step}});
      }
    if (streams.size() > kMaxStreams) continue;

    SCEVExpander expander(evolution, function.getParent()->getDataLayout(), "step");
    for (const auto& [address, stream] : streams) {
      const auto [access, step] = stream;
      Value* bytes = expander.expandCodeFor(
          evolution.getMulExpr(step, evolution.getConstant(step->getType(), kTripsAhead)), nullptr,
          loop->getLoopPreheader()->getTerminator());
      IRBuilder<> builder(access);
      Value* ahead = builder.CreateGEP(builder.getInt8Ty(), address, bytes);
      // Prefetch for reading, into the L2 cache: lines a page apart would evict each other from L1.
      builder.CreateIntrinsic(Intrinsic::prefetch, ahead->getType(),
                              {ahead, builder.getInt32(0), builder.getInt32(2), builder.getInt32(1)});
    }
  }
}

}  // namespace clbootstrap
