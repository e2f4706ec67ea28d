#include "private_memory.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "kernel.hpp"
#include "kernel_stack.h"
#include "pipeline.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

struct CallTree {
  bool has_barrier = false;
  // Functions with a barrier are inlined, and each work-item may need its own copy of their variables.
  uint64_t per_item = 0;
  uint64_t reused = 0;
};

CallTree measure_call_tree(const Function& function, DenseMap<const Function*, CallTree>& known) {
  // The empty entry also ends a recursion, which OpenCL forbids.
  if (const auto [entry, is_new] = known.try_emplace(&function); !is_new) return entry->second;
  CallTree tree;
  tree.has_barrier = barrier_kind(function).has_value();
  for (const Instruction& instruction : instructions(function)) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    if (call == nullptr || call->getCalledFunction() == nullptr) continue;
    const CallTree inner = measure_call_tree(*call->getCalledFunction(), known);
    tree.has_barrier |= inner.has_barrier;
    tree.per_item = SaturatingAdd(tree.per_item, inner.per_item);
    tree.reused = std::max(tree.reused, inner.reused);
  }
  uint64_t& share = tree.has_barrier ? tree.per_item : tree.reused;
  share = SaturatingAdd(share, frame_bytes(function));
  return known[&function] = tree;
}

}  // namespace

PointerUses uses_of(Value& pointer) {
  PointerUses found;
  SmallPtrSet<Value*, 16> seen;
  SmallVector<Value*, 16> pending = {&pointer};
  while (!pending.empty())
    for (const Use& use : pending.pop_back_val()->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      const auto* call = dyn_cast<CallBase>(user);
      const unsigned operand = use.getOperandNo();
      if (isa<GetElementPtrInst, BitCastInst, AddrSpaceCastInst, PHINode, SelectInst>(user)) {
        if (seen.insert(user).second) pending.push_back(user);
      } else if (user->isLifetimeStartOrEnd()) {
        found.lifetime_markers.push_back(user);
      } else if (isa<LoadInst>(user) ||
                 (isa<StoreInst>(user) && operand == StoreInst::getPointerOperandIndex())) {
        found.accesses.push_back(user);
        found.written |= isa<StoreInst>(user);
      } else if (call != nullptr && call->isArgOperand(&use) &&
                 (call->doesNotCapture(operand) || call->isByValArgument(operand))) {
        found.accesses.push_back(user);
        found.written |= !call->onlyReadsMemory(operand) && !call->isByValArgument(operand);
      } else if (!isa<ICmpInst>(user)) {
        found.escapes = found.written = true;
      }
    }
  return found;
}

uint64_t bytes_of(const AllocaInst& variable) {
  const uint64_t each = variable.getModule()->getDataLayout().getTypeAllocSize(variable.getAllocatedType());
  return SaturatingMultiply(alignTo(each, variable.getAlign()),
                            cast<ConstantInt>(variable.getArraySize())->getZExtValue());
}

uint64_t frame_bytes(const Function& function) {
  uint64_t bytes = 0;
  for (const Instruction& instruction : instructions(function))
    if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
      if (isa<ConstantInt>(variable->getArraySize())) bytes = SaturatingAdd(bytes, bytes_of(*variable));
  return bytes;
}

PrivateNeed private_need_of(const Function& kernel) {
  DenseMap<const Function*, CallTree> known;
  const CallTree tree = measure_call_tree(kernel, known);
  const uint64_t most_items = tree.per_item == 0 ? UINT64_MAX : CLBOOTSTRAP_PRIVATE_LIMIT / tree.per_item;
  return {SaturatingAdd(tree.per_item, tree.reused), std::max<uint64_t>(most_items, 1)};
}

}  // namespace clbootstrap
