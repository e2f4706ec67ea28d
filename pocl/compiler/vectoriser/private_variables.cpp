// Gives each lane its own private variables. If all accesses to a variable are known, it is split into words
// and the lanes' words are interleaved, so that one vector holds the words with the same index. Otherwise the
// lanes' copies lie one after another.
//
// Interleaving is legal if the address neither escapes nor is compared, and every access is aligned and can
// reach only this variable.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include "../private_memory.hpp"
#include "lanes.hpp"
#include "rewrites.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

constexpr char kInterleaved[] = "clbootstrap.interleaved";

uint64_t element_bytes(Instruction& access) {
  return access.getModule()->getDataLayout().getTypeAllocSize(getLoadStoreType(&access)->getScalarType());
}

// Returns the word size to interleave by. An element is part of a word, one word, or two. Returns 0 unless
// all accesses are aligned and can reach only this variable.
uint64_t word_bytes(const AllocaInst& variable, const PointerUses& uses) {
  uint64_t word = 0;
  bool has_ints = false;
  for (Instruction* access : uses.accesses) {
    if (!is_plain_access(*access)) return 0;
    word = std::max(word, element_bytes(*access));
    has_ints |= element_bytes(*access) == 4;
  }
  if (has_ints) word = 4;
  if (word == 0 || variable.getAlign() < word || bytes_of(variable) % word != 0) return 0;
  for (Instruction* access : uses.accesses) {
    Value* address = getLoadStorePointerOperand(access);
    SmallVector<const Value*, 2> objects;
    getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
    const Align align = std::max(getLoadStoreAlignment(access),
                                 getKnownAlignment(address, variable.getModule()->getDataLayout()));
    if (align < std::min(element_bytes(*access), word) || objects.size() != 1 ||
        objects.front() != &variable ||
        (element_bytes(*access) > word && getLoadStoreType(access)->isPtrOrPtrVectorTy()))
      return 0;
  }
  return word;
}

// Interleaving gives all lanes the same address for the variable, so only loads and stores may use that
// address.
bool is_compared(const Value& pointer, SmallPtrSetImpl<const Value*>& seen) {
  return seen.insert(&pointer).second && any_of(pointer.users(), [&](const User* user) {
           return isa<ICmpInst>(user) ||
                  (user->getType()->isPointerTy() && !isa<LoadInst>(user) && is_compared(*user, seen));
         });
}

Value* bytes_after(IRBuilder<>& builder, Value* start, Value* offset) {
  return builder.CreateGEP(builder.getInt8Ty(), start, offset);
}

class Interleaver {
 public:
  Interleaver(AllocaInst& variable, Instruction& access, uint64_t word)
      : variable_(variable),
        access_(access),
        builder_(&access),
        word_(word),
        bytes_(element_bytes(access)),
        element_(getLoadStoreType(&access)->getScalarType()),
        offset_(builder_.CreateSub(
            builder_.CreatePtrToInt(getLoadStorePointerOperand(&access), builder_.getInt64Ty()),
            builder_.CreatePtrToInt(&variable, builder_.getInt64Ty()))) {}

  void replace_access() {
    Type* type = getLoadStoreType(&access_);
    Parts loaded;
    for (unsigned part = 0; part < part_count(type); ++part) {
      if (isa<LoadInst>(access_))
        loaded.push_back(load(part * bytes_));
      else
        store(part_of(builder_, access_.getOperand(0), part), part * bytes_);
    }
    if (isa<LoadInst>(access_)) access_.replaceAllUsesWith(join_parts(builder_, type, loaded));
    access_.eraseFromParent();
  }

 private:
  // Returns the new address of the byte that was `distance` bytes after the access's address.
  Value* address_of(uint64_t distance) {
    const Function& function = *variable_.getFunction();
    Value* place = builder_.CreateAdd(offset_, builder_.getInt64(distance));
    Value* start = bytes_ < word_ ? builder_.CreateAnd(place, -word_) : place;
    Value* row = builder_.CreateMul(start, function.getArg(WorkItem::kWidth));
    if (bytes_ < word_) row = builder_.CreateAdd(row, builder_.CreateAnd(place, word_ - 1));
    return bytes_after(builder_, bytes_after(builder_, &variable_, row),
                       builder_.CreateMul(function.getArg(WorkItem::kLane), builder_.getInt64(word_)));
  }

  static Instruction* marked(Instruction* access) {
    access->setMetadata(kInterleaved, MDNode::get(access->getContext(), {}));
    return access;
  }

  Value* load(uint64_t distance) {
    const auto load_at = [&](Type* type, uint64_t at) {
      return marked(builder_.CreateAlignedLoad(type, address_of(at), Align(std::min(bytes_, word_))));
    };
    if (bytes_ <= word_) return load_at(element_, distance);
    Value* low = builder_.CreateZExt(load_at(builder_.getInt32Ty(), distance), builder_.getInt64Ty());
    Value* high =
        builder_.CreateZExt(load_at(builder_.getInt32Ty(), distance + word_), builder_.getInt64Ty());
    return builder_.CreateBitCast(builder_.CreateOr(low, builder_.CreateShl(high, 32)), element_);
  }

  void store(Value* value, uint64_t distance) {
    const auto store_at = [&](Value* own, uint64_t at) {
      marked(builder_.CreateAlignedStore(own, address_of(at), Align(std::min(bytes_, word_))));
    };
    if (bytes_ <= word_) return store_at(value, distance);
    Value* bits = builder_.CreateBitCast(value, builder_.getInt64Ty());
    store_at(builder_.CreateTrunc(bits, builder_.getInt32Ty()), distance);
    store_at(builder_.CreateTrunc(builder_.CreateLShr(bits, 32), builder_.getInt32Ty()), distance + word_);
  }

  AllocaInst& variable_;
  Instruction& access_;
  IRBuilder<> builder_;
  uint64_t word_;
  uint64_t bytes_;
  Type* element_;
  Value* offset_;
};

void put_side_by_side(AllocaInst& variable) {
  const auto uses = to_vector<8>(make_pointer_range(variable.uses()));
  Value* lane = variable.getFunction()->getArg(WorkItem::kLane);
  IRBuilder<> builder(variable.getNextNode());
  Value* offset = builder.CreateMul(lane, ConstantInt::get(lane->getType(), bytes_of(variable)));
  Value* own = builder.CreatePointerCast(bytes_after(builder, &variable, offset), variable.getType());
  for (Use* use : uses) use->set(own);
}

}  // namespace

bool is_interleaved(const Instruction& access) {
  return access.hasMetadata(kInterleaved);
}

void lay_out_private_variables(Function& function) {
  SmallVector<std::pair<AllocaInst*, uint64_t>, 8> variables;
  for (Instruction& instruction : function.getEntryBlock())
    if (auto* variable = dyn_cast<AllocaInst>(&instruction)) {
      const PointerUses uses = uses_of(*variable);
      SmallPtrSet<const Value*, 16> seen;
      variables.emplace_back(variable,
                             uses.escapes || is_compared(*variable, seen) ? 0 : word_bytes(*variable, uses));
    }
  for (const auto& [variable, bytes] : variables) {
    if (bytes == 0)
      put_side_by_side(*variable);
    else
      for (Instruction* access : uses_of(*variable).accesses)
        Interleaver(*variable, *access, bytes).replace_access();
  }
}

}  // namespace clbootstrap
