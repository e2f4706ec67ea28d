// Spin-waiting and futex waiting for the runtime's threads. Waking a thread takes many times as long as a
// short kernel, so a waiter spins briefly before it sleeps.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdint>

namespace clb_driver {

constexpr std::size_t kCacheLine = 64;

// Returns whether the condition became true in time. It does not yield, because on a busy machine that gives
// away a whole time slice.
template <typename Condition>
bool spin_until(std::chrono::microseconds timeout, Condition condition) {
  constexpr unsigned kPollsPerClockReading = 32;
  if (condition()) return true;
  const auto end = std::chrono::steady_clock::now() + timeout;
  for (unsigned polls = 1; !condition(); ++polls) {
    if (polls % kPollsPerClockReading == 0 && std::chrono::steady_clock::now() > end) return false;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    // Most cores take `yield` for a no-op.
    asm volatile("isb");
#endif
  }
  return true;
}

// An event count: like a condition variable, but it needs no mutex, and notify() makes no system call while
// nobody sleeps.
class alignas(kCacheLine) EventCount {
 public:
  template <typename Condition>
  void wait_unless(Condition condition) {
    const std::uint32_t epoch = epoch_.load();
    ++sleepers_;
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (!condition()) syscall(SYS_futex, &epoch_, FUTEX_WAIT_PRIVATE, epoch, nullptr);
    --sleepers_;
  }

  // Call this after making the condition true.
  void notify(int threads = INT32_MAX) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (sleepers_.load() == 0) return;
    ++epoch_;
    syscall(SYS_futex, &epoch_, FUTEX_WAKE_PRIVATE, threads);
  }

 private:
  std::atomic<std::uint32_t> epoch_{0};
  std::atomic<int> sleepers_{0};
};

}  // namespace clb_driver
