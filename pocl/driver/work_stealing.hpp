// Distributes the indices from 0 to a count among threads, with work stealing. Each thread starts on its own
// slice, so that it finds the same data in its cache in launch after launch, and then steals from the other
// slices. The ranges get smaller as a slice runs out.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <vector>

#include "event_count.hpp"

namespace clb_driver {

class WorkStealingRanges {
 public:
  struct Cursor {
    unsigned slice = 0;
    unsigned emptied = 0;
  };

  WorkStealingRanges(std::size_t count, unsigned slices) : slices_(slices) {
    std::size_t next = 0;
    for (unsigned i = 0; i < slices; ++i) {
      slices_[i].next.store(next, std::memory_order_relaxed);
      slices_[i].end = next += count / slices + (i < count % slices ? 1 : 0);
    }
  }

  unsigned slices() const { return slices_.size(); }

  bool take(Cursor& position, std::size_t& begin, std::size_t& end) {
    constexpr std::size_t kRangesPerRemainder = 8;
    for (; position.emptied < slices_.size(); ++position.emptied) {
      Slice& slice = slices_[(position.slice + position.emptied) % slices_.size()];
      begin = slice.next.load(std::memory_order_relaxed);
      while (begin < slice.end) {
        end = begin + std::max<std::size_t>((slice.end - begin) / kRangesPerRemainder, 1);
        if (slice.next.compare_exchange_weak(begin, end, std::memory_order_relaxed)) return true;
      }
    }
    return false;
  }

 private:
  struct alignas(kCacheLine) Slice {
    std::atomic<std::size_t> next{0};
    std::size_t end = 0;
  };

  std::vector<Slice> slices_;
};

}  // namespace clb_driver
