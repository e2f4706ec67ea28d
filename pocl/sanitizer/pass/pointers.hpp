// Tracks each pointer's provenance: the object that it was derived from, and its offset there. An access far
// outside that object is therefore caught even if it lands in another object.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <array>

#include "calls.hpp"

namespace clbootstrap::sanitizer {

struct Pointer {
  // These are the fields of Object in interface.hpp.
  enum Field { kOffset, kSize, kWritableSize, kShadow, kNumber, kChecksRaces, kIsGlobal, kFields };
  // All are null if the pointer is the runtime's own, and needs no check.
  std::array<llvm::Value*, kFields> fields{};
  // The argument or variable that the pointer is based on, if there is only one.
  llvm::Value* root = nullptr;

  llvm::Value* operator[](Field field) const { return fields[field]; }
  bool is_checked() const { return fields[kSize] != nullptr; }
};

class Pointers {
 public:
  Pointers(llvm::Function& kernel, Description& description, RuntimeCalls& calls, unsigned checks);

  // Call this for each instruction that yields a pointer, after its operands. The builder must be positioned
  // after it.
  void follow(llvm::Instruction& instruction, llvm::IRBuilder<>& builder);
  // Call this once all pointers have been followed.
  void finish();

  Pointer of(llvm::Value* pointer);

 private:
  Pointer of_constant(llvm::Constant& pointer);
  Pointer of_variable(llvm::AllocaInst& variable, llvm::IRBuilder<>& builder);
  Pointer of_fixed_size(llvm::Value& root, uint32_t number, uint64_t size, bool is_writable);
  Pointer read_object(llvm::IRBuilder<>& builder, llvm::Value* object);
  Pointer look_up(llvm::IRBuilder<>& builder, llvm::Value* pointer);
  Pointer of_phi_or_select(llvm::Instruction& choice, llvm::IRBuilder<>& builder);
  Pointer checked(llvm::Value* pointer);
  void find_written_arguments();

  llvm::Function& kernel_;
  const llvm::DataLayout& layout_;
  Description& description_;
  RuntimeCalls& calls_;
  const unsigned checks_;
  llvm::IRBuilder<> entry_;
  llvm::DenseMap<llvm::Value*, Pointer> known_;
  std::vector<llvm::PHINode*> phis_;
  std::vector<std::pair<uint32_t, llvm::Value*>> local_objects_;
  std::vector<llvm::WeakTrackingVH> lookups_;
};

}  // namespace clbootstrap::sanitizer
