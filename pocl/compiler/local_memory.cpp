#include "local_memory.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "kernel.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

using Instructions = SmallVector<const Instruction*, 8>;

bool may_be_shared_variable(const Value* object) {
  if (const auto* variable = dyn_cast<GlobalVariable>(object))
    return !variable->isConstant() && !variable->isDeclaration();
  return isa<Argument>(object) ? is_local_argument(object)
                               : !isa<AllocaInst>(object) || is_group_array(object);
}

// Returns the shared variable that the access reaches: nothing if it reaches none, and null if it may reach
// any.
std::optional<const Value*> variable_reached_by(const Instruction& access) {
  const Value* address = getLoadStorePointerOperand(&access);
  if (const auto* copy = dyn_cast<MemIntrinsic>(&access)) address = copy->getRawDest();
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(access)) address = access.getOperand(0);
  if (address == nullptr) return std::make_optional<const Value*>(nullptr);
  SmallVector<const Value*, 2> objects;
  getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
  if (none_of(objects, may_be_shared_variable)) return std::nullopt;
  return objects.size() == 1 && isa<Argument, GlobalVariable>(objects.front()) ? objects.front() : nullptr;
}

bool may_write_data(const Instruction& instruction) {
  if (!instruction.mayWriteToMemory() || is_barrier(instruction) || isa<FenceInst>(instruction)) return false;
  return !isa<IntrinsicInst>(instruction) || !cast<IntrinsicInst>(instruction).isAssumeLikeIntrinsic();
}

// Returns the instructions that can run after, or before, one of `pending` with no barrier in between.
SmallPtrSet<const Instruction*, 32> reachable_without_barrier(Instructions pending, bool forwards) {
  SmallPtrSet<const Instruction*, 32> found;
  while (!pending.empty()) {
    const Instruction* instruction = pending.pop_back_val();
    if (is_barrier(*instruction) || !found.insert(instruction).second) continue;
    if (const Instruction* next = forwards ? instruction->getNextNode() : instruction->getPrevNode())
      pending.push_back(next);
    else if (forwards)
      for (const BasicBlock* after : successors(instruction->getParent())) pending.push_back(&after->front());
    else
      for (const BasicBlock* before : predecessors(instruction->getParent()))
        pending.push_back(&before->back());
  }
  return found;
}

}  // namespace

bool is_local_argument(const Value* object) {
  constexpr uint64_t kLocalSpace = 3;
  const auto* argument = dyn_cast<Argument>(object);
  const MDNode* spaces =
      argument != nullptr ? argument->getParent()->getMetadata("kernel_arg_addr_space") : nullptr;
  if (spaces == nullptr || argument->getArgNo() >= spaces->getNumOperands()) return false;
  const auto* space = mdconst::dyn_extract_or_null<ConstantInt>(spaces->getOperand(argument->getArgNo()));
  return space != nullptr && space->equalsInt(kLocalSpace);
}

Instructions loads_that_may_race(Function& kernel) {
  DenseMap<const Value*, Instructions> writes;
  for (const Instruction& instruction : instructions(kernel))
    if (!isa<LoadInst>(instruction) && may_write_data(instruction))
      if (const auto variable = variable_reached_by(instruction)) writes[*variable].push_back(&instruction);

  Instructions loads;
  for (const auto& [written, writers] : writes)
    for (const bool forwards : {false, true})
      for (const Instruction* load : reachable_without_barrier(writers, forwards)) {
        if (!isa<LoadInst>(load)) continue;
        const auto read = variable_reached_by(*load);
        if (read && (*read == written || *read == nullptr || written == nullptr)) loads.push_back(load);
      }
  return loads;
}

}  // namespace clbootstrap
