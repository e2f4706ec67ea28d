// Follows each pointer back to the object that it came from, and keeps its offset there beside it. So an
// access far outside that object is noticed even if it lands in another.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <array>

#include "calls.hpp"

namespace clbootstrap::sanitizer {

struct Pointer {
  // As in Object.
  enum Field { kOffset, kSize, kWritableSize, kShadow, kNumber, kIsWatched, kIsGlobal, kFields };
  // All are null if the pointer is the runtime's own, and needs no check.
  std::array<llvm::Value*, kFields> fields{};
  // The argument or variable, if it can be only one.
  llvm::Value* root = nullptr;

  llvm::Value* operator[](Field field) const { return fields[field]; }
  bool is_checked() const { return fields[kSize] != nullptr; }
};

class Pointers {
 public:
  Pointers(llvm::Function& kernel, Description& description, Calls& calls, unsigned checks);

  // Each instruction that gives a pointer, after those that it uses. The builder is behind it.
  void follow(llvm::Instruction& instruction, llvm::IRBuilder<>& builder);
  // Once all have been followed.
  void finish();

  Pointer of(llvm::Value* pointer);

 private:
  Pointer of_constant(llvm::Constant& pointer);
  Pointer of_variable(llvm::AllocaInst& variable, llvm::IRBuilder<>& builder);
  Pointer of_fixed_size(llvm::Value& root, uint32_t number, uint64_t size, bool is_writable);
  Pointer read_object(llvm::IRBuilder<>& builder, llvm::Value* object);
  Pointer look_up(llvm::IRBuilder<>& builder, llvm::Value* pointer);
  Pointer of_choice(llvm::Instruction& choice, llvm::IRBuilder<>& builder);
  Pointer checked(llvm::Value* pointer);
  void find_written_arguments();

  llvm::Function& kernel_;
  const llvm::DataLayout& layout_;
  Description& description_;
  Calls& calls_;
  const unsigned checks_;
  llvm::IRBuilder<> entry_;
  llvm::DenseMap<llvm::Value*, Pointer> known_;
  std::vector<llvm::PHINode*> phis_;
  std::vector<std::pair<uint32_t, llvm::Value*>> local_objects_;
  std::vector<llvm::WeakTrackingVH> lookups_;
};

}  // namespace clbootstrap::sanitizer
