#include "sub_group_scheduler.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "kernel.hpp"
#include "live_values.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// Without these barriers, a work-item could start its next iteration, and seem earlier than one that is still
// in this iteration.
void add_barriers_at_latches(Function& kernel) {
  CycleInfo cycles;
  cycles.compute(kernel);
  MapVector<BasicBlock*, SmallSetVector<BasicBlock*, 4>> latches;
  for (const Instruction* barrier : barriers_of(kernel)) {
    if (barrier_kind(*barrier) != Barrier::kSubGroup) continue;
    for (const Cycle* cycle = cycles.getCycle(barrier->getParent()); cycle != nullptr;
         cycle = cycle->getParentCycle())
      for (BasicBlock* before : predecessors(cycle->getHeader()))
        if (cycle->contains(before)) latches[cycle->getHeader()].insert(before);
  }
  for (const auto& [header, blocks] : latches) {
    IRBuilder<> builder(SplitBlockPredecessors(header, blocks.getArrayRef(), ".latch")->getTerminator());
    add_barrier(builder, Barrier::kSubGroup);
  }
}

// Returns the block's successors, but with a loop's exits in place of its back edge.
SmallVector<BasicBlock*, 4> blocks_after(BasicBlock* block, const CycleInfo& cycles) {
  SmallVector<BasicBlock*, 4> found;
  for (BasicBlock* next : successors(block)) {
    SmallVector<BasicBlock*, 4> targets = {next};
    if (const Cycle* cycle = cycles.getCycle(next);
        cycle != nullptr && cycle->getHeader() == next && cycle->contains(block))
      cycle->getExitBlocks(targets);
    append_range(found, targets);
  }
  return found;
}

// Orders the barriers topologically, with all of a loop's barriers before those that follow the loop.
std::vector<Instruction*> barriers_earliest_first(Function& kernel) {
  CycleInfo cycles;
  cycles.compute(kernel);
  std::vector<Instruction*> barriers;
  BasicBlock* entry = &kernel.getEntryBlock();
  SmallPtrSet<BasicBlock*, 32> seen = {entry};
  std::vector<std::pair<BasicBlock*, SmallVector<BasicBlock*, 4>>> path = {
      {entry, blocks_after(entry, cycles)}};
  while (!path.empty()) {
    auto& [block, pending] = path.back();
    if (pending.empty()) {
      for (Instruction& instruction : reverse(*block))
        if (is_barrier(instruction)) barriers.push_back(&instruction);
      path.pop_back();
    } else if (BasicBlock* next = pending.pop_back_val(); seen.insert(next).second) {
      path.emplace_back(next, blocks_after(next, cycles));
    }
  }
  std::reverse(barriers.begin(), barriers.end());
  return barriers;
}

}  // namespace

bool SubGroupScheduler::is_needed(Function& kernel) {
  return any_of(barriers_of(kernel),
                [](const Instruction* each) { return barrier_kind(*each) != Barrier::kWorkGroup; });
}

SubGroupScheduler::SubGroupScheduler(Function& kernel) : kernel_(kernel) {
  add_barriers_at_latches(kernel);
  barriers_ = barriers_earliest_first(kernel);
  stable_sort(barriers_, [](const Instruction* first, const Instruction* second) {
    return barrier_kind(*first) < barrier_kind(*second);
  });
  for (const Instruction* barrier : barriers_) {
    last_yield_ += barrier_kind(*barrier) == Barrier::kYield ? 1 : 0;
    last_in_rounds_ += barrier_kind(*barrier) != Barrier::kWorkGroup ? 1 : 0;
  }
}

AllocaInst* SubGroupScheduler::add_storage(IRBuilder<>& entry) {
  const unsigned lanes = sub_group_size(kernel_);
  const unsigned end = barriers_.size() + 1;
  items_ = items_in_group(entry);
  waits_at_ = add_group_array(entry, entry.getInt32Ty(), Align(4), lanes);
  turns_ = add_group_array(entry, entry.getInt32Ty(), Align(4), lanes);
  wanted_ = add_group_variable(entry, ArrayType::get(entry.getInt8Ty(), end + 1));
  // The work-items that the last sub-group lacks count as having returned.
  entry.CreateAlignedStore(entry.CreateVectorSplat(lanes, entry.getInt32(end)),
                           element_address(entry, waits_at_, items_), Align(4));
  return waits_at_;
}

// Returns the earliest region at which any work-item waits.
Value* SubGroupScheduler::write_turns(IRBuilder<>& builder) {
  const unsigned lanes = sub_group_size(kernel_);
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* loop = BasicBlock::Create(kernel_.getContext(), "sub_groups", &kernel_);
  BasicBlock* after = BasicBlock::Create(kernel_.getContext(), "sub_groups_end", &kernel_);
  builder.CreateMemSet(wanted_, builder.getInt8(0), wanted_->getAllocatedType()->getArrayNumElements(),
                       Align(1));
  builder.CreateBr(loop);

  builder.SetInsertPoint(loop);
  PHINode* first = builder.CreatePHI(items_->getType(), 2, "first");
  PHINode* so_far = builder.CreatePHI(builder.getInt32Ty(), 2);
  auto* type = FixedVectorType::get(builder.getInt32Ty(), lanes);
  Value* places = builder.CreateAlignedLoad(type, element_address(builder, waits_at_, first), Align(4));
  Value* earliest = builder.CreateIntMinReduce(places);
  builder.CreateStore(builder.getInt8(1), builder.CreateGEP(builder.getInt8Ty(), wanted_, earliest));
  Value* runs = builder.CreateOr(builder.CreateICmpEQ(places, builder.CreateVectorSplat(lanes, earliest)),
                                 builder.CreateICmpULE(places, ConstantInt::get(type, last_yield_)));
  builder.CreateAlignedStore(builder.CreateSelect(runs, places, Constant::getNullValue(type)),
                             element_address(builder, turns_, first), Align(4));
  Value* least = builder.CreateBinaryIntrinsic(Intrinsic::umin, so_far, earliest);
  Value* next = builder.CreateAdd(first, ConstantInt::get(items_->getType(), lanes));
  builder.CreateCondBr(builder.CreateICmpULT(next, items_), loop, after);
  first->addIncoming(Constant::getNullValue(items_->getType()), before);
  first->addIncoming(next, loop);
  so_far->addIncoming(builder.getInt32(UINT32_MAX), before);
  so_far->addIncoming(least, loop);

  builder.SetInsertPoint(after);
  return least;
}

void SubGroupScheduler::write(ArrayRef<BasicBlock*> starts) {
  const auto new_block = [&](const char* name) {
    return BasicBlock::Create(kernel_.getContext(), name, &kernel_);
  };
  BasicBlock* schedule = new_block("schedule");
  after_ = {schedule};
  IRBuilder<> builder(schedule);
  BasicBlock* round = new_block("round");
  SwitchInst* choice = builder.CreateSwitch(write_turns(builder), round);
  for (unsigned region = last_in_rounds_ + 1; region < starts.size(); ++region)
    choice->addCase(builder.getInt32(region), starts[region]);

  builder.SetInsertPoint(round);
  for (unsigned region = 1; region <= last_in_rounds_; ++region) {
    after_.push_back(new_block("round"));
    Value* is_wanted = builder.CreateIsNotNull(builder.CreateLoad(
        builder.getInt8Ty(), builder.CreateConstGEP1_32(builder.getInt8Ty(), wanted_, region)));
    builder.CreateCondBr(region <= last_yield_ ? builder.getTrue() : is_wanted, starts[region],
                         after_.back());
    builder.SetInsertPoint(after_.back());
  }
  builder.CreateBr(schedule);
}

}  // namespace clbootstrap
