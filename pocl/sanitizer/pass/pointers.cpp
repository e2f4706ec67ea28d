#include "pointers.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "../../compiler/kernel.hpp"
#include "../../compiler/private_memory.hpp"
#include "../../compiler/tools.h"
#include "flatten.hpp"

namespace clbootstrap::sanitizer {
using namespace llvm;

namespace {

constexpr uint64_t kLocalAddressSpace = 3;

const MDOperand* argument_metadata(const Argument& argument, const char* kind) {
  const MDNode* list = argument.getParent()->getMetadata(std::string("kernel_arg_") + kind);
  return list != nullptr && argument.getArgNo() < list->getNumOperands()
             ? &list->getOperand(argument.getArgNo())
             : nullptr;
}

StringRef name_of(const Argument& argument) {
  const MDOperand* name = argument_metadata(argument, "name");
  const StringRef listed = name != nullptr ? cast<MDString>(*name)->getString() : "";
  return listed.empty() ? argument.getName() : listed;
}

// Clang prefixes the function's name, and LLVM appends a number to a name that is taken. This strips both.
StringRef name_of(const GlobalVariable& variable) {
  StringRef name = variable.getName();
  while (name.contains('.') && isDigit(name.back()) && all_of(name.rsplit('.').second, isDigit))
    name = name.rsplit('.').first;
  return name.substr(name.rfind('.') + 1);
}

bool is_local_argument(const Argument& argument) {
  const MDOperand* space = argument_metadata(argument, "addr_space");
  return space != nullptr && mdconst::extract<ConstantInt>(*space)->getZExtValue() == kLocalAddressSpace;
}

// Whether the address escapes, so that uninstrumented code may write to the variable.
bool address_escapes(AllocaInst& variable) {
  SmallSetVector<Value*, 16> derived;
  derived.insert(&variable);
  for (size_t next = 0; next < derived.size(); ++next)
    for (Use& use : derived[next]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      const auto* call = dyn_cast<CallInst>(user);
      if (isa<GetElementPtrInst, BitCastInst, AddrSpaceCastInst, PHINode, SelectInst, FreezeInst>(user))
        derived.insert(user);
      else if (!isa<LoadInst, ICmpInst, IntrinsicInst>(user) &&
               !(isa<StoreInst>(user) && use.getOperandNo() == 1) &&
               (call == nullptr || !call->isByValArgument(use.getOperandNo())))
        return true;
    }
  return false;
}

Value* address_written_by(Instruction& instruction) {
  if (auto* store = dyn_cast<StoreInst>(&instruction)) return store->getPointerOperand();
  return isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(instruction) ? instruction.getOperand(0)
                                                                          : nullptr;
}

}  // namespace

Pointers::Pointers(Function& kernel, Description& description, RuntimeCalls& calls, unsigned checks)
    : kernel_(kernel),
      layout_(kernel.getParent()->getDataLayout()),
      description_(description),
      calls_(calls),
      checks_(checks),
      entry_(kernel.getEntryBlock().getTerminator()) {
  for (Argument& argument : kernel.args()) {
    const uint64_t size =
        argument.hasByValAttr() ? layout_.getTypeAllocSize(argument.getParamByValType()).getFixedValue() : 0;
    const uint32_t number = description.add_object(ObjectKind::kArgument, name_of(argument), size);
    if (!argument.getType()->isPointerTy()) continue;
    Pointer& pointer = known_[&argument] = argument.hasByValAttr()
                                               ? of_fixed_size(argument, number, size, true)
                                               : read_object(entry_, calls.address_of_object(entry_, number));
    pointer.root = &argument;
    pointer.fields[Pointer::kNumber] = entry_.getInt32(number);
    if (argument.hasByValAttr()) continue;
    pointer.fields[Pointer::kIsGlobal] = entry_.getInt1(!is_local_argument(argument));
    if (is_local_argument(argument)) local_objects_.emplace_back(number, &argument);
  }
  find_written_arguments();
}

void Pointers::find_written_arguments() {
  for (Instruction& instruction : instructions(kernel_)) {
    SmallVector<const Value*, 4> roots;
    if (const Value* address = address_written_by(instruction))
      getUnderlyingObjects(address, roots, nullptr, /*MaxLookup=*/0);
    for (const Value* root : roots) {
      if (const auto* argument = dyn_cast<Argument>(root)) description_.mark_as_written(argument->getArgNo());
      description_.writes_anywhere |= isa<LoadInst, IntToPtrInst, ExtractValueInst, ExtractElementInst>(root);
    }
  }
}

Pointer Pointers::of_fixed_size(Value& root, uint32_t number, uint64_t size, bool is_writable) {
  return {{entry_.getInt64(0), entry_.getInt64(size), entry_.getInt64(is_writable ? size : 0),
           ConstantPointerNull::get(entry_.getPtrTy()), entry_.getInt32(number), entry_.getFalse(),
           entry_.getFalse()},
          &root};
}

Pointer Pointers::read_object(IRBuilder<>& builder, Value* object) {
  const auto read = [&](Type* type, size_t offset) {
    LoadInst* field =
        builder.CreateLoad(type, builder.CreateConstGEP1_64(builder.getInt8Ty(), object, offset));
    field->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
    return field;
  };
  Type* wide = builder.getInt64Ty();
  Type* narrow = builder.getInt32Ty();
  const bool has_shadows = (checks_ & CLB_CHECK_UNINITIALISED) != 0;
  return {{read(wide, offsetof(Object, offset)), read(wide, offsetof(Object, size)),
           read(wide, offsetof(Object, writable_size)),
           has_shadows ? read(builder.getPtrTy(), offsetof(Object, shadow))
                       : cast<Value>(ConstantPointerNull::get(builder.getPtrTy())),
           read(narrow, offsetof(Object, number)),
           (checks_ & CLB_CHECK_RACES) != 0
               ? builder.CreateIsNotNull(read(narrow, offsetof(Object, checks_races)))
               : builder.getFalse(),
           builder.CreateIsNotNull(read(narrow, offsetof(Object, is_global)))}};
}

Pointer Pointers::look_up(IRBuilder<>& builder, Value* pointer) {
  Value* address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  Pointer found = read_object(builder, calls_.look_up(builder, address));
  found.fields[Pointer::kOffset] = builder.CreateAdd(found[Pointer::kOffset], address);
  lookups_.emplace_back(found[Pointer::kOffset]);
  return found;
}

Pointer Pointers::of_constant(Constant& pointer) {
  APInt offset(64, 0);
  Value* root = pointer.stripAndAccumulateConstantOffsets(layout_, offset, /*AllowNonInbounds=*/true);
  auto* variable = dyn_cast<GlobalVariable>(root);
  if (variable == nullptr)
    return look_up(entry_, isa<UndefValue>(root) ? Constant::getNullValue(pointer.getType()) : &pointer);
  if (variable->isDeclaration()) return {};
  if (root != &pointer) {
    Pointer inside = of(root);
    inside.fields[Pointer::kOffset] = entry_.getInt(offset);
    return inside;
  }
  const StringRef name = name_of(*variable);
  const uint64_t size = layout_.getTypeAllocSize(variable->getValueType());
  const bool is_local = is_local_variable(*variable);
  const uint32_t number =
      description_.add_object(is_local ? ObjectKind::kLocal : ObjectKind::kConstant, name, size);
  Pointer whole = of_fixed_size(*variable, number, size, !variable->isConstant());
  if (!is_local) return whole;
  local_objects_.emplace_back(number, variable);
  whole.fields[Pointer::kShadow] =
      read_object(entry_, calls_.address_of_object(entry_, number))[Pointer::kShadow];
  whole.fields[Pointer::kChecksRaces] = entry_.getInt1((checks_ & CLB_CHECK_RACES) != 0);
  return whole;
}

Pointer Pointers::of_variable(AllocaInst& variable, IRBuilder<>& builder) {
  const std::optional<TypeSize> size = variable.getAllocationSize(layout_);
  if (!size) return {};
  Pointer whole = of_fixed_size(
      variable, description_.add_object(ObjectKind::kPrivate, variable_name(variable), *size), *size, true);
  if ((checks_ & CLB_CHECK_UNINITIALISED) == 0 || address_escapes(variable)) return whole;
  AllocaInst* shadow = builder.CreateAlloca(variable.getAllocatedType(), variable.getArraySize());
  shadow->setAlignment(variable.getAlign());
  whole.fields[Pointer::kShadow] = shadow;
  return whole;
}

Pointer Pointers::of(Value* pointer) {
  if (isa<Constant>(pointer) && known_.count(pointer) == 0) {
    const Pointer found = of_constant(*cast<Constant>(pointer));
    known_[pointer] = found;
  }
  return known_.lookup(pointer);
}

// Like of(), but an unchecked pointer gets bounds that pass every check.
Pointer Pointers::checked(Value* pointer) {
  if (const Pointer known = of(pointer); known.is_checked()) return known;
  Pointer any = of_fixed_size(*pointer, 0, uint64_t{1} << 62U, true);
  any.fields[Pointer::kOffset] = entry_.getInt64(uint64_t{1} << 61U);
  return any;
}

Pointer Pointers::of_phi_or_select(Instruction& choice, IRBuilder<>& builder) {
  SmallVector<const Value*, 4> roots;
  getUnderlyingObjects(&choice, roots, nullptr, /*MaxLookup=*/0);
  const bool has_one_root = roots.size() == 1 && isa<Argument, AllocaInst, GlobalVariable>(roots.front());
  Pointer chosen = checked(has_one_root ? const_cast<Value*>(roots.front()) : &choice);
  if (!has_one_root) chosen.root = nullptr;
  auto* phi = dyn_cast<PHINode>(&choice);
  if (phi != nullptr) phis_.push_back(phi);
  for (unsigned field = 0; field < (has_one_root ? 1 : unsigned{Pointer::kFields}); ++field)
    chosen.fields[field] =
        phi != nullptr
            ? IRBuilder<>(phi).CreatePHI(chosen.fields[field]->getType(), phi->getNumIncomingValues())
            : builder.CreateSelect(choice.getOperand(0), checked(choice.getOperand(1)).fields[field],
                                   checked(choice.getOperand(2)).fields[field]);
  return chosen;
}

void Pointers::follow(Instruction& instruction, IRBuilder<>& builder) {
  Pointer result;
  if (auto* variable = dyn_cast<AllocaInst>(&instruction)) {
    result = of_variable(*variable, builder);
  } else if (isa<PHINode, SelectInst>(instruction)) {
    result = of_phi_or_select(instruction, builder);
  } else if (isa<GetElementPtrInst, BitCastInst, AddrSpaceCastInst, FreezeInst>(instruction)) {
    result = of(instruction.getOperand(0));
    if (isa<GetElementPtrInst>(instruction) && result.is_checked())
      result.fields[Pointer::kOffset] = builder.CreateAdd(
          result[Pointer::kOffset], emitGEPOffset(&builder, layout_, &instruction, /*NoAssumptions=*/true));
  } else if (!isa<CallInst>(instruction)) {
    result = look_up(builder, &instruction);
  }
  known_[&instruction] = result;
}

void Pointers::finish() {
  for (PHINode* phi : phis_) {
    const Pointer chosen = of(phi);
    for (unsigned field = 0; field < (chosen.root != nullptr ? 1 : unsigned{Pointer::kFields}); ++field)
      for (const Use& incoming : phi->incoming_values())
        cast<PHINode>(chosen.fields[field])
            ->addIncoming(checked(incoming).fields[field], phi->getIncomingBlock(incoming));
  }
  const bool looks_up = any_of(lookups_, [&](const Value* offset) {
    return !offset->use_empty() && !cast<Instruction>(offset)->getParent()->isEntryBlock();
  });
  // The runtime needs the addresses of local objects to look a pointer up, and to hash the bytes of a copy.
  const bool copies =
      (checks_ & CLB_CHECK_RACES) != 0 &&
      any_of(instructions(kernel_), [](const Instruction& each) { return isa<MemIntrinsic>(each); });
  if (looks_up || copies)
    for (const auto& [number, address] : local_objects_) calls_.local_address(entry_, number, address);
}

}  // namespace clbootstrap::sanitizer
