// Propagates shadow values, as MemorySanitizer does. Each value has a shadow of the same shape, with a bit
// set for each uninitialised bit. Computing with such a value is not an error. It is reported once it decides
// a branch or an address, or leaves the kernel.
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
  Shadows(llvm::Function& kernel, Description& description, RuntimeCalls& calls);

  Shadow of(llvm::Value* value) const;
  void set(llvm::Value* value, Shadow shadow) { known_[value] = shadow; }
  llvm::Type* type_for(llvm::Type* type) const;

  // Call this for each instruction that does not access memory, after its operands. `in_memory` holds the
  // shadows of a call's byval arguments.
  void follow(llvm::Instruction& instruction, llvm::IRBuilder<>& builder,
              llvm::ArrayRef<Shadow> in_memory = {});
  // Call this once all instructions have been followed.
  void finish();

  // Emits a report that fires if any shadow bit is set and `condition` holds. `condition` may be null.
  void check(llvm::IRBuilder<>& builder, Shadow shadow, SiteKind use, const llvm::Instruction& place,
             llvm::Value* condition = nullptr);
  // Returns the union of two shadows of the same type.
  Shadow combine(llvm::IRBuilder<>& builder, Shadow first, Shadow second);
  // Sets all bits of each lane in which any bit is set. If `type` has another shape, any set bit sets all
  // bits of the result.
  Shadow smear(llvm::IRBuilder<>& builder, Shadow shadow, llvm::Type* type);

 private:
  llvm::Value* combined_origin(llvm::IRBuilder<>& builder, Shadow first, Shadow second);
  Shadow of_operands(llvm::Instruction& instruction, llvm::IRBuilder<>& builder,
                     llvm::ArrayRef<Shadow> in_memory);
  Shadow of_arithmetic(llvm::BinaryOperator& operation, llvm::IRBuilder<>& builder);
  Shadow of_rearrangement(llvm::Instruction& instruction, llvm::IRBuilder<>& builder);
  Shadow of_select(llvm::Instruction& choice, llvm::IRBuilder<>& builder);
  void follow_call(llvm::CallInst& call, llvm::IRBuilder<>& builder, llvm::ArrayRef<Shadow> in_memory);

  const llvm::DataLayout& layout_;
  Description& description_;
  RuntimeCalls& calls_;
  llvm::DenseMap<llvm::Value*, Shadow> known_;
  std::vector<llvm::PHINode*> phis_;
  std::vector<llvm::Instruction*> unset_;
};

}  // namespace clbootstrap::sanitizer
