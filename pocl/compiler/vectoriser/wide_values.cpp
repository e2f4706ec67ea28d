#include "wide_values.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "../kernel.hpp"
#include "../private_memory.hpp"
#include "indices.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// The part that an instruction takes out of a vector or a struct, or puts into one.
std::optional<unsigned> part_named_by(const Instruction& instruction) {
  if (const auto* extract = dyn_cast<ExtractValueInst>(&instruction)) return extract->getIndices().front();
  if (const auto* insert = dyn_cast<InsertValueInst>(&instruction)) return insert->getIndices().front();
  if (!isa<ExtractElementInst, InsertElementInst>(instruction)) return std::nullopt;
  const auto* index = dyn_cast<ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1));
  if (index == nullptr || index->uge(part_count(instruction.getOperand(0)->getType()))) return std::nullopt;
  return index->getZExtValue();
}

// LLVM would store the whole vector again for each lane that it takes out of it.
void read_lanes_from_memory(BasicBlock& loop, const Value* lane, Instruction& before,
                            const WideValues& values) {
  SmallDenseMap<Value*, AllocaInst*, 4> stored;
  for (Instruction& instruction : make_early_inc_range(loop)) {
    if (!isa<ExtractElementInst>(instruction) || instruction.getOperand(1) != lane) continue;
    Value* vector = instruction.getOperand(0);
    Type* element = instruction.getType();
    const unsigned bits = element->isIntegerTy() ? element->getIntegerBitWidth() : 8;
    if (bits < 8 || !isPowerOf2_32(bits) ||
        (isa<Instruction>(vector) && cast<Instruction>(vector)->getParent() == &loop))
      continue;
    AllocaInst*& variable = stored[vector];
    if (variable == nullptr)
      IRBuilder<>(&before).CreateStore(vector, variable = values.new_variable(vector->getType()));
    IRBuilder<> builder(&instruction);
    instruction.replaceAllUsesWith(
        builder.CreateLoad(element, builder.CreateGEP(element, variable, instruction.getOperand(1))));
    instruction.eraseFromParent();
  }
}

}  // namespace

bool needs_lane_by_lane(const Instruction& instruction) {
  return !works_on_vectors(instruction) && !part_named_by(instruction) &&
         !isa<ShuffleVectorInst>(instruction) && !is_prefetch(instruction);
}

WideValues::WideValues(const WorkItem& item, const Shapes& shapes, Function& wide, IRBuilder<>& builder)
    : shapes_(shapes), builder_(builder) {
  Value* id = wide.getArg(0);
  set(item.function->getArg(WorkItem::kId), {id});
  set(item.function->getArg(WorkItem::kLane), {ConstantInt::get(id->getType(), 0)});
  set(item.function->getArg(WorkItem::kWidth), {ConstantInt::get(id->getType(), width())});
  for (unsigned input = 0; input < item.inputs.size(); ++input)
    set(item.function->getArg(WorkItem::kFirstInput + input), {wide.getArg(1 + input)});
}

FixedVectorType* WideValues::vector_of(Type* element) const {
  return FixedVectorType::get(element, width());
}

AllocaInst* WideValues::new_variable(Type* type) const {
  return IRBuilder<>(builder_.GetInsertBlock()->getParent()->getEntryBlock().getTerminator())
      .CreateAlloca(type);
}

Value* WideValues::base(Value* value) const {
  return isa<Constant>(value) ? value : values_.find(value)->second.base;
}

Value* WideValues::start_of_stride(Value* value) {
  return shapes_[value].is_varying() ? in_lane(value, builder_.getInt32(0)) : base(value);
}

Value* WideValues::stride_holds(const Value* value) const {
  Value* test = shapes_[value].kind == Shape::kExact ? nullptr : values_.find(value)->second.stride_holds;
  return test != nullptr ? test : builder_.getTrue();
}

// base + lanes * stride, where `lanes` is a number or a vector of them.
Value* WideValues::lanes_after(Value* value, Value* lanes) {
  Type* type = value->getType();
  Type* number = lanes->getType()->getWithNewType(type->isPointerTy() ? builder_.getInt64Ty() : type);
  Value* offset = builder_.CreateMul(builder_.CreateZExtOrTrunc(lanes, number),
                                     ConstantInt::get(number, shapes_[value].stride, /*IsSigned=*/true));
  if (!type->isPointerTy())
    return builder_.CreateAdd(
        number->isVectorTy() ? builder_.CreateVectorSplat(width(), base(value)) : base(value), offset);
  Value* bytes = base(value);
  return builder_.CreatePointerCast(builder_.CreateGEP(builder_.getInt8Ty(), bytes, offset),
                                    lanes->getType()->getWithNewType(type));
}

Parts WideValues::parts(Value* value) {
  const Shape shape = shapes_[value];
  if (shape.kind != Shape::kExact) return values_.find(value)->second.parts;
  if (shape.stride != 0)
    return {lanes_after(value, builder_.CreateStepVector(vector_of(builder_.getInt32Ty())))};
  Parts parts;
  for (unsigned part = 0; part < part_count(value->getType()); ++part)
    parts.push_back(builder_.CreateVectorSplat(width(), part_of(builder_, base(value), part)));
  return parts;
}

Value* WideValues::in_lane(Value* value, Value* lane, function_ref<Value*(Value*)> vector_for) {
  return in_lane(value, lane, vector_for, /*depth=*/6);
}

// An address is better computed for the one lane than taken out of a vector of pointers.
Value* WideValues::in_lane(Value* value, Value* lane, function_ref<Value*(Value*)> vector_for, int depth) {
  const Shape shape = shapes_[value];
  if (shape.is_uniform()) return base(value);
  if (shape.kind == Shape::kExact && !vector_for) return lanes_after(value, lane);
  auto* instruction = dyn_cast<Instruction>(value);
  const bool forms_address = isa<GetElementPtrInst, SExtInst, ZExtInst>(value) ||
                             (isa<BitCastInst>(value) && value->getType()->isPointerTy());
  const bool forms_index = shape.kind == Shape::kUnlessWrapped && isa<BinaryOperator>(value);
  if (depth > 0 && (forms_address || forms_index))
    return copy_with(*instruction,
                     [&](Value* operand) { return in_lane(operand, lane, vector_for, depth - 1); });
  Parts elements;
  for (Value* part : parts(value))
    elements.push_back(builder_.CreateExtractElement(vector_for ? vector_for(part) : part, lane));
  return join_parts(builder_, value->getType(), elements);
}

// Only TBAA is kept, because other metadata, above all on aliasing, holds only within one work-item.
Instruction* WideValues::copy_with(Instruction& instruction, function_ref<Value*(Value*)> operand_for) {
  Instruction* copy = instruction.clone();
  copy->dropUnknownNonDebugMetadata(LLVMContext::MD_tbaa);
  for (Use& operand : copy->operands()) operand = operand_for(operand);
  return builder_.Insert(copy);
}

void WideValues::compute(Instruction& instruction, Value* mask) {
  if (auto* variable = dyn_cast<AllocaInst>(&instruction)) {
    AllocaInst* all = new_variable(ArrayType::get(builder_.getInt8Ty(), bytes_of(*variable) * width()));
    all->setAlignment(std::max(variable->getAlign(), Align(64)));
    return set(variable, {builder_.CreatePointerCast(all, variable->getType())});
  }
  if (is_prefetch(instruction)) return prefetch(instruction);
  const Shape shape = shapes_[&instruction];
  if (shape.is_uniform() &&
      all_of(instruction.operands(), [&](Value* each) { return shapes_[each].is_uniform(); }))
    return set(&instruction, {copy_with(instruction, [&](Value* operand) { return base(operand); })});
  WideValue wide = shape.is_varying() ? WideValue() : compute_stride(instruction, mask);
  if (shape.kind != Shape::kExact) wide.parts = compute_parts(instruction, mask);
  set(&instruction, std::move(wide));
}

// It is only a hint, so any address will do.
void WideValues::prefetch(Instruction& hint) {
  constexpr int64_t kLine = 64;
  Value* address = hint.getOperand(0);
  const int64_t bytes = std::min(guessed_stride(address, shapes_), kLine) * width();
  for (int64_t offset = 0; offset < bytes; offset += kLine) {
    Value* line =
        builder_.CreateGEP(builder_.getInt8Ty(), start_of_stride(address), builder_.getInt64(offset));
    copy_with(hint, [&](Value* operand) { return operand == address ? line : operand; });
  }
}

// Each case has its counterpart in Shapes. The first lane may be inactive, so the base may overflow.
WideValue WideValues::compute_stride(Instruction& instruction, Value* mask) {
  Value* first = instruction.getOperand(0);
  if (isa<SExtInst, ZExtInst>(instruction))
    return extend(first, instruction.getType(), isa<SExtInst>(instruction));
  if (is_select_like(instruction)) return choose(instruction, mask);

  WideValue wide;
  for (const Value* operand : instruction.operands())
    wide.stride_holds = both(wide.stride_holds, stride_holds(operand));
  const unsigned opcode = instruction.getOpcode();
  if (opcode == Instruction::Or) {
    wide.base = builder_.CreateAdd(base(first), base(instruction.getOperand(1)));
    return wide;
  }
  Instruction* copy = copy_with(instruction, [&](Value* operand) { return base(operand); });
  copy->dropPoisonGeneratingFlags();
  wide.base = copy;
  if (opcode == Instruction::And || opcode == Instruction::LShr || opcode == Instruction::AShr) {
    const APInt& number = cast<ConstantInt>(instruction.getOperand(1))->getValue();
    const unsigned bits = opcode == Instruction::And ? number.getActiveBits() : number.getBitWidth();
    wide.stride_holds = both(wide.stride_holds, does_not_wrap(first, bits, opcode == Instruction::AShr));
  }
  return wide;
}

WideValue WideValues::extend(Value* value, Type* type, bool is_signed) {
  Value* in_range = does_not_wrap(value, value->getType()->getIntegerBitWidth(), is_signed);
  if (in_range == nullptr || !shapes_.extends_by_operands(value, is_signed))
    return {builder_.CreateIntCast(base(value), type, is_signed), both(stride_holds(value), in_range)};
  const auto* operation = cast<BinaryOperator>(value);
  const WideValue left = extend(operation->getOperand(0), type, is_signed);
  const WideValue right = extend(operation->getOperand(1), type, is_signed);
  return {builder_.CreateBinOp(operation->getOpcode(), left.base, right.base),
          both(left.stride_holds, right.stride_holds)};
}

// Emits the check that the value's lowest `bits` do not wrap between the first lane and the last. Returns
// null if they cannot wrap.
Value* WideValues::does_not_wrap(Value* value, unsigned bits, bool is_signed) {
  const Shape shape = shapes_[value];
  if (shapes_.stays_below(shape, bits - (is_signed ? 1 : 0))) return nullptr;
  Type* type = builder_.getIntNTy(bits);
  Value* first = builder_.CreateTrunc(base(value), type);
  Value* last =
      builder_.CreateAdd(first, ConstantInt::get(type, shape.stride * (width() - 1), /*IsSigned=*/true));
  if (shape.stride < 0) std::swap(first, last);
  return is_signed ? builder_.CreateICmpSLE(first, last) : builder_.CreateICmpULE(first, last);
}

WideValue WideValues::choose(Instruction& choice, Value* mask) {
  Value* first = choice.getOperand(0);
  if (isa<SelectInst>(choice) && shapes_[first].is_uniform()) {
    Value* left = choice.getOperand(1);
    Value* right = choice.getOperand(2);
    if (!shapes_[left].is_varying() && !shapes_[right].is_varying() &&
        shapes_[left].stride == shapes_[right].stride)
      return {builder_.CreateSelect(base(first), base(left), base(right)),
              builder_.CreateSelect(base(first), stride_holds(left), stride_holds(right))};
  }
  const unsigned likely = shapes_.likely_operand(choice);
  Value* chosen = choice.getOperand(likely);
  Value* otherwise = parts(first).front();
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&choice))
    otherwise = builder_.CreateICmp(extreme->getPredicate(), parts(choice.getOperand(1 - likely)).front(),
                                    parts(chosen).front());
  else if (!isa<SelectInst>(choice))
    otherwise = builder_.CreateICmpSLT(otherwise, Constant::getNullValue(otherwise->getType()));
  else if (likely == 1)
    otherwise = builder_.CreateNot(otherwise);
  // A select may be given poison in a lane that makes no use of the result.
  Value* all_agree =
      builder_.CreateNot(any_lane(builder_, builder_.CreateFreeze(mask_and(builder_, mask, otherwise))));
  return {base(chosen), both(all_agree, stride_holds(chosen))};
}

// This is a logical and, because the second may be poison where the first is false.
Value* WideValues::both(Value* first, Value* second) {
  if (first == nullptr || first == builder_.getTrue() || first == second) return second;
  if (second == nullptr || second == builder_.getTrue()) return first;
  return builder_.CreateLogicalAnd(first, second);
}

Parts WideValues::compute_parts(Instruction& instruction, Value* mask) {
  if (needs_lane_by_lane(instruction)) return run_lane_by_lane(instruction, mask);
  if (const auto part = part_named_by(instruction)) {
    Parts whole = parts(instruction.getOperand(0));
    if (isa<ExtractElementInst, ExtractValueInst>(instruction)) return {whole[*part]};
    whole[*part] = parts(instruction.getOperand(1)).front();
    return whole;
  }

  if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
    Parts sources = parts(shuffle->getOperand(0));
    sources.append(parts(shuffle->getOperand(1)));
    Parts picked;
    for (const int pick : shuffle->getShuffleMask()) picked.push_back(sources[std::max(pick, 0)]);
    return picked;
  }

  const auto* call = dyn_cast<CallInst>(&instruction);
  SmallVector<Parts, 3> operands;
  for (const Use& operand : call != nullptr ? call->args() : std::as_const(instruction).operands()) {
    const unsigned position = operand.getOperandNo();
    const bool may_stay_scalar = isa<GetElementPtrInst>(instruction) ||
                                 (isa<SelectInst>(instruction) && position == 0) ||
                                 (call != nullptr && call->paramHasAttr(position, Attribute::ImmArg));
    const bool stays_scalar =
        may_stay_scalar && shapes_[operand].is_uniform() && !operand->getType()->isVectorTy();
    operands.push_back(stays_scalar ? Parts{base(operand)} : parts(operand));
  }
  Parts results;
  for (unsigned part = 0; part < part_count(instruction.getType()); ++part) {
    Parts own;
    for (const Parts& operand : operands) own.push_back(operand[operand.size() == 1 ? 0 : part]);
    Value* result = compute_part(instruction, own, mask);
    results.push_back(result->getType()->isVectorTy() ? result : builder_.CreateVectorSplat(width(), result));
  }
  return results;
}

Value* WideValues::compute_part(Instruction& instruction, ArrayRef<Value*> operands, Value* mask) {
  if (instruction.isIntDivRem()) return divide(instruction, operands[0], operands[1], mask);
  if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction))
    return builder_.CreateGEP(address->getSourceElementType(), operands.front(), operands.drop_front());
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction))
    return builder_.CreateIntrinsic(intrinsic->getIntrinsicID(), operands[0]->getType(), operands,
                                    &instruction);

  Instruction* copy = instruction.clone();
  copy->dropUnknownNonDebugMetadata();
  for (Use& operand : copy->operands()) operand = operands[operand.getOperandNo()];
  copy->mutateType(isa<CastInst, CmpInst>(copy) ? vector_of(instruction.getType()->getScalarType())
                                                : operands.back()->getType());
  return builder_.Insert(copy);
}

Value* WideValues::divide(Instruction& division, Value* left, Value* right, Value* mask) {
  const auto opcode = cast<BinaryOperator>(division).getOpcode();
  const auto* number = dyn_cast<ConstantInt>(division.getOperand(1));
  if (number != nullptr && !number->isZero() && !number->isMinusOne())
    return builder_.CreateBinOp(opcode, left, right);
  Type* type = left->getType();
  if (type->getScalarSizeInBits() > 32)
    return builder_.CreateBinOp(opcode, builder_.CreateSelect(mask, left, ConstantInt::get(type, 0)),
                                builder_.CreateSelect(mask, right, ConstantInt::get(type, 1)));

  // Neither x86 nor NEON has a division of integer vectors. Dividing doubles is exact enough: a fractional
  // quotient of 32-bit numbers has a relative distance of at least 2^-32 from any integer, so it cannot round
  // to one. It cannot trap either, so it needs no mask.
  const bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const auto to_double = [&](Value* value) {
    return builder_.CreateCast(is_signed ? Instruction::SIToFP : Instruction::UIToFP, value,
                               vector_of(builder_.getDoubleTy()));
  };
  Value* dividend = to_double(left);
  Value* quotient =
      builder_.CreateFreeze(builder_.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI,
                                                builder_.CreateFDiv(dividend, to_double(right)), type));
  if (opcode == Instruction::SDiv || opcode == Instruction::UDiv) return quotient;
  return builder_.CreateSub(left, builder_.CreateMul(quotient, right));
}

Parts WideValues::run_lane_by_lane(Instruction& instruction, Value* mask) {
  Type* type = instruction.getType();
  // An i1 is stored as a byte, so that each lane has an address.
  const auto kept_as = [&](unsigned part) {
    Type* element = part_type(type, part);
    return element->isIntegerTy()
               ? builder_.getIntNTy(std::max<unsigned>(8, PowerOf2Ceil(element->getIntegerBitWidth())))
               : element;
  };
  SmallVector<AllocaInst*, 4> results;
  for (unsigned part = 0; part < part_count(type); ++part)
    results.push_back(new_variable(vector_of(kept_as(part))));

  Value* active = builder_.CreateZExt(mask_bits(builder_, mask), builder_.getInt64Ty());
  BasicBlock* before = builder_.GetInsertBlock();
  BasicBlock* loop = BasicBlock::Create(builder_.getContext(), "each_lane", before->getParent());
  builder_.CreateBr(loop);
  builder_.SetInsertPoint(loop);
  PHINode* left = builder_.CreatePHI(active->getType(), 2);
  Value* lane = builder_.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder_.getTrue());
  Value* result = copy_with(instruction, [&](Value* operand) { return in_lane(operand, lane); });
  for (unsigned part = 0; part < results.size(); ++part)
    builder_.CreateStore(builder_.CreateZExtOrBitCast(part_of(builder_, result, part), kept_as(part)),
                         builder_.CreateGEP(kept_as(part), results[part], lane));
  Value* rest = builder_.CreateAnd(left, builder_.CreateSub(left, builder_.getInt64(1)));
  left->addIncoming(active, before);
  left->addIncoming(rest, loop);
  BasicBlock* after = BasicBlock::Create(builder_.getContext(), "", before->getParent());
  builder_.CreateCondBr(builder_.CreateIsNotNull(rest), loop, after);
  builder_.SetInsertPoint(after);
  read_lanes_from_memory(*loop, lane, *before->getTerminator(), *this);

  Parts parts;
  for (unsigned part = 0; part < results.size(); ++part)
    parts.push_back(
        builder_.CreateTruncOrBitCast(builder_.CreateLoad(results[part]->getAllocatedType(), results[part]),
                                      vector_of(part_type(type, part))));
  return parts;
}

}  // namespace clbootstrap
