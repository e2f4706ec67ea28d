// Deals the numbers from 0 to a count to several threads. Each starts on a slice of its own, so that it meets
// the same data in launch after launch, and then helps with the others'. Ranges shrink as a slice runs out.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <vector>

#include "doorbell.hpp"

namespace clb_driver {

class Ranges {
 public:
  struct Taker {
    unsigned slice = 0;
    unsigned emptied = 0;
  };

  Ranges(std::size_t count, unsigned slices) : slices_(slices) {
    std::size_t next = 0;
    for (unsigned i = 0; i < slices; ++i) {
      slices_[i].next.store(next, std::memory_order_relaxed);
      slices_[i].end = next += count / slices + (i < count % slices ? 1 : 0);
    }
  }

  unsigned slices() const { return slices_.size(); }

  bool take(Taker& taker, std::size_t& begin, std::size_t& end) {
    constexpr std::size_t kRangesInWhatIsLeft = 8;
    for (; taker.emptied < slices_.size(); ++taker.emptied) {
      Slice& slice = slices_[(taker.slice + taker.emptied) % slices_.size()];
      begin = slice.next.load(std::memory_order_relaxed);
      while (begin < slice.end) {
        end = begin + std::max<std::size_t>((slice.end - begin) / kRangesInWhatIsLeft, 1);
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
