// How the runtime's threads wait for each other. Waking a thread takes many times as long as a short kernel,
// so a waiter first watches for a moment.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdint>

namespace clb_driver {

constexpr std::size_t kCacheLine = 64;

// It does not yield: on a busy machine that would give a whole time slice away.
template <typename Condition>
bool watch_for(std::chrono::microseconds patience, Condition condition) {
  constexpr unsigned kLooksPerClockReading = 32;
  if (condition()) return true;
  const auto end = std::chrono::steady_clock::now() + patience;
  for (unsigned look = 1; !condition(); ++look) {
    if (look % kLooksPerClockReading == 0 && std::chrono::steady_clock::now() > end) return false;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    // Most cores take `yield` for a no-op.
    asm volatile("isb");
#endif
  }
  return true;
}

// Unlike a condition variable it has no lock, and ringing costs next to nothing while nobody sleeps.
class alignas(kCacheLine) Doorbell {
 public:
  template <typename Condition>
  void sleep_unless(Condition condition) {
    const std::uint32_t heard = rings_.load();
    ++sleepers_;
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (!condition()) syscall(SYS_futex, &rings_, FUTEX_WAIT_PRIVATE, heard, nullptr);
    --sleepers_;
  }

  // To be called once the condition holds.
  void ring(int threads = INT32_MAX) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (sleepers_.load() == 0) return;
    ++rings_;
    syscall(SYS_futex, &rings_, FUTEX_WAKE_PRIVATE, threads);
  }

 private:
  std::atomic<std::uint32_t> rings_{0};
  std::atomic<int> sleepers_{0};
};

}  // namespace clb_driver
