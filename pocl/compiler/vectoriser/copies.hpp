// Writes memset and memcpy as loads and stores, which vector code can do for all lanes at once.
#pragma once

#include <llvm/IR/Function.h>

namespace clbootstrap {

// Those of a private variable that are not short become loops.
void expand_long_copies(llvm::Function& function);
// Each becomes an access to one vector.
void expand_short_copies(llvm::Function& function);

}  // namespace clbootstrap
