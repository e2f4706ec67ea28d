// Gives functions and calls the attributes that Clang gives those of OpenCL C, and refuses calls that OpenCL
// C cannot make.
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "../lowering.hpp"

namespace clb_spirv {
using namespace llvm;

namespace {

// The code generator ends the process if it meets an intrinsic that it does not know.
void check_intrinsic(const Function& intrinsic) {
  if (intrinsic.getIntrinsicID() == Intrinsic::not_intrinsic || intrinsic.isTargetIntrinsic() ||
      (intrinsic.getName().starts_with("llvm.experimental.") &&
       intrinsic.getIntrinsicID() != Intrinsic::experimental_noalias_scope_decl))
    refuse("it calls '" + intrinsic.getName().str() + "', which the device does not have");
}

void set_attributes(Function& function, const Settings& settings) {
  if (function.getCallingConv() != CallingConv::SPIR_KERNEL) function.setCallingConv(CallingConv::C);
  function.setConvergent();
  function.setDoesNotThrow();
  if (function.isDeclaration()) return;
  if (!function.hasName()) function.setName("function");
  if (!settings.cpu.empty()) function.addFnAttr("target-cpu", settings.cpu);
  function.addFnAttr("no-builtins");
  function.addFnAttr("no-jump-tables", "true");
  function.addFnAttr("no-trapping-math", "true");
  // A front end at -O0 puts these attributes on every function, but the build's options should decide.
  function.removeFnAttr(Attribute::OptimizeNone);
  function.removeFnAttr(Attribute::NoInline);
  if (settings.optimise || function.hasFnAttribute(Attribute::AlwaysInline)) return;
  function.addFnAttr(Attribute::OptimizeNone);
  function.addFnAttr(Attribute::NoInline);
}

void prepare_call(CallInst& call) {
  const Function* callee = call.getCalledFunction();
  if (callee == nullptr) refuse("it calls a function through a pointer, or with the wrong type");
  if (callee->isIntrinsic()) return;
  call.setCallingConv(callee->getCallingConv());
  call.setAttributes(callee->getAttributes().removeFnAttributes(call.getContext()));
  // Clang records `restrict` on the function alone, and that is where protect-shared-memory takes it away.
  for (unsigned at = 0; at < call.arg_size(); ++at) call.removeParamAttr(at, Attribute::NoAlias);
  call.setConvergent();
  call.setTailCall(false);
}

void prepare_body(Function& function) {
  BasicBlock& entry = function.getEntryBlock();
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    // This metadata comes from `restrict`, and would let LLVM move accesses to shared memory across a
    // barrier.
    instruction.setMetadata(LLVMContext::MD_alias_scope, nullptr);
    instruction.setMetadata(LLVMContext::MD_noalias, nullptr);
    if (auto* call = dyn_cast<CallInst>(&instruction)) prepare_call(*call);
    // The translator leaves its temporaries where they are used, and in a loop they would fill the stack.
    if (auto* variable = dyn_cast<AllocaInst>(&instruction);
        variable != nullptr && variable->getParent() != &entry && isa<Constant>(variable->getArraySize()))
      variable->moveBefore(entry, entry.begin());
  }
}

void refuse_recursion(Module& program) {
  CallGraph graph(program);
  for (auto group = scc_begin(&graph); !group.isAtEnd(); ++group)
    if (const Function* function = group->front()->getFunction(); function != nullptr && group.hasCycle())
      refuse("function '" + function->getName().str() + "' is recursive");
}

}  // namespace

void prepare_functions(Module& program, const Settings& settings) {
  for (Function& function : program) {
    if (function.isIntrinsic())
      check_intrinsic(function);
    else
      set_attributes(function, settings);
  }
  for (Function& function : program)
    if (!function.isDeclaration()) prepare_body(function);
  refuse_recursion(program);
  // The named metadata describes the SPIR target. PoCL takes some of it as a sign of its older SPIR format.
  for (NamedMDNode& list : make_early_inc_range(program.named_metadata()))
    if (!list.getName().starts_with("llvm.")) list.eraseFromParent();
}

}  // namespace clb_spirv
