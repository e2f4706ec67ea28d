// Adds the sanitizer's checks to a kernel. docs/contributing/sanitizer.md has the design.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace clbootstrap::sanitizer {

// For each part of a program, before the builtins are linked in. Marks its functions and variables.
void mark_own_code(llvm::Module& program);

// Before any optimiser has seen the kernel. `checks` are those of tools.h.
void add_checks(llvm::Function& kernel, unsigned checks);

// Last: until then, the calls of the run-time part must stay opaque.
void define_runtime_calls(llvm::Module& module);

}  // namespace clbootstrap::sanitizer
