// Registers a kernel that was linked in memory with gdb and perf.
#pragma once

#include <llvm/Object/ObjectFile.h>

#include <cstdint>

namespace clb_kernel_symbols {

// This is jit_code_entry from gdb's manual, under "JIT Compilation Interface".
struct Entry {
  Entry *next, *previous;
  const char* object;
  uint64_t size;
};

class JitRegistration {
 public:
  // The object's sections must have their load addresses.
  explicit JitRegistration(llvm::object::OwningBinary<llvm::object::ObjectFile> object);
  JitRegistration(const JitRegistration&) = delete;
  JitRegistration& operator=(const JitRegistration&) = delete;
  ~JitRegistration();

 private:
  std::unique_ptr<llvm::MemoryBuffer> bytes_;
  Entry entry_{};
};

}  // namespace clb_kernel_symbols
