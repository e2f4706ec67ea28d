// Branches around vector code when no lane of its mask is set, or every lane. The vectoriser computes both
// sides of a condition, however rare one of them is. It runs last: LLVM's own passes would undo it.
//
// Legal because the skipped code has no effects, and its results reach only operands that
// the mask discards whole.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// An operand whose lanes matter only where `mask` has the value `wanted`.
struct LaneGuard {
  Value* mask = nullptr;
  bool wanted = true;
};

bool is_masked_store(const Value* value) {
  const auto* call = dyn_cast<IntrinsicInst>(value);
  return call != nullptr && call->getIntrinsicID() == Intrinsic::masked_store;
}

LaneGuard guard_of(const Use& use) {
  User* user = use.getUser();
  const unsigned operand = use.getOperandNo();
  if (is_masked_store(user) && operand == 0) return {user->getOperand(3), true};
  if (isa<SelectInst>(user) && operand != 0 && isa<FixedVectorType>(user->getOperand(0)->getType()))
    return {user->getOperand(0), operand == 1};
  return {};
}

Value* all_lanes_are(IRBuilder<>& builder, Value* mask, bool set) {
  Type* bits = builder.getIntNTy(cast<FixedVectorType>(mask->getType())->getNumElements());
  // A lane may be poison, which must neither reach a branch nor spoil the rest.
  return builder.CreateICmpEQ(builder.CreateBitCast(builder.CreateFreeze(mask), bits),
                              set ? Constant::getAllOnesValue(bits) : Constant::getNullValue(bits));
}

// The arithmetic before `root` in its block that serves only it, and later operands with the same guard.
SetVector<Instruction*> guarded_work(Use& root) {
  auto* end = cast<Instruction>(root.getUser());
  const LaneGuard guard = guard_of(root);
  SetVector<Instruction*> work;
  const auto is_guarded = [&](const Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    const LaneGuard other = guard_of(use);
    return work.contains(user) || (other.mask == guard.mask && other.wanted == guard.wanted &&
                                   (user->getParent() != end->getParent() || !user->comesBefore(end)));
  };
  SmallVector<Value*, 32> pending = {root.get()};
  for (User* user : guard.mask->users()) append_range(pending, user->operands());
  while (!pending.empty()) {
    auto* instruction = dyn_cast<Instruction>(pending.pop_back_val());
    if (instruction != nullptr && instruction->getParent() == end->getParent() &&
        instruction->comesBefore(end) && !isa<PHINode, AllocaInst>(instruction) &&
        !instruction->mayReadFromMemory() && !instruction->mayHaveSideEffects() &&
        all_of(instruction->uses(), is_guarded) && work.insert(instruction))
      append_range(pending, instruction->operands());
  }
  return work;
}

void skip_if_no_lane_wants(Use& root) {
  // Less than this costs no more than a mispredicted branch.
  constexpr size_t kLeastWork = 24;
  const LaneGuard guard = guard_of(root);
  if (guard.mask == nullptr || isa<Constant>(guard.mask)) return;
  auto work = guarded_work(root).takeVector();
  if (work.size() < kLeastWork) return;
  llvm::sort(work, [](Instruction* first, Instruction* second) { return first->comesBefore(second); });

  auto* end = cast<Instruction>(root.getUser());
  BasicBlock* head = end->getParent();
  IRBuilder<> builder(end);
  Instruction* if_wanted = SplitBlockAndInsertIfThen(
      builder.CreateNot(all_lanes_are(builder, guard.mask, !guard.wanted)), end, false);
  BasicBlock* body = if_wanted->getParent();
  for (Instruction* instruction : work) instruction->moveBefore(if_wanted);
  for (Instruction* instruction : work) {
    if (!instruction->isUsedOutsideOfBlock(body)) continue;
    PHINode* phi = PHINode::Create(instruction->getType(), 2, "", end);
    instruction->replaceUsesOutsideBlock(phi, body);
    phi->addIncoming(instruction, body);
    phi->addIncoming(Constant::getNullValue(instruction->getType()), head);
  }
}

// AVX2's masked store takes AMD's CPUs dozens of operations, whatever the mask.
void store_plainly_if_full(Instruction& store) {
  Value* mask = store.getOperand(3);
  if (isa<Constant>(mask)) return;
  IRBuilder<> builder(&store);
  Instruction* if_full = nullptr;
  Instruction* otherwise = nullptr;
  SplitBlockAndInsertIfThenElse(all_lanes_are(builder, mask, true), &store, &if_full, &otherwise,
                                MDBuilder(store.getContext()).createBranchWeights(8, 1));
  builder.SetInsertPoint(if_full);
  builder.CreateAlignedStore(store.getOperand(0), store.getOperand(1),
                             cast<ConstantInt>(store.getOperand(2))->getAlignValue());
  builder.SetInsertPoint(otherwise);
  store.moveBefore(
      SplitBlockAndInsertIfThen(builder.CreateNot(all_lanes_are(builder, mask, false)), otherwise, false));
}

}  // namespace

void branch_on_masks(Module& module, const TargetMachine& machine) {
  if (!machine.getTargetTriple().isX86()) return;
  SmallVector<Instruction*, 64> masked;
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (isa<SelectInst>(instruction) || is_masked_store(&instruction)) masked.push_back(&instruction);

  // Backwards, so that an outer condition takes its inner ones along.
  for (Instruction* instruction : reverse(masked))
    for (Use& operand : instruction->operands()) skip_if_no_lane_wants(operand);
  if (!machine.getMCSubtargetInfo()->checkFeatures("+avx512f"))
    for (Instruction* instruction : masked)
      if (is_masked_store(instruction)) store_plainly_if_full(*instruction);
}

}  // namespace clbootstrap
