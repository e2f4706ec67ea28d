// Replaces a PHI node whose operands all compute the same thing by that computation. LLVM makes such nodes to
// save an instruction on one path, but they hide that a value is uniform, or is an index.
//
// Legal because the computation has no effects, and has just been done with the same operands on every path.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

using Twins = SmallVector<Value*, 4>;

bool are_one_value(const Twins& twins) {
  return all_of(twins, [&](const Value* twin) { return twin == twins.front(); });
}

Twins operands_at(const Twins& twins, unsigned position) {
  Twins operands;
  for (Value* twin : twins) operands.push_back(cast<Instruction>(twin)->getOperand(position));
  return operands;
}

// A value that all paths have in common dominates the place where they meet.
bool compute_the_same(const Twins& twins, int& budget) {
  if (are_one_value(twins)) return true;
  if (--budget < 0 || !isa<BinaryOperator, CastInst, CmpInst, GetElementPtrInst>(twins.front())) return false;
  const auto* first = cast<Instruction>(twins.front());
  for (const Value* twin : twins) {
    const auto* other = dyn_cast<Instruction>(twin);
    if (other == nullptr || !first->isSameOperationAs(other)) return false;
    // LLVM 14 does not compare these.
    if (const auto* address = dyn_cast<GetElementPtrInst>(first))
      if (address->getSourceElementType() != cast<GetElementPtrInst>(other)->getSourceElementType())
        return false;
  }
  for (unsigned position = 0; position < first->getNumOperands(); ++position)
    if (!compute_the_same(operands_at(twins, position), budget)) return false;
  return true;
}

Value* compute_once(const Twins& twins, Instruction* before) {
  if (are_one_value(twins)) return twins.front();
  Instruction* merged = cast<Instruction>(twins.front())->clone();
  for (const Value* twin : twins) merged->andIRFlags(twin);
  for (Use& operand : merged->operands())
    operand = compute_once(operands_at(twins, operand.getOperandNo()), before);
  merged->insertBefore(before);
  return merged;
}

}  // namespace

bool merge_twins(Function& kernel, FunctionAnalysisManager&) {
  bool changed = false;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel))
    for (PHINode* phi : to_vector<8>(make_pointer_range(block->phis()))) {
      const Twins twins(phi->incoming_values());
      int budget = 8;
      if (!compute_the_same(twins, budget)) continue;
      phi->replaceAllUsesWith(compute_once(twins, block->getFirstNonPHI()));
      phi->eraseFromParent();
      changed = true;
    }
  return changed;
}

}  // namespace clbootstrap
