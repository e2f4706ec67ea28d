#include "lanes.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace clbootstrap {
using namespace llvm;

namespace {

bool fits_a_lane(const Type* type) {
  return type->isIntOrPtrTy() || type->isHalfTy() || type->isFloatTy() || type->isDoubleTy();
}

// Each of these gives the same bits for a vector's element as for a scalar. All its operands have one type,
// apart from flags.
constexpr Intrinsic::ID kLaneWiseIntrinsics[] = {
    Intrinsic::abs,        Intrinsic::bitreverse, Intrinsic::bswap, Intrinsic::ceil,  Intrinsic::copysign,
    Intrinsic::ctlz,       Intrinsic::ctpop,      Intrinsic::cttz,  Intrinsic::fabs,  Intrinsic::floor,
    Intrinsic::fma,        Intrinsic::fmuladd,    Intrinsic::fshl,  Intrinsic::fshr,  Intrinsic::maxnum,
    Intrinsic::minnum,     Intrinsic::nearbyint,  Intrinsic::rint,  Intrinsic::round, Intrinsic::roundeven,
    Intrinsic::sadd_sat,   Intrinsic::smax,       Intrinsic::smin,  Intrinsic::sqrt,  Intrinsic::ssub_sat,
    Intrinsic::trunc,      Intrinsic::uadd_sat,   Intrinsic::umax,  Intrinsic::umin,  Intrinsic::usub_sat,
    Intrinsic::is_fpclass,
};

}  // namespace

bool has_parts(const Type* type) {
  if (type->isStructTy() || isa<FixedVectorType>(type)) return all_of(type->subtypes(), fits_a_lane);
  return type->isVoidTy() || fits_a_lane(type);
}

unsigned part_count(const Type* type) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) return vector->getNumElements();
  return type->isStructTy() ? type->getStructNumElements() : type->isVoidTy() ? 0 : 1;
}

Type* part_type(Type* type, unsigned part) {
  return type->isStructTy() ? type->getStructElementType(part) : type->getScalarType();
}

Value* part_of(IRBuilder<>& builder, Value* value, unsigned part) {
  if (value->getType()->isStructTy()) return builder.CreateExtractValue(value, part);
  return value->getType()->isVectorTy() ? builder.CreateExtractElement(value, part) : value;
}

Value* join_parts(IRBuilder<>& builder, Type* type, ArrayRef<Value*> parts) {
  if (!type->isStructTy() && !type->isVectorTy()) return parts.front();
  Value* whole = PoisonValue::get(type);
  for (unsigned part = 0; part < parts.size(); ++part)
    whole = type->isStructTy() ? builder.CreateInsertValue(whole, parts[part], part)
                               : builder.CreateInsertElement(whole, parts[part], part);
  return whole;
}

bool is_plain_access(Instruction& instruction) {
  if (!isa<LoadInst, StoreInst>(instruction) || instruction.isAtomic() || instruction.isVolatile())
    return false;
  const Type* element = getLoadStoreType(&instruction)->getScalarType();
  if (!element->isIntegerTy()) return fits_a_lane(element);
  return is_contained(ArrayRef<unsigned>{8, 16, 32, 64}, element->getIntegerBitWidth());
}

bool is_prefetch(const Instruction& instruction) {
  return isa<IntrinsicInst>(instruction) &&
         cast<IntrinsicInst>(instruction).getIntrinsicID() == Intrinsic::prefetch;
}

bool works_on_vectors(const Instruction& instruction) {
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction)) {
    if (!is_contained(kLaneWiseIntrinsics, intrinsic->getIntrinsicID())) return false;
  } else if (!isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, FreezeInst,
                  GetElementPtrInst>(instruction)) {
    return false;
  }
  const unsigned count = part_count(instruction.getType());
  // frem is lowered to a call of libm.
  if (instruction.getOpcode() == Instruction::FRem) return false;
  if (isa<GetElementPtrInst>(instruction)) return !instruction.getType()->isVectorTy();
  return !isa<CastInst>(instruction) || part_count(instruction.getOperand(0)->getType()) == count;
}

bool is_all_active(const Value* mask) {
  return isa<Constant>(mask) && cast<Constant>(mask)->isAllOnesValue();
}

Value* mask_and(IRBuilder<>& builder, Value* mask, Value* condition) {
  return is_all_active(mask) ? condition : builder.CreateLogicalAnd(mask, condition);
}

Value* mask_bits(IRBuilder<>& builder, Value* mask) {
  Type* bits = builder.getIntNTy(part_count(mask->getType()));
  return is_all_active(mask) ? Constant::getAllOnesValue(bits) : builder.CreateBitCast(mask, bits);
}

Value* any_lane(IRBuilder<>& builder, Value* mask) {
  return builder.CreateIsNotNull(mask_bits(builder, mask));
}

Value* first_lane(IRBuilder<>& builder, Value* mask) {
  if (is_all_active(mask)) return builder.getInt32(0);
  return builder.CreateBinaryIntrinsic(Intrinsic::cttz, mask_bits(builder, mask), builder.getTrue());
}

Value* every_lane(IRBuilder<>& builder, Value* mask) {
  Value* bits = mask_bits(builder, mask);
  return builder.CreateICmpEQ(bits, Constant::getAllOnesValue(bits->getType()));
}

Function* add_sibling_function(Function& other, FunctionType* type) {
  Function* function = Function::Create(type, Function::InternalLinkage, "work_items", other.getParent());
  for (const Attribute attribute : other.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute()) function->addFnAttr(attribute);
  function->setDoesNotThrow();
  return function;
}

}  // namespace clbootstrap
