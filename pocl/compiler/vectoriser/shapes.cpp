#include "shapes.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include "../kernel.hpp"
#include "lanes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// Returns the type's width, or 0 for a type that cannot have a stride.
unsigned strided_bits(const Type* type) {
  const unsigned bits = type->isPointerTy() ? 64 : type->isIntegerTy() ? type->getIntegerBitWidth() : 0;
  return bits >= 8 && bits <= 64 ? bits : 0;
}

unsigned trailing_zeros(uint64_t number) {
  return APInt(64, number).countTrailingZeros();
}

// Returns the join of two shapes: what is true of a value that may have either.
Shape join_shapes(const Shape& first, const Shape& second) {
  if (first.stride != second.stride) return {};
  return {std::max(first.kind, second.kind), first.stride, std::min(first.zero_bits, second.zero_bits)};
}

Shape sum_of(const Shape& first, const Shape& second) {
  return {std::max(first.kind, second.kind),
          static_cast<int64_t>(static_cast<uint64_t>(first.stride) + static_cast<uint64_t>(second.stride)),
          std::min(first.zero_bits, second.zero_bits)};
}

Shape multiple_of(const Shape& shape, uint64_t factor) {
  return {shape.kind, static_cast<int64_t>(shape.stride * factor), shape.zero_bits + trailing_zeros(factor)};
}

Shape weakened_to(Shape shape, Shape::Kind kind) {
  shape.kind = std::max(shape.kind, kind);
  return shape;
}

// Whether `width` lanes span a small part of what so many bits can hold.
bool is_short(const Shape& shape, unsigned width, unsigned bits) {
  const int64_t most = (int64_t{1} << (std::min(bits, 62U) - 1)) / width;
  return shape.stride > -most && shape.stride < most;
}

Shape::Kind chance_of_wrapping(unsigned bits) {
  return bits >= 24 ? Shape::kUnlessWrapped : Shape::kLikely;
}

}  // namespace

bool is_small_tree(const Value* root, function_ref<bool(const Value*)> is_followed) {
  constexpr unsigned kMaxOperations = 32;
  SmallVector<const Value*, kMaxOperations> pending{root};
  for (unsigned count = 0; !pending.empty();) {
    const Value* value = pending.pop_back_val();
    if (!isa<Instruction>(value) || !is_followed(value)) continue;
    if (++count > kMaxOperations) return false;
    append_range(pending, cast<Instruction>(value)->operands());
  }
  return true;
}

bool is_select_like(const Instruction& instruction) {
  using namespace PatternMatch;
  return isa<SelectInst, MinMaxIntrinsic>(instruction) || match(&instruction, m_Intrinsic<Intrinsic::abs>());
}

// Starts by assuming that no branch diverges, and weakens the shapes until it reaches a fixed point.
Shapes::Shapes(const WorkItem& item, Flow& flow, unsigned width)
    : item_(item), flow_(flow), layout_(item.function->getParent()->getDataLayout()), width_(width) {
  shapes_[item.function->getArg(WorkItem::kId)] = {Shape::kExact, 1, trailing_zeros(width)};
  shapes_[item.function->getArg(WorkItem::kLane)] = {Shape::kExact, 1, 64};
  find_instructions_before_effects();
  do {
    flow_.diverge_at(divergent_branches_);
    while (update_shapes()) continue;
  } while (update_branches());
}

Shape Shapes::operator[](const Value* value) const {
  if (const auto known = shapes_.find(value); known != shapes_.end()) return known->second;
  const auto* number = dyn_cast<ConstantInt>(value);
  return {Shape::kExact, 0, number != nullptr ? number->getValue().countTrailingZeros() : 0};
}

bool Shapes::stays_below(const Shape& shape, unsigned bit) const {
  const unsigned free_bits = std::min({shape.zero_bits, bit, 62U});
  return shape.stride >= 0 && shape.stride <= ((int64_t{1} << free_bits) - 1) / (width_ - 1);
}

bool Shapes::extends_by_operands(const Value* value, bool is_signed) const {
  const auto* operation = dyn_cast<OverflowingBinaryOperator>(value);
  if (operation == nullptr || !isa<Instruction>(value) || (*this)[value].is_uniform() ||
      !(is_signed ? operation->hasNoSignedWrap() : operation->hasNoUnsignedWrap()))
    return false;
  // The strides must not have overflowed either.
  const unsigned bits = strided_bits(value->getType());
  const auto* factor = dyn_cast<ConstantInt>(operation->getOperand(1));
  const unsigned opcode = operation->getOpcode();
  if (opcode == Instruction::Mul || opcode == Instruction::Shl)
    if (factor == nullptr || factor->getValue().uge(opcode == Instruction::Mul ? 1024 : 10)) return false;
  const auto is_short_operand = [&](const Value* operand) {
    return !(*this)[operand].is_varying() && is_short((*this)[operand], width_, bits - 10);
  };
  return bits >= 32 && all_of(operation->operands(), is_short_operand) &&
         is_small_tree(value, [&](const Value* part) {
           return isa<OverflowingBinaryOperator>(part) && !(*this)[part].is_uniform();
         });
}

unsigned Shapes::likely_operand(const Instruction& choice) const {
  if (!isa<SelectInst, MinMaxIntrinsic>(choice)) return 0;
  const auto rank = [&](unsigned operand) {
    const Shape shape = (*this)[choice.getOperand(operand)];
    return std::tuple(!shape.is_varying(), shape.stride > 0, shape.stride != 0,
                      // An index that is mirrored or wrapped at an edge is computed from the usual one, so
                      // prefer the operand that does not use the other.
                      none_of(choice.operands(), [&](const Value* other) {
                        const auto* own = dyn_cast<Instruction>(choice.getOperand(operand));
                        return own != nullptr && is_contained(own->operands(), other);
                      }));
  };
  const unsigned first = isa<SelectInst>(choice) ? 1 : 0;
  return rank(first) >= rank(first + 1) ? first : first + 1;
}

bool Shapes::update_shapes() {
  bool changed = false;
  for (const BasicBlock* block : flow_.blocks())
    for (const Instruction& instruction : *block) {
      const auto known = shapes_.find(&instruction);
      if (known != shapes_.end() && known->second.is_varying()) continue;
      Shape shape = shape_of(instruction);
      if (const unsigned bits = strided_bits(instruction.getType()))
        shape = {shape.kind, SignExtend64(shape.stride, bits), std::min(shape.zero_bits, bits)};
      else if (!shape.is_uniform())
        shape = {};
      if (known != shapes_.end()) {
        shape = join_shapes(shape, known->second);
        if (shape.kind == known->second.kind && shape.zero_bits == known->second.zero_bits) continue;
      }
      shapes_[&instruction] = shape.is_varying() ? Shape() : shape;
      changed = true;
    }
  return changed;
}

bool Shapes::update_branches() {
  const size_t before = divergent_branches_.size();
  for (const BasicBlock* block : flow_.blocks()) {
    const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    if (branch == nullptr || !branch->isConditional() || (*this)[branch->getCondition()].is_uniform() ||
        divergent_branches_.contains(block) || speculated_branches_.contains(block))
      continue;
    (is_worth_speculating(*branch) ? speculated_branches_ : divergent_branches_).insert(block);
  }
  return divergent_branches_.size() != before;
}

Shape Shapes::shape_of(const Instruction& instruction) const {
  if (const auto* phi = dyn_cast<PHINode>(&instruction)) return of_phi(*phi);
  if (instruction.isAtomic() || instruction.isVolatile() || isa<MemIntrinsic>(instruction)) return {};
  if (is_speculated_uniform(instruction)) return {Shape::kExact};
  // This includes a load: in lock step, no other lane can write between the reads of two lanes.
  if (all_of(instruction.operands(), [&](const Value* operand) { return (*this)[operand].is_uniform(); }))
    return {Shape::kExact, 0,
            instruction.getType()->isIntegerTy()
                ? computeKnownBits(&instruction, layout_).countMinTrailingZeros()
                : 0};
  if (strided_bits(instruction.getType()) == 0) return {};
  if (const auto* operation = dyn_cast<BinaryOperator>(&instruction)) return of_arithmetic(*operation);
  if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction)) return of_address(*address);
  if (is_select_like(instruction)) return of_select_like(instruction);

  if (!isa<CastInst, FreezeInst>(instruction)) return {};
  const Value* operand = instruction.getOperand(0);
  const Shape shape = (*this)[operand];
  if (shape.is_varying()) return {};
  if (isa<SExtInst, ZExtInst>(instruction)) return of_extension(operand, isa<SExtInst>(instruction));
  // Where it is poison, the lanes and the base would be frozen to different values.
  if (isa<FreezeInst>(instruction))
    return shape.kind == Shape::kExact ? Shape{shape.kind, shape.stride} : Shape();
  return strided_bits(instruction.getType()) <= strided_bits(operand->getType()) ? shape : Shape();
}

Shape Shapes::of_phi(const PHINode& phi) const {
  if (flow_.node_of(phi.getParent()).needs_blend) return {};
  std::optional<Shape> shape;
  for (const Value* incoming : phi.incoming_values())
    if (!isa<Instruction>(incoming) || shapes_.count(incoming) != 0)
      shape = join_shapes(shape.value_or((*this)[incoming]), (*this)[incoming]);
  return shape.value_or(Shape());
}

Shape Shapes::of_arithmetic(const BinaryOperator& operation) const {
  const Shape left = (*this)[operation.getOperand(0)];
  const Shape right = (*this)[operation.getOperand(1)];
  if (left.is_varying() || right.is_varying()) return {};
  const unsigned opcode = operation.getOpcode();
  if (is_sum(operation)) return sum_of(left, right);
  if (opcode == Instruction::Sub) return sum_of(left, multiple_of(right, UINT64_MAX));

  const auto* number = dyn_cast<ConstantInt>(operation.getOperand(1));
  if (number == nullptr) return {};
  if (opcode == Instruction::Mul) return multiple_of(left, number->getZExtValue());
  if (opcode == Instruction::Xor && number->isMinusOne()) return sum_of(multiple_of(left, UINT64_MAX), right);
  if (operation.isShift() && number->getValue().uge(number->getBitWidth())) return {};
  if (opcode == Instruction::Shl) return multiple_of(left, uint64_t{1} << number->getZExtValue());
  return of_bit_field(operation);
}

// A shift to the right, or a mask, takes the bits from `low` up to `high`.
Shape Shapes::of_bit_field(const BinaryOperator& operation) const {
  Shape shape = (*this)[operation.getOperand(0)];
  const APInt& number = cast<ConstantInt>(operation.getOperand(1))->getValue();
  const bool shifts = operation.isShift();
  if (!shifts && (operation.getOpcode() != Instruction::And || !number.isShiftedMask())) return {};
  const unsigned low = shifts ? number.getZExtValue() : number.countTrailingZeros();
  const unsigned high = shifts ? number.getBitWidth() : number.getActiveBits();

  if (stays_below(shape, low)) {
    shape.stride = 0;
  } else if (trailing_zeros(shape.stride) < low) {
    return {};
  } else if (!stays_below(shape, high - (operation.getOpcode() == Instruction::AShr ? 1 : 0))) {
    if (!is_short(shape, width_, high)) return {};
    shape = weakened_to(shape, chance_of_wrapping(high - low));
  }
  shape.zero_bits = std::max(shape.zero_bits, low);
  return shifts ? Shape{shape.kind, shape.stride >> low, shape.zero_bits - low} : shape;
}

Shape Shapes::of_address(const GetElementPtrInst& address) const {
  Shape shape = (*this)[address.getPointerOperand()];
  for (auto step = gep_type_begin(address); step != gep_type_end(address); ++step) {
    const Shape index = (*this)[step.getOperand()];
    if (index.is_uniform()) continue;
    if (strided_bits(step.getOperand()->getType()) != 64) return {};
    shape = sum_of(shape, multiple_of(index, layout_.getTypeAllocSize(step.getIndexedType())));
  }
  return {shape.kind, shape.stride, 0};
}

Shape Shapes::of_extension(const Value* value, bool is_signed) const {
  const Shape shape = (*this)[value];
  const unsigned bits = strided_bits(value->getType());
  if (shape.is_uniform() || stays_below(shape, bits - (is_signed ? 1 : 0))) return shape;
  if (!is_short(shape, width_, bits)) return {};
  if (!extends_by_operands(value, is_signed)) return weakened_to(shape, chance_of_wrapping(bits));
  const auto* operation = cast<Instruction>(value);
  return weakened_to(shape, std::max(of_extension(operation->getOperand(0), is_signed).kind,
                                     of_extension(operation->getOperand(1), is_signed).kind));
}

Shape Shapes::of_select_like(const Instruction& choice) const {
  if (isa<SelectInst>(choice) && (*this)[choice.getOperand(0)].is_uniform())
    if (const Shape both = join_shapes((*this)[choice.getOperand(1)], (*this)[choice.getOperand(2)]);
        !both.is_varying())
      return both;
  const Shape likely = (*this)[choice.getOperand(likely_operand(choice))];
  // A choice that depends on varying data is not a clamp at an edge, so neither operand is likely.
  const bool by_data = any_of(choice.operands(), [&](const Value* operand) {
    const auto* comparison = dyn_cast<CmpInst>(operand);
    return comparison != nullptr &&
           any_of(comparison->operands(), [&](const Value* side) { return (*this)[side].is_varying(); });
  });
  if (likely.stride == 0 || by_data) return {};
  return {std::max(likely.kind, Shape::kLikely), likely.stride, 0};
}

}  // namespace clbootstrap
