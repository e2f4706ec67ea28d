// Supplies the values of the variables in builtins/launch_variables.h, which PoCL itself does not know.
#pragma once

#include <llvm/IR/Module.h>

namespace clbootstrap {

// Folds the variables whose value is the same in every launch of this code. Call it before any optimiser.
void fix_launch_variables(llvm::Module& module);

// Loads the others from the launch's context. Call it once PoCL has wrapped the kernel in its launcher.
void read_launch_variables_from_context(llvm::Module& module);

}  // namespace clbootstrap
