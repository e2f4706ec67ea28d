#include "legality.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "../kernel.hpp"
#include "lanes.hpp"

namespace clbootstrap {
using namespace llvm;
namespace {

// This looks inside constant expressions too. The runtime supplies these variables' values later.
bool uses_declared_variable(const Value* value) {
  if (const auto* variable = dyn_cast<GlobalVariable>(value)) return variable->isDeclaration();
  return isa<ConstantExpr>(value) && any_of(cast<User>(value)->operands(), uses_declared_variable);
}

BailoutReason check_instruction(const Instruction& instruction, bool in_loop) {
  if (instruction.isTerminator() && !isa<BranchInst, ReturnInst, UnreachableInst>(instruction))
    return "it has an unusual branch";
  if (!has_parts(instruction.getType()) || any_of(instruction.operands(), [](const Value* operand) {
        return !isa<BasicBlock>(operand) && !has_parts(operand->getType());
      }))
    return "it has a value of an unusual type";
  if (any_of(instruction.operands(), uses_declared_variable)) return "it uses a variable of the runtime's";
  if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
    if (!variable->isStaticAlloca()) return "it has an array of variable length";

  // In lock step, a lane that waits for a lock would keep the lane that holds it from going on.
  const bool is_private =
      isa<LoadInst>(instruction) && is_private_variable(getUnderlyingObject(instruction.getOperand(0)));
  if (in_loop && (instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty() &&
      !is_private)
    return "a loop may wait for another work-item";
  if (const auto* call = dyn_cast<CallBase>(&instruction))
    if (call->getCalledFunction() == nullptr || !(isa<MemIntrinsic>(call) || call->doesNotAccessMemory() ||
                                                  is_allowed_in_lock_step(*call->getCalledFunction())))
      return "it has a call with effects";
  return nullptr;
}

}  // namespace

bool prints(const Function& callee) {
  return callee.getName().starts_with("pocl_printf_alloc");
}

bool is_private_variable(const Value* value) {
  return isa<AllocaInst>(value) && !is_group_array(value);
}

BailoutReason check_legality(Function& function, FunctionAnalysisManager& analyses) {
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(function);
  ReversePostOrderTraversal<const Function*> order(&function);
  if (containsIrreducibleCFG<const BasicBlock*>(order, loops) ||
      !all_of(loops.getLoopsInPreorder(), [](const Loop* loop) { return loop->isLoopSimplifyForm(); }))
    return "a loop has several entries";
  for (const Instruction& instruction : instructions(function))
    if (const BailoutReason found =
            check_instruction(instruction, loops.getLoopFor(instruction.getParent()) != nullptr))
      return found;
  return nullptr;
}

const DILocation* location_of_bailout(const Loop& loop, BailoutReason reason) {
  const DILocation* first = nullptr;
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& instruction : *block) {
      const DILocation* place = instruction.getDebugLoc();
      if (place == nullptr || place->getLine() == 0 || instruction.isDebugOrPseudoInst()) continue;
      const Function* callee =
          isa<CallInst>(instruction) ? cast<CallInst>(instruction).getCalledFunction() : nullptr;
      const bool is_in_loop = any_of(loop, [&](const Loop* inner) { return inner->contains(block); });
      const BailoutReason own = callee == nullptr ? check_instruction(instruction, is_in_loop)
                                : prints(*callee) ? kPrints
                                                  : nullptr;
      if (own != nullptr && StringRef(own) == reason) return place;
      if (first == nullptr || place->getLine() < first->getLine()) first = place;
    }
  return first;
}

}  // namespace clbootstrap
