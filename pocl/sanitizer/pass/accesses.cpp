#include "accesses.hpp"

#include <llvm/IR/Module.h>

#include "../../compiler/kernel.hpp"
#include "flatten.hpp"

namespace clbootstrap::sanitizer {
using namespace llvm;

namespace {

// This is the size of a double16.
constexpr uint64_t kLargestAccess = 128;

bool is_a_write(SiteKind kind) {
  return kind >= SiteKind::kWrite;
}

SiteKind kind_of(const Instruction& access) {
  if (isa<LoadInst>(access))
    return access.isAtomic()     ? SiteKind::kAtomicRead
           : access.isVolatile() ? SiteKind::kVolatileRead
                                 : SiteKind::kRead;
  if (isa<AtomicCmpXchgInst>(access)) return SiteKind::kAtomicCompare;
  return !access.isAtomic()   ? SiteKind::kWrite
         : access.use_empty() ? SiteKind::kAtomicWrite
                              : SiteKind::kAtomicUpdate;
}

Value* hash_of(IRBuilder<>& builder, Value* value, const DataLayout& layout) {
  Type* type = value->getType();
  if (type->isAggregateType()) return builder.getInt32(0);
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) {
    Value* hash = builder.getInt32(0);
    // The fourth lane may be padding, which has no value.
    for (unsigned lane = 0; lane < (vector->getNumElements() == 4 ? 3 : vector->getNumElements()); ++lane)
      hash = builder.CreateAdd(builder.CreateMul(hash, builder.getInt32(31)),
                               hash_of(builder, builder.CreateExtractElement(value, lane), layout));
    return hash;
  }
  Value* bits = builder.CreateBitOrPointerCast(builder.CreateFreeze(value),
                                               builder.getIntNTy(layout.getTypeSizeInBits(type)));
  if (bits->getType()->getIntegerBitWidth() > 32)
    bits = builder.CreateAdd(
        bits, builder.CreateMul(builder.CreateLShr(bits, 32), ConstantInt::get(bits->getType(), 31)));
  return builder.CreateZExtOrTrunc(bits, builder.getInt32Ty());
}

// Clang compiles "p->x = value" on a vector to a load and a store of all lanes. For such a store this returns
// `value`, and otherwise the whole stored value.
Value* assigned_part(StoreInst& store) {
  auto* update = dyn_cast<Instruction>(store.getValueOperand());
  if (!isa_and_nonnull<InsertElementInst, ShuffleVectorInst>(update)) return store.getValueOperand();
  for (const unsigned side : {0, 1}) {
    Value* old = update->getOperand(side);
    // For a vector of three, it also widens and narrows it.
    while (isa<ShuffleVectorInst>(old) && isa<UndefValue>(cast<User>(old)->getOperand(1)))
      old = cast<User>(old)->getOperand(0);
    if (isa<LoadInst>(old) && cast<LoadInst>(old)->getDebugLoc() == store.getDebugLoc() &&
        !isa<UndefValue>(update->getOperand(1 - side)) && !is_from_builtin(store))
      return update->getOperand(1 - side);
  }
  return update;
}

}  // namespace

Accesses::Accesses(Function& kernel, Description& description, RuntimeCalls& calls, Pointers& pointers,
                   Shadows* shadows)
    : module_(*kernel.getParent()),
      layout_(module_.getDataLayout()),
      description_(description),
      calls_(calls),
      pointers_(pointers),
      shadows_(shadows) {}

GlobalVariable* Accesses::dummy_memory(bool is_written) {
  Type* type = ArrayType::get(Type::getInt8Ty(module_.getContext()), kLargestAccess);
  auto* dummy = cast<GlobalVariable>(
      module_.getOrInsertGlobal(is_written ? "clbootstrap.sink" : "clbootstrap.zeros", type));
  dummy->setInitializer(Constant::getNullValue(type));
  dummy->setLinkage(GlobalValue::InternalLinkage);
  dummy->setAlignment(Align(kLargestAccess));
  // Otherwise LLVM would load from the real address first, and select the result afterwards.
  dummy->setExternallyInitialized(true);
  return dummy;
}

Accesses::Access Accesses::check_bounds(IRBuilder<>& builder, Instruction& instruction, unsigned operand,
                                        SiteKind kind, Value* size) {
  Value* address = instruction.getOperand(operand);
  if (shadows_ != nullptr) shadows_->check(builder, shadows_->of(address), SiteKind::kAddress, instruction);
  Access access{instruction, pointers_.of(address), kind, size, builder.getTrue()};
  if (!access.pointer.is_checked()) return access;
  Value* offset = access.pointer[Pointer::kOffset];
  Value* beyond = builder.CreateAdd(
      access.pointer[is_a_write(kind) ? Pointer::kWritableSize : Pointer::kSize], builder.getInt64(1));
  Value* limit = isa<ConstantInt>(beyond) && isa<ConstantInt>(size)
                     ? builder.getInt(cast<ConstantInt>(beyond)->getValue().usub_sat(
                           cast<ConstantInt>(size)->getValue()))
                     : cast<Value>(builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, beyond, size));
  access.in_bounds = builder.CreateICmpULT(offset, limit);
  if (access.in_bounds == builder.getTrue()) return access;
  if (!isa<Constant>(size)) access.in_bounds = builder.CreateOr(access.in_bounds, builder.CreateIsNull(size));
  Value* is_bad = builder.CreateNot(access.in_bounds);
  calls_.only_if(is_bad,
                 calls_.bad_access(builder, description_.site(kind, instruction),
                                   {access.pointer[Pointer::kNumber], offset, size}),
                 /*is_unlikely=*/true);
  return access;
}

// Returns `address` if the access is in bounds, and otherwise dummy memory. `start` is the start of the
// object or of its shadow, or null if that is unknown.
Value* Accesses::redirect_if_bad(IRBuilder<>& builder, const Access& access, Value* start, Value* address) {
  if (access.in_bounds == builder.getTrue()) return address;
  auto* variable = dyn_cast_or_null<AllocaInst>(start);
  if (variable == nullptr)
    return builder.CreateSelect(access.in_bounds, address, dummy_memory(is_a_write(access.kind)));
  // A private variable gets its own dummy bytes, so that LLVM can see that the address stays within the
  // alloca.
  const uint64_t size = cast<ConstantInt>(access.size)->getZExtValue();
  const uint64_t dummy =
      alignTo(cast<ConstantInt>(access.pointer[Pointer::kSize])->getZExtValue(), PowerOf2Ceil(size));
  grown_[variable] = std::max(grown_[variable], dummy + size);
  return builder.CreateInBoundsGEP(
      builder.getInt8Ty(), variable,
      builder.CreateSelect(access.in_bounds, access.pointer[Pointer::kOffset], builder.getInt64(dummy)));
}

// `written` is null for a read or a copy.
void Accesses::check_for_races(IRBuilder<>& builder, const Access& access, Value* written) {
  const Pointer& pointer = access.pointer;
  if (!pointer.is_checked() || pointer[Pointer::kChecksRaces] == builder.getFalse()) return;
  Value* condition = builder.CreateAnd(pointer[Pointer::kChecksRaces], access.in_bounds);
  const uint32_t site = description_.site(access.kind, access.instruction);
  SmallVector<Value*, 4> rest{pointer[Pointer::kNumber], pointer[Pointer::kOffset], access.size};
  if (written == nullptr && is_a_write(access.kind))
    return calls_.only_if(condition, calls_.copied(builder, site, rest), false);
  rest.push_back(written != nullptr ? hash_of(builder, written, layout_) : builder.getInt32(0));
  // An argument that is only read is checked for races only if a written one aliases it, which is unlikely.
  const auto* argument = dyn_cast_or_null<Argument>(pointer.root);
  const bool is_only_read =
      argument != nullptr && !description_.is_written(argument->getArgNo()) && !description_.writes_anywhere;
  calls_.only_if(condition, calls_.access(builder, site, rest), /*is_unlikely=*/is_only_read);
}

// Returns null if the object cannot have shadow memory.
Value* Accesses::shadow_address(IRBuilder<>& builder, const Access& access) {
  Value* shadow = access.pointer[Pointer::kShadow];
  if (shadow == nullptr || isa<Constant>(shadow)) return nullptr;
  return builder.CreateGEP(builder.getInt8Ty(), shadow, access.pointer[Pointer::kOffset]);
}

void Accesses::if_it_has_a_shadow(const Access& access, Instruction* instruction) {
  const Pointer& pointer = access.pointer;
  const bool is_local = pointer.root != nullptr && isa<Constant>(pointer[Pointer::kIsGlobal]) &&
                        cast<Constant>(pointer[Pointer::kIsGlobal])->isZeroValue();
  if (!is_local)
    calls_.only_if(IRBuilder<>(instruction).CreateIsNotNull(pointer[Pointer::kShadow]), instruction,
                   /*is_unlikely=*/false);
}

Shadow Accesses::load_shadow(IRBuilder<>& builder, const Access& access, Type* type) {
  Value* address = shadow_address(builder, access);
  Constant* clean = Constant::getNullValue(shadows_->type_for(type));
  if (address == nullptr) return {clean, builder.getInt32(0)};
  Access reading = access;
  reading.kind = SiteKind::kRead;
  LoadInst* bits = builder.CreateAlignedLoad(
      clean->getType(), redirect_if_bad(builder, reading, access.pointer[Pointer::kShadow], address),
      Align(1));
  if_it_has_a_shadow(access, bits);
  return {isa<AllocaInst>(access.pointer[Pointer::kShadow])
              ? builder.CreateSelect(access.in_bounds, bits, clean)
              : bits,
          access.pointer[Pointer::kNumber]};
}

// `result` is the part of the shadow that is reported if it is stored to global memory. After that report the
// memory counts as initialised.
void Accesses::store_shadow(IRBuilder<>& builder, const Access& access, Shadow shadow, Shadow result) {
  if (!access.pointer.is_checked()) return;
  Value* is_global = access.pointer[Pointer::kIsGlobal];
  shadows_->check(builder, result, SiteKind::kResult, access.instruction, is_global);
  Value* address = shadow_address(builder, access);
  if (address == nullptr) return;
  Value* bits =
      shadow.bits != result.bits
          ? shadow.bits
          : builder.CreateSelect(is_global, Constant::getNullValue(shadow.bits->getType()), shadow.bits);
  if_it_has_a_shadow(
      access,
      builder.CreateAlignedStore(
          bits, redirect_if_bad(builder, access, access.pointer[Pointer::kShadow], address), Align(1)));
}

void Accesses::follow_shadow(IRBuilder<>& builder, const Access& access, Type* type, Value* written) {
  Instruction& instruction = access.instruction;
  if (auto* store = dyn_cast<StoreInst>(&instruction))
    return store_shadow(builder, access, shadows_->of(written), shadows_->of(assigned_part(*store)));
  const Shadow old = load_shadow(builder, access, type);
  shadows_->set(&instruction, isa<AtomicCmpXchgInst>(instruction)
                                  ? shadows_->smear(builder, old, shadows_->type_for(instruction.getType()))
                                  : old);
  if (written == nullptr) return;
  const bool replaces = isa<AtomicRMWInst>(instruction) &&
                        cast<AtomicRMWInst>(instruction).getOperation() == AtomicRMWInst::Xchg;
  const Shadow now =
      replaces ? shadows_->of(written) : shadows_->combine(builder, old, shadows_->of(written));
  store_shadow(builder, access, now, now);
}

void Accesses::check_single(Instruction& instruction, IRBuilder<>& builder) {
  const unsigned operand = isa<StoreInst>(instruction) ? 1 : 0;
  Value* written =
      isa<LoadInst>(instruction)
          ? nullptr
          : instruction.getOperand(isa<StoreInst>(instruction) ? 0 : instruction.getNumOperands() - 1);
  Type* type = (written != nullptr ? written : &instruction)->getType();
  const Access access = check_bounds(builder, instruction, operand, kind_of(instruction),
                                     builder.getInt64(layout_.getTypeStoreSize(type)));
  check_for_races(builder, access, written);
  if (shadows_ != nullptr) follow_shadow(builder, access, type, written);
  if (access.in_bounds == builder.getTrue()) return;
  if (layout_.getTypeStoreSize(type) > kLargestAccess && !isa_and_nonnull<AllocaInst>(access.pointer.root))
    return calls_.only_if(access.in_bounds, &instruction, /*is_unlikely=*/false);
  instruction.setOperand(
      operand, redirect_if_bad(builder, access, access.pointer.root, instruction.getOperand(operand)));
  // Metadata about the old address need not hold for the new one.
  instruction.dropUnknownNonDebugMetadata({LLVMContext::MD_tbaa});
  if (!isa<StoreInst>(instruction) &&
      (written != nullptr || isa_and_nonnull<AllocaInst>(access.pointer.root)))
    zero_if_bad_.emplace_back(&instruction, access.in_bounds);
}

void Accesses::check_mem_intrinsic(MemIntrinsic& instruction, IRBuilder<>& builder) {
  Value* size = builder.CreateZExt(instruction.getLength(), builder.getInt64Ty());
  std::optional<Access> from;
  if (isa<MemTransferInst>(instruction)) {
    from.emplace(check_bounds(builder, instruction, 1, SiteKind::kRead, size));
    check_for_races(builder, *from, nullptr);
  }
  const Access to = check_bounds(builder, instruction, 0, SiteKind::kWrite, size);
  Value* both_in_bounds = from ? builder.CreateAnd(from->in_bounds, to.in_bounds) : to.in_bounds;
  if (Value* target = shadows_ != nullptr ? shadow_address(builder, to) : nullptr) {
    // Copying uninitialised bytes is never reported, because padding is copied too.
    Value* source = from ? shadow_address(builder, *from) : nullptr;
    const auto has_shadow = [&](const Access& side) {
      return isa<AllocaInst>(side.pointer[Pointer::kShadow])
                 ? builder.getTrue()
                 : builder.CreateIsNotNull(side.pointer[Pointer::kShadow]);
    };
    Value* can_write = builder.CreateAnd(has_shadow(to), to.in_bounds);
    Value* can_read =
        source != nullptr ? builder.CreateAnd(has_shadow(*from), from->in_bounds) : builder.getFalse();
    Value* clears = builder.CreateAnd(can_write, builder.CreateNot(can_read));
    calls_.only_if(clears, builder.CreateMemSet(target, builder.getInt8(0), size, Align(1)),
                   /*is_unlikely=*/false);
    if (Value* copies = builder.CreateAnd(can_write, can_read); source != nullptr)
      calls_.only_if(copies, builder.CreateMemMove(target, Align(1), source, Align(1), size),
                     /*is_unlikely=*/false);
  }
  calls_.only_if(both_in_bounds, &instruction, /*is_unlikely=*/false);
  builder.SetInsertPoint(instruction.getNextNode());
  check_for_races(builder, to, nullptr);
}

bool Accesses::check(Instruction& instruction, IRBuilder<>& builder) {
  if (auto* block = dyn_cast<MemIntrinsic>(&instruction))
    check_mem_intrinsic(*block, builder);
  else if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    check_single(instruction, builder);
  else
    return false;
  return true;
}

void Accesses::mark_as_uninitialised(AllocaInst& variable, IRBuilder<>& builder) {
  const Pointer pointer = pointers_.of(&variable);
  if (!pointer.is_checked() || isa<Constant>(pointer[Pointer::kShadow])) return;
  // LLVM could drop a report along with the code that uses an undefined value.
  builder.CreateMemSet(&variable, builder.getInt8(0), pointer[Pointer::kSize], variable.getAlign());
  builder.CreateMemSet(pointer[Pointer::kShadow], builder.getInt8(UINT8_MAX), pointer[Pointer::kSize],
                       variable.getAlign());
}

SmallVector<Shadow, 2> Accesses::shadows_in_memory(CallInst& call, IRBuilder<>& builder) {
  SmallVector<Shadow, 2> found;
  for (unsigned at = 0; at < call.arg_size(); ++at) {
    if (!call.isByValArgument(at)) continue;
    Type* type = call.getParamByValType(at);
    found.push_back(load_shadow(
        builder,
        check_bounds(builder, call, at, SiteKind::kRead, builder.getInt64(layout_.getTypeStoreSize(type))),
        type));
  }
  return found;
}

void Accesses::finish() {
  for (const auto& [variable, size] : grown_) {
    variable->setAllocatedType(ArrayType::get(Type::getInt8Ty(module_.getContext()), size));
    variable->setOperand(0, ConstantInt::get(variable->getArraySize()->getType(), 1));
  }
  for (const auto& [access, in_bounds] : zero_if_bad_) {
    auto* result = SelectInst::Create(in_bounds, access, Constant::getNullValue(access->getType()));
    result->insertAfter(access);
    access->replaceUsesWithIf(result, [result = result](const Use& use) { return use.getUser() != result; });
  }
}

}  // namespace clbootstrap::sanitizer
