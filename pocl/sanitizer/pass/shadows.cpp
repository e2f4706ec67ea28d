#include "shadows.hpp"

#include <llvm/IR/Module.h>

#include "flatten.hpp"

namespace clbootstrap::sanitizer {
using namespace llvm;

namespace {

unsigned members_in(const Type* aggregate) {
  return aggregate->isArrayTy() ? aggregate->getArrayNumElements() : aggregate->getStructNumElements();
}

unsigned lanes_in(const Type* type) {
  return isa<FixedVectorType>(type) ? cast<FixedVectorType>(type)->getNumElements() : 1;
}

Value* is_any_set(IRBuilder<>& builder, Value* bits) {
  Type* type = bits->getType();
  if (!type->isVectorTy() && !type->isAggregateType()) return builder.CreateIsNotNull(bits);
  // This goes element by element, because the vectoriser splits vectors into elements anyway.
  Value* any = nullptr;
  for (unsigned at = 0; at < (type->isVectorTy() ? lanes_in(type) : members_in(type)); ++at) {
    Value* part = type->isVectorTy() ? builder.CreateExtractElement(bits, at)
                                     : is_any_set(builder, builder.CreateExtractValue(bits, at));
    any = any != nullptr ? builder.CreateOr(any, part) : part;
  }
  return any != nullptr ? builder.CreateIsNotNull(any) : builder.getFalse();
}

Value* all_or_none(IRBuilder<>& builder, Value* is_set, Type* type) {
  if (!type->isAggregateType())
    return builder.CreateSelect(is_set, Constant::getAllOnesValue(type), Constant::getNullValue(type));
  Value* whole = Constant::getNullValue(type);
  for (unsigned at = 0; at < members_in(type); ++at)
    whole = builder.CreateInsertValue(
        whole, all_or_none(builder, is_set, ExtractValueInst::getIndexedType(type, at)), at);
  return whole;
}

Value* union_of(IRBuilder<>& builder, Value* first, Value* second) {
  if (!first->getType()->isAggregateType()) return builder.CreateOr(first, second);
  for (unsigned at = 0; at < members_in(first->getType()); ++at)
    first = builder.CreateInsertValue(
        first,
        union_of(builder, builder.CreateExtractValue(first, at), builder.CreateExtractValue(second, at)), at);
  return first;
}

}  // namespace

Shadows::Shadows(Function& kernel, Description& description, RuntimeCalls& calls)
    : layout_(kernel.getParent()->getDataLayout()), description_(description), calls_(calls) {}

Type* Shadows::type_for(Type* type) const {
  if (type->isArrayTy()) return ArrayType::get(type_for(type->getArrayElementType()), members_in(type));
  if (auto* record = dyn_cast<StructType>(type)) {
    SmallVector<Type*, 4> members;
    for (Type* member : record->elements()) members.push_back(type_for(member));
    return StructType::get(type->getContext(), members, record->isPacked());
  }
  return type->getWithNewType(IntegerType::get(
      type->getContext(),
      type->isSized() ? layout_.getTypeSizeInBits(type->getScalarType()).getFixedValue() : 1));
}

Shadow Shadows::of(Value* value) const {
  if (const auto known = known_.find(value); known != known_.end()) return known->second;
  return {Constant::getNullValue(type_for(value->getType())),
          ConstantInt::get(Type::getInt32Ty(value->getContext()), 0)};
}

Value* Shadows::combined_origin(IRBuilder<>& builder, Shadow first, Shadow second) {
  if (first.is_clean() || second.is_clean() || first.origin == second.origin)
    return (first.is_clean() ? second : first).origin;
  return builder.CreateSelect(is_any_set(builder, second.bits), second.origin, first.origin);
}

Shadow Shadows::combine(IRBuilder<>& builder, Shadow first, Shadow second) {
  if (first.is_clean() || second.is_clean()) return first.is_clean() ? second : first;
  return {union_of(builder, first.bits, second.bits), combined_origin(builder, first, second)};
}

Shadow Shadows::smear(IRBuilder<>& builder, Shadow shadow, Type* type) {
  if (shadow.is_clean()) return {Constant::getNullValue(type), shadow.origin};
  const bool by_lane = type->isVectorTy() && lanes_in(type) == lanes_in(shadow.bits->getType());
  return {
      all_or_none(builder, by_lane ? builder.CreateIsNotNull(shadow.bits) : is_any_set(builder, shadow.bits),
                  type),
      shadow.origin};
}

void Shadows::check(IRBuilder<>& builder, Shadow shadow, SiteKind use, const Instruction& place,
                    Value* condition) {
  if (shadow.is_clean() || condition == builder.getFalse()) return;
  Value* is_set = is_any_set(builder, shadow.bits);
  if (condition != nullptr) is_set = builder.CreateAnd(is_set, condition);
  calls_.only_if(is_set, calls_.uninitialised(builder, description_.site(use, place), shadow.origin),
                 /*is_unlikely=*/true);
}

Shadow Shadows::of_operands(Instruction& instruction, IRBuilder<>& builder, ArrayRef<Shadow> in_memory) {
  Shadow result = of(&instruction);
  for (Value* operand : instruction.operands())
    result = combine(builder, result, smear(builder, of(operand), result.bits->getType()));
  for (const Shadow& argument : in_memory)
    result = combine(builder, result, smear(builder, argument, result.bits->getType()));
  return result;
}

Shadow Shadows::of_arithmetic(BinaryOperator& operation, IRBuilder<>& builder) {
  const Shadow left = of(operation.getOperand(0));
  const Shadow right = of(operation.getOperand(1));
  if (operation.isShift())
    return combine(
        builder,
        {builder.CreateFreeze(builder.CreateBinOp(operation.getOpcode(), left.bits, operation.getOperand(1))),
         left.origin},
        smear(builder, right, right.bits->getType()));
  const bool is_or = operation.getOpcode() == Instruction::Or;
  if (!is_or && operation.getOpcode() != Instruction::And) return combine(builder, left, right);
  // A known 0 decides the bit of an "and", and a known 1 that of an "or".
  const auto lets_through = [&](unsigned side, Shadow own) {
    Value* value = builder.CreateFreeze(operation.getOperand(side));
    return builder.CreateOr(is_or ? builder.CreateNot(value) : value, own.bits);
  };
  return combine(builder, {builder.CreateAnd(left.bits, lets_through(1, right)), left.origin},
                 {builder.CreateAnd(right.bits, lets_through(0, left)), right.origin});
}

Shadow Shadows::of_rearrangement(Instruction& instruction, IRBuilder<>& builder) {
  const Shadow first = of(instruction.getOperand(0));
  if (auto* extraction = dyn_cast<ExtractValueInst>(&instruction))
    return {builder.CreateExtractValue(first.bits, extraction->getIndices()), first.origin};
  if (isa<ExtractElementInst>(instruction))
    return {builder.CreateFreeze(builder.CreateExtractElement(first.bits, instruction.getOperand(1))),
            first.origin};
  const Shadow second = of(instruction.getOperand(1));
  Value* origin = combined_origin(builder, first, second);
  if (auto* insertion = dyn_cast<InsertValueInst>(&instruction))
    return {builder.CreateInsertValue(first.bits, second.bits, insertion->getIndices()), origin};
  if (isa<InsertElementInst>(instruction))
    return {
        builder.CreateFreeze(builder.CreateInsertElement(first.bits, second.bits, instruction.getOperand(2))),
        origin};
  // An undefined lane, such as the fourth of a three-element vector, counts as padding.
  SmallVector<int, 16> lanes(cast<ShuffleVectorInst>(instruction).getShuffleMask());
  SmallVector<Constant*, 16> kept;
  Type* lane_type = first.bits->getType()->getScalarType();
  for (int& lane : lanes) {
    kept.push_back(lane < 0 ? Constant::getNullValue(lane_type) : Constant::getAllOnesValue(lane_type));
    lane = std::max(lane, 0);
  }
  return {builder.CreateAnd(builder.CreateShuffleVector(first.bits, second.bits, lanes),
                            ConstantVector::get(kept)),
          origin};
}

Shadow Shadows::of_select(Instruction& choice, IRBuilder<>& builder) {
  Value* condition = builder.CreateFreeze(choice.getOperand(0));
  const Shadow first = of(choice.getOperand(1));
  const Shadow second = of(choice.getOperand(2));
  Value* origin = condition->getType()->isVectorTy()
                      ? combined_origin(builder, first, second)
                      : builder.CreateSelect(condition, first.origin, second.origin);
  return combine(builder, {builder.CreateSelect(condition, first.bits, second.bits), origin},
                 smear(builder, of(choice.getOperand(0)), first.bits->getType()));
}

void Shadows::follow_call(CallInst& call, IRBuilder<>& builder, ArrayRef<Shadow> in_memory) {
  const StringRef name = call.getCalledFunction() != nullptr ? plain_name(*call.getCalledFunction()) : "";
  if (name.starts_with("read_image") || name.starts_with("write_image")) {
    const bool writes = name.starts_with("write");
    check(builder, of(call.getArgOperand(writes ? 1 : call.arg_size() - 1)), SiteKind::kAddress, call);
    // An image may have only the first channel.
    if (const Shadow colour = of(call.getArgOperand(call.arg_size() - 1));
        writes && colour.bits->getType()->isVectorTy())
      check(builder, {builder.CreateExtractElement(colour.bits, uint64_t{0}), colour.origin},
            SiteKind::kResult, call);
    return;
  }
  // These return another work-item's value, so the caller's shadow does not apply.
  const bool is_exchange =
      name.contains("_group_") && (name.contains("broadcast") || name.contains("shuffle"));
  if (!call.getType()->isVoidTy() && !is_exchange) set(&call, of_operands(call, builder, in_memory));
}

void Shadows::follow(Instruction& instruction, IRBuilder<>& builder, ArrayRef<Shadow> in_memory) {
  if (auto* phi = dyn_cast<PHINode>(&instruction)) {
    IRBuilder<> front(phi);
    phis_.push_back(phi);
    return set(phi, {front.CreatePHI(type_for(phi->getType()), 2), front.CreatePHI(builder.getInt32Ty(), 2)});
  }
  if (is_uninitialised_value(instruction)) {
    unset_.push_back(&instruction);
    if (instruction.use_empty()) return;
    return set(
        &instruction,
        {all_or_none(builder, builder.getTrue(), type_for(instruction.getType())),
         builder.getInt32(description_.add_object(ObjectKind::kPrivate, variable_name(instruction), 0))});
  }
  if (isa<SwitchInst>(instruction) ||
      (isa<BranchInst>(instruction) && cast<BranchInst>(instruction).isConditional())) {
    if (!is_from_builtin(instruction))
      check(builder, of(instruction.getOperand(0)), SiteKind::kBranch, instruction);
    return;
  }
  if (auto* call = dyn_cast<CallInst>(&instruction)) return follow_call(*call, builder, in_memory);
  if (instruction.getType()->isVoidTy() ||
      all_of(instruction.operands(), [&](Value* operand) { return of(operand).is_clean(); }))
    return;

  const Shadow first = of(instruction.getOperand(0));
  Type* type = type_for(instruction.getType());
  if (isa<BitCastInst, AddrSpaceCastInst, FreezeInst>(instruction))
    set(&instruction, {builder.CreateBitCast(first.bits, type), first.origin});
  else if (isa<TruncInst, ZExtInst, SExtInst, PtrToIntInst, IntToPtrInst>(instruction))
    set(&instruction, {builder.CreateIntCast(first.bits, type, isa<SExtInst>(instruction)), first.origin});
  else if (isa<BinaryOperator>(instruction) && instruction.getType()->isIntOrIntVectorTy() &&
           !instruction.isIntDivRem())
    set(&instruction, of_arithmetic(cast<BinaryOperator>(instruction), builder));
  else if (isa<ExtractValueInst, InsertValueInst, ExtractElementInst, InsertElementInst, ShuffleVectorInst>(
               instruction))
    set(&instruction, of_rearrangement(instruction, builder));
  else
    set(&instruction, isa<SelectInst>(instruction) ? of_select(instruction, builder)
                                                   : of_operands(instruction, builder, {}));
}

void Shadows::finish() {
  for (PHINode* phi : phis_)
    for (const Use& incoming : phi->incoming_values()) {
      cast<PHINode>(of(phi).bits)->addIncoming(of(incoming).bits, phi->getIncomingBlock(incoming));
      cast<PHINode>(of(phi).origin)->addIncoming(of(incoming).origin, phi->getIncomingBlock(incoming));
    }
  // LLVM could drop a report along with the code that uses an undefined value.
  for (Instruction* value : unset_) value->replaceAllUsesWith(Constant::getNullValue(value->getType()));
}

}  // namespace clbootstrap::sanitizer
