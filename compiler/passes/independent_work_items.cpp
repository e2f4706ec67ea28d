// Tells the loop vectoriser that the iterations of a work-item loop do not depend on each other.
//
// Legal because between two barriers, work-items that use the same memory have a data race. But the mark also
// stops all of the vectoriser's own checks, so this runs just before it, and leaves alone a loop that:
// - has an atomic or volatile access, or a call that uses memory;
// - uses a private variable, which one work-item after another reuses;
// - carries a value from one iteration to the next, as when LLVM has moved a load there;
// - has strided accesses that the vectoriser might merge, past another access of the same work-item.
// The vectoriser may still take such a loop, if it can prove that safe.
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "../kernel.hpp"
#include "../private_memory.hpp"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// LLVM may move a loop's metadata when it merges two loops, but then the count no longer fits.
bool is_work_item_loop(const Loop& loop, ScalarEvolution& evolution) {
  const auto trips = work_item_trips(loop);
  if (!trips || !loop.isInnermost() || loop.getLoopLatch() == nullptr ||
      loop.getExitingBlock() != loop.getLoopLatch())
    return false;
  return *trips == 0 ? evolution.hasLoopInvariantBackedgeTakenCount(&loop)
                     : evolution.getSmallConstantTripCount(&loop) == *trips;
}

class ReusedMemory {
 public:
  explicit ReusedMemory(Function& function) {
    for (Instruction& instruction : instructions(function))
      if (isa<AllocaInst>(instruction) && !is_group_array(&instruction)) {
        const PointerUses uses = uses_of(instruction);
        accesses_.insert(uses.accesses.begin(), uses.accesses.end());
        escapes_ |= uses.escapes;
      }
  }

  bool may_be_used_by(const Instruction& access) const {
    if (accesses_.contains(&access)) return true;
    if (!escapes_) return false;
    SmallVector<const Value*, 4> objects;
    getUnderlyingObjects(getLoadStorePointerOperand(&access), objects);
    return !all_of(objects, [](const Value* object) {
      return isa<Argument, Constant>(object) || is_group_array(object);
    });
  }

 private:
  SmallPtrSet<const Instruction*, 16> accesses_;
  bool escapes_ = false;
};

// A counter carries nothing, and nor does a reduction, whose result is used only after the loop.
bool carries_a_value(const Loop& loop, ScalarEvolution& evolution) {
  SmallPtrSet<const Instruction*, 16> seen;
  SmallVector<const Instruction*, 16> pending;
  for (PHINode& phi : loop.getHeader()->phis())
    if (!evolution.isSCEVable(phi.getType()) || !isa<SCEVAddRecExpr>(evolution.getSCEV(&phi)))
      pending.push_back(&phi);
  while (!pending.empty()) {
    const Instruction* instruction = pending.pop_back_val();
    if (!loop.contains(instruction) || !seen.insert(instruction).second) continue;
    if (instruction->mayReadOrWriteMemory() || instruction->isTerminator()) return true;
    for (const User* user : instruction->users()) pending.push_back(cast<Instruction>(user));
  }
  return false;
}

// Null if the vectoriser cannot merge the access with others. It merges only those with one base.
const SCEV* base_if_strided(Instruction& access, const Loop& loop, ScalarEvolution& evolution) {
  Value* address = getLoadStorePointerOperand(&access);
  const SCEV* expression = evolution.getSCEV(address);
  const bool looked_up = SCEVExprContains(expression, [&](const SCEV* part) {
    const auto* unknown = dyn_cast<SCEVUnknown>(part);
    return unknown != nullptr && isa<LoadInst>(unknown->getValue()) &&
           !loop.isLoopInvariant(unknown->getValue());
  });
  if (looked_up || evolution.isLoopInvariant(expression, &loop)) return nullptr;

  // As the vectoriser does, assume that an int index does not wrap around.
  PredicatedScalarEvolution assuming(evolution, const_cast<Loop&>(loop));
  if (const SCEVAddRecExpr* series = assuming.getAsAddRec(address))
    if (const auto* step = dyn_cast<SCEVConstant>(series->getStepRecurrence(evolution)))
      if (step->getAPInt().abs() ==
          uint64_t{access.getModule()->getDataLayout().getTypeAllocSize(getLoadStoreType(&access))})
        return nullptr;
  return evolution.getPointerBase(expression);
}

// Merged loads move up to the first of them, and merged stores down to the last. `accesses` are in order.
bool merging_could_reorder(ArrayRef<Instruction*> accesses, const Loop& loop, ScalarEvolution& evolution,
                           AAResults& aliases) {
  SmallVector<const SCEV*, 32> bases;
  for (Instruction* access : accesses) bases.push_back(base_if_strided(*access, loop, evolution));

  for (size_t moved = 0; moved < accesses.size(); ++moved) {
    if (bases[moved] == nullptr) continue;
    const bool is_store = isa<StoreInst>(accesses[moved]);
    size_t first = moved;
    size_t last = moved;
    for (size_t other = 0; other < accesses.size(); ++other)
      if (bases[other] == bases[moved] && isa<StoreInst>(accesses[other]) == is_store) {
        if (is_store) last = std::max(last, other);
        if (!is_store) first = std::min(first, other);
      }
    for (size_t passed = first; passed <= last; ++passed)
      if (passed != moved && (is_store || isa<StoreInst>(accesses[passed])) &&
          !aliases.isNoAlias(MemoryLocation::get(accesses[moved]), MemoryLocation::get(accesses[passed])))
        return true;
  }
  return false;
}

bool is_only_a_hint(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return intrinsic != nullptr && intrinsic->isAssumeLikeIntrinsic();
}

void mark_as_parallel(Loop& loop) {
  LLVMContext& context = loop.getHeader()->getContext();
  MDNode* group = MDNode::getDistinct(context, {});
  for (BasicBlock* block : loop.blocks())
    for (Instruction& instruction : *block)
      if (instruction.mayReadOrWriteMemory()) instruction.setMetadata(LLVMContext::MD_access_group, group);
  MDNode* parallel = MDNode::get(context, {MDString::get(context, "llvm.loop.parallel_accesses"), group});
  loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {}, {parallel}));
}

}  // namespace

bool mark_independent_work_items(Function& function, FunctionAnalysisManager& analyses) {
  LoopInfo& loops = analyses.getResult<LoopAnalysis>(function);
  if (loops.empty()) return false;
  ScalarEvolution& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  const ReusedMemory reused(function);
  bool changed = false;
  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (!is_work_item_loop(*loop, evolution) || carries_a_value(*loop, evolution)) continue;
    SmallVector<Instruction*, 32> accesses;
    LoopBlocksRPO blocks(loop);
    blocks.perform(&loops);
    for (BasicBlock* block : blocks)
      for (Instruction& instruction : *block)
        if (instruction.mayReadOrWriteMemory() && !is_only_a_hint(instruction))
          accesses.push_back(&instruction);

    const bool plain = all_of(accesses, [&](const Instruction* access) {
      return isa<LoadInst, StoreInst>(access) && !access->isAtomic() && !access->isVolatile() &&
             !reused.may_be_used_by(*access);
    });
    if (!plain || merging_could_reorder(accesses, *loop, evolution, analyses.getResult<AAManager>(function)))
      continue;
    mark_as_parallel(*loop);
    changed = true;
  }
  return changed;
}

}  // namespace clbootstrap
