#include "live_values.hpp"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "kernel.hpp"
#include "private_memory.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// A PHI node uses its operand at the end of the block that it comes from.
Instruction* place_of(const Use& use) {
  auto* user = cast<Instruction>(use.getUser());
  auto* phi = dyn_cast<PHINode>(user);
  return phi != nullptr ? phi->getIncomingBlock(use)->getTerminator() : user;
}

// Returns the regions from whose start a block of `pending` is reachable without passing a block of `ends`.
BitVector regions_leading_to(SmallVector<BasicBlock*, 16> pending, const SmallPtrSetImpl<BasicBlock*>& ends,
                             const Regions& regions) {
  BitVector found(regions.size());
  SmallPtrSet<BasicBlock*, 16> seen;
  while (!pending.empty()) {
    BasicBlock* block = pending.pop_back_val();
    if (!seen.insert(block).second) continue;
    if (const auto region = regions.starting_at(block)) found.set(*region);
    for (BasicBlock* before : predecessors(block))
      if (!ends.contains(before)) pending.push_back(before);
  }
  return found;
}

// Returns each value that is live across a barrier, with the regions into which it is live.
MapVector<Instruction*, BitVector> values_at_barriers(Function& kernel, const Regions& regions) {
  MapVector<Instruction*, BitVector> values;
  for (BasicBlock& block : drop_begin(kernel))
    for (Instruction& value : block) {
      SmallVector<BasicBlock*, 16> users;
      for (const Use& use : value.uses())
        if (place_of(use)->getParent() != &block) users.push_back(place_of(use)->getParent());
      if (users.empty()) continue;
      BitVector live = regions_leading_to(std::move(users), SmallPtrSet<BasicBlock*, 1>{&block}, regions);
      if (live.any()) values[&value] = std::move(live);
    }
  return values;
}

// Whether some barrier lies between two accesses to the variable, within its lifetime.
bool outlives_a_region(const AllocaInst& variable, const PointerUses& uses, const Regions& regions) {
  if (uses.escapes) return true;
  SmallVector<Instruction*, 2> markers;
  SmallPtrSet<BasicBlock*, 4> marked;
  for (Instruction* marker : uses.lifetime_markers)
    if (marker->getOperand(1)->stripPointerCasts() == &variable) {
      markers.push_back(marker);
      marked.insert(marker->getParent());
    }
  SmallVector<BasicBlock*, 16> readers;
  SmallVector<BasicBlock*, 16> pending;
  for (Instruction* access : uses.accesses) {
    append_range(pending, successors(access->getParent()));
    if (none_of(markers, [&](const Instruction* marker) {
          return marker->getParent() == access->getParent() && marker->comesBefore(access);
        }))
      readers.push_back(access->getParent());
  }

  const BitVector needed = regions_leading_to(std::move(readers), marked, regions);
  SmallPtrSet<BasicBlock*, 16> seen;
  while (!pending.empty()) {
    BasicBlock* block = pending.pop_back_val();
    if (!seen.insert(block).second) continue;
    if (const auto region = regions.starting_at(block); region && needed[*region]) return true;
    append_range(pending, successors(block));
  }
  return false;
}

void give_each_item_its_variables(Function& kernel, const Regions& regions) {
  const DataLayout& layout = kernel.getParent()->getDataLayout();
  IRBuilder<> entry(kernel.getEntryBlock().getTerminator());
  IRBuilder<> start(&regions[0].blocks.front()->front());
  SmallVector<AllocaInst*, 8> variables;
  for (Instruction& instruction : kernel.getEntryBlock())
    if (isa<AllocaInst>(instruction) && !is_group_array(&instruction) &&
        outlives_a_region(cast<AllocaInst>(instruction), uses_of(instruction), regions))
      variables.push_back(cast<AllocaInst>(&instruction));

  Value* index = nullptr;
  for (AllocaInst* variable : variables) {
    if (index == nullptr) {
      IntegerType* type = size_type(*kernel.getParent());
      SmallVector<Value*, 3> ids;
      for (const char* name : {"_local_id_x", "_local_id_y", "_local_id_z"})
        ids.push_back(entry.CreateLoad(type, kernel.getParent()->getOrInsertGlobal(name, type)));
      index = linear_id(start, ids);
    }
    const uint64_t bytes = alignTo(layout.getTypeAllocSize(variable->getAllocatedType()) *
                                       cast<ConstantInt>(variable->getArraySize())->getZExtValue(),
                                   variable->getAlign());
    AllocaInst* array =
        add_group_array(entry, ArrayType::get(entry.getInt8Ty(), bytes), variable->getAlign());
    array->takeName(variable);
    variable->replaceAllUsesWith(
        start.CreatePointerCast(element_address(start, array, index), variable->getType()));
    variable->eraseFromParent();
  }

  // The lifetime markers must go: the first work-item would end a lifetime while the others still need the
  // variable.
  for (Instruction& instruction : make_early_inc_range(instructions(kernel)))
    if (instruction.isLifetimeStartOrEnd()) instruction.eraseFromParent();
}

// Recomputes cheap values after a barrier instead of saving them. An index that was reloaded from an array
// would turn each access into a gather or a scatter.
//
// An operand of a value cannot change between the value's definition and its use, so the result is the same.
class Rematerialiser {
 public:
  explicit Rematerialiser(const Divergence* divergence) : divergence_(divergence) {}

  void rematerialise_at_uses(const MapVector<Instruction*, BitVector>& values) {
    SmallVector<std::pair<Use*, Instruction*>, 32> uses;
    for (const auto& [value, live] : values) {
      int budget = 32;
      if (is_available(value) || !is_cheap(value, budget)) continue;
      for (Use& use : value->uses())
        if (place_of(use)->getParent() != value->getParent()) uses.emplace_back(&use, nullptr);
    }
    // All copies are made before any use changes, so that they see the original operands.
    for (auto& [use, copy] : uses)
      copy = cast<Instruction>(copy_in(*place_of(*use)->getParent(), use->get()));
    for (auto& [use, copy] : uses) use->set(copy);
  }

 private:
  bool is_available(const Value* value) const {
    const auto* instruction = dyn_cast<Instruction>(value);
    return instruction == nullptr || instruction->getParent()->isEntryBlock() ||
           (divergence_ != nullptr && divergence_->is_uniform(value));
  }

  bool is_cheap(Value* value, int& budget) const {
    if (is_available(value)) return true;
    auto* instruction = cast<Instruction>(value);
    const bool cheap = isa<CastInst, GetElementPtrInst, ICmpInst, SelectInst>(instruction) ||
                       (isa<BinaryOperator>(instruction) && instruction->getType()->isIntegerTy() &&
                        (!instruction->isIntDivRem() || isa<Constant>(instruction->getOperand(1))));
    return cheap && --budget >= 0 &&
           all_of(instruction->operands(), [&](Value* operand) { return is_cheap(operand, budget); });
  }

  // Puts a copy at the start of `block`, which the original dominates.
  Value* copy_in(BasicBlock& block, Value* value) {
    if (is_available(value)) return value;
    if (Instruction* known = copies_.lookup({&block, value})) return known;
    Instruction* first = first_of_block_.try_emplace(&block, block.getFirstNonPHI()).first->second;
    Instruction* copy = cast<Instruction>(value)->clone();
    for (Use& operand : copy->operands()) operand = copy_in(block, operand);
    copy->insertBefore(first);
    return copies_[{&block, value}] = copy;
  }

  const Divergence* divergence_;
  DenseMap<std::pair<BasicBlock*, Value*>, Instruction*> copies_;
  DenseMap<BasicBlock*, Instruction*> first_of_block_;
};

AllocaInst* move_to_variable(Instruction& value) {
  BasicBlock* home = value.getParent();
  AllocaInst* variable = IRBuilder<>(value.getFunction()->getEntryBlock().getTerminator())
                             .CreateAlloca(value.getType(), nullptr, value.getName());
  // A PHI node must get the same value on every edge from one block.
  DenseMap<Instruction*, Value*> loads;
  for (Use& use : make_early_inc_range(value.uses())) {
    Instruction* place = place_of(use);
    if (place->getParent() == home) continue;
    Value*& load = loads[place];
    if (load == nullptr) load = IRBuilder<>(place).CreateLoad(value.getType(), variable);
    use.set(load);
  }
  IRBuilder<>(isa<PHINode>(value) ? home->getFirstNonPHI() : value.getNextNode())
      .CreateStore(&value, variable);
  return variable;
}

// A PHI node is coalesced with its operands where their live ranges allow. Otherwise each iteration of a loop
// would copy an array.
std::vector<SpillSlot> assign_slots(const MapVector<Instruction*, BitVector>& values,
                                    const Divergence* divergence, const Divergence* optimistic) {
  struct CoalescedValues {
    SmallVector<Instruction*, 2> values;
    BitVector live;
    bool uniform;
  };
  std::vector<CoalescedValues> groups;
  DenseMap<Value*, size_t> group_of;
  for (const auto& [value, live] : values) {
    group_of[value] = groups.size();
    groups.push_back({{value}, live, divergence != nullptr && divergence->is_uniform(value)});
  }
  // Later operands are coalesced first, because they come from inside a loop.
  for (const auto& [value, live] : reverse(values))
    for (User* user : value->users()) {
      if (!isa<PHINode>(user) || group_of.count(user) == 0) continue;
      CoalescedValues& kept = groups[group_of[user]];
      CoalescedValues& merged = groups[group_of[value]];
      if (kept.uniform != merged.uniform || kept.live.anyCommon(merged.live)) continue;
      kept.live |= merged.live;
      for (Instruction* member : std::exchange(merged.values, {})) {
        group_of[member] = group_of[user];
        kept.values.push_back(member);
      }
    }

  std::vector<SpillSlot> slots;
  for (const CoalescedValues& group : groups) {
    if (group.values.empty()) continue;
    const bool likely_uniform = optimistic != nullptr && all_of(group.values, [&](const Instruction* value) {
                                  return value->getType()->isIntOrPtrTy() && optimistic->is_uniform(value);
                                });
    SpillSlot slot{group.uniform, likely_uniform, group.values.front()->getType(),
                   std::vector<AllocaInst*>(group.live.size())};
    for (Instruction* value : group.values) {
      AllocaInst* variable = move_to_variable(*value);
      for (const unsigned region : values.find(value)->second.set_bits()) slot.variable_at[region] = variable;
    }
    slots.push_back(std::move(slot));
  }
  return slots;
}

}  // namespace

std::vector<SpillSlot> spill_live_values(Function& kernel, const Regions& regions,
                                         const Divergence* divergence, const Divergence* optimistic) {
  if (regions.size() == 1) return {};
  give_each_item_its_variables(kernel, regions);
  Rematerialiser(divergence).rematerialise_at_uses(values_at_barriers(kernel, regions));
  return assign_slots(values_at_barriers(kernel, regions), divergence, optimistic);
}

Value* linear_id(IRBuilder<>& builder, ArrayRef<Value*> ids) {
  IRBuilder<> entry(builder.GetInsertBlock()->getParent()->getEntryBlock().getTerminator());
  Value* index = ids[2];
  for (const unsigned dimension : {1, 0}) {
    index = builder.CreateMul(index, local_size(entry, dimension), "", /*HasNUW=*/true, /*HasNSW=*/true);
    index = builder.CreateAdd(index, ids[dimension], "", /*HasNUW=*/true, /*HasNSW=*/true);
  }
  return index;
}

Value* element_address(IRBuilder<>& builder, AllocaInst* array, Value* index) {
  if (array->isArrayAllocation()) return builder.CreateInBoundsGEP(array->getAllocatedType(), array, index);
  return builder.CreateInBoundsGEP(array->getAllocatedType(), array,
                                   {ConstantInt::get(index->getType(), 0), index});
}

}  // namespace clbootstrap
