// Makes each call of a builtin a call of the kernel library's function, in the CPU's calling convention.
//
// SPIR passes every vector as it is. Clang, on x86-64, passes a float2 as a double and a float16 in memory.
// The library's own declaration says which, so nothing here depends on the architecture.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "../lowering.hpp"
#include "builtin_index.hpp"

namespace clb_spirv {
using namespace llvm;

namespace {

[[noreturn]] void refuse_type_of(const Function& declared) {
  refuse("it uses the name of the builtin '" + declared.getName().str() + "' with another type");
}

// The builtin's other function attributes depend on its body, which arrives only with the link, so they are
// dropped.
Function* declare_builtin(const Function& builtin, const Function& declared, Module& program) {
  Function* function = Function::Create(builtin.getFunctionType(), GlobalValue::ExternalLinkage, "", program);
  function->setAttributes(builtin.getAttributes().removeFnAttributes(program.getContext()));
  function->setConvergent();
  function->setDoesNotThrow();
  // The library reads ids and sizes from variables, but for one work-item they never change.
  const bool is_query =
      unmangled_name(builtin.getName()).starts_with("get_") && declared.doesNotAccessMemory();
  function->setMemoryEffects(is_query ? MemoryEffects::none() : builtin.getMemoryEffects());
  if (is_query || builtin.willReturn()) function->setWillReturn();
  return function;
}

class CallRewriter {
 public:
  CallRewriter(CallInst& call, Function& builtin)
      : call_(call), builtin_(builtin), layout_(call.getModule()->getDataLayout()), builder_(&call) {}

  void run() {
    Type* result_type = call_.getType();
    SmallVector<Value*, 8> arguments;
    if (builtin_.hasStructRetAttr()) {
      require(result_type == builtin_.getParamStructRetType(0));
      arguments.push_back(temporary(result_type));
    }
    require(arguments.size() + call_.arg_size() == builtin_.arg_size());
    for (Value* given : call_.args()) arguments.push_back(pass(given, *builtin_.getArg(arguments.size())));
    CallInst* call = builder_.CreateCall(&builtin_, arguments);
    call->setAttributes(builtin_.getAttributes().removeFnAttributes(call->getContext()));
    call->setConvergent();
    if (!call_.use_empty())
      call_.replaceAllUsesWith(builtin_.hasStructRetAttr() ? builder_.CreateLoad(result_type, arguments[0])
                                                           : receive(call, result_type));
    call_.eraseFromParent();
  }

 private:
  void require(bool holds) const {
    if (!holds) refuse_type_of(*call_.getCalledFunction());
  }

  AllocaInst* temporary(Type* type) const {
    BasicBlock& entry = call_.getFunction()->getEntryBlock();
    return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  }

  Value* pass(Value* given, const Argument& parameter) {
    Type* type = given->getType();
    if (type == parameter.getType() && !parameter.hasByValAttr()) return given;
    require(type->isVectorTy());
    if (!parameter.getType()->isPointerTy()) return reinterpret(given, parameter.getType());
    require(!parameter.hasByValAttr() || parameter.getParamByValType() == type);
    AllocaInst* copy = temporary(type);
    builder_.CreateStore(given, copy);
    return copy;
  }

  Value* receive(Value* result, Type* type) {
    if (result->getType() == type) return result;
    // For example, the library returns an int for a predicate, where SPIR-V has a bool.
    if (result->getType()->isIntegerTy() && type->isIntegerTy())
      return type->isIntegerTy(1) ? builder_.CreateIsNotNull(result)
                                  : builder_.CreateZExtOrTrunc(result, type);
    require(type->isVectorTy() && result->getType()->isSized() &&
            layout_.getTypeAllocSize(type) == layout_.getTypeAllocSize(result->getType()));
    return reinterpret(result, type);
  }

  // Reinterprets the value's bytes as `type`, padded with zeros.
  Value* reinterpret(Value* value, Type* type) {
    if (CastInst::isBitCastable(value->getType(), type)) return builder_.CreateBitCast(value, type);
    const uint64_t bytes = layout_.getTypeAllocSize(type);
    require(layout_.getTypeAllocSize(value->getType()) <= bytes);
    AllocaInst* place = temporary(ArrayType::get(builder_.getInt8Ty(), bytes));
    place->setAlignment(std::max(layout_.getABITypeAlign(type), layout_.getABITypeAlign(value->getType())));
    builder_.CreateMemSet(place, builder_.getInt8(0), bytes, place->getAlign());
    builder_.CreateStore(value, place);
    return builder_.CreateLoad(type, place);
  }

  CallInst& call_;
  Function& builtin_;
  const DataLayout& layout_;
  IRBuilder<> builder_;
};

SmallVector<CallInst*, 8> calls_of(Function& declared) {
  SmallVector<CallInst*, 8> calls;
  for (const Use& use : declared.uses()) {
    auto* call = dyn_cast<CallInst>(use.getUser());
    if (call == nullptr || !call->isCallee(&use))
      refuse("it takes the address of '" + declared.getName().str() + "'");
    calls.push_back(call);
  }
  return calls;
}

// PoCL's linker expands only calls that are named exactly "printf".
void unify_printf(Function& declared) {
  LLVMContext& context = declared.getContext();
  Type* pointer = PointerType::getUnqual(context);
  FunctionType* type = FunctionType::get(Type::getInt32Ty(context), pointer, /*isVarArg=*/true);
  if (declared.getName() == "printf") declared.setName("_Z6printf");
  const FunctionCallee printf = declared.getParent()->getOrInsertFunction("printf", type);
  for (CallInst* call : calls_of(declared)) {
    if (call->arg_empty() || call->getArgOperand(0)->getType() != pointer ||
        !call->getType()->isIntegerTy(32))
      refuse_type_of(declared);
    call->setAttributes({});
    call->setCalledFunction(printf);
  }
}

void check_sampler_literals(Function& declared) {
  for (const CallInst* call : calls_of(declared))
    if (call->arg_size() != 1 || !isa<ConstantInt>(call->getArgOperand(0)) || !call->getType()->isPointerTy())
      refuse_type_of(declared);
}

// Renames or refuses a symbol that clashes with the library, because PoCL's linker matches names and ignores
// types.
void avoid_name_clash(GlobalValue& own, const Module& library) {
  const StringRef name = own.getName();
  const bool is_reserved = name.starts_with("pocl.") || name.ltrim('_').starts_with("pocl_");
  const GlobalValue* theirs = library.getNamedValue(name);
  if (own.hasLocalLinkage()) {
    if (is_reserved || theirs != nullptr || name == "printf") own.setName(name + ".own");
    return;
  }
  const bool differs = theirs != nullptr && theirs->getValueType() != own.getValueType();
  if (own.isDeclaration() ? is_reserved || differs : differs && !theirs->hasLocalLinkage())
    refuse("the name '" + name.str() + "' belongs to the device's library");
}

}  // namespace

void bind_builtins(Module& program, const Module& library) {
  const BuiltinIndex index(library);
  DenseMap<const Function*, Function*> bound;
  SmallVector<Function*, 32> declarations;
  for (GlobalValue& value : program.global_values()) {
    auto* function = dyn_cast<Function>(&value);
    if (function == nullptr || !function->isDeclaration())
      avoid_name_clash(value, library);
    else if (!function->isIntrinsic())
      declarations.push_back(function);
  }
  for (Function* declared : declarations) {
    const StringRef name = unmangled_name(declared->getName());
    if (const Function* builtin = index.find(declared->getName())) {
      Function*& ours = bound[builtin];
      if (ours == nullptr) ours = declare_builtin(*builtin, *declared, program);
      for (CallInst* call : calls_of(*declared)) CallRewriter(*call, *ours).run();
    } else if (name == "printf" || name == "__spirv_ocl_printf") {
      unify_printf(*declared);
    } else if (name == "__translate_sampler_initializer") {
      check_sampler_literals(*declared);
    } else if (!declared->use_empty()) {
      // Another module may define it. If none does, the link fails and names it.
      avoid_name_clash(*declared, library);
    }
    if (declared->use_empty()) declared->eraseFromParent();
  }
  // The names are set last, because a declaration that both targets mangle alike held the name until now.
  for (const auto& [builtin, ours] : bound) {
    if (program.getNamedValue(builtin->getName()) != nullptr)
      refuse("the name '" + builtin->getName().str() + "' belongs to the device's library");
    ours->setName(builtin->getName());
  }
}

}  // namespace clb_spirv
