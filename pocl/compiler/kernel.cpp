#include "kernel.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "pipeline.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

constexpr char kGroupArray[] = "clbootstrap.group_array";
constexpr char kGroupResult[] = "clbootstrap.group_result";
constexpr char kLikelyUniform[] = "clbootstrap.likely_uniform";
constexpr char kInLockStep[] = "clbootstrap.in_lock_step";
constexpr char kLaunchConstants[] = "clbootstrap.launch_constants";
constexpr char kBytesPerItem[] = "clbootstrap.bytes_per_item";
constexpr char kWorkItemLoop[] = "clbootstrap.work_items";
// In the order of enum Barrier.
constexpr std::array<const char*, 3> kBarrierNames = {"pocl.yield", "pocl.sub_group_barrier", "pocl.barrier"};

uint64_t number_in(const MDOperand& operand) {
  return mdconst::extract<ConstantInt>(operand)->getZExtValue();
}

Metadata* as_metadata(LLVMContext& context, uint64_t number) {
  return ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(context), number));
}

const MDOperand* find_pocl_setting(const Module& module, StringRef key) {
  if (const NamedMDNode* settings = module.getNamedMetadata("pocl_meta"))
    for (const MDNode* setting : settings->operands())
      if (cast<MDString>(setting->getOperand(0))->getString() == key) return &setting->getOperand(1);
  return nullptr;
}

uint64_t pocl_setting(const Module& module, StringRef key) {
  const MDOperand* setting = find_pocl_setting(module, key);
  return setting != nullptr ? number_in(*setting) : 0;
}

StringRef name_of_declared_variable(const Value* address) {
  const auto* variable = dyn_cast<GlobalVariable>(address);
  return variable != nullptr && variable->isDeclaration() ? variable->getName() : "";
}

std::optional<unsigned> dimension_after(StringRef prefix, StringRef name) {
  if (!name.consume_front(prefix) || name.size() != 1 || name[0] < 'x' || name[0] > 'z') return std::nullopt;
  return name[0] - 'x';
}

}  // namespace

bool is_sum(const Instruction& instruction) {
  if (instruction.getOpcode() != Instruction::Or) return instruction.getOpcode() == Instruction::Add;
#if LLVM_VERSION_MAJOR >= 18
  if (cast<PossiblyDisjointInst>(instruction).isDisjoint()) return true;
#endif
  return haveNoCommonBitsSet(instruction.getOperand(0), instruction.getOperand(1),
                             instruction.getModule()->getDataLayout());
}

bool is_kernel(const Function& function) {
  return !function.isDeclaration() && (function.getCallingConv() == CallingConv::SPIR_KERNEL ||
                                       function.getMetadata("kernel_arg_access_qual") != nullptr);
}

Function* launched_kernel(Module& module) {
  const MDOperand* name = find_pocl_setting(module, "KernelName");
  return name != nullptr ? module.getFunction(cast<MDString>(*name)->getString()) : nullptr;
}

bool is_local_variable(const GlobalVariable& variable) {
  return variable.hasInitializer() && isa<UndefValue>(variable.getInitializer()) && !variable.isConstant();
}

std::optional<Barrier> barrier_kind(const Function& function) {
  const auto* found = find(kBarrierNames, function.getName());
  if (found == kBarrierNames.end()) return std::nullopt;
  return static_cast<Barrier>(found - kBarrierNames.begin());
}

std::optional<Barrier> barrier_kind(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (call == nullptr || call->getCalledFunction() == nullptr) return std::nullopt;
  return barrier_kind(*call->getCalledFunction());
}

bool is_barrier(const Instruction& instruction) {
  return barrier_kind(instruction).has_value();
}

void add_barrier(IRBuilder<>& builder, Barrier kind) {
  Module& module = *builder.GetInsertBlock()->getModule();
  builder.CreateCall(
      module.getOrInsertFunction(kBarrierNames[static_cast<size_t>(kind)], builder.getVoidTy()));
}

SmallVector<Instruction*, 8> barriers_of(Function& function) {
  SmallVector<Instruction*, 8> barriers;
  for (Instruction& instruction : instructions(function))
    if (is_barrier(instruction)) barriers.push_back(&instruction);
  return barriers;
}

void add_barrier_at_start(BasicBlock& block) {
  Instruction* first = block.getFirstNonPHI();
  if (is_barrier(*first)) return;
  IRBuilder<> builder(first);
  add_barrier(builder, Barrier::kWorkGroup);
}

std::optional<unsigned> local_id_dimension(const Value* value) {
  const auto* load = dyn_cast<LoadInst>(value);
  if (load == nullptr) return std::nullopt;
  return dimension_after("_local_id_", name_of_declared_variable(load->getPointerOperand()));
}

bool is_group_variable(const Value* address) {
  const StringRef name = name_of_declared_variable(address);
  for (const char* prefix : {"_local_size_", "_num_groups_", "_group_id_", "_global_offset_"})
    if (dimension_after(prefix, name)) return true;
  return name == "_work_dim" || name == "_pocl_gvar_buffer" || name.starts_with("_launch_");
}

IntegerType* size_type(const Module& module) {
  return module.getDataLayout().getIntPtrType(module.getContext());
}

uint64_t fixed_local_size(const Module& module, unsigned dimension) {
  if (pocl_setting(module, "WGDynamicLocalSize") != 0) return 0;
  return pocl_setting(module, std::string("WGLocalSize") + "XYZ"[dimension]);
}

bool has_no_global_offset(const Module& module) {
  return pocl_setting(module, "WGAssumeZeroGlobalOffset") != 0;
}

Value* local_size(IRBuilder<>& builder, unsigned dimension) {
  Module& module = *builder.GetInsertBlock()->getModule();
  IntegerType* type = size_type(module);
  if (const uint64_t size = fixed_local_size(module, dimension)) return ConstantInt::get(type, size);
  return builder.CreateLoad(type,
                            module.getOrInsertGlobal(std::string("_local_size_") + "xyz"[dimension], type));
}

Value* items_in_group(IRBuilder<>& builder) {
  Value* count = local_size(builder, 0);
  for (const unsigned dimension : {1, 2}) count = builder.CreateMul(count, local_size(builder, dimension));
  return count;
}

clbootstrap_kernel_traits traits_of(const Function& kernel) {
  const MDNode* size = kernel.getMetadata("intel_reqd_sub_group_size");
  return {size != nullptr ? static_cast<unsigned>(number_in(size->getOperand(0))) : 0,
          kernel.getFnAttribute("uniform-work-group-size").getValueAsString() != "true"};
}

unsigned sub_group_size(const Function& kernel) {
  const unsigned required = traits_of(kernel).required_sub_group_size;
  return required != 0 ? required : unsigned{CLBOOTSTRAP_SUB_GROUP_SIZE};
}

void add_launch_constant(Function& kernel, const clbootstrap_launch_constant& known) {
  SmallVector<Metadata*, 5> numbers;
  for (const int64_t number : {int64_t{known.argument}, int64_t{known.offset}, int64_t{known.bytes},
                               int64_t{known.value}, int64_t{known.is_lower_bound}})
    numbers.push_back(as_metadata(kernel.getContext(), number));
  kernel.setMetadata(
      kLaunchConstants,
      MDNode::concatenate(kernel.getMetadata(kLaunchConstants),
                          MDNode::get(kernel.getContext(), MDNode::get(kernel.getContext(), numbers))));
}

std::vector<clbootstrap_launch_constant> launch_constants_of(const Function& kernel) {
  std::vector<clbootstrap_launch_constant> constants;
  if (const MDNode* list = kernel.getMetadata(kLaunchConstants))
    for (const MDOperand& known : list->operands()) {
      const auto number = [&](unsigned at) {
        return static_cast<unsigned>(number_in(cast<MDNode>(known)->getOperand(at)));
      };
      constants.push_back(
          {number(0), number(1), number(2), static_cast<int>(number(3)), static_cast<int>(number(4))});
    }
  return constants;
}

AllocaInst* add_group_array(IRBuilder<>& builder, Type* element, Align align, uint64_t spare) {
  Module& module = *builder.GetInsertBlock()->getModule();
  LLVMContext& context = module.getContext();
  Value* count = items_in_group(builder);
  if (spare > 0) count = builder.CreateAdd(count, ConstantInt::get(count->getType(), spare));

  AllocaInst* array = nullptr;
  if (const auto* fixed = dyn_cast<ConstantInt>(count)) {
    // instcombine would rewrite an alloca with a constant count to this form, and drop the metadata.
    array = builder.CreateAlloca(ArrayType::get(element, fixed->getZExtValue()));
  } else {
    array = builder.CreateAlloca(element, count);
    module.getOrInsertNamedMetadata(kBytesPerItem)
        ->addOperand(
            MDNode::get(context, as_metadata(context, module.getDataLayout().getTypeAllocSize(element))));
  }
  array->setAlignment(std::max(align, Align(64)));
  array->setMetadata(kGroupArray, MDNode::get(context, {}));
  return array;
}

bool is_group_array(const Value* value) {
  const auto* array = dyn_cast<AllocaInst>(value);
  return array != nullptr && array->getMetadata(kGroupArray) != nullptr;
}

AllocaInst* add_group_variable(IRBuilder<>& builder, Type* type) {
  AllocaInst* variable = builder.CreateAlloca(type);
  variable->setMetadata(kGroupArray, MDNode::get(builder.getContext(), {}));
  return variable;
}

AllocaInst* add_group_result(IRBuilder<>& builder, Type* type) {
  AllocaInst* variable = add_group_variable(builder, type);
  variable->setMetadata(kGroupResult, MDNode::get(builder.getContext(), {}));
  return variable;
}

bool is_group_result(const Value* value) {
  return is_group_array(value) && cast<AllocaInst>(value)->getMetadata(kGroupResult) != nullptr;
}

uint64_t dynamic_bytes_per_item(const Module& module) {
  uint64_t bytes = 0;
  if (const NamedMDNode* arrays = module.getNamedMetadata(kBytesPerItem))
    for (const MDNode* array : arrays->operands()) bytes += number_in(array->getOperand(0));
  return bytes;
}

MDNode* work_item_loop_id(LLVMContext& context, uint64_t trips, bool keep_scalar) {
  SmallVector<Metadata*, 3> properties = {
      nullptr, MDNode::get(context, {MDString::get(context, kWorkItemLoop), as_metadata(context, trips)})};
  if (keep_scalar)
    properties.push_back(MDNode::get(context, {MDString::get(context, "llvm.loop.vectorize.enable"),
                                               ConstantAsMetadata::get(ConstantInt::getFalse(context))}));
  MDNode* id = MDNode::getDistinct(context, properties);
  id->replaceOperandWith(0, id);
  return id;
}

std::optional<uint64_t> work_item_trips(const Loop& loop) {
  const MDNode* mark = findOptionMDForLoop(&loop, kWorkItemLoop);
  if (mark == nullptr) return std::nullopt;
  return number_in(mark->getOperand(1));
}

void allow_in_lock_step(Function& function) {
  function.addFnAttr(kInLockStep);
}

bool is_allowed_in_lock_step(const Function& function) {
  return function.hasFnAttribute(kInLockStep);
}

void add_text_symbol(Module& module, StringRef name, StringRef text) {
  Constant* bytes = ConstantDataArray::getString(module.getContext(), text);
  auto* symbol = cast<GlobalVariable>(module.getOrInsertGlobal(name, bytes->getType()));
  symbol->setConstant(true);
  symbol->setInitializer(bytes);
}

void mark_as_likely_uniform(Instruction& instruction) {
  instruction.setMetadata(kLikelyUniform, MDNode::get(instruction.getContext(), {}));
}

bool is_likely_uniform(const Instruction& instruction) {
  return instruction.getMetadata(kLikelyUniform) != nullptr;
}

}  // namespace clbootstrap
