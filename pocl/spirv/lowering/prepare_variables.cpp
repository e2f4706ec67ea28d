// Gives module-scope variables the form that Clang gives them. Without address spaces, PoCL and our passes
// recognise a variable's kind by that form:
//
//   local      named KERNEL.NAME, with no initial value, and used by that kernel alone
//   global     any other name, with an initial value
//   constant   constant
//
// In SPIR-V any function may use a local variable, and kernels may share one.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "../lowering.hpp"

namespace clb_spirv {
using namespace llvm;

namespace {

using Functions = SmallSetVector<Function*, 8>;

Functions functions_that_reach(ArrayRef<Constant*> variables) {
  Functions found;
  const auto add_users_of = [&](Value& value) {
    for (User* user : value.users())
      if (auto* instruction = dyn_cast<Instruction>(user)) found.insert(instruction->getFunction());
  };
  for (Constant* variable : variables) add_users_of(*variable);
  for (size_t at = 0; at < found.size(); ++at) add_users_of(*found[at]);
  return found;
}

void inline_calls_of(const Functions& callees, Function& kernel) {
  SmallVector<CallBase*, 16> pending;
  for (Instruction& instruction : instructions(kernel))
    if (auto* call = dyn_cast<CallBase>(&instruction)) pending.push_back(call);
  while (!pending.empty()) {
    CallBase* call = pending.pop_back_val();
    Function* callee = call->getCalledFunction();
    if (!callees.contains(callee)) continue;
    // Otherwise the inliner would record `restrict` as metadata, which protect-shared-memory does not remove.
    for (Argument& argument : callee->args()) argument.removeAttr(Attribute::NoAlias);
    InlineFunctionInfo inlined;
    if (!InlineFunction(*call, inlined).isSuccess())
      refuse("function '" + callee->getName().str() + "' uses local memory, and cannot be inlined");
    append_range(pending, inlined.InlinedCallSites);
  }
}

// The first work-item zeroes the variables, and the others wait at a barrier.
void clear_at_start(Function& kernel, ArrayRef<GlobalVariable*> variables) {
  Module& program = *kernel.getParent();
  Instruction* start = &*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  for (Instruction& instruction :
       make_early_inc_range(make_range(start->getIterator(), start->getParent()->end())))
    if (isa<AllocaInst>(instruction)) instruction.moveBefore(start);
  IRBuilder<> builder(start);
  Value* id =
      builder.CreateCall(program.getOrInsertFunction("_Z19get_local_linear_idv", builder.getInt64Ty()));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNull(id), start, /*Unreachable=*/false));
  for (GlobalVariable* variable : variables)
    builder.CreateMemSet(variable, builder.getInt8(0),
                         program.getDataLayout().getTypeAllocSize(variable->getValueType()),
                         variable->getAlign());
  builder.SetInsertPoint(start);
  constexpr unsigned kLocalMemoryFence = 1;
  builder
      .CreateCall(program.getOrInsertFunction("_Z7barrierj", builder.getVoidTy(), builder.getInt32Ty()),
                  builder.getInt32(kLocalMemoryFence))
      ->setConvergent();
}

void give_own_copies(Function& kernel, ArrayRef<Constant*> locals) {
  SmallVector<GlobalVariable*, 4> cleared;
  for (Constant* local : locals) {
    auto& shared = cast<GlobalVariable>(*local);
    const auto is_in_kernel = [&](const Use& use) {
      const auto* user = dyn_cast<Instruction>(use.getUser());
      return user != nullptr && user->getFunction() == &kernel;
    };
    if (none_of(shared.uses(), is_in_kernel)) continue;
    Type* type = shared.getValueType();
    auto* own = new GlobalVariable(
        *kernel.getParent(), type, /*isConstant=*/false, GlobalValue::InternalLinkage, UndefValue::get(type),
        kernel.getName() + ".local." + shared.getName(), nullptr, GlobalValue::NotThreadLocal, kLocal);
    own->setAlignment(shared.getAlign());
    shared.replaceUsesWithIf(own, is_in_kernel);
    // The translator gives an exported variable zeros that the module does not ask for.
    if (shared.getInitializer()->isNullValue() && !shared.hasCommonLinkage()) cleared.push_back(own);
  }
  if (!cleared.empty()) clear_at_start(kernel, cleared);
}

void move_into_kernels(ArrayRef<Constant*> locals) {
  convertUsersOfConstantsToInstructions(locals);
  const Functions users = functions_that_reach(locals);
  const auto is_kernel = [](const Function* user) {
    return user->getCallingConv() == CallingConv::SPIR_KERNEL;
  };
  for (Function* kernel : make_filter_range(users, is_kernel)) inline_calls_of(users, *kernel);
  // The inliner has folded them into constants again.
  convertUsersOfConstantsToInstructions(locals);
  for (Function* kernel : make_filter_range(users, is_kernel)) give_own_copies(*kernel, locals);
  // Another module that calls one of these fails to link.
  for (Function* user : users)
    if (!is_kernel(user)) user->deleteBody();
  for (Function* user : users)
    if (!is_kernel(user) && user->use_empty()) user->eraseFromParent();
  for (Constant* local : locals) {
    local->removeDeadConstantUsers();
    if (!local->use_empty()) refuse("a variable starts with the address of one in local memory");
    cast<GlobalVariable>(local)->eraseFromParent();
  }
}

void check_local(const GlobalVariable& variable) {
  if (variable.isDeclaration())
    refuse("it imports '" + variable.getName().str() + "', which is in local memory");
  if (!isa<UndefValue>(variable.getInitializer()) && !variable.getInitializer()->isNullValue())
    refuse("a variable in local memory has an initial value other than zero");
}

void prepare_global(GlobalVariable& variable) {
  if (variable.getAddressSpace() != kGlobal && variable.getAddressSpace() != kConstant &&
      !variable.isConstant())
    refuse("variable '" + variable.getName().str() + "' is not in global, constant or local memory");
  if (variable.getAddressSpace() == kConstant) variable.setConstant(true);
  if (variable.isDeclaration()) return;
  if (isa<UndefValue>(variable.getInitializer()))
    variable.setInitializer(Constant::getNullValue(variable.getValueType()));
  if (variable.hasLocalLinkage()) {
    // It is renamed because its name might start with "KERNEL.", like a local variable's.
    variable.setName(".variable");
    variable.setLinkage(GlobalValue::InternalLinkage);
  } else if (!variable.isConstant() || variable.hasCommonLinkage()) {
    variable.setLinkage(GlobalValue::ExternalLinkage);
  }
}

}  // namespace

void prepare_variables(Module& program, const Settings& settings) {
  SmallVector<Constant*, 8> locals;
  for (GlobalVariable& variable : make_early_inc_range(program.globals())) {
    if (variable.getName() == "llvm.global_ctors" || variable.getName() == "llvm.global_dtors")
      refuse("it has constructors or destructors, which the device does not run");
    if (variable.use_empty() && (variable.isDeclaration() || variable.getName().starts_with("llvm."))) {
      variable.eraseFromParent();
    } else if (variable.isDeclaration() && settings.is_whole_program) {
      refuse("it imports the variable '" + variable.getName().str() + "', which nothing defines");
    } else if (variable.getAddressSpace() == kLocal) {
      check_local(variable);
      locals.push_back(&variable);
    } else {
      prepare_global(variable);
    }
  }
  move_into_kernels(locals);
}

}  // namespace clb_spirv
