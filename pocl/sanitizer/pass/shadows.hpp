// Keeps beside each value a shadow of the same shape, with a bit set for each bit that comes from
// uninitialised memory. Computing with such a value is no fault. It is one once the value decides a branch or
// an address, or leaves the kernel.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "calls.hpp"

namespace clbootstrap::sanitizer {

struct Shadow {
  llvm::Value* bits = nullptr;
  // The number of an object that the bits came from.
  llvm::Value* origin = nullptr;

  bool is_clean() const {
    return llvm::isa<llvm::Constant>(bits) && llvm::cast<llvm::Constant>(bits)->isNullValue();
  }
};

class Shadows {
 public:
  Shadows(llvm::Function& kernel, Description& description, Calls& calls);

  Shadow of(llvm::Value* value) const;
  void set(llvm::Value* value, Shadow shadow) { known_[value] = shadow; }
  llvm::Type* type_for(llvm::Type* type) const;

  // Each instruction that does not touch memory, after those that it uses. `in_memory` are the shadows of the
  // arguments that a call takes by way of memory.
  void follow(llvm::Instruction& instruction, llvm::IRBuilder<>& builder,
              llvm::ArrayRef<Shadow> in_memory = {});
  // Once all have been followed.
  void finish();

  // Adds a report for when any bit is set, and `condition` holds. That may be null.
  void check(llvm::IRBuilder<>& builder, Shadow shadow, SiteKind use, const llvm::Instruction& place,
             llvm::Value* condition = nullptr);
  // The bits of both, which have one type.
  Shadow either(llvm::IRBuilder<>& builder, Shadow first, Shadow second);
  // All of a lane is set if any of that lane is, or, for values of other shapes, if any at all is.
  Shadow spread(llvm::IRBuilder<>& builder, Shadow shadow, llvm::Type* type);

 private:
  llvm::Value* origin_of_either(llvm::IRBuilder<>& builder, Shadow first, Shadow second);
  Shadow of_operands(llvm::Instruction& instruction, llvm::IRBuilder<>& builder,
                     llvm::ArrayRef<Shadow> in_memory);
  Shadow of_arithmetic(llvm::BinaryOperator& operation, llvm::IRBuilder<>& builder);
  Shadow of_rearrangement(llvm::Instruction& instruction, llvm::IRBuilder<>& builder);
  Shadow of_select(llvm::Instruction& choice, llvm::IRBuilder<>& builder);
  void follow_call(llvm::CallInst& call, llvm::IRBuilder<>& builder, llvm::ArrayRef<Shadow> in_memory);

  const llvm::DataLayout& layout_;
  Description& description_;
  Calls& calls_;
  llvm::DenseMap<llvm::Value*, Shadow> known_;
  std::vector<llvm::PHINode*> phis_;
  std::vector<llvm::Instruction*> unset_;
};

}  // namespace clbootstrap::sanitizer
