// Emits an instrumented kernel's calls to the sanitizer's runtime, and the branches around them.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "description.hpp"

namespace clbootstrap::sanitizer {

class RuntimeCalls {
 public:
  RuntimeCalls(llvm::Function& kernel, Description& description);

  // These emit calls to the functions of Context. `rest` holds the parameters after `item`.
  llvm::Instruction* bad_access(llvm::IRBuilder<>& builder, uint32_t site, llvm::ArrayRef<llvm::Value*> rest);
  llvm::Instruction* access(llvm::IRBuilder<>& builder, uint32_t site, llvm::ArrayRef<llvm::Value*> rest);
  llvm::Instruction* copied(llvm::IRBuilder<>& builder, uint32_t site, llvm::ArrayRef<llvm::Value*> rest);
  llvm::Instruction* uninitialised(llvm::IRBuilder<>& builder, uint32_t site, llvm::Value* object);
  void after_barrier(llvm::IRBuilder<>& builder, SiteKind kind, const llvm::Instruction& place,
                     llvm::Value* fences);
  void fence(llvm::IRBuilder<>& builder);
  void local_address(llvm::IRBuilder<>& builder, uint32_t object, llvm::Value* address);
  llvm::Value* look_up(llvm::IRBuilder<>& builder, llvm::Value* address);
  llvm::Value* address_of_object(llvm::IRBuilder<>& builder, uint32_t object);

  // Makes the instruction run only if `condition` holds, and give zero otherwise. The branch is added only by
  // add_branches(), so that no block is split while the pass walks the kernel.
  void only_if(llvm::Value* condition, llvm::Instruction* instruction, bool is_unlikely);
  void add_branches();

 private:
  struct Guard {
    llvm::WeakTrackingVH condition;
    llvm::Instruction* instruction;
    bool is_unlikely;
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
