// Keeps integer division from trapping. It runs before any optimisation. Afterwards x / 0 is x, and x % 0 is
// 0.
//
// Legal because OpenCL says that a division by zero, or of the least integer by -1, gives some value and no
// exception. To LLVM it is undefined, and x86 traps; catching that would take the program's SIGFPE handler.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

bool is_harmless_divisor(const Value* divisor) {
  const auto* constant = dyn_cast<Constant>(divisor);
  if (constant != nullptr && constant->getType()->isVectorTy()) constant = constant->getSplatValue();
  const auto* number = dyn_cast_or_null<ConstantInt>(constant);
  return number != nullptr && !number->isZero() && !number->isMinusOne();
}

// The new divisor depends on the old one alone, so it stays uniform or loop-invariant if that was.
void guard_division(Instruction& division) {
  IRBuilder<> builder(&division);
  Value* divisor = division.getOperand(1);
  Constant* one = ConstantInt::get(divisor->getType(), 1);
  const bool is_signed =
      division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
  // Adding one maps -1 and 0 to the two smallest unsigned numbers.
  Value* shifted = is_signed ? builder.CreateAdd(divisor, one) : divisor;
  division.setOperand(1, builder.CreateSelect(builder.CreateICmpUGT(shifted, one), divisor, one));
  if (division.getOpcode() != Instruction::SDiv) return;

  Value* dividend = division.getOperand(0);
  Value* negates = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(divisor->getType()));
  division.setOperand(0, builder.CreateSelect(negates, builder.CreateNeg(dividend), dividend));
}

}  // namespace

void guard_divisions(Module& program) {
  for (Function& function : program)
    for (Instruction& instruction : instructions(function))
      if (instruction.isIntDivRem() && !is_harmless_divisor(instruction.getOperand(1)))
        guard_division(instruction);
}

}  // namespace clbootstrap
