// Turns the kernel of one work-item into that of a whole work-group. It cuts the kernel at its barriers into
// regions, puts a copy of each region into a loop over the work-items, and goes on to the region at which
// they have arrived. carried_values.cpp keeps what a work-item needs from one region to the next.
//
// Legal for any control flow, because each work-item runs its own instructions in their own order, and starts
// a region only once all have ended the last. There are three forms:
// - In step, if Divergence shows that all work-items reach each barrier together, or return before it.
//   Uniform values have one copy. If any can return early, the later loops skip those that did.
// - Otherwise each work-item records where it waits, and a region's loop skips those that wait elsewhere, or
//   have returned. The first region at which any wait comes next.
// - If sub-groups may then part too, or a work-item yields, sub_group_scheduler.cpp says who runs next.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "../carried_values.hpp"
#include "../kernel.hpp"
#include "../sub_group_scheduler.hpp"
#include "../switches.h"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// Adds barriers where a branch that decides between barriers arrives, and where its paths meet again. The
// work-group then takes the branch as one, and no two regions have much in common. All such places are
// uniform.
void cut_at_group_branches(Function& kernel, const Divergence& divergence) {
  SmallSetVector<BasicBlock*, 16> cuts;
  for (BasicBlock& fork : kernel) {
    if (fork.getTerminator()->getNumSuccessors() < 2 || !divergence.is_uniform(fork.getTerminator()) ||
        !divergence.decides_on_barrier(&fork))
      continue;
    cuts.insert(succ_begin(&fork), succ_end(&fork));
    if (BasicBlock* join = divergence.join_of(&fork)) cuts.insert(join);
  }
  for (BasicBlock* block : cuts)
    if (divergence.is_uniform(block)) add_barrier_at_start(*block);
}

// A loop with a barrier is taken apart, and its pragmas must not pass to another.
void forget_loops_with_barriers(Function& kernel, const LoopInfo& loops) {
  for (const Instruction* barrier : barriers_of(kernel))
    for (const Loop* loop = loops.getLoopFor(barrier->getParent()); loop != nullptr;
         loop = loop->getParentLoop()) {
      SmallVector<BasicBlock*, 2> latches;
      loop->getLoopLatches(latches);
      for (BasicBlock* latch : latches) latch->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
    }
}

// The vectoriser does not take an array of bits.
Type* type_in_array(Type* type) {
  return type->isIntOrIntVectorTy(1) ? type->getWithNewBitWidth(8) : type;
}

class WorkGroupWriter {
 public:
  // `divergence` is null unless the work-items are in step, and `guess` is null if they are.
  WorkGroupWriter(Function& kernel, const Divergence* divergence, const Divergence* guess,
                  SubGroupScheduler* scheduler = nullptr)
      : kernel_(kernel),
        divergence_(divergence),
        scheduler_(scheduler),
        regions_(kernel, scheduler != nullptr ? scheduler->barriers() : barriers_in_program_order(kernel)),
        slots_(carry_values(kernel, regions_, divergence, guess)),
        builder_(kernel.getEntryBlock().getTerminator()) {}

  void write() {
    SmallVector<BasicBlock*, 32> originals(make_pointer_range(drop_begin(kernel_)));
    add_storage();
    for (unsigned number = 0; number < regions_.size(); ++number) starts_.push_back(new_block("region"));
    starts_.push_back(new_block("end"));
    IRBuilder<>(starts_.back()).CreateRetVoid();
    kernel_.getEntryBlock().getTerminator()->setSuccessor(0, starts_.front());
    if (!awaited_.empty()) write_dispatch();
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
  // One region's copy, while it is written.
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

  AllocaInst* occupant(const Slot& slot, unsigned region) const {
    return region < regions_.size() ? slot.occupants[region] : nullptr;
  }

  void add_storage() {
    for (Instruction& instruction : kernel_.getEntryBlock())
      if (local_id_dimension(&instruction)) id_loads_.push_back(&instruction);
    for (const unsigned dimension : {0, 1, 2}) sizes_.push_back(local_size(builder_, dimension));

    const DataLayout& layout = kernel_.getParent()->getDataLayout();
    for (const Slot& slot : slots_) {
      for (AllocaInst* variable : slot.occupants)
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
    if (divergence_ == nullptr || divergence_->has_leavers())
      waits_at_ = add_group_array(builder_, builder_.getInt32Ty(), Align(4));
    if (divergence_ != nullptr) {
      group_next_ = add_group_result(builder_, builder_.getInt32Ty());
      return;
    }
    for (unsigned number = 0; number < regions_.size(); ++number) {
      awaited_.push_back(add_group_result(builder_, builder_.getInt8Ty()));
      builder_.CreateStore(builder_.getInt8(0), awaited_.back());
    }
  }

  void write_dispatch() {
    dispatch_ = new_block("dispatch");
    builder_.SetInsertPoint(dispatch_);
    for (unsigned number = 1; number < regions_.size(); ++number) {
      BasicBlock* otherwise = new_block("dispatch");
      builder_.CreateCondBr(builder_.CreateIsNotNull(load(awaited_[number])), starts_[number], otherwise);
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
      if (none_of(exits, [&](unsigned exit) { return written.contains(occupant(slots_[slot], exit)); }))
        continue;
      copy.changed_slots.push_back(slot);
      for (const unsigned exit : exits) copy.read.insert(occupant(slots_[slot], exit));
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
        const bool forks = instruction.isTerminator() && instruction.getNumSuccessors() > 1;
        if ((instruction.mayHaveSideEffects() && !carries) ||
            (forks && !divergence_->is_uniform(&instruction)))
          return true;
      }
    return false;
  }

  void write_region(unsigned number) {
    Copy copy = plan_copy(number);
    builder_.SetInsertPoint(starts_[number]);
    // Before the loop, in which the first work-item gives a uniform slot its next value.
    SmallVector<Value*, 16> uniform_values;
    for (size_t slot = 0; slot < slots_.size(); ++slot)
      uniform_values.push_back(slots_[slot].uniform && is_needed(slot, copy) ? load(outgoing_[slot])
                                                                             : nullptr);
    if (!awaited_.empty()) builder_.CreateStore(builder_.getInt8(0), awaited_[number]);
    if (group_next_ != nullptr) builder_.CreateStore(builder_.getInt32(regions_.size()), group_next_);

    const bool has_loop = needs_a_loop(copy);
    open_loops(copy, has_loop);
    BasicBlock* item_end = new_block("item_end");
    if (waits_at_ != nullptr && number > 0 && has_loop) skip_unless_waiting(copy, item_end);
    restore_values(copy, uniform_values);
    copy_blocks(copy);
    save_values(copy);
    if (waits_at_ != nullptr && (divergence_ == nullptr || number == 0 || may_part(copy)))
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

  bool may_part(const Copy& copy) const {
    return copy.region.exits.size() > 1 && copy.region.exits.contains(regions_.size());
  }

  // In step, a work-item's record is only kept up so far as to show whether it has returned.
  void skip_unless_waiting(const Copy& copy, BasicBlock* item_end) {
    AllocaInst* records = scheduler_ != nullptr ? scheduler_->records_for(copy.number) : waits_at_;
    Value* own = builder_.CreateLoad(builder_.getInt32Ty(), element_address(builder_, records, copy.index));
    Value* is_here = divergence_ != nullptr ? builder_.CreateICmpNE(own, builder_.getInt32(regions_.size()))
                                            : builder_.CreateICmpEQ(own, builder_.getInt32(copy.number));
    BasicBlock* waiting_here = new_block("waiting_here");
    mark_as_seldom_divergent(*builder_.CreateCondBr(is_here, waiting_here, item_end));
    builder_.SetInsertPoint(waiting_here);
  }

  bool is_needed(size_t slot, const Copy& copy) const {
    AllocaInst* variable = occupant(slots_[slot], copy.number);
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
        if (slots_[slot].likely_uniform) mark_as_seldom_divergent(*own);
        value = builder_.CreateTrunc(own, type);
      }
      builder_.CreateStore(value, occupant(slots_[slot], copy.number));
    }
  }

  void save_values(const Copy& copy) {
    for (const size_t slot : copy.changed_slots)
      if (!slots_[slot].uniform)
        builder_.CreateStore(builder_.CreateZExt(load(outgoing_[slot]), type_in_array(slots_[slot].type)),
                             element_address(builder_, arrays_[slot], copy.index));
  }

  // Says which region comes next, and what each changed slot must hold there.
  BasicBlock* write_exit(const Copy& copy, unsigned exit, BasicBlock* after) {
    const IRBuilder<>::InsertPointGuard guard(builder_);
    BasicBlock* block = new_block("exit");
    builder_.SetInsertPoint(block);
    builder_.CreateStore(builder_.getInt32(exit), next_);
    // One that returns early has no say in what the group does.
    const bool speaks_for_group = exit < regions_.size() || waits_at_ == nullptr;
    if (speaks_for_group && group_next_ != nullptr)
      builder_.CreateStore(builder_.getInt32(exit), group_next_);
    if (speaks_for_group && !awaited_.empty()) builder_.CreateStore(builder_.getInt8(1), awaited_[exit]);
    for (const size_t slot : copy.changed_slots) {
      if (slots_[slot].uniform && !speaks_for_group) continue;
      AllocaInst* variable = occupant(slots_[slot], exit);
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
  std::vector<Slot> slots_;
  IRBuilder<> builder_;

  SmallVector<Instruction*, 6> id_loads_;
  SmallVector<Value*, 3> sizes_;
  // Of each region's loops, and last the kernel's end.
  SmallVector<BasicBlock*, 8> starts_;
  // All of these end up in registers.
  SetVector<AllocaInst*> variables_;
  // The region that a work-item has arrived at.
  AllocaInst* next_ = nullptr;
  // For each slot: what a work-item leaves there, and the array for that unless the slot is uniform.
  SmallVector<AllocaInst*, 16> outgoing_;
  SmallVector<AllocaInst*, 16> arrays_;
  // Each work-item's `next_`, unless all are sure to have the same.
  AllocaInst* waits_at_ = nullptr;
  // In step, the region that comes next. Otherwise, for each region, whether any work-item waits there.
  AllocaInst* group_next_ = nullptr;
  SmallVector<AllocaInst*, 8> awaited_;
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
  const bool in_step = !is_skipped("uniform-barriers") && all_of(barriers, [&](const Instruction* barrier) {
    return divergence.is_uniform(barrier->getParent()) && barrier_kind(*barrier) != Barrier::kYield;
  });
  if (in_step) cut_at_group_branches(kernel, divergence);
  forget_loops_with_barriers(kernel, loops);
  if (in_step) {
    WorkGroupWriter(kernel, &divergence, nullptr).write();
    return true;
  }
  std::optional<SubGroupScheduler> scheduler;
  if (SubGroupScheduler::is_needed(kernel)) scheduler.emplace(kernel);
  const Divergence guess(kernel, Divergence::BarrierBranches::kAssumedUniform);
  WorkGroupWriter(kernel, nullptr, &guess, scheduler ? &*scheduler : nullptr).write();
  return true;
}

}  // namespace clbootstrap
