// Lets the other work-items of the group run now and then, in a loop that may be waiting for one of them.
// That gives sub-groups the independent forward progress which cl_khr_subgroups promises.
//
// Legal because work-items may interleave in any way between barriers.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "../kernel.hpp"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

constexpr unsigned kTripsBetweenYields = 64;

bool reads_private_memory(const Instruction& instruction) {
  return isa<LoadInst>(instruction) && isa<AllocaInst>(getUnderlyingObject(instruction.getOperand(0)));
}

// A compare-and-exchange retry loop is not a spin wait: it fails only if another work-item has made progress.
bool is_retried_update(const Instruction& instruction, const Loop& loop) {
  const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
  if (exchange == nullptr) return false;
  const Value* expected = exchange->getCompareOperand();
  while (const auto* cast = dyn_cast<BitCastInst>(expected)) expected = cast->getOperand(0);
  const auto* seen = dyn_cast<Instruction>(expected);
  return seen != nullptr && loop.contains(seen) && isa<PHINode, LoadInst>(seen) &&
         !reads_private_memory(*seen);
}

// Returns the values in the loop that may depend on what it polls. The set is empty if it polls nothing.
SmallPtrSet<const Value*, 16> values_from_polls(const Loop& loop) {
  SmallVector<const Instruction*, 16> pending;
  // These may be control-dependent on any branch.
  SmallVector<const Instruction*, 16> merges;
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& instruction : *block) {
      if (may_poll(instruction)) pending.push_back(&instruction);
      if ((isa<PHINode>(instruction) && block != loop.getHeader()) || reads_private_memory(instruction))
        merges.push_back(&instruction);
    }
  SmallPtrSet<const Value*, 16> found;
  while (!pending.empty()) {
    const Instruction* instruction = pending.pop_back_val();
    if (!loop.contains(instruction) || !found.insert(instruction).second) continue;
    if (instruction->isTerminator() || isa<StoreInst>(instruction))
      append_range(pending, std::exchange(merges, {}));
    for (const User* user : instruction->users()) pending.push_back(cast<Instruction>(user));
  }
  return found;
}

bool may_spin(const Loop& loop, const LoopInfo& loops, const DominatorTree& dominators) {
  const auto from_polls = values_from_polls(loop);
  if (from_polls.empty()) return false;
  SmallVector<BasicBlock*, 2> latches;
  loop.getLoopLatches(latches);
  for (const BasicBlock* block : loop.blocks()) {
    if (!all_of(latches, [&](const BasicBlock* latch) { return dominators.dominates(block, latch); }))
      continue;
    // Each trip passes this block.
    if (any_of(*block, [](const Instruction& instruction) { return is_barrier(instruction); })) return false;
    if (loops.getLoopFor(block) != &loop) continue;
    if (any_of(*block, [&](const Instruction& each) { return is_retried_update(each, loop); })) return false;
    const Instruction* branch = block->getTerminator();
    if (loop.isLoopExiting(block) && !from_polls.contains(branch) &&
        !loop.isLoopInvariant(branch->getOperand(0)))
      return false;
  }
  return true;
}

}  // namespace

bool may_poll(const Instruction& instruction) {
  if (instruction.use_empty() || !(instruction.isAtomic() || instruction.isVolatile())) return false;
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  if (update == nullptr) return !reads_private_memory(instruction);
  // Adding a non-zero constant makes progress without any other work-item.
  const auto* step = dyn_cast<ConstantInt>(update->getValOperand());
  return step == nullptr || step->isZero() ||
         (update->getOperation() != AtomicRMWInst::Add && update->getOperation() != AtomicRMWInst::Sub);
}

bool yield_in_spin_loops(Function& kernel, FunctionAnalysisManager& analyses) {
  if (none_of(instructions(kernel), may_poll)) return false;
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(kernel);
  SmallVector<BasicBlock*, 4> headers;
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (may_spin(*loop, loops, analyses.getResult<DominatorTreeAnalysis>(kernel)))
      headers.push_back(loop->getHeader());
  if (headers.empty()) return false;

  IRBuilder<> builder(&kernel.getEntryBlock().front());
  AllocaInst* trips = builder.CreateAlloca(builder.getInt32Ty());
  builder.CreateStore(builder.getInt32(0), trips);
  for (BasicBlock* header : headers) {
    Instruction* first = header->getFirstNonPHI();
    builder.SetInsertPoint(first);
    Value* count = builder.CreateAdd(builder.CreateLoad(builder.getInt32Ty(), trips), builder.getInt32(1));
    builder.CreateStore(count, trips);
    Value* is_due = builder.CreateIsNull(builder.CreateAnd(count, kTripsBetweenYields - 1));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(is_due, first, /*Unreachable=*/false));
    add_barrier(builder, Barrier::kYield);
  }
  DominatorTree dominators(kernel);
  PromoteMemToReg(trips, dominators);
  return true;
}

}  // namespace clbootstrap
