// Brings a kernel into the form that the checks are added to: one function, whose scalars are in registers.
#pragma once

#include <llvm/IR/Instructions.h>

#include "calls.hpp"

namespace clbootstrap::sanitizer {

// Inlines the program's own functions, and the builtins that take a pointer. It tells the run-time part of
// each barrier, collective and fence on the way, since their names are lost afterwards.
void flatten(llvm::Function& kernel, Calls& calls, unsigned checks);

// Of an alloca, or of a value that is_unset().
llvm::StringRef variable_name(const llvm::Instruction& instruction);
// Whether it is what a scalar variable holds before its first assignment.
bool is_unset(const llvm::Instruction& instruction);
bool is_from_builtin(const llvm::Instruction& instruction);

// Of a builtin: "vload4" for _Z10_cl_vload4mPU8CLglobalKf.
llvm::StringRef plain_name(const llvm::Function& function);

}  // namespace clbootstrap::sanitizer
