// The worker pool's private state, which worker_pool.cpp and worker_pool_fork.cpp share.
#pragma once

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <vector>

#include "adaptive_mutex.hpp"
#include "event_count.hpp"
#include "ready_commands.hpp"
#include "work_stealing.hpp"
#include "worker_pool.h"

namespace clb_driver {

using namespace std::chrono_literals;

constexpr auto kHostSpinTime = 50us;
// How long to wait for a worker that is only cleaning up.
constexpr auto kCleanupTimeout = 100ms;

// One call of clb_pool_parallel_for.
struct ParallelJob {
  WorkStealingRanges ranges;
  clb_units units;
  void* job;
  void (*work)(void*, clb_job_cursor*);
  void (*done)(void*);
  // Other workers may still join.
  bool open = true;
  std::atomic<unsigned> workers{1};
};

struct alignas(kCacheLine) Worker {
  std::atomic<bool> busy{false};
  std::atomic<const void*> ending_event{nullptr};
  std::atomic<const void*> ending_queue{nullptr};

  alignas(kCacheLine) unsigned index = 0;
  pthread_t thread{};
  void* scratch = nullptr;
  // The command that this worker runs next, without going through the queue.
  Command successor;
  // A bit for each element of Pool::work_done that this worker must notify when its task ends.
  uint32_t pending_wakeups = 0;
};

// The pool's state. A forked child abandons it, and starts with a new one.
struct Pool {
  std::mutex starting;
  std::vector<Worker> workers;
  std::atomic<unsigned> size{0};
  std::atomic<bool> stopping{false};
  // A waiting host thread uses this Worker to run a command inline. Only one thread can do so at a time.
  Worker host_worker;
  std::atomic<bool> host_worker_taken{false};

  AdaptiveMutex lock;
  ReadyCommands commands;
  std::vector<ParallelJob*> jobs;
  // `waiting` counts the queued commands and open jobs. The next two only grow: they count the inline
  // candidates, and all other work, ever queued.
  alignas(kCacheLine) std::atomic<size_t> waiting{0};
  std::atomic<size_t> inline_posted{0};
  alignas(kCacheLine) std::atomic<size_t> posted{0};
  alignas(kCacheLine) std::atomic<unsigned> spinning_workers{0};
  // The number of parallel jobs that occupy every CPU. A host thread does not spin while there is one.
  alignas(kCacheLine) std::atomic<unsigned> jobs_on_all_cpus{0};
  // The CPUs on which a host thread and a worker last ran. Spinning for a thread on the same CPU would only
  // keep it from running.
  std::atomic<int> host_cpu{-1};
  std::atomic<int> worker_cpu{-1};
  EventCount work_ready;
  // Host threads sleep on these. The address of the awaited object selects one.
  std::array<EventCount, 31> work_done;
};

inline clb_pool_settings settings;
inline std::atomic<unsigned> threads_in_compiler{0};
// Never destroyed, since workers outlive the program's static objects.
inline Pool* pool = nullptr;
inline thread_local Worker* this_worker = nullptr;

template <typename Test>
bool any_worker(Test test) {
  const unsigned size = pool->size;
  return size > 0 &&
         (test(pool->host_worker) || std::any_of(pool->workers.begin(), pool->workers.begin() + size, test));
}

template <typename Test>
void wait_while_any_worker(Test test, bool for_ever) {
  if (spin_until(kHostSpinTime, [&] { return !any_worker(test); })) return;
  const auto end = std::chrono::steady_clock::now() + kCleanupTimeout;
  while (any_worker(test) && (for_ever || std::chrono::steady_clock::now() < end)) usleep(50);
}

// Returns false if pthread_atfork fails.
bool install_fork_handlers();

}  // namespace clb_driver
