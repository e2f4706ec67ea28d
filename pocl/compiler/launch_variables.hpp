// The variables that builtins/launch_variables.h declares, beyond those that PoCL gives their values.
#pragma once

#include <llvm/IR/Module.h>

namespace clbootstrap {

// Before any optimiser, for those whose value is the same in every launch of this code.
void fix_launch_variables(llvm::Module& module);

// The others, once PoCL has wrapped the kernel in a function that takes the launch's context.
void read_launch_variables_from_context(llvm::Module& module);

}  // namespace clbootstrap
