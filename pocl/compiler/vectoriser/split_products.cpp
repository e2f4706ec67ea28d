// Expands the high half of a 64-bit by 64-bit product into 32-bit products, because no vector unit has an
// instruction for it.
//
// Legal if both factors are zero-extended from at most 64 bits, because the expansion is then exact.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include <array>

#include "lanes.hpp"
#include "rewrites.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// Returns the factor as an i64, or null if it may not fit.
Value* narrow_factor(Value* factor, IRBuilder<>& builder) {
  if (auto* number = dyn_cast<ConstantInt>(factor))
    return number->getValue().isIntN(64) ? builder.getInt64(number->getZExtValue()) : nullptr;
  auto* extension = dyn_cast<ZExtInst>(factor);
  if (extension == nullptr || extension->getSrcTy()->getIntegerBitWidth() > 64) return nullptr;
  return builder.CreateZExt(extension->getOperand(0), builder.getInt64Ty());
}

Value* high_half_of_product(Value* first, Value* second, IRBuilder<>& builder) {
  const auto low = [&](Value* value) { return builder.CreateAnd(value, UINT32_MAX); };
  const auto high = [&](Value* value) { return builder.CreateLShr(value, 32); };
  const std::array<Value*, 2> left = {low(first), high(first)};
  const std::array<Value*, 2> right = {low(second), high(second)};
  const auto product_plus = [&](int left_half, int right_half, Value* carried) {
    return builder.CreateAdd(builder.CreateMul(left[left_half], right[right_half]), carried);
  };
  Value* middle = product_plus(1, 0, high(builder.CreateMul(left[0], right[0])));
  Value* other_middle = high(product_plus(0, 1, low(middle)));
  return builder.CreateAdd(product_plus(1, 1, high(middle)), other_middle);
}

}  // namespace

void split_products(Function& function) {
  using namespace PatternMatch;
  SmallVector<WeakTrackingVH, 8> replaced;
  for (Instruction& instruction : instructions(function)) {
    Value* first = nullptr;
    Value* second = nullptr;
    if (!match(&instruction, m_Trunc(m_LShr(m_Mul(m_Value(first), m_Value(second)), m_SpecificInt(64)))) ||
        !first->getType()->isIntegerTy(128))
      continue;
    IRBuilder<> builder(&instruction);
    first = narrow_factor(first, builder);
    second = narrow_factor(second, builder);
    if (first == nullptr || second == nullptr) continue;
    instruction.replaceAllUsesWith(
        builder.CreateZExtOrTrunc(high_half_of_product(first, second, builder), instruction.getType()));
    replaced.emplace_back(&instruction);
  }
  RecursivelyDeleteTriviallyDeadInstructions(replaced);
}

}  // namespace clbootstrap
