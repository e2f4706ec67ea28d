// Prepares a kernel for instrumentation: it becomes one function, with its scalars in registers.
#pragma once

#include <llvm/IR/Instructions.h>

#include "calls.hpp"

namespace clbootstrap::sanitizer {

// Inlines the program's own functions, and the builtins that take a pointer. It also instruments each
// barrier, collective and fence, because their names are lost after inlining.
void flatten(llvm::Function& kernel, RuntimeCalls& calls, unsigned checks);

// Returns the source name of an alloca, or of a value for which is_uninitialised_value() holds.
llvm::StringRef variable_name(const llvm::Instruction& instruction);
// Whether this is the value that a scalar variable holds before its first assignment.
bool is_uninitialised_value(const llvm::Instruction& instruction);
bool is_from_builtin(const llvm::Instruction& instruction);

// Returns a builtin's unmangled name: "vload4" for _Z10_cl_vload4mPU8CLglobalKf.
llvm::StringRef plain_name(const llvm::Function& function);

}  // namespace clbootstrap::sanitizer
