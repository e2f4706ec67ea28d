// Each pass has a file of its name, which says what it does and why that is legal.
#pragma once

#include <llvm/IR/PassManager.h>

namespace llvm {
class Loop;
class ScalarEvolution;
class TargetMachine;
}  // namespace llvm

namespace clbootstrap {

// These return whether they changed the function.
bool copy_struct_arguments(llvm::Function& kernel, llvm::FunctionAnalysisManager& analyses);
bool prepare_kernel(llvm::Function& kernel, llvm::FunctionAnalysisManager& analyses);
bool merge_twins(llvm::Function& kernel, llvm::FunctionAnalysisManager& analyses);
bool interchange_loops(llvm::Function& kernel, llvm::FunctionAnalysisManager& analyses);
bool add_work_item_loops(llvm::Function& kernel, llvm::FunctionAnalysisManager& analyses);
bool drop_bounds_checks(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
bool mark_independent_work_items(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

void protect_shared_memory(llvm::Module& program);
void guard_vector_loops(const llvm::Module& module, llvm::PassInstrumentationCallbacks& callbacks);
void unroll_if_short(llvm::Loop& loop, llvm::ScalarEvolution& evolution);
void offer_maths_choices(llvm::Module& module);
void make_maths_choices(llvm::Module& module, llvm::FunctionAnalysisManager& analyses);
void branch_on_masks(llvm::Module& module, const llvm::TargetMachine& machine);
void record_stack_need(llvm::Module& module);

}  // namespace clbootstrap
