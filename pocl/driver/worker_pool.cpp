#include "worker_pool.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <cfenv>
#include <mutex>
#include <utility>

#include "resource_limits.h"
#include "worker_pool_state.hpp"
#include "worker_thread.hpp"

// If `ranges` is null, a single worker runs the whole loop, of which `left` indices remain.
struct clb_job_cursor {
  clb_driver::WorkStealingRanges* ranges;
  clb_driver::WorkStealingRanges::Cursor position;
  size_t left;
};

namespace clb_driver {
namespace {

constexpr uint64_t kBytesForCompiler = uint64_t{64} << 20;
constexpr uint64_t kUnlimitedAddressSpace = uint64_t{1} << 46;
constexpr auto kWorkerSpinTime = 100us;
constexpr auto kInlinePollInterval = 2us;

unsigned usable_cpus = 1;

void note_cpu(std::atomic<int>& place) {
  if (const int cpu = sched_getcpu(); place != cpu) place = cpu;
}

// With fewer workers than units, the units wrap around.
bool serves(const Worker& worker, clb_units units) {
  const unsigned size = pool->size;
  return units.count == 0 || (worker.index + size - units.first % size) % size < units.count;
}

unsigned workers_for(clb_units units) {
  return units.count == 0 ? pool->size.load() : std::min(units.count, pool->size.load());
}

void wake_workers(unsigned wanted, clb_units units) {
  if (workers_for(units) < pool->size) return pool->work_ready.notify();
  std::atomic_thread_fence(std::memory_order_seq_cst);
  const unsigned spinning_workers = pool->spinning_workers;
  if (wanted > spinning_workers) pool->work_ready.notify(static_cast<int>(wanted - spinning_workers));
}

template <typename List, typename Item>
void post(List& list, Item item, std::atomic<size_t>& count) {
  const std::lock_guard<AdaptiveMutex> guard(pool->lock);
  list.push_back(item);
  ++pool->waiting;
  ++count;
}

void work_on(ParallelJob& parallel, Worker& worker) {
  const unsigned size = pool->size;
  clb_job_cursor cursor{&parallel.ranges, {worker.index + size - parallel.units.first % size}, 0};
  parallel.work(parallel.job, &cursor);
  {
    const std::lock_guard<AdaptiveMutex> guard(pool->lock);
    if (parallel.open) {
      parallel.open = false;
      pool->jobs.erase(std::find(pool->jobs.begin(), pool->jobs.end(), &parallel));
      --pool->waiting;
    }
  }
  // The job may end before this worker is idle, and a fork right after that must wait for the worker.
  worker.ending_event.store(&parallel, std::memory_order_release);
  if (--parallel.workers > 0) return;
  worker.ending_event.store(nullptr, std::memory_order_release);
  if (parallel.ranges.slices() >= usable_cpus) --pool->jobs_on_all_cpus;
  parallel.done(parallel.job);
  delete &parallel;
}

// Host threads are woken only now, so that they do not have to wait for the clean-up too.
void finish_task(Worker& worker) {
  worker.ending_event.store(nullptr, std::memory_order_release);
  worker.ending_queue.store(nullptr, std::memory_order_release);
  for (uint32_t& wakeups = worker.pending_wakeups; wakeups != 0; wakeups &= wakeups - 1)
    pool->work_done[__builtin_ctz(wakeups)].notify();
}

bool run_a_task(Worker& worker) {
  if (pool->waiting == 0) return false;
  ParallelJob* parallel = nullptr;
  Command command;
  std::unique_lock<AdaptiveMutex> guard(pool->lock);
  const auto open = std::find_if(pool->jobs.begin(), pool->jobs.end(),
                                 [&](const ParallelJob* each) { return serves(worker, each->units); });
  if (open != pool->jobs.end()) {
    parallel = *open;
    ++parallel->workers;
    worker.busy.store(true, std::memory_order_relaxed);
  } else {
    const Command* ready = pool->commands.oldest([&](clb_units units) { return serves(worker, units); });
    if (ready == nullptr) return false;
    command = pool->commands.take(ready);
    worker.busy.store(true, std::memory_order_relaxed);
    --pool->waiting;
  }
  const bool more = !pool->commands.empty();
  guard.unlock();
  note_cpu(pool->worker_cpu);
  // Two submissions may each have relied on this worker's spinning, and so have woken nobody.
  if (more) wake_workers(1, {});

  parallel != nullptr ? work_on(*parallel, worker) : settings.run_command(command.command);
  while (worker.successor.command != nullptr) {
    finish_task(worker);
    settings.run_command(std::exchange(worker.successor, {}).command);
  }
  worker.busy.store(false, std::memory_order_release);
  finish_task(worker);
  return true;
}

// Returns false if there is no inline candidate that this host thread may run.
bool run_inline(const void* awaited) {
  Worker& host_worker = pool->host_worker;
  if (pool->waiting == 0 || this_worker != nullptr) return false;
  std::unique_lock<AdaptiveMutex> guard(pool->lock);
  if (pool->host_worker_taken || pool->commands.empty()) return false;
  const Command* first = pool->commands.oldest([](clb_units) { return true; });
  if (!first->is_inline_candidate || !settings.may_run_inline(first->command, awaited)) return false;
  const Command command = pool->commands.take(first);
  pool->host_worker_taken.store(true, std::memory_order_relaxed);
  host_worker.busy.store(true, std::memory_order_relaxed);
  --pool->waiting;
  guard.unlock();

  std::fenv_t host_modes;
  std::fegetenv(&host_modes);
  std::fesetenv(FE_DFL_ENV);
  this_worker = &host_worker;
  settings.run_command(command.command);
  this_worker = nullptr;
  std::fesetenv(&host_modes);
  host_worker.busy.store(false, std::memory_order_release);
  finish_task(host_worker);
  pool->host_worker_taken.store(false, std::memory_order_release);
  return true;
}

// Tells a spinning worker of an inline candidate that no host thread took. It polls rarely, because polling
// slows the submitting thread.
class InlinePoller {
 public:
  bool sees_unclaimed() {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_poll_) return false;
    next_poll_ = now + kInlinePollInterval;
    const size_t inline_posted = pool->inline_posted;
    return std::exchange(seen_, inline_posted) == inline_posted && inline_posted != before_ &&
           pool->waiting > 0;
  }

  bool any_posted() const { return pool->inline_posted != before_; }

 private:
  const size_t before_ = pool->inline_posted;
  size_t seen_ = before_;
  std::chrono::steady_clock::time_point next_poll_;
};

// Spins only while that leaves one CPU free for the program.
template <typename Condition>
bool spin_as_worker(std::chrono::steady_clock::time_point until, Condition condition) {
  const auto left = until - std::chrono::steady_clock::now();
  if (left <= 0us || sched_getcpu() == pool->host_cpu) return false;
  const bool seen = ++pool->spinning_workers < usable_cpus &&
                    spin_until(std::chrono::duration_cast<std::chrono::microseconds>(left), condition);
  --pool->spinning_workers;
  return seen;
}

void* work(void* argument) {
  Worker& worker = *(this_worker = static_cast<Worker*>(argument));
  // The program may have unmasked floating-point exceptions, or changed the rounding.
  std::fesetenv(FE_DFL_ENV);
  pthread_setname_np(pthread_self(), "pocl-worker");
  settings.pinned ? clb_pin_to_allowed_cpu(worker.index) : clb_use_allowed_cpus();
  // Wait until clb_pool_start has set the pool's size.
  pool->starting.lock();
  pool->starting.unlock();

  auto spin_deadline = std::chrono::steady_clock::now();
  while (true) {
    const size_t seen = pool->posted;
    const auto has_new_work = [&] { return pool->posted != seen || pool->stopping; };
    InlinePoller poller;
    if (run_a_task(worker)) {
      spin_deadline = std::chrono::steady_clock::now() + kWorkerSpinTime;
    } else if (pool->stopping) {
      return nullptr;
    } else if (!spin_as_worker(spin_deadline, [&] { return has_new_work() || poller.sees_unclaimed(); })) {
      pool->work_ready.wait_unless([&] { return has_new_work() || poller.any_posted(); });
      // One worker keeps spinning while inline candidates arrive, so that none of them has to wake it.
      if (poller.any_posted() && pool->spinning_workers == 0)
        spin_deadline = std::chrono::steady_clock::now() + kWorkerSpinTime;
    }
  }
}

bool map_scratch(Worker& worker) {
  void* mapped = mmap(nullptr, settings.scratch_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  worker.scratch = mapped != MAP_FAILED ? mapped : nullptr;
  return worker.scratch != nullptr;
}

bool start_worker(Worker& worker) {
  if (!map_scratch(worker)) return false;
  const bool started = start_worker_thread(worker.thread, work, &worker);
  if (!started) munmap(worker.scratch, settings.scratch_bytes);
  return started;
}

// Half of the remaining address space is left to the program.
unsigned workers_that_fit() {
  const uint64_t each = kThreadStack + settings.scratch_bytes + CLB_NEW_HEAP_BYTES / 2;
  return static_cast<unsigned>(std::clamp<uint64_t>(clb_mappable_bytes() / 2 / each, 1, settings.units));
}

size_t wait_slot_of(const void* object) {
  return reinterpret_cast<uintptr_t>(object) % pool->work_done.size();
}

}  // namespace
}  // namespace clb_driver

using namespace clb_driver;

bool clb_pool_set_up(const clb_pool_settings* wanted) {
  if (pool != nullptr) return true;
  if (clb_mappable_bytes() < kThreadStack + wanted->scratch_bytes + CLB_NEW_HEAP_BYTES + kBytesForCompiler)
    return false;
  settings = *wanted;
  usable_cpus = clb_allowed_cpus();
  pool = new Pool;
  return install_fork_handlers();
}

bool clb_pool_start(void) {
  if (pool->size > 0) return true;
  const std::lock_guard<std::mutex> guard(pool->starting);
  if (pool->size > 0) return true;
  pool->workers = std::vector<Worker>(workers_that_fit());
  unsigned started = 0;
  for (Worker& worker : pool->workers) {
    worker.index = started;
    if (!start_worker(worker)) break;
    ++started;
  }
  // Commands run inline only if the address space is unlimited. Otherwise the host thread's stack might fail
  // to grow.
  if (pool->host_worker.scratch == nullptr && !settings.pinned &&
      clb_mappable_bytes() > kUnlimitedAddressSpace)
    map_scratch(pool->host_worker);
  pool->size = started;
  return started > 0;
}

void clb_pool_stop(void) {
  // A worker that drops the last context cannot wait for itself.
  if (this_worker != nullptr) return;
  pool->stopping = true;
  pool->work_ready.notify();
  for (unsigned i = 0; i < pool->size; ++i) {
    pthread_join(pool->workers[i].thread, nullptr);
    munmap(pool->workers[i].scratch, settings.scratch_bytes);
  }
  pool->size = 0;
  pool->stopping = false;
}

void clb_pool_submit(void* command, clb_units units, const void* after, bool inline_candidate) {
  // The next command of a queue stays with its worker, unless that would hold up others.
  if (Worker* worker = this_worker; worker != nullptr && worker != &pool->host_worker && after != nullptr &&
                                    after == worker->ending_event && worker->successor.command == nullptr &&
                                    pool->waiting == 0 && serves(*worker, units)) {
    worker->successor = {command, units};
    return;
  }
  const bool by_host = this_worker == nullptr || this_worker == &pool->host_worker;
  if (by_host) note_cpu(pool->host_cpu);
  clb_pool_start();
  // A command behind other work is no inline candidate, or a stream of candidates would delay that work too.
  inline_candidate = inline_candidate && by_host && units.count == 0 &&
                     pool->host_worker.scratch != nullptr && pool->waiting == 0;
  post(pool->commands, Command{command, units, inline_candidate},
       inline_candidate ? pool->inline_posted : pool->posted);
  wake_workers(1, units);
}

void clb_pool_parallel_for(size_t count, clb_units units, void* job, void (*work)(void*, clb_job_cursor*),
                           void (*done)(void*)) {
  const auto workers = static_cast<unsigned>(std::min<size_t>(count, workers_for(units)));
  if (workers <= 1) {
    clb_job_cursor all{nullptr, {}, count};
    work(job, &all);
    return done(job);
  }
  auto* parallel = new ParallelJob{{count, workers}, units, job, work, done};
  if (workers >= usable_cpus) ++pool->jobs_on_all_cpus;
  post(pool->jobs, parallel, pool->posted);
  wake_workers(workers - 1, units);
  work_on(*parallel, *this_worker);
}

bool clb_next_range(clb_job_cursor* cursor, size_t* begin, size_t* end) {
  if (cursor->ranges != nullptr) return cursor->ranges->take(cursor->position, *begin, *end);
  *begin = 0;
  *end = std::exchange(cursor->left, 0);
  return *end > 0;
}

void* clb_pool_scratch(void) {
  return this_worker->scratch;
}

void clb_pool_begin_cleanup(const void* event, const void* queue) {
  Worker* worker = this_worker;
  if (worker == nullptr || worker->ending_event != nullptr) return;
  worker->ending_event.store(event, std::memory_order_release);
  worker->ending_queue.store(queue, std::memory_order_release);
}

void clb_pool_wait(const void* object, const void* queue, const void* awaited,
                   bool (*has_ended)(const void*)) {
  const auto ended = [&] { return has_ended(awaited); };
  const bool must_wait = !ended();
  while (run_inline(awaited)) {
  }
  if (must_wait && usable_cpus > 1 && sched_getcpu() != pool->worker_cpu)
    spin_until(kHostSpinTime, [&] { return ended() || pool->jobs_on_all_cpus > 0; });
  while (!ended()) pool->work_done[wait_slot_of(object)].wait_unless(ended);
  // Wait for the clean-up, or the program could exit while a worker still frees its objects. A callback runs
  // on a worker, and must not wait for itself.
  if (this_worker != nullptr) return;
  wait_while_any_worker([&](const Worker& worker) { return worker.ending_queue == queue; }, must_wait);
}

void clb_pool_wake(const void* object) {
  if (this_worker == nullptr) return pool->work_done[wait_slot_of(object)].notify();
  this_worker->pending_wakeups |= 1U << wait_slot_of(object);
}
