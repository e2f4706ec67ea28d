#include "variable_replacer.hpp"

#include <llvm/IR/InstIterator.h>

namespace clbootstrap {
using namespace llvm;

void add_constants_that_use(Constant& variable, SmallPtrSetImpl<Constant*>& found) {
  if (!found.insert(&variable).second) return;
  for (User* user : variable.users())
    if (isa<ConstantExpr, ConstantAggregate>(user)) add_constants_that_use(*cast<Constant>(user), found);
}

void VariableReplacer::add(GlobalVariable& variable, Value* address) {
  add_constants_that_use(variable, affected_);
  replacements_[&variable] = entry_.CreatePointerCast(address, variable.getType());
}

void VariableReplacer::replace_in(Function& function) {
  SmallVector<Use*, 16> uses;
  for (Instruction& instruction : instructions(function))
    for (Use& use : instruction.operands())
      if (affected_.contains(dyn_cast<Constant>(use))) uses.push_back(&use);
  for (Use* use : uses) use->set(replacement_for(*cast<Constant>(use->get())));
}

Value* VariableReplacer::replacement_for(Constant& constant) {
  if (!affected_.contains(&constant)) return &constant;
  if (Value* known = replacements_.lookup(&constant)) return known;
  Value* result = PoisonValue::get(constant.getType());
  if (auto* expression = dyn_cast<ConstantExpr>(&constant)) {
    Instruction* instruction = expression->getAsInstruction();
    for (Use& operand : instruction->operands()) operand = replacement_for(*cast<Constant>(operand));
    result = entry_.Insert(instruction);
  } else {
    for (const Use& operand : constant.operands()) {
      Value* element = replacement_for(*cast<Constant>(operand));
      result = constant.getType()->isVectorTy()
                   ? entry_.CreateInsertElement(result, element, operand.getOperandNo())
                   : entry_.CreateInsertValue(result, element, operand.getOperandNo());
    }
  }
  return replacements_[&constant] = result;
}

}  // namespace clbootstrap
