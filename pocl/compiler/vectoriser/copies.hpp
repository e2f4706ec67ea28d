// Writes memset and memcpy as loads and stores, which vector code can do for all lanes at once.
#pragma once

#include <llvm/IR/Function.h>

namespace clbootstrap {

// Turns each long copy or fill of a private variable into a loop.
void expand_long_copies(llvm::Function& function);
// Turns each short copy or fill into accesses to one vector.
void expand_short_copies(llvm::Function& function);

}  // namespace clbootstrap
