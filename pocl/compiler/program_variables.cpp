// Moves program-scope variables into one buffer. A program's kernels are compiled separately, and several
// times, yet must share its variables. The runtime allocates the buffer, and runs a generated kernel to
// initialise it before the first launch.
//
// Legal for a whole linked program, because every use of each variable is then visible and is rewritten.
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "kernel.hpp"
#include "pipeline.hpp"
#include "variable_replacer.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// PoCL's names, and the alignment of its buffer.
constexpr char kVariableBuffer[] = "_pocl_gvar_buffer";
constexpr char kInitialisingKernel[] = "pocl.gvar.init";
constexpr uint64_t kBufferAlignment = 128;

class ProgramVariables {
 public:
  explicit ProgramVariables(Module& program) : program_(program), layout_(program.getDataLayout()) {
    for (GlobalVariable& variable : program.globals())
      if (variable.hasInitializer() && !variable.isConstant() && !is_local_variable(variable) &&
          !variable.getName().starts_with("llvm."))
        place(variable);
    // A constant that holds the address of one can only be filled at run time.
    for (size_t before = 0; before != offsets_.size();) {
      before = offsets_.size();
      for (GlobalVariable& variable : program.globals())
        if (variable.hasInitializer() && variable.isConstant() && offsets_.count(&variable) == 0 &&
            affected_.contains(variable.getInitializer()))
          place(variable);
    }
  }

  uint64_t lower() {
    if (offsets_.empty()) return 0;
    add_initialising_kernel();
    for (Function& function : program_) read_from_buffer(function);
    for (const auto& [variable, offset] : offsets_) variable->setInitializer(nullptr);
    for (const auto& [variable, offset] : offsets_) {
      variable->replaceAllUsesWith(PoisonValue::get(variable->getType()));
      variable->eraseFromParent();
    }
    return std::max<uint64_t>(size_ + alignment_ - kBufferAlignment, 1);
  }

 private:
  void place(GlobalVariable& variable) {
    const Align alignment = layout_.getPreferredAlign(&variable);
    alignment_ = std::max(alignment_, alignment.value());
    offsets_[&variable] = alignTo(size_, alignment);
    size_ = offsets_[&variable] + layout_.getTypeAllocSize(variable.getValueType());
    add_constants_that_use(variable, affected_);
  }

  // A store of a whole array would become an instruction for each element.
  void write(IRBuilder<>& builder, Constant& value, Value* address) {
    Type* type = value.getType();
    const uint64_t bytes = layout_.getTypeStoreSize(type);
    if (!type->isAggregateType()) {
      builder.CreateAlignedStore(&value, address, Align(1));
    } else if (value.isNullValue() || isa<UndefValue>(value)) {
      builder.CreateMemSet(address, builder.getInt8(0), bytes, Align(1));
    } else if (!affected_.contains(&value)) {
      auto* pattern = new GlobalVariable(program_, type, /*isConstant=*/true, GlobalValue::PrivateLinkage,
                                         &value, "initial_value");
      builder.CreateMemCpy(address, Align(1), pattern, Align(1), bytes);
    } else {
      for (unsigned at = 0; at < value.getNumOperands(); ++at)
        write(builder, *value.getAggregateElement(at), builder.CreateConstGEP2_32(type, address, 0, at));
    }
  }

  void add_initialising_kernel() {
    LLVMContext& context = program_.getContext();
    Function* kernel = Function::Create(FunctionType::get(Type::getVoidTy(context), /*isVarArg=*/false),
                                        GlobalValue::ExternalLinkage, kInitialisingKernel, program_);
    kernel->setCallingConv(CallingConv::SPIR_KERNEL);
    for (const char* kind : {"addr_space", "access_qual", "type", "base_type", "type_qual", "name"})
      kernel->setMetadata(std::string("kernel_arg_") + kind, MDNode::get(context, {}));
    IRBuilder<> builder(BasicBlock::Create(context, "", kernel));
    for (const auto& [variable, offset] : offsets_) write(builder, *variable->getInitializer(), variable);
    builder.CreateRetVoid();
    // The addresses of their elements are new constants.
    affected_.clear();
    for (const auto& [variable, offset] : offsets_) add_constants_that_use(*variable, affected_);
  }

  void read_from_buffer(Function& function) {
    const auto names_one = [&](const Instruction& instruction) {
      return any_of(instruction.operands(),
                    [&](Value* use) { return affected_.contains(dyn_cast<Constant>(use)); });
    };
    if (none_of(instructions(function), names_one)) return;
    IRBuilder<> entry(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value* start =
        entry.CreateLoad(entry.getPtrTy(), program_.getOrInsertGlobal(kVariableBuffer, entry.getPtrTy()));
    if (alignment_ > kBufferAlignment) {
      Value* gap =
          entry.CreateAnd(entry.CreateNeg(entry.CreatePtrToInt(start, size_type(program_))), alignment_ - 1);
      start = entry.CreateGEP(entry.getInt8Ty(), start, gap);
    }
    VariableReplacer replacer(entry);
    for (const auto& [variable, offset] : offsets_)
      replacer.add(*variable, entry.CreateConstGEP1_64(entry.getInt8Ty(), start, offset));
    replacer.replace_in(function);
  }

  Module& program_;
  const DataLayout& layout_;
  MapVector<GlobalVariable*, uint64_t> offsets_;
  SmallPtrSet<Constant*, 32> affected_;
  uint64_t size_ = 0;
  uint64_t alignment_ = kBufferAlignment;
};

}  // namespace

uint64_t lower_program_variables(Module& program) {
  return ProgramVariables(program).lower();
}

void drop_unused_variables(Module& program) {
  for (GlobalVariable& variable : make_early_inc_range(program.globals())) {
    variable.removeDeadConstantUsers();
    if (variable.use_empty()) variable.eraseFromParent();
  }
}

}  // namespace clbootstrap
