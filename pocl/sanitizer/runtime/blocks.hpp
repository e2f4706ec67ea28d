// The buffers and SVM allocations of the process, each with what the checks keep beside it.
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

class Block {
 public:
  Block(clb_block_kind kind, void* start, size_t size, bool is_written, bool is_read_only);

  // Null if all of it has been written. These two throw std::bad_alloc.
  uint8_t* shadow();
  // For a launch whose groups have the numbers from `first_group` on.
  Cell* cells(uint32_t first_group);

  void note_write(size_t offset, size_t bytes);

  const clb_block_kind kind;
  const uintptr_t start;
  const size_t size;
  const bool is_read_only;
  std::atomic<bool> is_released{false};

 private:
  std::mutex mutex_;
  std::optional<ZeroedMemory<uint8_t>> shadow_;
  // All before this has been written.
  size_t first_unwritten_;
  std::optional<ZeroedMemory<Cell>> cells_;
  uint32_t latest_group_ = 0;
};

// Both give null if there is none.
std::shared_ptr<Block> block_of(const void* owner);
// An address just behind a block counts too. So there is none where one block ends and the next starts.
std::shared_ptr<Block> block_at(uintptr_t address);

}  // namespace clbootstrap::sanitizer
