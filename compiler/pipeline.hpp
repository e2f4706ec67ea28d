// Where PoCL calls our passes. docs/contributing/compiler.md shows their order.
#pragma once

namespace llvm {
class Module;
class PassBuilder;
class TargetMachine;
}  // namespace llvm

namespace clbootstrap {

// After Clang, and in place of its own optimisation.
void finish_program(llvm::Module& program, bool optimise);

// Once a kernel's functions are inlined. It is still the code of one work-item.
void optimise_work_item(llvm::Module& module, llvm::TargetMachine* machine);

// Lets a pipeline's text name "form-work-groups", and each of the passes that take one function.
void register_pass_names(llvm::PassBuilder& builder);

// Last, once the kernel has its work-item loops and its launcher.
void optimise_work_group(llvm::Module& module, llvm::TargetMachine* machine, bool vectorise);

}  // namespace clbootstrap
