// What is known of the memory that a work-group shares.
#pragma once

#include <llvm/IR/Instructions.h>

namespace clbootstrap {

// PoCL has made an argument of each local variable by the time that work-groups are formed.
bool is_local_argument(const llvm::Value* object);

// LLVM knows that a variable can always be read, so it may take a load out of its condition. That load can
// race with a store, though the program does not. These are the loads from variables which some work-item may
// write between the same two barriers.
llvm::SmallVector<const llvm::Instruction*, 8> loads_that_may_race(llvm::Function& kernel);

}  // namespace clbootstrap
