#include "copies.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>

namespace clbootstrap {
using namespace llvm;

namespace {

const AllocaInst* variable_of_copy(const MemIntrinsic& copy) {
  for (const Value* operand : copy.args())
    if (const auto* variable = dyn_cast<AllocaInst>(getUnderlyingObject(operand))) return variable;
  return nullptr;
}

// Returns the size in bytes of each access. A private array is best copied by its own elements.
unsigned unit_of_copy(const MemIntrinsic& copy) {
  const unsigned zeros =
      computeKnownBits(copy.getLength(), copy.getModule()->getDataLayout()).countMinTrailingZeros();
  if (const AllocaInst* variable = variable_of_copy(copy)) {
    Type* type = variable->getAllocatedType();
    while (type->isArrayTy()) type = type->getArrayElementType();
    const unsigned bits = type->getScalarSizeInBits();
    if (bits >= 8 && bits <= 64 && isPowerOf2_32(bits) && zeros >= Log2_32(bits / 8)) return bits / 8;
  }
  return zeros >= 2 ? 4 : 1;
}

// Returns 0 unless the copy is short and has a constant length.
unsigned units_in_short_copy(const MemIntrinsic& copy) {
  constexpr uint64_t kMaxUnits = 64;
  const auto* length = dyn_cast<ConstantInt>(copy.getLength());
  const uint64_t count = length != nullptr ? length->getZExtValue() / unit_of_copy(copy) : 0;
  return count <= kMaxUnits ? count : 0;
}

// `type` is a unit, or a vector of them.
void copy_part(MemIntrinsic& copy, Type* type, Value* offset, Align step, IRBuilder<>& builder) {
  const auto after = [&](Value* start) {
    return offset == nullptr ? start : builder.CreateGEP(builder.getInt8Ty(), start, offset);
  };
  Value* value = nullptr;
  if (const auto* transfer = dyn_cast<MemTransferInst>(&copy)) {
    value = builder.CreateAlignedLoad(type, after(transfer->getRawSource()),
                                      std::min(step, transfer->getSourceAlign().valueOrOne()));
  } else {
    Value* each_byte = builder.getInt(APInt::getSplat(type->getScalarSizeInBits(), APInt(8, 1)));
    value = builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(copy).getValue(), type->getScalarType()),
                              each_byte);
    if (const auto* vector = dyn_cast<FixedVectorType>(type))
      value = builder.CreateVectorSplat(vector->getNumElements(), value);
  }
  builder.CreateAlignedStore(value, after(copy.getRawDest()),
                             std::min(step, copy.getDestAlign().valueOrOne()));
}

void copy_in_a_loop(MemIntrinsic& copy) {
  const unsigned unit = unit_of_copy(copy);
  Value* length = copy.getLength();
  BasicBlock* before = copy.getParent();
  BasicBlock* after = before->splitBasicBlock(&copy);
  BasicBlock* loop = BasicBlock::Create(copy.getContext(), "copy", before->getParent(), after);
  before->getTerminator()->eraseFromParent();
  IRBuilder<> builder(before);
  builder.SetCurrentDebugLocation(copy.getDebugLoc());
  builder.CreateCondBr(builder.CreateIsNotNull(length), loop, after);
  builder.SetInsertPoint(loop);
  PHINode* offset = builder.CreatePHI(length->getType(), 2);
  copy_part(copy, builder.getIntNTy(8 * unit), offset, Align(unit), builder);
  Value* next = builder.CreateNUWAdd(offset, ConstantInt::get(length->getType(), unit));
  builder.CreateCondBr(builder.CreateICmpULT(next, length), loop, after);
  offset->addIncoming(Constant::getNullValue(length->getType()), before);
  offset->addIncoming(next, loop);
  copy.eraseFromParent();
}

SmallVector<MemIntrinsic*, 8> copies_in(Function& function) {
  SmallVector<MemIntrinsic*, 8> copies;
  for (Instruction& instruction : instructions(function))
    if (isa<MemIntrinsic>(instruction) && !instruction.isVolatile())
      copies.push_back(cast<MemIntrinsic>(&instruction));
  return copies;
}

}  // namespace

void expand_long_copies(Function& function) {
  for (MemIntrinsic* copy : copies_in(function))
    if (!isa<MemMoveInst>(copy) && variable_of_copy(*copy) != nullptr && units_in_short_copy(*copy) == 0)
      copy_in_a_loop(*copy);
}

void expand_short_copies(Function& function) {
  for (MemIntrinsic* copy : copies_in(function))
    if (const unsigned count = units_in_short_copy(*copy)) {
      IRBuilder<> builder(copy);
      const unsigned unit = unit_of_copy(*copy);
      copy_part(*copy, FixedVectorType::get(builder.getIntNTy(8 * unit), count), /*offset=*/nullptr,
                Align(unit), builder);
      copy->eraseFromParent();
    }
}

}  // namespace clbootstrap
