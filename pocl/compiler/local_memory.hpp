// Analyses of accesses to `local` memory.
#pragma once

#include <llvm/IR/Instructions.h>

namespace clbootstrap {

// PoCL has made an argument of each local variable by the time that work-groups are formed.
bool is_local_argument(const llvm::Value* object);

// Returns the loads from variables that some work-item may write between the same two barriers. LLVM knows
// that a variable is always readable, so it may hoist a load out of its condition. That load can race with a
// store even though the source has no race.
llvm::SmallVector<const llvm::Instruction*, 8> loads_that_may_race(llvm::Function& kernel);

}  // namespace clbootstrap
