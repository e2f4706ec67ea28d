// Turns an atomic operation on local memory into a plain load and store, which take a tenth of the time.
//
// Legal because one thread runs a whole work-group, and no other sees its local memory. This comes after the
// vectoriser, which has already put the lanes' operations one after another.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "../local_memory.hpp"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

bool is_in_local_memory(const Value* address) {
  SmallVector<const Value*, 2> objects;
  getUnderlyingObjects(address, objects);
  return !objects.empty() && all_of(objects, is_local_argument);
}

}  // namespace

bool plain_local_atomics(Function& kernel, FunctionAnalysisManager&) {
  bool changed = false;
  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction))
      changed |= is_in_local_memory(update->getPointerOperand()) && lowerAtomicRMWInst(update);
    else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
      changed |= is_in_local_memory(exchange->getPointerOperand()) && lowerAtomicCmpXchgInst(exchange);
  }
  return changed;
}

}  // namespace clbootstrap
