// Marks for inlining each function that the work-group passes must see into: one that reads an ID, a size or
// a `local` variable, waits at a barrier, may wait for another work-item, or is a kernel itself. So are their
// callers. Each function is visited once.
//
// Legal because OpenCL has no recursion, and no pointers to functions.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "../kernel.hpp"
#include "../pipeline.hpp"
#include "../variable_replacer.hpp"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

constexpr uint64_t kMaxOptionalInlinedInstructions = 1'000'000;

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

using Functions = SmallSetVector<Function*, 32>;

Functions functions_to_inline(Module& module) {
  Functions marked;
  const auto mark_users_of = [&](Value& value) {
    for (User* user : value.users())
      if (auto* instruction = dyn_cast<Instruction>(user)) marked.insert(instruction->getFunction());
  };

  SmallPtrSet<Constant*, 32> special;
  for (GlobalVariable& variable : module.globals())
    if (variable.isDeclaration() || is_local_variable(variable)) add_constants_that_use(variable, special);
  for (Constant* constant : special) mark_users_of(*constant);
  for (Function& function : module) {
    if (barrier_kind(function)) mark_users_of(function);
    if (is_kernel(function) || any_of(instructions(function), may_poll)) marked.insert(&function);
  }
  for (size_t next = 0; next < marked.size(); ++next) mark_users_of(*marked[next]);
  return marked;
}

uint64_t inlined_size(Function& function, const Functions& inlined, DenseMap<Function*, uint64_t>& known) {
  if (const auto [entry, is_new] = known.try_emplace(&function); !is_new) return entry->second;
  uint64_t size = function.getInstructionCount();
  for (Instruction& instruction : instructions(function)) {
    Function* callee = isa<CallBase>(instruction) ? cast<CallBase>(instruction).getCalledFunction() : nullptr;
    if (callee != nullptr && (inlined.contains(callee) || callee->hasFnAttribute(Attribute::AlwaysInline)))
      size = SaturatingAdd(size, inlined_size(*callee, inlined, known));
  }
  return known[&function] = size;
}

}  // namespace

void inline_work_item_functions(Module& module) {
  const Function* kernel = launched_kernel(module);
  for (Function* function : functions_to_inline(module)) {
    if (function == kernel) continue;
    if (is_kernel(*function)) make_plain_function(*function);
    mark_for_inlining(*function);
  }
}

void limit_optional_inlining(Module& module) {
  const Functions required = functions_to_inline(module);
  DenseMap<Function*, uint64_t> known;
  if (inlined_size(*launched_kernel(module), required, known) <= kMaxOptionalInlinedInstructions) return;
  for (Function& function : module)
    if (!required.contains(&function)) function.removeFnAttr(Attribute::AlwaysInline);
}

const Function* kernel_too_large_to_inline(Module& program) {
  const Functions inlined = functions_to_inline(program);
  DenseMap<Function*, uint64_t> known;
  for (Function& function : program)
    if (is_kernel(function) && inlined_size(function, inlined, known) > kMaxInlinedInstructions)
      return &function;
  return nullptr;
}

}  // namespace clbootstrap
