#include "vector_unit.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include "../kernel.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// This uses only comparisons, because InstructionCost's accessor differs between LLVM releases.
double rounded_up(InstructionCost cost) {
  constexpr int kMost = 64;
  int number = 0;
  while (number < kMost && cost > number) ++number;
  return number;
}

}  // namespace

std::optional<VectorUnit> vector_unit_of(Function& kernel, const TargetMachine& machine) {
  if (size_type(*kernel.getParent())->getBitWidth() != 64) return std::nullopt;
  kernel.addFnAttr("prefer-vector-width", "512");
  const TargetTransformInfo target = const_cast<TargetMachine&>(machine).getTargetTransformInfo(kernel);
  const auto bits =
      static_cast<unsigned>(target.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector));
  if (bits < 128) return std::nullopt;

  LLVMContext& context = kernel.getContext();
  Type* longs = FixedVectorType::get(Type::getInt64Ty(context), bits / 64);
  Type* doubles = FixedVectorType::get(Type::getDoubleTy(context), bits / 64);
  Type* ints = FixedVectorType::get(Type::getInt32Ty(context), bits / 32);
  Type* mask = FixedVectorType::get(Type::getInt1Ty(context), bits / 32);
  constexpr auto kThroughput = TargetTransformInfo::TCK_RecipThroughput;
  VectorUnit unit{};
  unit.bits = bits;
  unit.registers = target.getNumberOfRegisters(target.getRegisterClassForType(/*Vector=*/true));
  // SVE would serve vectors of NEON's size, but has never been tried.
#if LLVM_VERSION_MAJOR < 21
  unit.has_masked_accesses = bits > 128 && target.isLegalMaskedLoad(ints, Align(4));
#else
  unit.has_masked_accesses = bits > 128 && target.isLegalMaskedLoad(ints, Align(4), /*AddressSpace=*/0);
#endif
  unit.has_mask_registers = unit.has_masked_accesses && target.isTypeLegal(mask);
  unit.converts_longs = target.getCastInstrCost(Instruction::SIToFP, doubles, longs,
                                                TargetTransformInfo::CastContextHint::None, kThroughput) <= 1;
  // LLVM counts instructions, of which several run at once, so its figure is halved. Even a single such
  // multiplication is slow, hence the minimum.
  unit.cost_of_long_product =
      std::max(3.0, rounded_up(target.getArithmeticInstrCost(Instruction::Mul, longs, kThroughput)) / 2);
  return unit;
}

}  // namespace clbootstrap
