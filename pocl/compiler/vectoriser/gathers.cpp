#include "gathers.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>

#include "indices.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// start + index * scale, where only the index is a vector. With ints for an index, one instruction serves
// twice as many lanes.
struct Addresses {
  Value* start;
  Value* index;
  uint64_t scale;
  bool starts_midway = false;  // so that the index of the first element is the least int
};

Value* at_index_zero(Value* address, const Use& index, WideValues& values) {
  if (values.shapes()[address].is_uniform()) return values.base(address);
  Instruction* copy = cast<Instruction>(address)->clone();
  copy->dropPoisonGeneratingFlags();
  for (const Use& operand : cast<Instruction>(address)->operands())
    copy->setOperand(operand.getOperandNo(), &operand == &index ? Constant::getNullValue(operand->getType())
                                                                : at_index_zero(operand, index, values));
  return values.builder().Insert(copy);
}

Addresses addresses_of(Instruction& access, WideValues& values) {
  IRBuilder<>& builder = values.builder();
  const DataLayout& layout = access.getModule()->getDataLayout();
  Value* address = getLoadStorePointerOperand(&access);
  const auto [use, scale] = varying_index(address, values.shapes());
  if (use == nullptr) return {values.parts(address).front(), nullptr, 0};

  Value* start = at_index_zero(address, *use, values);
  Value* index = values.parts(*use).front();
  Value* as_int = builder.CreateTrunc(index, values.vector_of(builder.getInt32Ty()));
  if (ComputeNumSignBits(*use, layout) > 32) return {start, as_int, scale};
  if (computeKnownBits(*use, layout).countMinLeadingZeros() < 32) return {start, index, scale};
  return {builder.CreateGEP(builder.getInt8Ty(), start, builder.getInt64(scale << 31U)),
          builder.CreateXor(as_int, uint64_t{1} << 31U), scale, true};
}

Value* pointers_to(Type* element, const Addresses& addresses, uint64_t offset, WideValues& values) {
  IRBuilder<>& builder = values.builder();
  const unsigned space = addresses.start->getType()->getPointerAddressSpace();
  const auto cast_to = [&](Type* type, Value* pointers) {
    return builder.CreatePointerCast(pointers,
                                     pointers->getType()->getWithNewType(PointerType::get(type, space)));
  };
  Value* pointers = builder.CreateGEP(builder.getInt8Ty(), cast_to(builder.getInt8Ty(), addresses.start),
                                      builder.getInt64(offset));
  if (addresses.index == nullptr) return cast_to(element, pointers);
  Type* step = ArrayType::get(builder.getInt8Ty(), addresses.scale);
  return cast_to(element, builder.CreateGEP(
                              step, cast_to(step, pointers),
                              builder.CreateSExt(addresses.index, values.vector_of(builder.getInt64Ty()))));
}

Value* gather_of(Type* element, const Addresses& addresses, uint64_t offset, Value* mask,
                 WideValues& values) {
  Type* vector = values.vector_of(element);
  return values.builder().CreateMaskedGather(vector, pointers_to(element, addresses, offset, values),
                                             Align(1), mask, Constant::getNullValue(vector));
}

// No gather loads less than four bytes per lane. So this loads four, starting early enough to stay inside the
// aligned words, and thus the pages, that hold the wanted bytes. It then shifts those to the low end.
Value* gather_few_bytes(Addresses addresses, uint64_t bytes, Value* mask, WideValues& values) {
  IRBuilder<>& builder = values.builder();
  Type* ints = values.vector_of(builder.getInt32Ty());
  const auto early_by = [&](Value* low_bits) {
    return builder.CreateBinaryIntrinsic(Intrinsic::umin, builder.CreateAnd(low_bits, 3),
                                         ConstantInt::get(ints, 4 - bytes));
  };
  Value* early = nullptr;
  if (addresses.scale == 1 && addresses.index->getType() == ints && !addresses.starts_midway) {
    Value* index = addresses.index;
    Value* start = builder.CreateVectorSplat(values.width(),
                                             builder.CreatePtrToInt(addresses.start, builder.getInt32Ty()));
    // An index of INT_MIN cannot be lowered, but two gigabytes of the buffer follow it.
    addresses.index = builder.CreateBinaryIntrinsic(
        Intrinsic::smin, index, builder.CreateSub(index, early_by(builder.CreateAdd(start, index))));
    early = builder.CreateSub(index, addresses.index);
  } else {
    Value* pointers = pointers_to(builder.getInt8Ty(), addresses, 0, values);
    early = early_by(builder.CreatePtrToInt(pointers, ints));
    addresses = {builder.CreateGEP(builder.getInt8Ty(), pointers, builder.CreateNeg(early)), nullptr, 0};
  }
  return builder.CreateLShr(gather_of(builder.getInt32Ty(), addresses, 0, mask, values),
                            builder.CreateShl(early, 3));
}

uint64_t bytes_loaded_by(const LoadInst& load) {
  return load.getModule()->getDataLayout().getTypeStoreSize(load.getType());
}

}  // namespace

bool can_gather(LoadInst& load) {
  const uint64_t bytes = bytes_loaded_by(load);
  if (bytes == 4) return true;
  // LLVM knows where a variable ends, and may treat a load past that end as unreachable.
  if (bytes < 4) return isa<Argument, LoadInst>(getUnderlyingObject(load.getPointerOperand()));
  return bytes / part_count(load.getType()) >= 4 && part_count(load.getType()) <= 2;
}

Parts gather(LoadInst& load, Value* mask, WideValues& values) {
  IRBuilder<>& builder = values.builder();
  const Addresses addresses = addresses_of(load, values);
  Type* element = load.getType()->getScalarType();
  const unsigned count = part_count(load.getType());
  const uint64_t bytes = bytes_loaded_by(load);
  const uint64_t each = bytes / count;
  Parts parts;
  if (each >= 4) {
    for (unsigned part = 0; part < count; ++part)
      parts.push_back(gather_of(element, addresses, part * each, mask, values));
    return parts;
  }
  Value* words = bytes == 4 ? gather_of(builder.getInt32Ty(), addresses, 0, mask, values)
                            : gather_few_bytes(addresses, bytes, mask, values);
  for (unsigned part = 0; part < count; ++part) {
    Value* bits = builder.CreateTrunc(builder.CreateLShr(words, part * each * 8),
                                      values.vector_of(builder.getIntNTy(each * 8)));
    parts.push_back(builder.CreateBitCast(bits, values.vector_of(element)));
  }
  return parts;
}

void scatter(StoreInst& store, Value* mask, WideValues& values) {
  Value* pointers = pointers_to(store.getValueOperand()->getType(), addresses_of(store, values), 0, values);
  values.builder().CreateMaskedScatter(values.parts(store.getValueOperand()).front(), pointers, Align(1),
                                       mask);
}

}  // namespace clbootstrap
