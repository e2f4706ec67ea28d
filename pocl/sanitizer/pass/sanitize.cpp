// Instruments a kernel with the sanitizer's checks for bounds, races, divergent barriers and uninitialised
// values.
//
// It is legal for any kernel, because a valid one passes every check and then computes the same results.
#include "sanitize.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>

#include "../../compiler/kernel.hpp"
#include "../../compiler/tools.h"
#include "accesses.hpp"
#include "flatten.hpp"

namespace clbootstrap::sanitizer {
using namespace llvm;

namespace {

// Afterwards the entry block holds only the allocas, and the values that the checks load once.
void separate_entry(Function& kernel) {
  BasicBlock& start = kernel.getEntryBlock();
  Instruction* end =
      BranchInst::Create(&start, BasicBlock::Create(kernel.getContext(), "variables", &kernel, &start));
  for (Instruction& instruction : make_early_inc_range(start))
    if (isa<AllocaInst>(instruction) && isa<Constant>(instruction.getOperand(0))) instruction.moveBefore(end);
}

void check_memory(Function& kernel, Description& description, RuntimeCalls& calls, unsigned checks) {
  separate_entry(kernel);
  std::vector<Instruction*> originals;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel))
    append_range(originals, make_pointer_range(*block));

  Pointers pointers(kernel, description, calls, checks);
  std::optional<Shadows> shadows;
  if ((checks & CLB_CHECK_UNINITIALISED) != 0) shadows.emplace(kernel, description, calls);
  Accesses accesses(kernel, description, calls, pointers, shadows ? &*shadows : nullptr);
  SmallVector<Instruction*, 16> markers;
  for (Instruction* instruction : originals) {
    IRBuilder<> before(instruction);
    if (instruction->isLifetimeStartOrEnd()) {
      markers.push_back(instruction);
      auto* variable = dyn_cast<AllocaInst>(instruction->getOperand(1));
      if (variable != nullptr &&
          cast<IntrinsicInst>(instruction)->getIntrinsicID() == Intrinsic::lifetime_start)
        accesses.mark_as_uninitialised(*variable, before);
      continue;
    }
    if (!accesses.check(*instruction, before) && shadows) {
      auto* call = dyn_cast<CallInst>(instruction);
      shadows->follow(*instruction, before,
                      call != nullptr ? accesses.shadows_in_memory(*call, before) : SmallVector<Shadow, 2>());
    }
    if (!instruction->getType()->isPointerTy()) continue;
    IRBuilder<> after(isa<PHINode>(instruction) ? instruction : instruction->getNextNode());
    pointers.follow(*instruction, after);
    if (auto* variable = dyn_cast<AllocaInst>(instruction)) {
      if (variable->isStaticAlloca()) after.SetInsertPoint(kernel.getEntryBlock().getTerminator());
      if (none_of(variable->users(),
                  [](const User* user) { return cast<Instruction>(user)->isLifetimeStartOrEnd(); }))
        accesses.mark_as_uninitialised(*variable, after);
    }
  }
  pointers.finish();
  if (shadows) shadows->finish();
  accesses.finish();
  calls.add_branches();
  // The lifetime markers are removed, because their sizes are wrong for variables that got dummy bytes.
  for (Instruction* marker : markers) marker->eraseFromParent();
}

}  // namespace

void add_checks(Function& kernel, unsigned checks) {
  Description description;
  RuntimeCalls calls(kernel, description);
  kernel.removeFnAttr(Attribute::Memory);
  flatten(kernel, calls, checks);
  if (checks != CLB_CHECK_BARRIERS) check_memory(kernel, description, calls, checks);
  description.write_into(kernel);
}

}  // namespace clbootstrap::sanitizer
