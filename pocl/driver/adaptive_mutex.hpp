#pragma once

#include "event_count.hpp"

namespace clb_driver {

// A mutex that spins before it sleeps. It suits short critical sections, which nearly always end before a
// thread could fall asleep.
class AdaptiveMutex {
 public:
  void lock() {
    while (!spin_until(std::chrono::microseconds(20),
                       [&] { return !held_.load(std::memory_order_relaxed) && !held_.exchange(true); }))
      freed_.wait_unless([&] { return !held_.load(); });
  }
  void unlock() {
    held_.store(false, std::memory_order_release);
    freed_.notify(1);
  }

 private:
  std::atomic<bool> held_{false};
  EventCount freed_;
};

}  // namespace clb_driver
