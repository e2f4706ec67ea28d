// Where PoCL calls our passes. docs/contributing/compiler.md shows their order.
#pragma once

#include <cstdint>

#include "launch.h"

namespace llvm {
class Function;
class Module;
class PassBuilder;
class TargetMachine;
}  // namespace llvm

namespace clbootstrap {

// Once in a process, before anything is compiled.
void set_llvm_options();

// For each part of a program, from whichever front end, before any optimiser and before the builtins are
// linked in. A module that has been through it is left alone.
void finish_program(llvm::Module& program, bool optimise);

// For a whole program, before the builtins are linked in. Moves its variables into the buffer that all its
// kernels share, adds the kernel that fills that, and returns its size.
uint64_t lower_program_variables(llvm::Module& program);
// After the builtins are linked in, which brings all of their tables.
void drop_unused_variables(llvm::Module& program);

// An estimate, from a kernel that is linked but not yet compiled.
struct PrivateNeed {
  uint64_t bytes;       // of one work-item
  uint64_t most_items;  // that a work-group may have within CLBOOTSTRAP_PRIVATE_LIMIT
};
PrivateNeed private_need_of(const llvm::Function& kernel);

clbootstrap_kernel_traits traits_of(const llvm::Function& kernel);

// Calls that branch at each level make a kernel grow exponentially. Null if none passes the limit.
constexpr uint64_t kMostInlinedInstructions = 4'000'000;
const llvm::Function* kernel_too_large_to_inline(llvm::Module& program);

// Before a kernel is compiled for a launch.
void add_launch_fact(llvm::Function& kernel, const clbootstrap_fact& fact);

// Turns a module with one kernel into the launcher of its work-groups. It calls the functions below, and
// between them some of PoCL's passes, by name.
using RegisterPasses = void (*)(llvm::PassBuilder&);
void compile_work_group(llvm::Module& module, llvm::TargetMachine* machine,
                        RegisterPasses register_pocl_passes, bool vectorise, bool verify);

// Once a kernel's functions are inlined. It is still the code of one work-item.
void optimise_work_item(llvm::Module& module, llvm::TargetMachine* machine);

// Lets a pipeline's text name the stages "form-work-groups" and "vectorise", and each pass of
// passes/list.def.
void register_pass_names(llvm::PassBuilder& builder);

// Last, once the kernel has its work-item loops and its launcher.
void optimise_work_group(llvm::Module& module, llvm::TargetMachine* machine, bool vectorise);

}  // namespace clbootstrap
