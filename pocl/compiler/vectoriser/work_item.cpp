#include "work_item.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LCSSA.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LowerSwitch.h>

#include "../kernel.hpp"
#include "../local_memory.hpp"
#include "../passes/passes.hpp"
#include "copies.hpp"
#include "lanes.hpp"
#include "legality.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// Vector code for more would take too long to compile.
constexpr unsigned kMaxFlatInstructions = 12000;

// Vector code keeps the line numbers of the original instructions, but has no debug information for
// variables.
void keep_only_lines(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
#if LLVM_VERSION_MAJOR >= 19
    instruction.dropDbgRecords();
#endif
    if (isa<DbgInfoIntrinsic>(instruction)) instruction.eraseFromParent();
  }
}

bool is_droppable_hint(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return intrinsic != nullptr && intrinsic->isAssumeLikeIntrinsic() && intrinsic->use_empty();
}

SmallVector<CallInst*, 16> calls_to_inline(Function& function) {
  SmallVector<CallInst*, 16> calls;
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<CallInst>(&instruction))
      if (const Function* callee = call->getCalledFunction())
        if (!callee->isDeclaration() && !is_rare_call(*call)) calls.push_back(call);
  return calls;
}

}  // namespace

BailoutReason outline_work_item(const Loop& loop, WorkItem& item) {
  BasicBlock* header = loop.getHeader();
  if (!hasSingleElement(header->phis())) return "it carries a value from one work-item to the next";
  SetVector<Value*> inputs;
  SetVector<Value*> variables;
  for (BasicBlock* block : loop.blocks())
    for (Instruction& instruction : *block) {
      if (any_of(instruction.users(), [&](User* user) { return !loop.contains(cast<Instruction>(user)); }))
        return "one of its values is used after it";
      for (Value* operand : instruction.operands())
        if (isa<Argument, Instruction>(operand) && loop.isLoopInvariant(operand))
          (is_private_variable(operand) ? variables : inputs).insert(operand);
    }

  Function& kernel = *header->getParent();
  LLVMContext& context = kernel.getContext();
  SmallVector<Type*, 16> types(WorkItem::kFirstInput, header->front().getType());
  for (const Value* input : inputs) types.push_back(input->getType());
  item.inputs.assign(inputs.begin(), inputs.end());
  item.function = add_sibling_function(kernel, FunctionType::get(Type::getVoidTy(context), types, false));

  IRBuilder<> entry(BasicBlock::Create(context, "", item.function));
  ValueToValueMapTy copies;
  for (Argument& argument : drop_begin(item.function->args(), WorkItem::kFirstInput))
    copies[item.input_for(&argument)] = &argument;
  for (Value* variable : variables) copies[variable] = entry.Insert(cast<Instruction>(variable)->clone());
  SmallVector<BasicBlock*, 16> blocks;
  for (BasicBlock* block : loop.blocks()) {
    blocks.push_back(CloneBasicBlock(block, copies, "", item.function));
    copies[block] = blocks.back();
  }
  entry.CreateBr(blocks.front());
  blocks.front()->front().eraseFromParent();
  copies[&header->front()] = item.function->getArg(WorkItem::kId);
  auto* last = cast<BasicBlock>(copies[loop.getLoopLatch()]);
  last->getTerminator()->eraseFromParent();
  IRBuilder<>(last).CreateRetVoid();
  keep_only_lines(*item.function);
  remapInstructionsInBlocks(blocks, copies);
  return nullptr;
}

BailoutReason flatten(Function& function, FunctionAnalysisManager& analyses) {
  // Inline one level at a time, so that constant arguments, such as a sampler, prune what is called next.
  for (auto calls = calls_to_inline(function); !calls.empty(); calls = calls_to_inline(function)) {
    unsigned size = function.getInstructionCount();
    for (CallInst* call : calls) {
      if (prints(*call->getCalledFunction())) return kPrints;
      size += call->getCalledFunction()->getInstructionCount();
      if (size > kMaxFlatInstructions) return "it is too long";
      InlineFunctionInfo unused;
      if (!InlineFunction(*call, unused).isSuccess()) return "a call cannot be inlined";
    }
    keep_only_lines(function);
    analyses.invalidate(function, PreservedAnalyses::none());
    FunctionPassManager tidy;
    tidy.addPass(SROAPass(SROAOptions::ModifyCFG));
    tidy.addPass(EarlyCSEPass(/*UseMemorySSA=*/true));
    tidy.addPass(InstCombinePass());
    tidy.addPass(SimplifyCFGPass());
    tidy.run(function, analyses);
  }
  if (function.getInstructionCount() > kMaxFlatInstructions) return "it is too long";

  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (is_droppable_hint(instruction)) instruction.eraseFromParent();
  expand_long_copies(function);
  analyses.invalidate(function, PreservedAnalyses::none());
  FunctionPassManager plain;
  plain.addPass(SimplifyCFGPass());
  plain.addPass(LowerSwitchPass());
  plain.run(function, analyses);
  // No block may have two edges to another.
  for (BasicBlock& block : function) ConstantFoldTerminator(&block);
  removeUnreachableBlocks(function);
  analyses.invalidate(function, PreservedAnalyses::none());
  FunctionPassManager loops;
  loops.addPass(LoopSimplifyPass());
  loops.addPass(LCSSAPass());
  loops.run(function, analyses);
  return nullptr;
}

void make_local_accesses_plain(const WorkItem& item, FunctionAnalysisManager& analyses) {
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(*item.function);
  for (Instruction& access : instructions(item.function)) {
    if (!isa<LoadInst, StoreInst>(access) || !access.isVolatile() || access.isAtomic()) continue;
    const Value* input = item.input_for(getUnderlyingObject(getLoadStorePointerOperand(&access)));
    if (input == nullptr || !is_local_argument(getUnderlyingObject(input))) continue;
    if (auto* store = dyn_cast<StoreInst>(&access))
      store->setVolatile(false);
    else if (loops.getLoopFor(access.getParent()) == nullptr)
      cast<LoadInst>(access).setVolatile(false);
  }
}

}  // namespace clbootstrap
