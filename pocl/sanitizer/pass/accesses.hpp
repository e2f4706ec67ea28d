// Checks each access to memory, and keeps a bad one from being carried out: it is turned to spare memory, so
// that the access itself needs no branch, and vector code no mask.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include "pointers.hpp"
#include "shadows.hpp"

namespace clbootstrap::sanitizer {

class Accesses {
 public:
  // `shadows` is null unless uninitialised values are looked for.
  Accesses(llvm::Function& kernel, Description& description, Calls& calls, Pointers& pointers,
           Shadows* shadows);

  // False if the instruction does not touch memory. The builder is in front of it.
  bool check(llvm::Instruction& instruction, llvm::IRBuilder<>& builder);
  // Where a variable's life begins.
  void mark_as_unset(llvm::AllocaInst& variable, llvm::IRBuilder<>& builder);
  // Of the arguments that a builtin takes by way of memory.
  llvm::SmallVector<Shadow, 2> shadows_in_memory(llvm::CallInst& call, llvm::IRBuilder<>& builder);
  // Once all have been checked.
  void finish();

 private:
  struct Access {
    llvm::Instruction& instruction;
    Pointer pointer;
    SiteKind kind;
    llvm::Value* size;
    llvm::Value* is_good;
  };

  Access check_bounds(llvm::IRBuilder<>& builder, llvm::Instruction& instruction, unsigned operand,
                      SiteKind kind, llvm::Value* size);
  llvm::Value* turned_aside(llvm::IRBuilder<>& builder, const Access& access, llvm::Value* start,
                            llvm::Value* address);
  void watch(llvm::IRBuilder<>& builder, const Access& access, llvm::Value* written);
  llvm::Value* shadow_address(llvm::IRBuilder<>& builder, const Access& access);
  void if_it_has_a_shadow(const Access& access, llvm::Instruction* instruction);
  Shadow load_shadow(llvm::IRBuilder<>& builder, const Access& access, llvm::Type* type);
  void store_shadow(llvm::IRBuilder<>& builder, const Access& access, Shadow shadow, Shadow result);
  void check_single(llvm::Instruction& instruction, llvm::IRBuilder<>& builder);
  void follow_shadow(llvm::IRBuilder<>& builder, const Access& access, llvm::Type* type,
                     llvm::Value* written);
  void check_block(llvm::MemIntrinsic& instruction, llvm::IRBuilder<>& builder);
  llvm::GlobalVariable* spare_memory(bool is_written);

  llvm::Module& module_;
  const llvm::DataLayout& layout_;
  Description& description_;
  Calls& calls_;
  Pointers& pointers_;
  Shadows* shadows_;
  // The size that a variable needs with the spare memory behind it.
  llvm::MapVector<llvm::AllocaInst*, uint64_t> grown_;
  std::vector<std::pair<llvm::Instruction*, llvm::Value*>> zero_if_bad_;
};

}  // namespace clbootstrap::sanitizer
