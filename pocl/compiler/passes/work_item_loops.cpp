// Turns the kernel of one work-item into that of a whole work-group. It splits the kernel at its barriers
// into regions, wraps a copy of each region in a loop over the work-items, and then branches to the region
// that they have reached. live_values.cpp saves the values that are live from one region to the next.
//
// Legal for any control flow, because each work-item runs its own instructions in their own order, and starts
// a region only once all have finished the previous one. There are three forms:
// - Uniform barriers: Divergence proves that all work-items reach each barrier together, or return before it.
//   Uniform values have one copy. If work-items can return early, the later loops skip those that did.
// - General: each work-item records which barrier it waits at, and a region's loop skips those that wait
//   elsewhere or have returned. The first region for which any work-item waits runs next.
// - Scheduled: if sub-groups may diverge too, or a work-item yields, sub_group_scheduler.cpp picks what runs
//   next.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "../kernel.hpp"
#include "../live_values.hpp"
#include "../sub_group_scheduler.hpp"
#include "../switches.h"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// Adds barriers at the successors and at the join of each uniform branch that controls a barrier. The
// work-group then takes the branch as a whole, and regions share little code. All these blocks are uniform.
void cut_at_group_branches(Function& kernel, const Divergence& divergence) {
  SmallSetVector<BasicBlock*, 16> cuts;
  for (BasicBlock& branch_block : kernel) {
    if (branch_block.getTerminator()->getNumSuccessors() < 2 ||
        !divergence.is_uniform(branch_block.getTerminator()) || !divergence.controls_barrier(&branch_block))
      continue;
    cuts.insert(succ_begin(&branch_block), succ_end(&branch_block));
    if (BasicBlock* join = divergence.join_of(&branch_block)) cuts.insert(join);
  }
  for (BasicBlock* block : cuts)
    if (divergence.is_uniform(block)) add_barrier_at_start(*block);
}

// Drops the metadata of loops with a barrier. Such a loop is taken apart, and its pragmas must not end up on
// another loop.
void forget_loops_with_barriers(Function& kernel, const LoopInfo& loops) {
  for (const Instruction* barrier : barriers_of(kernel))
    for (const Loop* loop = loops.getLoopFor(barrier->getParent()); loop != nullptr;
         loop = loop->getParentLoop()) {
      SmallVector<BasicBlock*, 2> latches;
      loop->getLoopLatches(latches);
      for (BasicBlock* latch : latches) latch->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
    }
}

// Widens i1 to i8, because the vectoriser cannot access an array of bits.
Type* type_in_array(Type* type) {
  return type->isIntOrIntVectorTy(1) ? type->getWithNewBitWidth(8) : type;
}

class WorkGroupWriter {
 public:
  // With uniform barriers, `divergence` is set and `optimistic` is null. Otherwise it is the other way round.
  WorkGroupWriter(Function& kernel, const Divergence* divergence, const Divergence* optimistic,
                  SubGroupScheduler* scheduler = nullptr)
      : kernel_(kernel),
        divergence_(divergence),
        scheduler_(scheduler),
        regions_(kernel, scheduler != nullptr ? scheduler->barriers() : barriers_in_program_order(kernel)),
        slots_(spill_live_values(kernel, regions_, divergence, optimistic)),
        builder_(kernel.getEntryBlock().getTerminator()) {}

  void write() {
    SmallVector<BasicBlock*, 32> originals(make_pointer_range(drop_begin(kernel_)));
    add_storage();
    for (unsigned number = 0; number < regions_.size(); ++number) starts_.push_back(new_block("region"));
    starts_.push_back(new_block("end"));
    IRBuilder<>(starts_.back()).CreateRetVoid();
    kernel_.getEntryBlock().getTerminator()->setSuccessor(0, starts_.front());
    if (!has_waiters_.empty()) write_dispatch();
    if (scheduler_ != nullptr) scheduler_->write(starts_);

    for (unsigned number = 0; number < regions_.size(); ++number) write_region(number);

    DeleteDeadBlocks(originals);
    for (Instruction* id : id_loads_) {
      id->replaceAllUsesWith(UndefValue::get(id->getType()));
      id->eraseFromParent();
    }
    removeUnreachableBlocks(kernel_);
    DominatorTree dominators(kernel_);
    PromoteMemToReg(variables_.getArrayRef(), dominators);
  }

 private:
  // The state for the region that is being emitted.
  struct Copy {
    unsigned number;
    const Region& region;
    // The slots that it gives a new value, and the variables that it reads.
    SmallVector<size_t, 8> changed_slots = {};
    SmallPtrSet<Value*, 16> read = {};
    SmallVector<Value*, 3> ids = {};
    Value* index = nullptr;
  };

  BasicBlock* new_block(const char* name) { return BasicBlock::Create(kernel_.getContext(), name, &kernel_); }

  void continue_in(BasicBlock* block) {
    builder_.CreateBr(block);
    builder_.SetInsertPoint(block);
  }

  Value* load(AllocaInst* variable) { return builder_.CreateLoad(variable->getAllocatedType(), variable); }

  AllocaInst* new_variable(Type* type) {
    variables_.insert(builder_.CreateAlloca(type));
    return variables_.back();
  }

  AllocaInst* variable_of(const SpillSlot& slot, unsigned region) const {
    return region < regions_.size() ? slot.variable_at[region] : nullptr;
  }

  void add_storage() {
    for (Instruction& instruction : kernel_.getEntryBlock())
      if (local_id_dimension(&instruction)) id_loads_.push_back(&instruction);
    for (const unsigned dimension : {0, 1, 2}) sizes_.push_back(local_size(builder_, dimension));

    const DataLayout& layout = kernel_.getParent()->getDataLayout();
    for (const SpillSlot& slot : slots_) {
      for (AllocaInst* variable : slot.variable_at)
        if (variable != nullptr) variables_.insert(variable);
      outgoing_.push_back(slot.uniform ? add_group_result(builder_, slot.type) : new_variable(slot.type));
      Type* type = type_in_array(slot.type);
      arrays_.push_back(slot.uniform ? nullptr
                                     : add_group_array(builder_, type, layout.getPrefTypeAlign(type)));
    }
    next_ = new_variable(builder_.getInt32Ty());
    if (regions_.size() == 1) return;
    if (scheduler_ != nullptr) {
      waits_at_ = scheduler_->add_storage(builder_);
      return;
    }
    if (divergence_ == nullptr || divergence_->has_early_exits())
      waits_at_ = add_group_array(builder_, builder_.getInt32Ty(), Align(4));
    if (divergence_ != nullptr) {
      group_next_ = add_group_result(builder_, builder_.getInt32Ty());
      return;
    }
    for (unsigned number = 0; number < regions_.size(); ++number) {
      has_waiters_.push_back(add_group_result(builder_, builder_.getInt8Ty()));
      builder_.CreateStore(builder_.getInt8(0), has_waiters_.back());
    }
  }

  void write_dispatch() {
    dispatch_ = new_block("dispatch");
    builder_.SetInsertPoint(dispatch_);
    for (unsigned number = 1; number < regions_.size(); ++number) {
      BasicBlock* otherwise = new_block("dispatch");
      builder_.CreateCondBr(builder_.CreateIsNotNull(load(has_waiters_[number])), starts_[number], otherwise);
      builder_.SetInsertPoint(otherwise);
    }
    builder_.CreateBr(starts_.back());
  }

  Copy plan_copy(unsigned number) const {
    Copy copy{number, regions_[number]};
    SmallPtrSet<Value*, 16> written;
    for (BasicBlock* block : copy.region.blocks)
      for (Instruction& instruction : *block)
        if (Value* address = getLoadStorePointerOperand(&instruction))
          (isa<LoadInst>(instruction) ? copy.read : written).insert(address);
    for (size_t slot = 0; slot < slots_.size(); ++slot) {
      const auto& exits = copy.region.exits;
      if (none_of(exits, [&](unsigned exit) { return written.contains(variable_of(slots_[slot], exit)); }))
        continue;
      copy.changed_slots.push_back(slot);
      for (const unsigned exit : exits) copy.read.insert(variable_of(slots_[slot], exit));
    }
    return copy;
  }

  // Between two barriers there is often only a loop's counter, or nothing.
  bool needs_a_loop(const Copy& copy) const {
    if (divergence_ == nullptr || (waits_at_ != nullptr && copy.number == 0) ||
        any_of(copy.changed_slots, [&](size_t slot) { return !slots_[slot].uniform; }))
      return true;
    for (BasicBlock* block : copy.region.blocks)
      for (Instruction& instruction : *block) {
        const bool carries =
            variables_.contains(dyn_cast_or_null<AllocaInst>(getLoadStorePointerOperand(&instruction)));
        const bool divergent_branches = instruction.isTerminator() && instruction.getNumSuccessors() > 1;
        // Work-item 0 may have returned, so even an unused load must not go through its addresses.
        const bool reads_own_data =
            waits_at_ != nullptr && instruction.mayReadFromMemory() && !divergence_->is_uniform(&instruction);
        if (((instruction.mayHaveSideEffects() || reads_own_data) && !carries) ||
            (divergent_branches && !divergence_->is_uniform(&instruction)))
          return true;
      }
    return false;
  }

  void write_region(unsigned number) {
    Copy copy = plan_copy(number);
    builder_.SetInsertPoint(starts_[number]);
    // Uniform slots are loaded before the loop, because the first work-item overwrites them inside it.
    SmallVector<Value*, 16> uniform_values;
    for (size_t slot = 0; slot < slots_.size(); ++slot)
      uniform_values.push_back(slots_[slot].uniform && is_needed(slot, copy) ? load(outgoing_[slot])
                                                                             : nullptr);
    if (!has_waiters_.empty()) builder_.CreateStore(builder_.getInt8(0), has_waiters_[number]);
    if (group_next_ != nullptr) builder_.CreateStore(builder_.getInt32(regions_.size()), group_next_);

    const bool has_loop = needs_a_loop(copy);
    open_loops(copy, has_loop);
    BasicBlock* item_end = new_block("item_end");
    if (waits_at_ != nullptr && number > 0 && has_loop) skip_unless_waiting(copy, item_end);
    restore_values(copy, uniform_values);
    copy_blocks(copy);
    save_values(copy);
    // Without a loop the region runs once for the whole group, as work-item 0, which may have returned. Its
    // record must then stay as it is.
    if (waits_at_ != nullptr && has_loop && (divergence_ == nullptr || number == 0 || may_exit_early(copy)))
      builder_.CreateStore(load(next_), element_address(builder_, waits_at_, copy.index));

    continue_in(item_end);
    close_loops(copy);
    if (scheduler_ != nullptr)
      builder_.CreateBr(scheduler_->block_after(number));
    else if (dispatch_ != nullptr)
      builder_.CreateBr(dispatch_);
    else
      go_to(group_next_ != nullptr ? load(group_next_) : builder_.getInt32(regions_.size()),
            copy.region.exits.getArrayRef());
  }

  bool may_exit_early(const Copy& copy) const {
    return copy.region.exits.size() > 1 && copy.region.exits.contains(regions_.size());
  }

  // With uniform barriers, a work-item's record shows only whether it has returned.
  void skip_unless_waiting(const Copy& copy, BasicBlock* item_end) {
    AllocaInst* records = scheduler_ != nullptr ? scheduler_->records_for(copy.number) : waits_at_;
    Value* own = builder_.CreateLoad(builder_.getInt32Ty(), element_address(builder_, records, copy.index));
    Value* is_here = divergence_ != nullptr ? builder_.CreateICmpNE(own, builder_.getInt32(regions_.size()))
                                            : builder_.CreateICmpEQ(own, builder_.getInt32(copy.number));
    BasicBlock* waiting_here = new_block("waiting_here");
    mark_as_likely_uniform(*builder_.CreateCondBr(is_here, waiting_here, item_end));
    builder_.SetInsertPoint(waiting_here);
  }

  bool is_needed(size_t slot, const Copy& copy) const {
    AllocaInst* variable = variable_of(slots_[slot], copy.number);
    return variable != nullptr && copy.read.contains(variable);
  }

  void open_loops(Copy& copy, bool wanted) {
    copy.ids.assign(3, ConstantInt::get(sizes_[0]->getType(), 0));
    for (const unsigned dimension : {2, 1, 0}) {
      if (!wanted || fixed_local_size(*kernel_.getParent(), dimension) == 1) continue;
      BasicBlock* before = builder_.GetInsertBlock();
      continue_in(new_block("work_items"));
      PHINode* id = builder_.CreatePHI(sizes_[0]->getType(), 2, Twine("xyz"[dimension]));
      id->addIncoming(copy.ids[dimension], before);
      copy.ids[dimension] = id;
    }
    if (regions_.size() > 1) copy.index = linear_id(builder_, copy.ids);
  }

  void close_loops(const Copy& copy) {
    for (const unsigned dimension : {0, 1, 2}) {
      auto* id = dyn_cast<PHINode>(copy.ids[dimension]);
      if (id == nullptr) continue;
      Value* following =
          builder_.CreateAdd(id, ConstantInt::get(id->getType(), 1), "", /*HasNUW=*/true, /*HasNSW=*/true);
      id->addIncoming(following, builder_.GetInsertBlock());
      BasicBlock* after = new_block("work_items_end");
      builder_.CreateCondBr(builder_.CreateICmpULT(following, sizes_[dimension]), id->getParent(), after)
          ->setMetadata(
              LLVMContext::MD_loop,
              work_item_loop_id(kernel_.getContext(), fixed_local_size(*kernel_.getParent(), dimension),
                                /*keep_scalar=*/false));
      builder_.SetInsertPoint(after);
    }
  }

  void restore_values(const Copy& copy, ArrayRef<Value*> uniform_values) {
    for (size_t slot = 0; slot < slots_.size(); ++slot) {
      if (!is_needed(slot, copy)) continue;
      Type* type = slots_[slot].type;
      Value* value = uniform_values[slot];
      if (value == nullptr) {
        LoadInst* own =
            builder_.CreateLoad(type_in_array(type), element_address(builder_, arrays_[slot], copy.index));
        if (slots_[slot].likely_uniform) mark_as_likely_uniform(*own);
        value = builder_.CreateTrunc(own, type);
      }
      builder_.CreateStore(value, variable_of(slots_[slot], copy.number));
    }
  }

  void save_values(const Copy& copy) {
    for (const size_t slot : copy.changed_slots)
      if (!slots_[slot].uniform)
        builder_.CreateStore(builder_.CreateZExt(load(outgoing_[slot]), type_in_array(slots_[slot].type)),
                             element_address(builder_, arrays_[slot], copy.index));
  }

  // Emits the block that records the next region, and the value that each changed slot must hold there.
  BasicBlock* write_exit(const Copy& copy, unsigned exit, BasicBlock* after) {
    const IRBuilder<>::InsertPointGuard guard(builder_);
    BasicBlock* block = new_block("exit");
    builder_.SetInsertPoint(block);
    builder_.CreateStore(builder_.getInt32(exit), next_);
    // A work-item that returns early must not change the group's next region or its uniform values.
    const bool updates_group_state = exit < regions_.size() || waits_at_ == nullptr;
    if (updates_group_state && group_next_ != nullptr)
      builder_.CreateStore(builder_.getInt32(exit), group_next_);
    if (updates_group_state && !has_waiters_.empty())
      builder_.CreateStore(builder_.getInt8(1), has_waiters_[exit]);
    for (const size_t slot : copy.changed_slots) {
      if (slots_[slot].uniform && !updates_group_state) continue;
      AllocaInst* variable = variable_of(slots_[slot], exit);
      builder_.CreateStore(variable != nullptr ? load(variable) : UndefValue::get(slots_[slot].type),
                           outgoing_[slot]);
    }
    builder_.CreateBr(after);
    return block;
  }

  // Leaves the builder where all of the region's exits meet.
  void copy_blocks(const Copy& copy) {
    ValueToValueMapTy copies;
    for (Instruction* id : id_loads_) copies[id] = copy.ids[*local_id_dimension(id)];
    SmallVector<BasicBlock*, 16> blocks;
    for (BasicBlock* original : copy.region.blocks) {
      blocks.push_back(CloneBasicBlock(original, copies, "", &kernel_));
      copies[original] = blocks.back();
    }
    builder_.CreateBr(blocks.front());

    BasicBlock* after = new_block("exits");
    DenseMap<unsigned, BasicBlock*> exits;
    for (const unsigned exit : copy.region.exits) exits[exit] = write_exit(copy, exit, after);
    for (BasicBlock* block : blocks) {
      for (PHINode& phi : block->phis())
        for (unsigned incoming = phi.getNumIncomingValues(); incoming-- > 0;)
          if (!copy.region.blocks.contains(phi.getIncomingBlock(incoming))) phi.removeIncomingValue(incoming);
      Instruction* last = block->getTerminator();
      for (unsigned successor = 0; successor < last->getNumSuccessors(); ++successor)
        if (const auto exit = regions_.starting_at(last->getSuccessor(successor)))
          last->setSuccessor(successor, exits[*exit]);
      if (isa<ReturnInst>(last)) ReplaceInstWithInst(last, BranchInst::Create(exits[regions_.size()]));
    }
    remapInstructionsInBlocks(blocks, copies);
    builder_.SetInsertPoint(after);
  }

  void go_to(Value* number, ArrayRef<unsigned> possible) {
    if (possible.empty()) {
      builder_.CreateUnreachable();
      return;
    }
    SwitchInst* choice = builder_.CreateSwitch(number, starts_[possible.back()]);
    for (const unsigned other : possible.drop_back())
      choice->addCase(builder_.getInt32(other), starts_[other]);
  }

  Function& kernel_;
  const Divergence* divergence_;
  SubGroupScheduler* scheduler_;
  Regions regions_;
  std::vector<SpillSlot> slots_;
  IRBuilder<> builder_;

  SmallVector<Instruction*, 6> id_loads_;
  SmallVector<Value*, 3> sizes_;
  // The first block of each region's loops, followed by the kernel's exit block.
  SmallVector<BasicBlock*, 8> starts_;
  // All of these end up in registers.
  SetVector<AllocaInst*> variables_;
  // The region that a work-item has arrived at.
  AllocaInst* next_ = nullptr;
  // For each slot: the variable for its outgoing value, and its group array unless the slot is uniform.
  SmallVector<AllocaInst*, 16> outgoing_;
  SmallVector<AllocaInst*, 16> arrays_;
  // Each work-item's `next_`, unless all are sure to have the same.
  AllocaInst* waits_at_ = nullptr;
  // With uniform barriers, `group_next_` holds the next region. Otherwise `has_waiters_` says for each region
  // whether any work-item waits for it.
  AllocaInst* group_next_ = nullptr;
  SmallVector<AllocaInst*, 8> has_waiters_;
  BasicBlock* dispatch_ = nullptr;
};

}  // namespace

bool add_work_item_loops(Function& kernel, FunctionAnalysisManager& analyses) {
  const auto barriers = barriers_of(kernel);
  const Module& module = *kernel.getParent();
  if (fixed_local_size(module, 0) * fixed_local_size(module, 1) * fixed_local_size(module, 2) == 1) {
    for (Instruction* barrier : barriers) barrier->eraseFromParent();
    return true;
  }
  if (barriers.empty()) {
    WorkGroupWriter(kernel, nullptr, nullptr).write();
    return true;
  }

  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(kernel);
  const Divergence divergence(kernel, Divergence::BarrierBranches::kAsFound);
  const bool has_uniform_barriers =
      !is_skipped("uniform-barriers") && all_of(barriers, [&](const Instruction* barrier) {
        return divergence.is_uniform(barrier->getParent()) && barrier_kind(*barrier) != Barrier::kYield;
      });
  if (has_uniform_barriers) cut_at_group_branches(kernel, divergence);
  forget_loops_with_barriers(kernel, loops);
  if (has_uniform_barriers) {
    WorkGroupWriter(kernel, &divergence, nullptr).write();
    return true;
  }
  std::optional<SubGroupScheduler> scheduler;
  if (SubGroupScheduler::is_needed(kernel)) scheduler.emplace(kernel);
  const Divergence optimistic(kernel, Divergence::BarrierBranches::kAssumedUniform);
  WorkGroupWriter(kernel, nullptr, &optimistic, scheduler ? &*scheduler : nullptr).write();
  return true;
}

}  // namespace clbootstrap
