// Marks for inlining each function that the work-group passes must see into: one that reads an ID, a size or a
// `local` variable, waits at a barrier, may wait for another work-item, or is a kernel itself. So are their
// callers. Each function is visited once.
//
// Legal because OpenCL has no recursion, and no pointers to functions.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "../kernel.hpp"
#include "../variable_replacer.hpp"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

void make_plain_function(Function& kernel) {
  for (const char* kind : {"addr_space", "access_qual", "type", "base_type", "type_qual", "name"})
    kernel.setMetadata(std::string("kernel_arg_") + kind, nullptr);
  kernel.setCallingConv(CallingConv::C);
  for (User* user : kernel.users())
    if (auto* call = dyn_cast<CallBase>(user)) call->setCallingConv(CallingConv::C);
}

void mark_for_inlining(Function& function) {
  function.removeFnAttr(Attribute::NoInline);
  function.removeFnAttr(Attribute::OptimizeNone);
  function.addFnAttr(Attribute::AlwaysInline);
  function.setLinkage(Function::InternalLinkage);
  for (User* user : function.users())
    if (auto* call = dyn_cast<CallBase>(user)) call->removeFnAttr(Attribute::NoInline);
}

}  // namespace

void inline_work_item_functions(Module& module) {
  const Function* kernel = launched_kernel(module);
  SmallSetVector<Function*, 32> marked;
  const auto mark_users_of = [&](Value& value) {
    for (User* user : value.users())
      if (auto* instruction = dyn_cast<Instruction>(user)) marked.insert(instruction->getFunction());
  };

  SmallPtrSet<Constant*, 32> special;
  for (GlobalVariable& variable : module.globals())
    if (variable.isDeclaration() || is_local_variable(variable)) add_constants_that_name(variable, special);
  for (Constant* constant : special) mark_users_of(*constant);
  for (Function& function : module) {
    if (barrier_kind(function)) mark_users_of(function);
    if (is_kernel(function) || any_of(instructions(function), may_poll)) marked.insert(&function);
  }

  for (size_t next = 0; next < marked.size(); ++next) {
    Function& function = *marked[next];
    if (&function == kernel) continue;
    if (is_kernel(function)) make_plain_function(function);
    mark_for_inlining(function);
    mark_users_of(function);
  }
}

}  // namespace clbootstrap
