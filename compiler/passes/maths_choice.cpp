// Keeps a maths function's inline body in a kernel that vectorises it, and calls libm in any other. One at a
// time, the bodies take up to three times as long as libm's tables.
//
// maths/inline_maths.cl computes f(x) inline, and returns __pocl_choice_f(result, x). That function has no
// body, only the promise of vector forms. Once the vectorisers are done, each call of it is replaced.
//
// Legal because both are within OpenCL's bounds. The choice holds for the whole kernel, so a work-item gets
// the same result in a vector loop as in its scalar remainder.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "../kernel.hpp"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// Two lanes of inline code are no quicker than two calls.
constexpr unsigned kChoiceWidths[] = {4, 8, 16, 32, 64};

struct MathsChoice {
  const char* name;
  Intrinsic::ID in_libm;
};
constexpr MathsChoice kMathsChoices[] = {{"exp", Intrinsic::exp},     {"exp2", Intrinsic::exp2},
                                         {"log", Intrinsic::log},     {"log2", Intrinsic::log2},
                                         {"log10", Intrinsic::log10}, {"pow", Intrinsic::pow},
                                         {"sin", Intrinsic::sin},     {"cos", Intrinsic::cos}};

std::vector<std::pair<std::string, Intrinsic::ID>> choices_in_each_precision() {
  std::vector<std::pair<std::string, Intrinsic::ID>> choices;
  for (const MathsChoice& choice : kMathsChoices)
    for (const char* ending : {"", "_double"})
      choices.emplace_back(std::string(kMathsChoicePrefix) + choice.name + ending, choice.in_libm);
  return choices;
}

// Clang's own attributes, "convergent" and "nobuiltin", are obstacles.
void make_pure(Function& function) {
  function.setAttributes({});
  function.setDoesNotAccessMemory();
  function.setDoesNotThrow();
  function.setWillReturn();
  function.setSpeculatable();
}

void offer_vector_forms(Function& scalar) {
  make_pure(scalar);
  std::string forms;
  for (const unsigned width : kChoiceWidths) {
    Type* type = FixedVectorType::get(scalar.getReturnType(), width);
    Function* vector = Function::Create(
        FunctionType::get(type, SmallVector<Type*, 3>(scalar.arg_size(), type), false),
        Function::ExternalLinkage, scalar.getName() + ".v" + Twine(width), scalar.getParent());
    make_pure(*vector);
    appendToCompilerUsed(*scalar.getParent(), vector);
    forms += (Twine(forms.empty() ? "" : ",") + "_ZGV_LLVM_N" + Twine(width) +
              std::string(scalar.arg_size(), 'v') + "_" + scalar.getName() + "(" + vector->getName() + ")")
                 .str();
  }
  for (User* user : scalar.users()) {
    auto* call = cast<CallInst>(user);
    call->setAttributes({});
    call->addFnAttr(Attribute::get(scalar.getContext(), "vector-function-abi-variant", forms));
  }
}

SmallVector<CallInst*, 16> calls_of_any_form(Module& module, StringRef name) {
  SmallVector<CallInst*, 16> calls;
  for (Function& form : module)
    if (form.getName().split('.').first == name)
      for (User* user : form.users())
        if (auto* call = dyn_cast<CallInst>(user)) calls.push_back(call);
  return calls;
}

}  // namespace

void offer_maths_choices(Module& module) {
  for (const auto& [name, in_libm] : choices_in_each_precision())
    if (Function* scalar = module.getFunction(name))
      offer_vector_forms(*scalar);
}

void choose_inline_maths(Function& choice) {
  for (User* user : make_early_inc_range(choice.users())) {
    user->replaceAllUsesWith(user->getOperand(0));
    cast<Instruction>(user)->eraseFromParent();
  }
}

void make_maths_choices(Module& module, FunctionAnalysisManager& analyses) {
  SmallSetVector<Function*, 4> changed;
  for (const auto& [name, in_libm] : choices_in_each_precision()) {
    const auto calls = calls_of_any_form(module, name);
    const bool vectorised = any_of(calls, [](const CallInst* call) { return call->getType()->isVectorTy(); });
    for (CallInst* call : calls) {
      changed.insert(call->getFunction());
      Value* result = call->getArgOperand(0);
      if (!vectorised)
        result = IRBuilder<>(call).CreateIntrinsic(
            in_libm, call->getType(), SmallVector<Value*, 2>(call->arg_begin() + 1, call->arg_end()));
      call->replaceAllUsesWith(result);
      call->eraseFromParent();
    }
  }

  // Drops the unused inline code, and simplifies constant operands.
  FunctionPassManager tidy;
  tidy.addPass(ADCEPass());
  tidy.addPass(SimplifyCFGPass());
  tidy.addPass(InstCombinePass());
  for (Function* function : changed) {
    analyses.invalidate(*function, PreservedAnalyses::none());
    tidy.run(*function, analyses);
  }
}

}  // namespace clbootstrap
