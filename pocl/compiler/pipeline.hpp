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

// Call this once per process, before anything is compiled.
void set_llvm_options();

// Runs the early passes on a module from any front end, before any optimiser and before the builtins are
// linked in. A second call on the same module does nothing.
void finish_program(llvm::Module& program, bool optimise);

// Moves a whole program's variables into the buffer that its kernels share, adds the kernel that initialises
// it, and returns its size. Call it before the builtins are linked in.
uint64_t lower_program_variables(llvm::Module& program);
// Call this after the builtins are linked in, which brings in all of their tables.
void drop_unused_variables(llvm::Module& program);

// An estimate, from a kernel that is linked but not yet compiled.
struct PrivateNeed {
  uint64_t bytes;       // of one work-item
  uint64_t most_items;  // that a work-group may have within CLBOOTSTRAP_PRIVATE_LIMIT
};
PrivateNeed private_need_of(const llvm::Function& kernel);

clbootstrap_kernel_traits traits_of(const llvm::Function& kernel);

// Inlining can make a kernel grow exponentially. The function returns a kernel that would exceed this limit,
// or null.
constexpr uint64_t kMaxInlinedInstructions = 4'000'000;
const llvm::Function* kernel_too_large_to_inline(llvm::Module& program);

// Call this before a kernel is compiled for a launch.
void add_launch_constant(llvm::Function& kernel, const clbootstrap_launch_constant& known);

// Turns a module with one kernel into the launcher of its work-groups. It calls the functions below, and
// between them some of PoCL's passes, by name.
using RegisterPasses = void (*)(llvm::PassBuilder&);
void compile_work_group(llvm::Module& module, llvm::TargetMachine* machine,
                        RegisterPasses register_pocl_passes, bool vectorise, bool verify);

// Optimises the code of one work-item, once the kernel's functions are inlined.
void optimise_work_item(llvm::Module& module, llvm::TargetMachine* machine);

// Lets a pipeline's text name the stages "form-work-groups" and "vectorise", and each pass of
// passes/list.def.
void register_pass_names(llvm::PassBuilder& builder);

// Runs last, once the kernel has its work-item loops and its launcher.
void optimise_work_group(llvm::Module& module, llvm::TargetMachine* machine, bool vectorise);

}  // namespace clbootstrap
