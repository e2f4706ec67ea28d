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

// All that is done through a pointer, and through those derived from it.
struct PointerUses {
  llvm::SmallVector<llvm::Instruction*, 8> accesses;
  llvm::SmallVector<llvm::Instruction*, 2> lifetime_markers;
  bool written = false;
  // It was lost from sight, so any instruction may read or write through it.
  bool escapes = false;
};
PointerUses uses_of(llvm::Value& pointer);

// Of an alloca of fixed size, up to a multiple of its alignment.
uint64_t bytes_of(const llvm::AllocaInst& variable);
// Of the function's own allocas of fixed size.
uint64_t frame_bytes(const llvm::Function& function);

}  // namespace clbootstrap
