// Lets LLVM's loop vectoriser take a loop whose maths function calls libm for rare arguments, as sin does for
// huge ones. It is told that the call has a masked vector form. Once it has run, each use of that form
// becomes a test of the mask, and a call for each lane.
//
// Legal because the function has no side effects, so the inactive lanes may call it too.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "../kernel.hpp"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// This attribute's value names the scalar function.
constexpr char kFormOf[] = "clbootstrap.vector-form-of";

// Returns the list of the new declarations, in the syntax of LLVM's vector function ABI.
std::string declare_vector_forms(Function& scalar) {
  Module& module = *scalar.getParent();
  std::string list;
  for (const unsigned lanes : {2, 4, 8, 16}) {
    const std::string name = (scalar.getName() + ".lanes" + Twine(lanes)).str();
    list += (list.empty() ? "_ZGV_LLVM_M" : ",_ZGV_LLVM_M") + std::to_string(lanes) +
            std::string(scalar.arg_size(), 'v') + "_" + scalar.getName().str() + "(" + name + ")";
    if (module.getFunction(name) != nullptr) continue;
    Type* vector = FixedVectorType::get(scalar.getReturnType(), lanes);
    SmallVector<Type*, 3> types(scalar.arg_size(), vector);
    types.push_back(CmpInst::makeCmpResultType(vector));
    Function* form =
        Function::Create(FunctionType::get(vector, types, false), Function::ExternalLinkage, name, module);
    form->addFnAttr(kFormOf, scalar.getName());
    form->setDoesNotAccessMemory();
    form->setDoesNotThrow();
    form->setWillReturn();
    appendToCompilerUsed(module, {form, &scalar});
  }
  return list;
}

void call_for_each_lane(CallInst& call, Function& scalar) {
  auto* vector = cast<FixedVectorType>(call.getType());
  BasicBlock* before = call.getParent();
  IRBuilder<> builder(&call);
  Value* mask = builder.CreateFreeze(call.getArgOperand(scalar.arg_size()));
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(builder.CreateOrReduce(mask), &call, /*Unreachable=*/false,
                                MDBuilder(call.getContext()).createBranchWeights(1, 2000)));
  Value* results = PoisonValue::get(vector);
  for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
    SmallVector<Value*, 2> arguments;
    for (unsigned at = 0; at < scalar.arg_size(); ++at)
      arguments.push_back(builder.CreateFreeze(builder.CreateExtractElement(call.getArgOperand(at), lane)));
    CallInst* own = builder.CreateCall(&scalar, arguments);
    own->setCallingConv(scalar.getCallingConv());
    results = builder.CreateInsertElement(results, own, lane);
  }
  PHINode* merged = IRBuilder<>(&call).CreatePHI(vector, 2);
  merged->addIncoming(results, builder.GetInsertBlock());
  merged->addIncoming(Constant::getNullValue(vector), before);
  call.replaceAllUsesWith(merged);
  call.eraseFromParent();
}

}  // namespace

bool is_rare_call(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && callee->hasFnAttribute(Attribute::Cold) && callee->doesNotAccessMemory() &&
         callee->getName().contains("rarely_") && call->getType()->isFloatingPointTy() &&
         all_of(call->args(), [&](const Value* argument) { return argument->getType() == call->getType(); });
}

void offer_vector_forms_of_rare_calls(Module& module) {
  for (Function& function : module) {
    if (none_of(instructions(function), is_rare_call)) continue;
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    for (Instruction& instruction : instructions(function))
      if (is_rare_call(instruction) && loops.getLoopFor(instruction.getParent()) != nullptr) {
        auto& call = cast<CallInst>(instruction);
        // PoCL has dropped noinline, and nobuiltin would make LLVM ignore the vector forms.
        call.addFnAttr(Attribute::NoInline);
        call.removeFnAttr(Attribute::NoBuiltin);
        call.addFnAttr(Attribute::get(module.getContext(), "vector-function-abi-variant",
                                      declare_vector_forms(*call.getCalledFunction())));
      }
  }
}

void expand_vector_forms_of_rare_calls(Module& module) {
  SmallPtrSet<Constant*, 16> kept;
  SmallVector<Function*, 8> forms;
  for (Function& form : module) {
    if (!form.hasFnAttribute(kFormOf)) continue;
    Function* scalar = module.getFunction(form.getFnAttribute(kFormOf).getValueAsString());
    for (User* user : make_early_inc_range(form.users()))
      if (auto* call = dyn_cast<CallInst>(user)) call_for_each_lane(*call, *scalar);
    kept.insert({&form, scalar});
    forms.push_back(&form);
  }
  removeFromUsedLists(module, [&](Constant* value) { return kept.contains(value); });
  for (Function* form : forms) {
    form->removeDeadConstantUsers();
    form->eraseFromParent();
  }
}

}  // namespace clbootstrap
