#include "safe_division.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace clb_driver {
namespace {

using llvm::BinaryOperator;
using llvm::ConstantInt;
using llvm::ICmpInst;
using llvm::Instruction;
using llvm::SelectInst;

bool is_harmless(const llvm::Value* divisor) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(divisor);
  if (constant != nullptr && constant->getType()->isVectorTy()) constant = constant->getSplatValue();
  const auto* number = llvm::dyn_cast_or_null<ConstantInt>(constant);
  return number != nullptr && !number->isZero() && !number->isMinusOne();
}

// The new divisor depends on the old one alone, so it stays uniform or loop-invariant if that was.
void guard(Instruction& division) {
  llvm::Value* divisor = division.getOperand(1);
  llvm::Constant* one = ConstantInt::get(divisor->getType(), 1);
  const bool is_signed =
      division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
  // Adding one takes -1 and 0 to the two least unsigned numbers.
  llvm::Value* shifted = is_signed ? BinaryOperator::CreateAdd(divisor, one, "", &division) : divisor;
  auto* safe = new ICmpInst(&division, ICmpInst::ICMP_UGT, shifted, one);
  division.setOperand(1, SelectInst::Create(safe, divisor, one, "", &division));
  if (division.getOpcode() != Instruction::SDiv) return;

  llvm::Value* dividend = division.getOperand(0);
  auto* negates = new ICmpInst(&division, ICmpInst::ICMP_EQ, divisor,
                               llvm::Constant::getAllOnesValue(divisor->getType()));
  auto* negated = BinaryOperator::CreateNeg(dividend, "", &division);
  division.setOperand(0, SelectInst::Create(negates, negated, dividend, "", &division));
}

}  // namespace

void make_divisions_safe(llvm::Module& program) {
  for (llvm::Function& function : program)
    for (llvm::BasicBlock& block : function)
      for (Instruction& instruction : block)
        if (instruction.isIntDivRem() && !is_harmless(instruction.getOperand(1))) guard(instruction);
}

}  // namespace clb_driver
