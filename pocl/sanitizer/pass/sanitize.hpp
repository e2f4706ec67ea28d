// Adds the sanitizer's checks to a kernel. docs/contributing/sanitizer.md has the design.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace clbootstrap::sanitizer {

// Marks the program's own functions and variables. Call it on each module before the builtins are linked in.
void mark_own_code(llvm::Module& program);

// Call this before any optimiser has seen the kernel. `checks` holds the CLB_CHECK_ flags of tools.h.
void add_checks(llvm::Function& kernel, unsigned checks);

// Call this last, because the calls to the runtime must stay opaque to the optimisers.
void define_runtime_calls(llvm::Module& module);

}  // namespace clbootstrap::sanitizer
