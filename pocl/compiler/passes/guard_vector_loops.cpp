// Works around a miscompilation in instcombine. Where a loop updates a vector of which only one lane is read,
// instcombine scalarises the PHI node, and assumes that the old value is the left operand. So "v = 1 - v"
// becomes "v = v - 1".
//
// It does so only if the new value has no other use. The pattern can arise in the middle of its run, so every
// loop-carried vector gets a dummy use for as long as instcombine runs.
//
// Legal for any function, because the dummy use does nothing.
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ValueHandle.h>

#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

void add_dummy_uses(const Function& function, std::vector<WeakVH>& uses) {
  using namespace PatternMatch;
  if (function.isDeclaration()) return;
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>, 8> back_edges;
  FindFunctionBackedges(function, back_edges);
  for (const auto& [latch, header] : back_edges)
    for (const PHINode& phi : header->phis()) {
      Value* next = phi.getIncomingValueForBlock(latch);
      // A small vector is passed to a function as a number.
      while (isa<BitCastInst>(next)) next = cast<BitCastInst>(next)->getOperand(0);
      // The vectoriser's induction variables are safe, and gain from being scalarised.
      if (!next->getType()->isVectorTy() || match(next, m_Add(m_Specific(&phi), m_Constant()))) continue;

      IRBuilder<> builder(const_cast<Instruction*>(latch->getTerminator()));
      FunctionType* type = FunctionType::get(builder.getVoidTy(), next->getType(), false);
      CallInst* use = builder.CreateCall(type, InlineAsm::get(type, "", "X", /*hasSideEffects=*/true), next);
      use->setOnlyAccessesInaccessibleMemory();
      use->setDoesNotThrow();
      use->addFnAttr(Attribute::WillReturn);
      uses.emplace_back(use);
    }
}

}  // namespace

void guard_vector_loops(const Module& module, PassInstrumentationCallbacks& callbacks) {
  const auto uses = std::make_shared<std::vector<WeakVH>>();
  callbacks.registerBeforeNonSkippedPassCallback([&module, uses](StringRef pass, const Any& unit) {
    if (pass != "InstCombinePass") return;
    // The cast can fail if a shared LLVM has its own ID for the type.
    if (const auto* const* function = any_cast<const Function*>(&unit))
      return add_dummy_uses(**function, *uses);
    for (const Function& function : module) add_dummy_uses(function, *uses);
  });
  callbacks.registerAfterPassCallback([uses](StringRef, const Any&, const PreservedAnalyses&) {
    for (const WeakVH& use : std::exchange(*uses, {}))
      if (use != nullptr) cast<Instruction>(use)->eraseFromParent();
  });
}

}  // namespace clbootstrap
