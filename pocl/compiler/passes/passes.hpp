// Each pass has a file of its name, which says what it does and why that is legal.
#pragma once

#include <llvm/IR/PassManager.h>

namespace llvm {
class Loop;
class PassInstrumentationCallbacks;
class ScalarEvolution;
}  // namespace llvm

namespace clbootstrap {

#define PASS(stage, name, function, switch) bool function(llvm::Function&, llvm::FunctionAnalysisManager&);
#define SWITCH(name)
#include "list.def"

void guard_divisions(llvm::Module& program);
void protect_shared_memory(llvm::Module& program);
void prepare_for_debugger(llvm::Function& kernel);
void inline_work_item_functions(llvm::Module& module);
// If the kernel would grow too large, leaves marked for inlining only the functions that must be.
void limit_optional_inlining(llvm::Module& module);
// Whether a work-item could spin on this instruction's result to wait for another work-item.
bool may_poll(const llvm::Instruction& instruction);
void guard_vector_loops(const llvm::Module& module, llvm::PassInstrumentationCallbacks& callbacks);
void unroll_if_short(llvm::Loop& loop, llvm::ScalarEvolution& evolution);
// Whether it is a call of libm that compiler/maths/ makes only for unusual arguments, such as a huge angle.
bool is_rare_call(const llvm::Instruction& instruction);
void offer_vector_forms_of_rare_calls(llvm::Module& module);
void expand_vector_forms_of_rare_calls(llvm::Module& module);
void expand_float_atomics(llvm::Module& module);
void record_stack_need(llvm::Module& module);

}  // namespace clbootstrap
