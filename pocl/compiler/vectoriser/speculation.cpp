// Decides which branches and loads the vector code assumes to be uniform. It checks each assumption at run
// time, and if one fails, it runs the same work-items again from their start in scalar code.
//
// Legal only before the work-item's first side effect, because nothing then shows that it ran twice.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "../kernel.hpp"
#include "lanes.hpp"
#include "shapes.hpp"

namespace clbootstrap {
using namespace llvm;

void Shapes::find_instructions_before_effects() {
  const auto has_effect = [&](const Instruction& instruction) {
    const auto* store = dyn_cast<StoreInst>(&instruction);
    if (store == nullptr || !store->isSimple())
      return instruction.mayWriteToMemory() && !is_prefetch(instruction);
    // A group result does not count: restarted work-items write the same value again, and never read it.
    const Value* object = getUnderlyingObject(store->getPointerOperand());
    const Value* input = item_.input_for(object);
    return !isa<AllocaInst>(object) && (input == nullptr || !is_group_result(input));
  };
  for (const BasicBlock* block : flow_.blocks()) {
    if (flow_.loops().isLoopHeader(block))
      for (const BasicBlock* inner : flow_.loops().getLoopFor(block)->blocks())
        if (any_of(*inner, has_effect)) return;
    for (const Instruction& instruction : *block) {
      before_effects_.insert(&instruction);
      if (has_effect(instruction)) return;
    }
  }
}

bool Shapes::speculates_on_border_test() const {
  constexpr uint64_t kWidestBorder = 16;
  SmallVector<const Value*, 8> pending;
  SmallPtrSet<const Value*, 8> seen;
  for (const BasicBlock* branch_block : speculated_branches_)
    pending.push_back(cast<BranchInst>(branch_block->getTerminator())->getCondition());
  while (!pending.empty()) {
    const Value* condition = pending.pop_back_val();
    if ((*this)[condition].is_uniform() || !isa<ICmpInst, SelectInst, BinaryOperator>(condition)) continue;
    if (!seen.insert(condition).second) continue;
    const auto* test = cast<Instruction>(condition);
    const auto* bound = dyn_cast<ConstantInt>(test->getOperand(1));
    if (!isa<ICmpInst>(test))
      append_range(pending, test->operands());
    else if (bound != nullptr && bound->getValue().ule(kWidestBorder) &&
             (*this)[test->getOperand(0)].stride != 0)
      return true;
  }
  return false;
}

bool Shapes::is_speculated_uniform(const Instruction& load) const {
  return isa<LoadInst>(load) && load.getType()->isIntOrPtrTy() &&
         is_plain_access(const_cast<Instruction&>(load)) && is_likely_uniform(load) && can_fall_back(load);
}

// Speculation pays for a bounds check such as "if (i >= n) return;", because the rest of the kernel then
// needs no mask.
bool Shapes::is_worth_speculating(const BranchInst& branch) const {
  if (!can_fall_back(branch) || flow_.loops().getLoopFor(branch.getParent()) != nullptr) return false;
  if (is_likely_uniform(branch)) return true;
  const auto ends_soon = [](const BasicBlock* block) {
    constexpr size_t kFewInstructions = 12;
    size_t size = 0;
    for (; block != nullptr && size <= kFewInstructions; block = block->getSingleSuccessor()) {
      size += block->size();
      if (isa<ReturnInst>(block->getTerminator())) return size <= kFewInstructions;
    }
    return false;
  };
  const auto is_logic = [](const Value* part) { return part->getType()->isIntegerTy(1); };
  return any_of(successors(branch.getParent()), ends_soon) &&
         is_small_tree(branch.getCondition(), is_logic) && compares_global_id(branch.getCondition());
}

// Only a global ID qualifies, because a bound on a local ID may diverge in every work-group.
bool Shapes::compares_global_id(const Value* condition) const {
  using namespace PatternMatch;
  if ((*this)[condition].is_uniform()) return true;
  const Value* left = nullptr;
  const Value* right = nullptr;
  if (match(condition, m_LogicalAnd(m_Value(left), m_Value(right))) ||
      match(condition, m_LogicalOr(m_Value(left), m_Value(right))))
    return compares_global_id(left) && compares_global_id(right);
  const auto* comparison = dyn_cast<ICmpInst>(condition);
  return comparison != nullptr && (comparison->isRelational() || isa<Constant>(comparison->getOperand(1))) &&
         all_of(comparison->operands(), [&](const Value* operand) {
           const Shape shape = (*this)[operand];
           return shape.is_uniform() ||
                  (shape.kind <= Shape::kUnlessWrapped && depends_on_loaded_input(operand, /*depth=*/8));
         });
}

bool Shapes::depends_on_loaded_input(const Value* value, int depth) const {
  if (const Value* input = item_.input_for(value)) return isa<LoadInst>(input);
  const auto* instruction = dyn_cast<Instruction>(value);
  return instruction != nullptr && depth > 0 && any_of(instruction->operands(), [&](const Value* operand) {
           return depends_on_loaded_input(operand, depth - 1);
         });
}

}  // namespace clbootstrap
