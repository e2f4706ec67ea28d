// Writes an int index as 32-bit arithmetic again, just before the vectoriser. instcombine turns a conversion
// to int into "(x << 32) >> 32", and then moves the left shift into the terms of x. The vectoriser no longer
// sees that neighbours touch neighbouring elements.
//
// Legal because the lower half of each term is zero, so the upper halves add up on their own, modulo 2^32.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include "../kernel.hpp"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

bool adds_or_subtracts(const Value* value) {
  const auto* operation = dyn_cast<BinaryOperator>(value);
  return operation != nullptr &&
         (operation->getOpcode() == Instruction::Add || operation->getOpcode() == Instruction::Sub);
}

bool lower_halves_are_zero(Value* value, int depth) {
  using namespace PatternMatch;
  const APInt* number = nullptr;
  if (match(value, m_APInt(number))) return static_cast<uint32_t>(number->getZExtValue()) == 0;
  if (isa<Instruction>(value) && match(value, m_Shl(m_Value(), m_APInt(number))))
    return number->uge(32) && number->ult(64);
  return depth > 0 && adds_or_subtracts(value) && all_of(cast<User>(value)->operands(), [&](Value* term) {
           return lower_halves_are_zero(term, depth - 1);
         });
}

Value* upper_half(Value* value, IRBuilder<>& builder) {
  if (const auto* number = dyn_cast<ConstantInt>(value))
    return builder.getInt32(number->getZExtValue() >> 32);
  const auto* operation = cast<BinaryOperator>(value);
  if (!adds_or_subtracts(operation))
    return builder.CreateShl(builder.CreateTrunc(operation->getOperand(0), builder.getInt32Ty()),
                             cast<ConstantInt>(operation->getOperand(1))->getZExtValue() - 32);
  Value* left = upper_half(operation->getOperand(0), builder);
  return builder.CreateBinOp(operation->getOpcode(), left, upper_half(operation->getOperand(1), builder));
}

}  // namespace

bool narrow_indices(Function& function, FunctionAnalysisManager& analyses) {
  using namespace PatternMatch;
  SmallVector<WeakTrackingVH, 8> replaced;
  for (const Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    if (!loop->isInnermost() || !work_item_trips(*loop)) continue;
    for (BasicBlock* block : loop->blocks())
      for (Instruction& index : *block) {
        Value* sum = nullptr;
        if (!index.getType()->isIntegerTy(64) || !match(&index, m_AShr(m_Value(sum), m_SpecificInt(32))) ||
            !adds_or_subtracts(sum) || !lower_halves_are_zero(sum, /*depth=*/4))
          continue;
        IRBuilder<> builder(&index);
        index.replaceAllUsesWith(builder.CreateSExt(upper_half(sum, builder), index.getType()));
        replaced.emplace_back(&index);
      }
  }
  const bool changed = !replaced.empty();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
  return changed;
}

}  // namespace clbootstrap
