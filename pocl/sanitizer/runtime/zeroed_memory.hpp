// Zero-filled memory whose pages are committed only when they are written.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace clbootstrap::sanitizer {

template <typename Element>
class ZeroedMemory {
 public:
  // Throws std::bad_alloc.
  explicit ZeroedMemory(size_t count)
      : bytes_(count * sizeof(Element) + 1),
        start_(mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                    0)) {
    if (start_ == MAP_FAILED) throw std::bad_alloc();
  }
  ZeroedMemory(const ZeroedMemory&) = delete;
  ZeroedMemory& operator=(const ZeroedMemory&) = delete;
  ~ZeroedMemory() { munmap(start_, bytes_); }

  Element* data() const { return static_cast<Element*>(start_); }
  void clear() { madvise(start_, bytes_, MADV_DONTNEED); }
  void expect_dense_use() { madvise(start_, bytes_, MADV_HUGEPAGE); }

 private:
  size_t bytes_;
  void* start_;
};

}  // namespace clbootstrap::sanitizer
