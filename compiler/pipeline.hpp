// Where PoCL calls our passes. docs/compiler.md shows their order.
#pragma once

#include <llvm/IR/PassManager.h>

namespace llvm {
class PassBuilder;
class TargetMachine;
}  // namespace llvm

namespace clbootstrap {

// In place of Clang's own optimisation of a program.
void optimise_program(llvm::Module& program);

// Lets a pipeline's text name "form-work-groups", and each of the passes that take one function.
void register_pass_names(llvm::PassBuilder& builder);

// Adds our passes to LLVM's default pipeline, which PoCL runs before it forms work-groups and again after.
void extend_optimiser(llvm::PassBuilder& builder, bool vectorise);

// After the second run.
void finish_kernel(llvm::Module& module, llvm::FunctionAnalysisManager& analyses,
                   const llvm::TargetMachine& machine);

}  // namespace clbootstrap
