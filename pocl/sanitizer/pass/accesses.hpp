// Instruments each memory access. An out-of-bounds access is redirected to dummy memory, so the access itself
// needs no branch, and vector code needs no mask.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include "pointers.hpp"
#include "shadows.hpp"

namespace clbootstrap::sanitizer {

class Accesses {
 public:
  // `shadows` is null unless the check for uninitialised values is on.
  Accesses(llvm::Function& kernel, Description& description, RuntimeCalls& calls, Pointers& pointers,
           Shadows* shadows);

  // Returns false if the instruction does not access memory. The builder must be positioned before it.
  bool check(llvm::Instruction& instruction, llvm::IRBuilder<>& builder);
  // Poisons the variable's shadow. Call it where the variable's lifetime starts.
  void mark_as_uninitialised(llvm::AllocaInst& variable, llvm::IRBuilder<>& builder);
  // Returns the shadows of a builtin's byval arguments.
  llvm::SmallVector<Shadow, 2> shadows_in_memory(llvm::CallInst& call, llvm::IRBuilder<>& builder);
  // Call this once all instructions have been checked.
  void finish();

 private:
  struct Access {
    llvm::Instruction& instruction;
    Pointer pointer;
    SiteKind kind;
    llvm::Value* size;
    llvm::Value* in_bounds;
  };

  Access check_bounds(llvm::IRBuilder<>& builder, llvm::Instruction& instruction, unsigned operand,
                      SiteKind kind, llvm::Value* size);
  llvm::Value* redirect_if_bad(llvm::IRBuilder<>& builder, const Access& access, llvm::Value* start,
                               llvm::Value* address);
  void check_for_races(llvm::IRBuilder<>& builder, const Access& access, llvm::Value* written);
  llvm::Value* shadow_address(llvm::IRBuilder<>& builder, const Access& access);
  void if_it_has_a_shadow(const Access& access, llvm::Instruction* instruction);
  Shadow load_shadow(llvm::IRBuilder<>& builder, const Access& access, llvm::Type* type);
  void store_shadow(llvm::IRBuilder<>& builder, const Access& access, Shadow shadow, Shadow result);
  void check_single(llvm::Instruction& instruction, llvm::IRBuilder<>& builder);
  void follow_shadow(llvm::IRBuilder<>& builder, const Access& access, llvm::Type* type,
                     llvm::Value* written);
  void check_mem_intrinsic(llvm::MemIntrinsic& instruction, llvm::IRBuilder<>& builder);
  llvm::GlobalVariable* dummy_memory(bool is_written);

  llvm::Module& module_;
  const llvm::DataLayout& layout_;
  Description& description_;
  RuntimeCalls& calls_;
  Pointers& pointers_;
  Shadows* shadows_;
  // The size that each variable needs with its dummy bytes appended.
  llvm::MapVector<llvm::AllocaInst*, uint64_t> grown_;
  std::vector<std::pair<llvm::Instruction*, llvm::Value*>> zero_if_bad_;
};

}  // namespace clbootstrap::sanitizer
