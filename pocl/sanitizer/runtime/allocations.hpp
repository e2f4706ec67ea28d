// The registry of the process's buffers and SVM allocations, each with its shadow memory.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "races.hpp"
#include "sanitizer.h"
#include "zeroed_memory.hpp"

namespace clbootstrap::sanitizer {

class Allocation {
 public:
  Allocation(clb_allocation_kind kind, void* start, size_t size, bool is_written, bool is_read_only);

  // Returns the shadow of uninitialised bits, or null if all bytes are initialised. This and cells() may
  // throw std::bad_alloc.
  uint8_t* shadow();
  // Returns the race detector's shadow cells, for a launch whose groups are numbered from `first_group`.
  ShadowCell* cells(uint32_t first_group);

  void note_write(size_t offset, size_t bytes);

  const clb_allocation_kind kind;
  const uintptr_t start;
  const size_t size;
  const bool is_read_only;
  std::atomic<bool> is_released{false};

 private:
  std::mutex mutex_;
  std::optional<ZeroedMemory<uint8_t>> shadow_;
  // All bytes before this offset are initialised.
  size_t first_unwritten_;
  std::optional<ZeroedMemory<ShadowCell>> cells_;
  uint32_t latest_group_ = 0;
};

// Both return null if there is no such allocation.
std::shared_ptr<Allocation> allocation_of(const void* owner);
// An address one past the end counts too. Where one allocation ends and the next starts it is ambiguous, and
// the result is null.
std::shared_ptr<Allocation> allocation_at(uintptr_t address);

}  // namespace clbootstrap::sanitizer
