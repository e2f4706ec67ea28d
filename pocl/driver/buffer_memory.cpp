#include "buffer_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>

#include "resource_limits.h"

namespace clb_buffers {
namespace {

// Below this, malloc reuses memory well enough.
constexpr size_t kMinMapped = size_t{256} << 10;
// A mapping starts and ends at a multiple of this size, and its buffer starts within the first unit.
constexpr size_t kUnit = size_t{64} << 10;
constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kMaxKept = size_t{128} << 20;
constexpr size_t kShareOfMemoryKept = 32;

size_t round_up(size_t size, size_t step) {
  return (size + step - 1) / step * step;
}

// Rounds up by at most an eighth, so that buffers of nearly the same size can reuse each other's mapping.
size_t mapped_length(size_t size) {
  constexpr size_t kSteps = 16;
  size_t step = kUnit;
  while (step < kHugePage && step * kSteps < size) step *= 2;
  return round_up(size + kUnit, step);
}

char* map(size_t length) {
  const size_t alignment = length >= kHugePage ? kHugePage : kUnit;
  void* mapped =
      mmap(nullptr, length + alignment, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  // Keep the highest aligned part, which Linux can merge with the previous mapping.
  const size_t above = reinterpret_cast<uintptr_t>(mapped) % alignment;
  char* start = static_cast<char*>(mapped) + alignment - above;
  munmap(mapped, alignment - above);
  if (above > 0) munmap(start + length, above);
  return start;
}

char* mapping_of(void* buffer) {
  return static_cast<char*>(buffer) - reinterpret_cast<uintptr_t>(buffer) % kUnit;
}

// Holds freed mappings for reuse. It is lock-free, because a fork could leave a lock held.
class FreeList {
 public:
  char* take(size_t length) {
    for (auto& slot : slots_) {
      char* spare = slot.load();
      if (length_of(spare) != length || !slot.compare_exchange_strong(spare, nullptr)) continue;
      bytes_ -= length;
      return start_of(spare);
    }
    return nullptr;
  }

  bool keep(char* start, size_t length) {
    static const size_t most = std::min<uint64_t>(kMaxKept, clb_allowed_memory() / kShareOfMemoryKept);
    if (length > most / 3) return false;
    bytes_ += length;
    shrink_to(most);
    char* spare = start + length / kUnit;
    for (auto& slot : slots_) {
      if (char* empty = nullptr; slot.compare_exchange_strong(empty, spare)) return true;
    }
    replace_next(spare);
    return true;
  }

  void shrink_to(size_t most) {
    for (size_t tries = 0; tries < slots_.size() && bytes_ > most; ++tries) replace_next(nullptr);
  }

 private:
  // A slot is a tagged pointer: its low bits hold the mapping's length in units.
  static_assert(kMaxKept / kUnit < kUnit);
  static size_t length_of(const char* spare) { return reinterpret_cast<uintptr_t>(spare) % kUnit * kUnit; }
  static char* start_of(char* spare) { return spare - length_of(spare) / kUnit; }

  void replace_next(char* spare) {
    char* old = slots_[next_++ % slots_.size()].exchange(spare);
    if (old == nullptr) return;
    munmap(start_of(old), length_of(old));
    bytes_ -= length_of(old);
  }

  std::array<std::atomic<char*>, 32> slots_{};
  std::atomic<size_t> next_{0};
  std::atomic<size_t> bytes_{0};
};

FreeList free_list;

// Staggers the start addresses. Buffers that all began at the start of a huge page would compete for the same
// cache sets.
size_t next_offset(size_t alignment) {
  constexpr size_t kStride = 4096 + 640;
  constexpr size_t kOffsets = 6;
  static std::atomic<size_t> count{0};
  return round_up((count++ % kOffsets + 1) * kStride, alignment);
}

}  // namespace
}  // namespace clb_buffers

void* clb_allocate_buffer(size_t alignment, size_t size) {
  using namespace clb_buffers;
  if (size < kMinMapped) return std::aligned_alloc(alignment, round_up(size, alignment));
  if (size > SIZE_MAX / 2) return nullptr;
  const size_t length = mapped_length(size);
  char* start = free_list.take(length);
  if (start == nullptr) start = map(length);
  if (start == nullptr) {
    free_list.shrink_to(0);
    start = map(length);
  }
  return start != nullptr ? start + next_offset(alignment) : nullptr;
}

void clb_expect_dense_use(void* memory, size_t size) {
  using namespace clb_buffers;
  if (size >= kMinMapped && mapped_length(size) >= kHugePage)
    madvise(mapping_of(memory), mapped_length(size), MADV_HUGEPAGE);
}

void clb_free_buffer(void* memory, size_t size) {
  using namespace clb_buffers;
  if (size < kMinMapped) return std::free(memory);
  char* start = mapping_of(memory);
  if (!free_list.keep(start, mapped_length(size))) munmap(start, mapped_length(size));
}
