#include "flatten.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "../../compiler/debug_info.hpp"
#include "../../compiler/kernel.hpp"
#include "../../compiler/passes/passes.hpp"
#include "../../compiler/tools.h"
#include "sanitize.hpp"

namespace clbootstrap::sanitizer {
using namespace llvm;

namespace {

constexpr char kOwnFunction[] = "clbootstrap.own";
constexpr char kVariableName[] = "clbootstrap.variable";
constexpr char kFromBuiltin[] = "clbootstrap.from_builtin";
constexpr uint32_t kBothFences = 3;

SmallVector<Instruction*, 2> lifetime_starts_of(AllocaInst& variable) {
  SmallVector<Instruction*, 2> starts{&variable};
  for (User* user : variable.users())
    if (auto* marker = dyn_cast<IntrinsicInst>(user);
        marker != nullptr && marker->getIntrinsicID() == Intrinsic::lifetime_start)
      starts.push_back(marker);
  return starts;
}

void move_scalars_to_registers(Function& function) {
  // Promoting one variable can make another promotable, if it held that one's address.
  for (bool again = true; again;) {
    SmallVector<AllocaInst*, 32> scalars;
    for (Instruction& instruction : function.getEntryBlock())
      if (auto* variable = dyn_cast<AllocaInst>(&instruction);
          variable != nullptr && isAllocaPromotable(variable))
        scalars.push_back(variable);
    for (AllocaInst* variable : scalars) {
      if (!variable->hasMetadata(kVariableName)) continue;
      for (Instruction* start : lifetime_starts_of(*variable)) {
        IRBuilder<> builder(start->getNextNode());
        auto* unset = builder.Insert(new FreezeInst(PoisonValue::get(variable->getAllocatedType())));
        unset->setMetadata(kVariableName, variable->getMetadata(kVariableName));
        builder.CreateStore(unset, variable);
      }
    }
    again = !scalars.empty();
    DominatorTree dominators(function);
    PromoteMemToReg(scalars, dominators);
  }
}

bool starts_with_any(StringRef name, std::initializer_list<StringRef> prefixes) {
  return any_of(prefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
}

bool must_be_inlined(const CallInst& call, const Function& callee) {
  if (callee.isDeclaration()) return false;
  if (callee.hasFnAttribute(kOwnFunction)) return true;
  const StringRef name = plain_name(callee);
  if (callee.getName().contains("ocl_image") ||
      starts_with_any(name, {"pocl_printf", "wait_group_events", "prefetch", "__translate"}))
    return false;
  // These builtins ignore some of their arguments, which may then be uninitialised.
  return name == "select" || name == "bitselect" || name == "shuffle" || name == "shuffle2" ||
         any_of(call.args(), [&](const Use& argument) {
           return argument->getType()->isPointerTy() && !call.isByValArgument(argument.getOperandNo());
         });
}

std::optional<SiteKind> barrier_site_kind(StringRef name) {
  if (name == "barrier" || name == "work_group_barrier" || name == "wait_group_events")
    return SiteKind::kBarrier;
  if (name == "sub_group_barrier") return SiteKind::kSubGroupBarrier;
  if (starts_with_any(name, {"work_group_", "async_work_group_"})) return SiteKind::kCollective;
  name.consume_front("intel_");
  // Shuffles and ballots are left out, because not every work-item has to reach them.
  if (name == "sub_group_broadcast" ||
      starts_with_any(name, {"sub_group_reduce", "sub_group_scan", "sub_group_a", "sub_group_block"}))
    return SiteKind::kSubGroupCollective;
  return std::nullopt;
}

// The atomic functions of OpenCL 1 order nothing.
bool orders_memory(const CallInst& call, StringRef name) {
  if (name.ends_with("mem_fence") || name == "atomic_work_item_fence") return true;
  if (!starts_with_any(
          name, {"atomic_store", "atomic_exchange", "atomic_compare_", "atomic_fetch_", "atomic_flag_"}))
    return false;
  if (!name.ends_with("_explicit")) return true;
  const auto* order = dyn_cast<ConstantInt>(call.getArgOperand(name.contains("flag")      ? 1
                                                               : name.contains("compare") ? 3
                                                                                          : 2));
  return order == nullptr || !order->isZero();
}

// Reports a fence, barrier or collective to the runtime. Returns whether it instrumented a barrier or a
// collective.
bool instrument_synchronisation(CallInst& call, StringRef name, RuntimeCalls& calls, unsigned checks) {
  IRBuilder<> builder(&call);
  if ((checks & CLB_CHECK_RACES) != 0 && orders_memory(call, name)) calls.fence(builder);
  const std::optional<SiteKind> kind = barrier_site_kind(name);
  if (!kind || (checks & (CLB_CHECK_RACES | CLB_CHECK_BARRIERS)) == 0) return false;
  Value* fences = builder.getInt32(name == "wait_group_events" ? kBothFences : 0);
  if (name.ends_with("barrier")) fences = call.getArgOperand(0);
  builder.SetInsertPoint(call.getNextNode());
  calls.after_barrier(builder, *kind, call, fences);
  return true;
}

// Returns the pointer that an integer address was computed from, if there is exactly one.
PtrToIntInst* base_pointer_of(Value* address, int depth) {
  if (auto* conversion = dyn_cast<PtrToIntInst>(address)) return conversion;
  auto* operation = dyn_cast<BinaryOperator>(address);
  if (depth == 0 || operation == nullptr) return nullptr;
  PtrToIntInst* left = base_pointer_of(operation->getOperand(0), depth - 1);
  PtrToIntInst* right = base_pointer_of(operation->getOperand(1), depth - 1);
  if (operation->getOpcode() == Instruction::Sub || operation->getOpcode() == Instruction::And)
    return right == nullptr ? left : nullptr;
  if (operation->getOpcode() != Instruction::Add || (left != nullptr && right != nullptr)) return nullptr;
  return left != nullptr ? left : right;
}

void keep_pointers_through_integers(Function& kernel) {
  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    PtrToIntInst* start =
        isa<IntToPtrInst>(instruction) ? base_pointer_of(instruction.getOperand(0), /*depth=*/5) : nullptr;
    if (start == nullptr || start->getOperand(0)->getType() != instruction.getType() ||
        !start->getType()->isIntegerTy(64))
      continue;
    IRBuilder<> builder(&instruction);
    instruction.replaceAllUsesWith(builder.CreateGEP(builder.getInt8Ty(), start->getOperand(0),
                                                     builder.CreateSub(instruction.getOperand(0), start)));
    instruction.eraseFromParent();
  }
}

}  // namespace

StringRef plain_name(const Function& function) {
  StringRef name = function.getName();
  size_t length = 0;
  if (name.consume_front("_Z") && !name.consumeInteger(10, length)) name = name.take_front(length);
  name.consume_front("_cl_");
  return name;
}

StringRef variable_name(const Instruction& instruction) {
  const MDNode* name = instruction.getMetadata(kVariableName);
  return name != nullptr ? cast<MDString>(name->getOperand(0))->getString() : "";
}

bool is_uninitialised_value(const Instruction& instruction) {
  return isa<FreezeInst>(instruction) && instruction.hasMetadata(kVariableName);
}

bool is_from_builtin(const Instruction& instruction) {
  return instruction.hasMetadata(kFromBuiltin);
}

void mark_own_code(Module& program) {
  LLVMContext& context = program.getContext();
  for (Function& function : program) {
    if (function.isDeclaration()) continue;
    function.addFnAttr(kOwnFunction);
    for (Instruction& instruction : instructions(function)) {
      auto* storage = dyn_cast<AllocaInst>(&instruction);
      if (storage == nullptr) continue;
      // SPIR-V without debug information may still have names.
      const DILocalVariable* variable = variable_in(*storage);
      const StringRef name = variable != nullptr                   ? variable->getName()
                             : function.getSubprogram() == nullptr ? storage->getName()
                                                                   : "";
      if (variable != nullptr && variable->isParameter() && variable->getArg() <= function.arg_size() &&
          is_kernel(function))
        function.getArg(variable->getArg() - 1)->setName(name);
      storage->setMetadata(kVariableName, MDNode::get(context, MDString::get(context, name)));
    }
  }
}

void flatten(Function& kernel, RuntimeCalls& calls, unsigned checks) {
  for (Function& function : *kernel.getParent()) {
    if (function.hasFnAttribute(kOwnFunction)) {
      removeUnreachableBlocks(function);
      move_scalars_to_registers(function);
      continue;
    }
    for (Instruction& instruction : instructions(function))
      instruction.setMetadata(kFromBuiltin, MDNode::get(kernel.getContext(), {}));
  }

  bool has_barriers = false;
  SmallVector<CallBase*, 64> pending;
  for (Instruction& instruction : instructions(kernel))
    if (isa<CallInst>(instruction)) pending.push_back(cast<CallInst>(&instruction));
  while (!pending.empty()) {
    auto& call = *cast<CallInst>(pending.pop_back_val());
    const Function* callee = call.getCalledFunction();
    if (callee == nullptr) continue;
    if (!callee->hasFnAttribute(kOwnFunction) && !is_from_builtin(call))
      has_barriers |= instrument_synchronisation(call, plain_name(*callee), calls, checks);
    InlineFunctionInfo inlined;
    if (must_be_inlined(call, *callee) && InlineFunction(call, inlined).isSuccess())
      append_range(pending, inlined.InlinedCallSites);
  }
  removeUnreachableBlocks(kernel);
  move_scalars_to_registers(kernel);
  keep_pointers_through_integers(kernel);

  for (BasicBlock& block : kernel)
    if (has_barriers && isa<ReturnInst>(block.getTerminator())) {
      IRBuilder<> builder(block.getTerminator());
      calls.after_barrier(builder, SiteKind::kEnd, *block.getTerminator(), builder.getInt32(0));
    }
}

}  // namespace clbootstrap::sanitizer
