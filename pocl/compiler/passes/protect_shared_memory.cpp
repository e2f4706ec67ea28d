// Tells LLVM that other work-items change memory at a barrier. It runs before any optimisation.
//
// LLVM sees only one work-item. It would reuse a value that was read through a `restrict` pointer after a
// barrier, and turn a `local` variable that is written before it is read into a private one.
//
// Legal for any program, because it only weakens what LLVM may assume.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "../kernel.hpp"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// Builtins are still only declared. A function of another part of the program may do anything.
bool may_wait_for_others(const Function& declared) {
  const StringRef name = declared.getName();
  if (declared.isIntrinsic() || name == "printf" || name == "__translate_sampler_initializer") return false;
  if (!name.starts_with("_Z")) return true;
  if (declared.doesNotAccessMemory()) return false;
  return name.contains("barrier") || name.contains("_group_") || name.contains("fence") ||
         name.contains("atomic_load") || name.contains("atomic_compare") || name.contains("atomic_exchange");
}

}  // namespace

void protect_shared_memory(Module& program) {
  for (GlobalVariable& variable : program.globals())
    if (is_local_variable(variable)) variable.setExternallyInitialized(true);

  SmallPtrSet<Function*, 16> seen;
  SmallVector<Function*, 16> pending;
  for (Function& function : program)
    if (function.isDeclaration() && may_wait_for_others(function)) pending.push_back(&function);
  while (!pending.empty()) {
    Function* waiting = pending.pop_back_val();
    for (Argument& argument : waiting->args())
      if (!argument.hasStructRetAttr()) argument.removeAttr(Attribute::NoAlias);
    for (User* user : waiting->users())
      if (auto* call = dyn_cast<CallBase>(user))
        if (seen.insert(call->getFunction()).second) pending.push_back(call->getFunction());
  }
}

}  // namespace clbootstrap
