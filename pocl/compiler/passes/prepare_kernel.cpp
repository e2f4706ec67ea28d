// Brings a kernel into the form that the work-group passes expect. Its entry block then runs once for the
// whole work-group: it holds the allocas, one load of each ID and size, and nothing else. Fixed sizes are
// constants.
//
// Legal because IDs and sizes never change while a work-item runs, and OpenCL has no recursion.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include "../kernel.hpp"
#include "../variable_replacer.hpp"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// An unreachable default case would look like an exit from the kernel, so the switch's paths would never
// reconverge.
void drop_impossible_cases(Function& kernel) {
  for (BasicBlock& block : kernel) {
    auto* choice = dyn_cast<SwitchInst>(block.getTerminator());
    if (choice == nullptr || choice->getNumCases() == 0 ||
        !isa<UnreachableInst>(choice->getDefaultDest()->getFirstNonPHIOrDbg()))
      continue;
    SwitchInstProfUpdateWrapper editor(*choice);
    choice->getDefaultDest()->removePredecessor(&block);
    choice->setDefaultDest(choice->case_begin()->getCaseSuccessor());
    editor.removeCase(choice->case_begin());
  }
  removeUnreachableBlocks(kernel);
}

// Returns null unless `variable` holds an ID or a size.
Value* read_in_entry(GlobalVariable& variable, IRBuilder<>& entry) {
  const Module& module = *variable.getParent();
  const StringRef name = variable.getName();
  const bool is_id = name == "_local_id_x" || name == "_local_id_y" || name == "_local_id_z";
  if (!is_id && !is_group_variable(&variable)) return nullptr;
  if ((is_id && fixed_local_size(module, name.back() - 'x') == 1) ||
      (name.starts_with("_global_offset_") && has_no_global_offset(module)))
    return Constant::getNullValue(variable.getValueType());
  if (name.starts_with("_local_size_")) return local_size(entry, name.back() - 'x');
  LoadInst* load = entry.CreateLoad(variable.getValueType(), &variable, name.drop_front());
  if (const uint64_t size = is_id ? fixed_local_size(module, name.back() - 'x') : 0) {
    const unsigned bits = load->getType()->getIntegerBitWidth();
    load->setMetadata(LLVMContext::MD_range,
                      MDBuilder(entry.getContext()).createRange(APInt(bits, 0), APInt(bits, size)));
  }
  return load;
}

// Handles the uses that are not plain loads. LLVM may have narrowed a load, or merged two into one load from
// a selected address.
void redirect_to_copy(Constant& address, Value* copy, Function& kernel, IRBuilder<>& body) {
  for (Use& use : make_early_inc_range(address.uses())) {
    if (auto* expression = dyn_cast<ConstantExpr>(use.getUser())) {
      Instruction* derived = body.Insert(expression->getAsInstruction());
      derived->replaceUsesOfWith(&address, copy);
      redirect_to_copy(*expression, derived, kernel, body);
    } else if (auto* user = dyn_cast<Instruction>(use.getUser())) {
      if (user->getFunction() == &kernel && user->getParent() != &kernel.getEntryBlock()) use.set(copy);
    }
  }
}

void read_variables_once(Function& kernel, IRBuilder<>& entry, BasicBlock& start) {
  for (GlobalVariable& variable : kernel.getParent()->globals()) {
    variable.removeDeadConstantUsers();
    SmallVector<LoadInst*, 4> loads;
    bool used_otherwise = false;
    for (User* user : variable.users()) {
      auto* load = dyn_cast<LoadInst>(user);
      if (isa<Instruction>(user) && cast<Instruction>(user)->getFunction() != &kernel) continue;
      if (load != nullptr && load->getType() == variable.getValueType())
        loads.push_back(load);
      else
        used_otherwise = true;
    }
    Value* value = loads.empty() && !used_otherwise ? nullptr : read_in_entry(variable, entry);
    if (value == nullptr) continue;

    for (LoadInst* load : loads) {
      for (User* user : make_early_inc_range(load->users()))
        if (auto* frozen = dyn_cast<FreezeInst>(user)) {
          frozen->replaceAllUsesWith(value);
          frozen->eraseFromParent();
        }
      load->replaceAllUsesWith(value);
      load->eraseFromParent();
    }
    if (used_otherwise) {
      AllocaInst* copy = entry.CreateAlloca(variable.getValueType());
      IRBuilder<> body(&start.front());
      body.CreateStore(value, copy);
      redirect_to_copy(variable, copy, kernel, body);
    }
  }
}

// Allocates the scratch arrays through which the collective functions exchange values. Each request gives the
// size of an element, and whether the array must start as zeros. The array is padded, because the last
// sub-group may index it as if it had the full size.
void add_collective_scratch(Function& kernel, IRBuilder<>& entry) {
  constexpr uint64_t kLargestElement = 128;
  Function* request = kernel.getParent()->getFunction("pocl.collective_scratch");
  if (request == nullptr) return;
  const unsigned spare = sub_group_size(kernel);
  for (User* user : make_early_inc_range(request->users())) {
    auto* call = cast<CallInst>(user);
    if (call->getFunction() != &kernel) continue;
    // LLVM may have merged the requests of two branches.
    const auto number = [&](unsigned operand, uint64_t most) {
      const auto* constant = dyn_cast<ConstantInt>(call->getArgOperand(operand));
      return constant != nullptr ? constant->getZExtValue() : most;
    };
    const uint64_t size = number(0, kLargestElement);
    AllocaInst* array = add_group_array(entry, ArrayType::get(entry.getInt8Ty(), size), Align(size), spare);
    if (number(1, 1) != 0) {
      Type* type = size_type(*kernel.getParent());
      Value* count = entry.CreateAdd(items_in_group(entry), ConstantInt::get(type, spare));
      entry.CreateMemSet(array, entry.getInt8(0), entry.CreateMul(count, ConstantInt::get(type, size)),
                         array->getAlign());
    }
    call->replaceAllUsesWith(entry.CreatePointerCast(array, call->getType()));
    call->eraseFromParent();
  }
}

// PoCL has turned only the kernel's own `local` variables into arguments. Those of a kernel that it calls are
// still global variables, which all threads would share.
void add_other_local_variables(Function& kernel, IRBuilder<>& entry) {
  VariableReplacer replacer(entry);
  for (GlobalVariable& variable : kernel.getParent()->globals())
    if (is_local_variable(variable) && !variable.use_empty()) {
      AllocaInst* own = add_group_variable(entry, variable.getValueType());
      own->setAlignment(std::max(own->getAlign(), variable.getAlign().valueOrOne()));
      replacer.add(variable, own);
    }
  replacer.replace_in(kernel);
}

}  // namespace

bool prepare_kernel(Function& kernel, FunctionAnalysisManager&) {
  drop_impossible_cases(kernel);
  BasicBlock& start = kernel.getEntryBlock();
  IRBuilder<> entry(
      BranchInst::Create(&start, BasicBlock::Create(kernel.getContext(), "group", &kernel, &start)));

  for (Instruction& instruction : make_early_inc_range(instructions(kernel)))
    if (auto* variable = dyn_cast<AllocaInst>(&instruction))
      if (isa<Constant>(variable->getArraySize())) variable->moveBefore(&*entry.GetInsertPoint());
  read_variables_once(kernel, entry, start);
  add_collective_scratch(kernel, entry);
  add_other_local_variables(kernel, entry);
  return true;
}

}  // namespace clbootstrap
