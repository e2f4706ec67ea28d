// Analyses addresses of the form uniform base + varying index * scale.
#pragma once

#include "shapes.hpp"

namespace clbootstrap {

struct VaryingIndex {
  // The 64-bit index, or null if the address has another form.
  const llvm::Use* use = nullptr;
  // In bytes.
  uint64_t scale = 0;
};

VaryingIndex varying_index(const llvm::Value* address, const Shapes& shapes);

// Returns the address's stride if its shape has one. Otherwise returns a guess, as for "id * step" or an
// index that a loop has mirrored in some lanes, or 0. A guess must be checked at run time before a result
// depends on it.
int64_t guessed_stride(const llvm::Value* address, const Shapes& shapes);

}  // namespace clbootstrap
