// Each lane needs private variables of its own. Where a variable is only ever used as an array of one size of
// element, the lanes' elements are interleaved, so that one vector holds those with the same index.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

#include "../private_memory.hpp"
#include "lanes.hpp"
#include "rewrites.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// 0 unless all accesses are aligned, have elements of one size, and can only reach this variable.
uint64_t element_bytes(const AllocaInst& variable, const PointerUses& uses) {
  const DataLayout& layout = variable.getModule()->getDataLayout();
  uint64_t bytes = 0;
  for (Instruction* access : uses.accesses) {
    if (!is_plain_access(*access)) return 0;
    const uint64_t own = layout.getTypeAllocSize(getLoadStoreType(access)->getScalarType());
    SmallVector<const Value*, 2> objects;
    getUnderlyingObjects(getLoadStorePointerOperand(access), objects, nullptr, /*MaxLookup=*/0);
    if ((bytes != 0 && own != bytes) || getLoadStoreAlignment(access) < own || variable.getAlign() < own ||
        objects.size() != 1 || objects.front() != &variable)
      return 0;
    bytes = own;
  }
  return bytes;
}

// Nothing but accesses may see these addresses: those of all lanes are about to be the same.
bool is_compared(const Value& pointer, SmallPtrSetImpl<const Value*>& seen) {
  return seen.insert(&pointer).second && any_of(pointer.users(), [&](const User* user) {
           return isa<ICmpInst>(user) ||
                  (user->getType()->isPointerTy() && !isa<LoadInst>(user) && is_compared(*user, seen));
         });
}

Value* bytes_after(IRBuilder<>& builder, Value* start, Value* offset) {
  return builder.CreateGEP(builder.getInt8Ty(), start, offset);
}

void interleave(AllocaInst& variable, Instruction& access, uint64_t bytes) {
  Function& function = *variable.getFunction();
  Value* lane = function.getArg(WorkItem::kLane);
  IRBuilder<> builder(&access);
  const auto number = [&](uint64_t value) { return ConstantInt::get(lane->getType(), value); };
  Value* offset =
      builder.CreateSub(builder.CreatePtrToInt(getLoadStorePointerOperand(&access), lane->getType()),
                        builder.CreatePtrToInt(&variable, lane->getType()));
  Type* type = getLoadStoreType(&access);
  Parts loaded;
  for (unsigned part = 0; part < part_count(type); ++part) {
    Value* row =
        builder.CreateMul(builder.CreateAdd(offset, number(part * bytes)), function.getArg(WorkItem::kWidth));
    Value* address =
        bytes_after(builder, bytes_after(builder, &variable, row), builder.CreateMul(lane, number(bytes)));
    if (isa<LoadInst>(access))
      loaded.push_back(builder.CreateAlignedLoad(type->getScalarType(), address, Align(bytes)));
    else
      builder.CreateAlignedStore(part_of(builder, access.getOperand(0), part), address, Align(bytes));
  }
  if (isa<LoadInst>(access)) access.replaceAllUsesWith(join_parts(builder, type, loaded));
  access.eraseFromParent();
}

void put_side_by_side(AllocaInst& variable) {
  const auto uses = to_vector<8>(make_pointer_range(variable.uses()));
  Value* lane = variable.getFunction()->getArg(WorkItem::kLane);
  IRBuilder<> builder(variable.getNextNode());
  Value* offset = builder.CreateMul(lane, ConstantInt::get(lane->getType(), bytes_of(variable)));
  Value* own = builder.CreatePointerCast(bytes_after(builder, &variable, offset), variable.getType());
  for (Use* use : uses) use->set(own);
}

}  // namespace

void lay_out_private_variables(Function& function) {
  SmallVector<std::pair<AllocaInst*, uint64_t>, 8> variables;
  for (Instruction& instruction : function.getEntryBlock())
    if (auto* variable = dyn_cast<AllocaInst>(&instruction)) {
      const PointerUses uses = uses_of(*variable);
      SmallPtrSet<const Value*, 16> seen;
      variables.emplace_back(
          variable, uses.escapes || is_compared(*variable, seen) ? 0 : element_bytes(*variable, uses));
    }
  for (const auto& [variable, bytes] : variables) {
    if (bytes == 0)
      put_side_by_side(*variable);
    else
      for (Instruction* access : uses_of(*variable).accesses) interleave(*variable, *access, bytes);
  }
}

}  // namespace clbootstrap
