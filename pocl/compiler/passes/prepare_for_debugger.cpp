// Lets a debugger print the current work-item's IDs, and the variables that the work-group passes move.
//
// The IDs are stored in global variables at the start and after each barrier. A variable that will move, as a
// private one does that is live across a barrier, is described through a pointer that stays in a fixed place.
//
// Legal because it only adds stores that nothing else reads.
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include "../debug_info.hpp"
#include "../kernel.hpp"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// The first instruction of each region.
SmallVector<Instruction*, 8> starts_of_regions(Function& kernel) {
  SmallVector<Instruction*, 8> starts{&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()};
  for (Instruction* barrier : barriers_of(kernel)) starts.push_back(barrier->getNextNode());
  return starts;
}

void add_ids(Function& kernel, DIBuilder& debug, ArrayRef<Instruction*> starts) {
  Module& module = *kernel.getParent();
  IntegerType* number = size_type(module);
  ArrayType* triple = ArrayType::get(number, 3);
  DIType* shown =
      debug.createArrayType(3 * uint64_t{number->getBitWidth()}, 0,
                            debug.createBasicType("size_t", number->getBitWidth(), dwarf::DW_ATE_unsigned),
                            debug.getOrCreateArray({debug.getOrCreateSubrange(0, 3)}));
  const auto add = [&](const char* name, function_ref<Value*(IRBuilder<>&, unsigned)> value_of) {
    auto* variable = new GlobalVariable(module, triple, /*isConstant=*/false, GlobalValue::InternalLinkage,
                                        Constant::getNullValue(triple), name);
    DICompileUnit* unit = kernel.getSubprogram()->getUnit();
    variable->addDebugInfo(
        debug.createGlobalVariableExpression(unit, name, "", unit->getFile(), 0, shown, true));
    for (Instruction* start : starts) {
      IRBuilder<> builder(start);
      builder.SetCurrentDebugLocation({});
      for (const unsigned axis : {0, 1, 2})
        builder.CreateStore(value_of(builder, axis), builder.CreateConstGEP2_32(triple, variable, 0, axis),
                            true);
    }
  };
  const auto read = [&](IRBuilder<>& builder, const char* prefix, unsigned axis) {
    return builder.CreateLoad(number, module.getOrInsertGlobal(std::string(prefix) + "xyz"[axis], number));
  };
  add("local_id", [&](IRBuilder<>& builder, unsigned axis) { return read(builder, "_local_id_", axis); });
  add("group_id", [&](IRBuilder<>& builder, unsigned axis) { return read(builder, "_group_id_", axis); });
  add("global_id", [&](IRBuilder<>& builder, unsigned axis) {
    Value* first =
        builder.CreateMul(read(builder, "_group_id_", axis), read(builder, "_launch_enqueued_size_", axis));
    return builder.CreateAdd(builder.CreateAdd(first, read(builder, "_global_offset_", axis)),
                             read(builder, "_local_id_", axis));
  });
}

AllocaInst* add_pointer_to(Value& storage, Function& kernel, ArrayRef<Instruction*> starts) {
  IRBuilder<> entry(&kernel.getEntryBlock().front());
  AllocaInst* pointer = add_group_variable(entry, storage.getType());
  for (Instruction* start : starts) {
    IRBuilder<> builder(start);
    builder.SetCurrentDebugLocation({});
    builder.CreateStore(&storage, pointer, /*isVolatile=*/true);
  }
  return pointer;
}

// PoCL's copy of the program has lost the links from variables to their descriptions. The `local` ones become
// arguments, of which the debugger knows nothing, so they are described anew.
SmallVector<Metadata*, 8> describe_variables(Function& kernel, DIBuilder& debug,
                                             ArrayRef<Instruction*> starts) {
  DISubprogram* own = kernel.getSubprogram();
  SmallVector<Metadata*, 8> replaced;
  for (DIGlobalVariableExpression* description : own->getUnit()->getGlobalVariables()) {
    const DIGlobalVariable& old = *description->getVariable();
    const std::string prefix =
        isa_and_nonnull<DISubprogram>(old.getScope()) ? old.getScope()->getName().str() + "." : "";
    GlobalVariable* variable = kernel.getParent()->getNamedGlobal(prefix + old.getName().str());
    if (variable == nullptr || variable->use_empty()) continue;
    if (!is_local_variable(*variable)) {
      variable->addDebugInfo(description);
      continue;
    }
    replaced.push_back(description);
    debug.insertDeclare(
        add_pointer_to(*variable, kernel, starts),
        debug.createAutoVariable(own, old.getName(), old.getFile(), old.getLine(), old.getType()),
        debug.createExpression(ArrayRef<uint64_t>{dwarf::DW_OP_deref}),
        DILocation::get(kernel.getContext(), old.getLine(), 0, own), starts.front());
  }
  return replaced;
}

void forget(DICompileUnit& unit, ArrayRef<Metadata*> descriptions) {
  SmallVector<Metadata*, 8> kept(unit.getGlobalVariables().begin(), unit.getGlobalVariables().end());
  erase_if(kept, [&](Metadata* description) { return is_contained(descriptions, description); });
  unit.replaceGlobalVariables(MDTuple::get(unit.getContext(), kept));
}

}  // namespace

void prepare_for_debugger(Function& kernel) {
  if (kernel.getSubprogram() == nullptr) return;
  Module& module = *kernel.getParent();
  const auto starts = starts_of_regions(kernel);
  DIBuilder debug(module, /*AllowUnresolved=*/false, kernel.getSubprogram()->getUnit());
  const auto replaced = describe_variables(kernel, debug, starts);
  add_ids(kernel, debug, starts);
  SmallVector<AllocaInst*, 16> variables;
  for (Instruction& instruction : kernel.getEntryBlock())
    if (auto* storage = dyn_cast<AllocaInst>(&instruction);
        storage != nullptr && !is_group_array(storage) && variable_in(*storage) != nullptr)
      variables.push_back(storage);
  if (starts.size() > 1)
    for (AllocaInst* storage : variables) {
      storage->moveBefore(&kernel.getEntryBlock().front());
      replaceDbgDeclare(storage, add_pointer_to(*storage, kernel, starts), debug, DIExpression::DerefBefore,
                        0);
    }
  debug.finalize();
  forget(*kernel.getSubprogram()->getUnit(), replaced);
}

}  // namespace clbootstrap
