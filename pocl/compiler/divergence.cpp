#include "divergence.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "kernel.hpp"
#include "local_memory.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

bool may_be_atomic(const Instruction& instruction, SmallPtrSetImpl<const Function*>& searched) {
  if (instruction.isAtomic() || instruction.isVolatile()) return true;
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (call == nullptr || isa<IntrinsicInst>(call) || is_barrier(*call) || call->doesNotAccessMemory())
    return false;
  const Function* callee = call->getCalledFunction();
  if (callee == nullptr || callee->isDeclaration()) return true;
  return searched.insert(callee).second && any_of(instructions(callee), [&](const Instruction& inner) {
           return may_be_atomic(inner, searched);
         });
}

}  // namespace

// Starts by assuming that everything is uniform, and removes values until it reaches a fixed point.
Divergence::Divergence(Function& kernel, BarrierBranches barrier_branches)
    : post_dominators_(kernel), barrier_branches_(barrier_branches) {
  find_what_follows_atomics(kernel);
  for (const Instruction* load : loads_that_may_race(kernel)) may_race_.insert(load);
  find_what_leads_to_barriers(kernel);
  const ReversePostOrderTraversal<Function*> blocks(&kernel);
  for (BasicBlock* block : blocks) {
    uniform_.insert(block);
    for (const Instruction& instruction : *block) uniform_.insert(&instruction);
  }
  for (size_t before = 0; before != uniform_.size();) {
    before = uniform_.size();
    for (BasicBlock* block : blocks)
      for (const Instruction& instruction : *block) {
        if (!uniform_.contains(&instruction) || stays_uniform(instruction)) continue;
        uniform_.erase(&instruction);
        if (instruction.isTerminator() && instruction.getNumSuccessors() > 1) mark_divergent_branch(block);
      }
  }
}

void Divergence::find_what_leads_to_barriers(Function& kernel) {
  SmallVector<const BasicBlock*, 16> pending;
  for (const Instruction* barrier : barriers_of(kernel)) pending.push_back(barrier->getParent());
  with_barrier_.insert(pending.begin(), pending.end());
  while (!pending.empty())
    if (const BasicBlock* block = pending.pop_back_val(); before_barrier_.insert(block).second)
      append_range(pending, predecessors(block));
}

void Divergence::mark_divergent_branch(BasicBlock* branch_block) {
  const auto stays = [&](const BasicBlock* block) { return before_barrier_.contains(block); };
  if (count_if(successors(branch_block), stays) != 1) {
    for (BasicBlock* diverged : control_dependent_blocks(branch_block)) uniform_.erase(diverged);
    return;
  }
  early_exit_branches_.insert(branch_block);
  for (BasicBlock* way : successors(branch_block))
    if (!stays(way))
      for (BasicBlock* block : depth_first(way)) uniform_.erase(block);
}

bool Divergence::is_uniform(const Value* value) const {
  return isa<Constant, Argument, MetadataAsValue>(value) || uniform_.contains(value);
}

BasicBlock* Divergence::join_of(BasicBlock* branch_block) const {
  const auto* node = post_dominators_.getNode(branch_block);
  return node != nullptr && node->getIDom() != nullptr ? node->getIDom()->getBlock() : nullptr;
}

bool Divergence::controls_barrier(BasicBlock* branch_block) const {
  return any_of(control_dependent_blocks(branch_block),
                [&](const BasicBlock* block) { return with_barrier_.contains(block); });
}

SmallPtrSet<BasicBlock*, 16> Divergence::control_dependent_blocks(BasicBlock* branch_block) const {
  const BasicBlock* join = join_of(branch_block);
  SmallPtrSet<BasicBlock*, 16> found;
  SmallVector<BasicBlock*, 16> pending(successors(branch_block));
  while (!pending.empty()) {
    BasicBlock* block = pending.pop_back_val();
    if (block != join && found.insert(block).second) append_range(pending, successors(block));
  }
  return found;
}

void Divergence::find_what_follows_atomics(Function& kernel) {
  SmallVector<const Instruction*, 16> pending;
  for (const Instruction& instruction : instructions(kernel)) {
    SmallPtrSet<const Function*, 8> searched;
    if (may_be_atomic(instruction, searched)) pending.push_back(&instruction);
  }
  while (!pending.empty()) {
    const Instruction* instruction = pending.pop_back_val();
    if (is_barrier(*instruction) || !after_atomic_.insert(instruction).second) continue;
    if (!instruction->isTerminator())
      pending.push_back(instruction->getNextNode());
    else
      for (const BasicBlock* next : successors(instruction)) pending.push_back(&next->front());
  }
}

bool Divergence::reads_one_value(const LoadInst& load) const {
  const Value* address = load.getPointerOperand();
  if (is_group_variable(address)) return true;
  // The runtime supplies the declared variables, and the local IDs are among them.
  if (const auto* variable = dyn_cast<GlobalVariable>(address->stripInBoundsOffsets()))
    if (variable->isDeclaration()) return false;
  // Otherwise all work-items read the same value from one address, or the program has a data race.
  return !after_atomic_.contains(&load) && !may_race_.contains(&load);
}

bool Divergence::stays_uniform(const Instruction& instruction) const {
  if (!is_uniform(instruction.getParent()) || instruction.isAtomic() || instruction.isVolatile())
    return false;
  if (barrier_branches_ == BarrierBranches::kAssumedUniform && instruction.isTerminator() &&
      instruction.getNumSuccessors() > 1 &&
      controls_barrier(const_cast<BasicBlock*>(instruction.getParent())))
    return true;
  if (isa<AllocaInst>(instruction)) return is_group_array(&instruction);
  if (const auto* phi = dyn_cast<PHINode>(&instruction))
    if (phi->hasConstantValue() == nullptr && !all_of(phi->blocks(), [&](const BasicBlock* from) {
          return is_uniform(from->getTerminator()) ||
                 (is_uniform(from) && early_exit_branches_.contains(from));
        }))
      return false;
  if (isa<CallBase>(instruction) && (!isa<IntrinsicInst>(instruction) || instruction.mayReadOrWriteMemory()))
    return false;
  if (const auto* load = dyn_cast<LoadInst>(&instruction))
    if (!reads_one_value(*load)) return false;
  return all_of(instruction.operands(),
                [&](const Value* operand) { return isa<BasicBlock>(operand) || is_uniform(operand); });
}

}  // namespace clbootstrap
