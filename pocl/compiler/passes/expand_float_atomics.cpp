// Writes an atomic update of a float as a loop of compare-and-exchange, for AArch64. LLVM 19 does the same,
// but too late: on a CPU without LSE it then throws away the status of the exclusive store, and so loses
// updates.
//
// Legal because the update takes effect in one exchange, of the same order, and only if memory still has the
// bits that it started from.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

void expand_into_loop(AtomicRMWInst& update) {
  BasicBlock* before = update.getParent();
  BasicBlock* after = before->splitBasicBlock(&update);
  BasicBlock* loop = BasicBlock::Create(update.getContext(), "update", before->getParent(), after);
  before->getTerminator()->setSuccessor(0, loop);

  IRBuilder<> builder(before->getTerminator());
  builder.SetCurrentDebugLocation(update.getDebugLoc());
  Type* bits = builder.getIntNTy(update.getType()->getPrimitiveSizeInBits());
  LoadInst* first = builder.CreateAlignedLoad(bits, update.getPointerOperand(), update.getAlign());
  first->setAtomic(AtomicOrdering::Monotonic);

  builder.SetInsertPoint(loop);
  PHINode* expected = builder.CreatePHI(bits, 2);
  Value* old = builder.CreateBitCast(expected, update.getType());
  Value* wanted = buildAtomicRMWValue(update.getOperation(), builder, old, update.getValOperand());
  Value* outcome =
      builder.CreateAtomicCmpXchg(update.getPointerOperand(), expected, builder.CreateBitCast(wanted, bits),
                                  update.getAlign(), update.getOrdering(), AtomicOrdering::Monotonic);
  expected->addIncoming(first, before);
  expected->addIncoming(builder.CreateExtractValue(outcome, 0), loop);
  builder.CreateCondBr(builder.CreateExtractValue(outcome, 1), after, loop);
  update.replaceAllUsesWith(old);
  update.eraseFromParent();
}

}  // namespace

void expand_float_atomics(Module& module) {
  if (!Triple(module.getTargetTriple()).isAArch64()) return;
  SmallVector<AtomicRMWInst*, 8> updates;
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (auto* update = dyn_cast<AtomicRMWInst>(&instruction);
          update != nullptr && update->isFloatingPointOperation())
        updates.push_back(update);
  for (AtomicRMWInst* update : updates) expand_into_loop(*update);
}

}  // namespace clbootstrap
