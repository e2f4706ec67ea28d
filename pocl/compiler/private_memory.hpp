// What a kernel does with its private variables, and how much room they take.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>

namespace llvm {
class AllocaInst;
class Function;
class Instruction;
class Value;
}  // namespace llvm

namespace clbootstrap {

// All uses of a pointer, and of the pointers derived from it.
struct PointerUses {
  llvm::SmallVector<llvm::Instruction*, 8> accesses;
  llvm::SmallVector<llvm::Instruction*, 2> lifetime_markers;
  bool written = false;
  // The pointer escapes, so any instruction may read or write through it.
  bool escapes = false;
};
PointerUses uses_of(llvm::Value& pointer);

// Returns the size of a fixed-size alloca, rounded up to its alignment.
uint64_t bytes_of(const llvm::AllocaInst& variable);
// Returns the total size of the function's own fixed-size allocas.
uint64_t frame_bytes(const llvm::Function& function);

}  // namespace clbootstrap
