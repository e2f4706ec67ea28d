// Replaces global variables with addresses that are known only at run time, even inside constant expressions.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/IRBuilder.h>

namespace clbootstrap {

// Collects the variable and all constants that refer to it. It does not look through other variables'
// initialisers.
void add_constants_that_use(llvm::Constant& variable, llvm::SmallPtrSetImpl<llvm::Constant*>& found);

class VariableReplacer {
 public:
  // What replaces a constant is computed at `entry`, which must come before every use.
  explicit VariableReplacer(llvm::IRBuilder<>& entry) : entry_(entry) {}

  void add(llvm::GlobalVariable& variable, llvm::Value* address);
  void replace_in(llvm::Function& function);

 private:
  llvm::Value* replacement_for(llvm::Constant& constant);

  llvm::IRBuilder<>& entry_;
  llvm::SmallPtrSet<llvm::Constant*, 16> affected_;
  llvm::DenseMap<llvm::Constant*, llvm::Value*> replacements_;
};

}  // namespace clbootstrap
