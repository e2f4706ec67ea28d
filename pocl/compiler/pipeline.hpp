// Where PoCL calls our passes. docs/contributing/compiler.md shows their order.
#pragma once

#include "launch.h"

namespace llvm {
class Function;
class Module;
class PassBuilder;
class TargetMachine;
}  // namespace llvm

namespace clbootstrap {

// After Clang, and in place of its own optimisation.
void finish_program(llvm::Module& program, bool optimise);

// Before a kernel is compiled for a launch.
void add_launch_fact(llvm::Function& kernel, const clbootstrap_fact& fact);

// Once a kernel's functions are inlined. It is still the code of one work-item.
void optimise_work_item(llvm::Module& module, llvm::TargetMachine* machine);

// Lets a pipeline's text name the stages "form-work-groups" and "vectorise", and each pass of
// passes/list.def.
void register_pass_names(llvm::PassBuilder& builder);

// Last, once the kernel has its work-item loops and its launcher.
void optimise_work_group(llvm::Module& module, llvm::TargetMachine* machine, bool vectorise);

}  // namespace clbootstrap
