// Tells gdb and perf of a kernel that was linked in memory.
#pragma once

#include <llvm/Object/ObjectFile.h>

#include <cstdint>

namespace clb_kernel_symbols {

// As gdb's manual has it, under "JIT Compilation Interface".
struct Entry {
  Entry *next, *previous;
  const char* object;
  uint64_t size;
};

class Announcement {
 public:
  // Its sections must have the addresses that they were loaded at.
  explicit Announcement(llvm::object::OwningBinary<llvm::object::ObjectFile> object);
  Announcement(const Announcement&) = delete;
  Announcement& operator=(const Announcement&) = delete;
  ~Announcement();

 private:
  std::unique_ptr<llvm::MemoryBuffer> bytes_;
  Entry entry_{};
};

}  // namespace clb_kernel_symbols
