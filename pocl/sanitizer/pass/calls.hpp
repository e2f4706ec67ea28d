// Writes a checked kernel's calls of the run-time part, and the branches around them.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "description.hpp"

namespace clbootstrap::sanitizer {

class Calls {
 public:
  Calls(llvm::Function& kernel, Description& description);

  // These have the parameters of Context's functions, but for those that they can work out.
  llvm::Instruction* bad_access(llvm::IRBuilder<>& builder, uint32_t site, llvm::ArrayRef<llvm::Value*> rest);
  llvm::Instruction* access(llvm::IRBuilder<>& builder, uint32_t site, llvm::ArrayRef<llvm::Value*> rest);
  llvm::Instruction* copied(llvm::IRBuilder<>& builder, uint32_t site, llvm::ArrayRef<llvm::Value*> rest);
  llvm::Instruction* uninitialised(llvm::IRBuilder<>& builder, uint32_t site, llvm::Value* object);
  void passed(llvm::IRBuilder<>& builder, SiteKind kind, const llvm::Instruction& place, llvm::Value* fences);
  void fence(llvm::IRBuilder<>& builder);
  void place(llvm::IRBuilder<>& builder, uint32_t object, llvm::Value* address);
  llvm::Value* look_up(llvm::IRBuilder<>& builder, llvm::Value* address);
  llvm::Value* address_of_object(llvm::IRBuilder<>& builder, uint32_t object);

  // The instruction is to run only if `condition` holds, and otherwise to give zero. So that blocks stay
  // whole while the kernel is read, nothing happens until add_branches().
  void only_if(llvm::Value* condition, llvm::Instruction* instruction, bool is_seldom);
  void add_branches();

 private:
  struct Guard {
    llvm::WeakTrackingVH condition;
    llvm::Instruction* instruction;
    bool is_seldom;
  };

  llvm::Value* context(llvm::IRBuilder<>& builder);
  llvm::CallInst* call(llvm::IRBuilder<>& builder, size_t field, llvm::Type* result,
                       llvm::ArrayRef<llvm::Value*> arguments);
  llvm::CallInst* call_at(llvm::IRBuilder<>& builder, size_t field, uint32_t site,
                          llvm::ArrayRef<llvm::Value*> rest);

  llvm::Module& module_;
  Description& description_;
  std::vector<Guard> guards_;
};

}  // namespace clbootstrap::sanitizer
