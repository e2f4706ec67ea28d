// Addresses that are one start for all lanes, and an index that differs between them.
#pragma once

#include "shapes.hpp"

namespace clbootstrap {

struct VaryingIndex {
  // Of 64 bits. Null if the address has another form.
  const llvm::Use* use = nullptr;
  // In bytes.
  uint64_t scale = 0;
};

VaryingIndex varying_index(const llvm::Value* address, const Shapes& shapes);

// The stride of an address whose shape has one. Otherwise what it often is, as in "id * step" or where a loop
// has mirrored some lanes' index; or 0. No result may depend on that.
int64_t guessed_stride(const llvm::Value* address, const Shapes& shapes);

}  // namespace clbootstrap
