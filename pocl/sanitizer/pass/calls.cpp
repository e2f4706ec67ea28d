#include "calls.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "../../compiler/kernel.hpp"
#include "sanitize.hpp"

namespace clbootstrap::sanitizer {
using namespace llvm;

namespace {

// The name of each runtime call is this prefix and the offset of its function pointer in Context.
constexpr char kRuntimeCall[] = "clbootstrap.sanitizer.";

Value* linear_local_id(IRBuilder<>& builder, Module& module) {
  Value* id = builder.getInt32(0);
  for (const unsigned axis : {2, 1, 0}) {
    Value* own = builder.CreateLoad(
        size_type(module),
        module.getOrInsertGlobal(std::string("_local_id_") + "xyz"[axis], size_type(module)));
    id = builder.CreateAdd(
        builder.CreateMul(id, builder.CreateTrunc(local_size(builder, axis), id->getType())),
        builder.CreateTrunc(own, id->getType()));
  }
  return id;
}

}  // namespace

RuntimeCalls::RuntimeCalls(Function& kernel, Description& description)
    : module_(*kernel.getParent()), description_(description) {}

Value* RuntimeCalls::context(IRBuilder<>& builder) {
  auto* variable = cast<GlobalVariable>(module_.getOrInsertGlobal("_launch_sanitizer", builder.getPtrTy()));
  variable->setConstant(true);
  return builder.CreateLoad(builder.getPtrTy(), variable);
}

CallInst* RuntimeCalls::call(IRBuilder<>& builder, size_t field, Type* result, ArrayRef<Value*> arguments) {
  SmallVector<Value*, 8> all{context(builder)};
  append_range(all, arguments);
  SmallVector<Type*, 8> types;
  for (const Value* argument : all) types.push_back(argument->getType());
  FunctionCallee callee = module_.getOrInsertFunction(kRuntimeCall + std::to_string(field),
                                                      FunctionType::get(result, types, false));
  auto& function = *cast<Function>(callee.getCallee());
  function.setDoesNotThrow();
  function.setWillReturn();
  function.setNoSync();
  // With these effects, LLVM may move the kernel's own accesses past the call.
  MemoryEffects effects =
      MemoryEffects::inaccessibleMemOnly(result->isVoidTy() ? ModRefInfo::ModRef : ModRefInfo::Ref);
  if (field == offsetof(Context, copied)) effects |= MemoryEffects::readOnly();
  function.setMemoryEffects(effects);
  allow_in_lock_step(function);
  return builder.CreateCall(callee, all);
}

CallInst* RuntimeCalls::call_at(IRBuilder<>& builder, size_t field, uint32_t site, ArrayRef<Value*> rest) {
  SmallVector<Value*, 8> arguments{builder.getInt32(site), linear_local_id(builder, module_)};
  append_range(arguments, rest);
  return call(builder, field, builder.getVoidTy(), arguments);
}

Instruction* RuntimeCalls::bad_access(IRBuilder<>& builder, uint32_t site, ArrayRef<Value*> rest) {
  return call_at(builder, offsetof(Context, bad_access), site, rest);
}

Instruction* RuntimeCalls::access(IRBuilder<>& builder, uint32_t site, ArrayRef<Value*> rest) {
  return call_at(builder, offsetof(Context, access), site, rest);
}

Instruction* RuntimeCalls::copied(IRBuilder<>& builder, uint32_t site, ArrayRef<Value*> rest) {
  return call_at(builder, offsetof(Context, copied), site, rest);
}

Instruction* RuntimeCalls::uninitialised(IRBuilder<>& builder, uint32_t site, Value* object) {
  return call_at(builder, offsetof(Context, uninitialised), site, object);
}

void RuntimeCalls::after_barrier(IRBuilder<>& builder, SiteKind kind, const Instruction& place,
                                 Value* fences) {
  call_at(builder, offsetof(Context, after_barrier), description_.site(kind, place), fences);
}

void RuntimeCalls::fence(IRBuilder<>& builder) {
  call(builder, offsetof(Context, fence), builder.getVoidTy(), {});
}

void RuntimeCalls::local_address(IRBuilder<>& builder, uint32_t object, Value* address) {
  call(builder, offsetof(Context, local_address), builder.getVoidTy(),
       {builder.getInt32(object), builder.CreatePtrToInt(address, builder.getInt64Ty())});
}

Value* RuntimeCalls::look_up(IRBuilder<>& builder, Value* address) {
  return call(builder, offsetof(Context, look_up), builder.getPtrTy(), address);
}

Value* RuntimeCalls::address_of_object(IRBuilder<>& builder, uint32_t object) {
  LoadInst* objects = builder.CreateLoad(builder.getPtrTy(), context(builder));
  objects->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(module_.getContext(), {}));
  return builder.CreateConstGEP1_64(builder.getInt8Ty(), objects, object * sizeof(Object));
}

void RuntimeCalls::only_if(Value* condition, Instruction* instruction, bool is_unlikely) {
  guards_.push_back({condition, instruction, is_unlikely});
}

void RuntimeCalls::add_branches() {
  // Going backwards makes each split move few instructions.
  for (const Guard& guard : reverse(guards_)) {
    Instruction* instruction = guard.instruction;
    if (const auto* known = dyn_cast<ConstantInt>(guard.condition)) {
      if (known->isOne()) continue;
      if (!instruction->use_empty())
        instruction->replaceAllUsesWith(Constant::getNullValue(instruction->getType()));
      instruction->eraseFromParent();
      continue;
    }
    BasicBlock* before = instruction->getParent();
    Instruction* end = SplitBlockAndInsertIfThen(
        guard.condition, instruction, /*Unreachable=*/false,
        guard.is_unlikely ? MDBuilder(module_.getContext()).createBranchWeights(1, 2000) : nullptr);
    Instruction* next = instruction->getNextNode();
    instruction->moveBefore(end);
    if (instruction->use_empty()) continue;
    PHINode* result = IRBuilder<>(next).CreatePHI(instruction->getType(), 2);
    instruction->replaceAllUsesWith(result);
    result->addIncoming(instruction, end->getParent());
    result->addIncoming(Constant::getNullValue(instruction->getType()), before);
  }
}

void define_runtime_calls(Module& module) {
  for (Function& function : module) {
    StringRef name = function.getName();
    uint64_t field = 0;
    if (!name.consume_front(kRuntimeCall) || name.getAsInteger(10, field)) continue;
    function.setLinkage(GlobalValue::InternalLinkage);
    IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", &function));
    Value* target = builder.CreateLoad(
        builder.getPtrTy(), builder.CreateConstGEP1_64(builder.getInt8Ty(), function.getArg(0), field));
    CallInst* call = builder.CreateCall(function.getFunctionType(), target,
                                        SmallVector<Value*, 8>(make_pointer_range(function.args())));
    call->setTailCall();
    builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
  }
}

}  // namespace clbootstrap::sanitizer
