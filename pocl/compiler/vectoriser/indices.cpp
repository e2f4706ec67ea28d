#include "indices.hpp"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Module.h>

#include "../kernel.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

bool is_argument_or_its_extension(const Value* value) {
  return isa<Argument>(isa<CastInst>(value) ? cast<CastInst>(value)->getOperand(0) : value);
}

class StepGuesser {
 public:
  explicit StepGuesser(const Shapes& shapes) : shapes_(shapes) {}

  std::optional<uint64_t> of(const Value* value) {
    constexpr size_t kMaxValues = 48;
    if (!shapes_[value].is_varying()) return shapes_[value].stride;
    if (known_.size() > kMaxValues) return std::nullopt;
    // The empty entry stops the recursion at a cycle of PHI nodes.
    if (const auto [entry, is_new] = known_.try_emplace(value); !is_new) return entry->second;
    const std::optional<uint64_t> step = of_operation(*cast<Instruction>(value));
    return known_[value] = step;
  }

 private:
  std::optional<uint64_t> of_operation(const Instruction& operation) {
    if (isa<SExtInst, ZExtInst, TruncInst, FreezeInst>(operation)) return of(operation.getOperand(0));
    if (isa<PHINode>(operation) || is_select_like(operation)) {
      for (const Value* operand : operation.operands())
        if (operand->getType() == operation.getType())
          if (const auto step = of(operand); step && static_cast<int64_t>(*step) > 0) return step;
      return std::nullopt;
    }
    if (!isa<BinaryOperator>(operation)) return std::nullopt;
    const Value* second = operation.getOperand(1);
    const auto left = of(operation.getOperand(0));
    const auto right = of(second);
    if (!left || !right) return std::nullopt;
    const auto* number = dyn_cast<ConstantInt>(second);
    const unsigned opcode = operation.getOpcode();
    if (is_sum(operation)) return *left + *right;
    if (opcode == Instruction::Sub) return *left - *right;
    if (opcode == Instruction::Shl && number != nullptr) return *left << number->getLimitedValue(63);
    if (opcode != Instruction::Mul) return std::nullopt;
    if (number != nullptr) return *left * number->getLimitedValue();
    if (any_of(operation.operands(), is_argument_or_its_extension)) return *left + *right;
    return std::nullopt;
  }

  const Shapes& shapes_;
  DenseMap<const Value*, std::optional<uint64_t>> known_;
};

}  // namespace

VaryingIndex varying_index(const Value* address, const Shapes& shapes) {
  if (const auto* cast = dyn_cast<BitCastInst>(address)) return varying_index(cast->getOperand(0), shapes);
  const auto* offset = dyn_cast<GetElementPtrInst>(address);
  const auto varies = [&](const Value* operand) { return !shapes[operand].is_uniform(); };
  if (offset == nullptr || count_if(offset->operands(), varies) != 1) return {};
  const Use* use = find_if(offset->operands(), varies);
  if (use->getOperandNo() == 0) return varying_index(use->get(), shapes);
  if (!use->get()->getType()->isIntegerTy(64)) return {};
  Type* element = std::next(gep_type_begin(offset), use->getOperandNo() - 1).getIndexedType();
  return {use, offset->getModule()->getDataLayout().getTypeAllocSize(element)};
}

int64_t guessed_stride(const Value* address, const Shapes& shapes) {
  if (!shapes[address].is_varying()) return shapes[address].stride;
  const VaryingIndex index = varying_index(address, shapes);
  if (index.use == nullptr) return 0;
  const uint64_t step = StepGuesser(shapes).of(*index.use).value_or(0);
  return isUInt<16>(step) && isUInt<16>(index.scale) ? static_cast<int64_t>(step * index.scale) : 0;
}

}  // namespace clbootstrap
