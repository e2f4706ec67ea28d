#include "worker_pool.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include <array>
#include <cfenv>
#include <mutex>
#include <utility>

#include "allowance.h"
#include "doorbell.hpp"
#include "guest_thread.hpp"
#include "ranges.hpp"
#include "ready_commands.hpp"

// Without `ranges`, one worker has all that is `left`.
struct clb_share {
  clb_driver::Ranges* ranges;
  clb_driver::Ranges::Taker taker;
  size_t left;
};

namespace clb_driver {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t kRoomForCompiler = uint64_t{64} << 20;
constexpr uint64_t kAmpleRoom = uint64_t{1} << 46;
constexpr auto kWorkerPatience = 100us;
constexpr auto kProgramPatience = 50us;
constexpr auto kOfferStands = 2us;
// For a worker that is only tidying up.
constexpr auto kTidyingPatience = 100ms;

struct Spread {
  Ranges ranges;
  clb_units units;
  void* job;
  void (*work)(void*, clb_share*);
  void (*done)(void*);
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
  Command successor;
  uint32_t bells_to_ring = 0;
};

// Its holders only touch a list, so it is nearly always free again before a thread could fall asleep.
class BriefLock {
 public:
  void lock() {
    while (!watch_for(20us, [&] { return !held_.load(std::memory_order_relaxed) && !held_.exchange(true); }))
      freed_.sleep_unless([&] { return !held_.load(); });
  }
  void unlock() {
    held_.store(false, std::memory_order_release);
    freed_.ring(1);
  }

 private:
  std::atomic<bool> held_{false};
  Doorbell freed_;
};

// All that a forked child must forget.
struct Crew {
  std::mutex starting;
  std::vector<Worker> workers;
  std::atomic<unsigned> size{0};
  std::atomic<bool> stopping{false};
  // The part that a waiting thread of the program's plays, one at a time.
  Worker stand_in;
  std::atomic<bool> stand_in_taken{false};

  BriefLock lock;
  ReadyCommands commands;
  std::vector<Spread*> spreads;
  // Their number, and counts of all that were ever offered, and of all others that were ever added.
  alignas(kCacheLine) std::atomic<size_t> waiting{0};
  std::atomic<size_t> offers{0};
  alignas(kCacheLine) std::atomic<size_t> posted{0};
  alignas(kCacheLine) std::atomic<unsigned> watchers{0};
  // Spreads that take every CPU.
  alignas(kCacheLine) std::atomic<unsigned> crowds{0};
  // Where each side ran last. To watch for a thread on the same CPU would only keep it from running.
  std::atomic<int> program_cpu{-1};
  std::atomic<int> worker_cpu{-1};
  Doorbell work_bell;
  // The program's threads share these by the address of what they wait for.
  std::array<Doorbell, 31> end_bells;
};

clb_pool_settings settings;
unsigned usable_cpus = 1;
std::atomic<unsigned> threads_in_compiler{0};
// Never destroyed, since workers outlive the program's static objects.
Crew* crew = nullptr;
thread_local Worker* this_worker = nullptr;

void note_cpu(std::atomic<int>& place) {
  if (const int cpu = sched_getcpu(); place != cpu) place = cpu;
}

// With fewer workers than units, the units wrap around.
bool serves(const Worker& worker, clb_units units) {
  const unsigned size = crew->size;
  return units.count == 0 || (worker.index + size - units.first % size) % size < units.count;
}

unsigned workers_for(clb_units units) {
  return units.count == 0 ? crew->size.load() : std::min(units.count, crew->size.load());
}

void call_workers(unsigned wanted, clb_units units) {
  if (workers_for(units) < crew->size) return crew->work_bell.ring();
  std::atomic_thread_fence(std::memory_order_seq_cst);
  const unsigned watchers = crew->watchers;
  if (wanted > watchers) crew->work_bell.ring(static_cast<int>(wanted - watchers));
}

template <typename List, typename Item>
void post(List& list, Item item, std::atomic<size_t>& count) {
  const std::lock_guard<BriefLock> guard(crew->lock);
  list.push_back(item);
  ++crew->waiting;
  ++count;
}

void help_with(Spread& spread, Worker& worker) {
  const unsigned size = crew->size;
  clb_share share{&spread.ranges, {worker.index + size - spread.units.first % size}, 0};
  spread.work(spread.job, &share);
  {
    const std::lock_guard<BriefLock> guard(crew->lock);
    if (spread.open) {
      spread.open = false;
      crew->spreads.erase(std::find(crew->spreads.begin(), crew->spreads.end(), &spread));
      --crew->waiting;
    }
  }
  // The spread may end before this worker is idle, and a fork right after that must wait for it.
  worker.ending_event.store(&spread, std::memory_order_release);
  if (--spread.workers > 0) return;
  worker.ending_event.store(nullptr, std::memory_order_release);
  if (spread.ranges.slices() >= usable_cpus) --crew->crowds;
  spread.done(spread.job);
  delete &spread;
}

// The program's threads are woken only now, so that they find nothing left to wait for.
void finish_task(Worker& worker) {
  worker.ending_event.store(nullptr, std::memory_order_release);
  worker.ending_queue.store(nullptr, std::memory_order_release);
  for (uint32_t& bells = worker.bells_to_ring; bells != 0; bells &= bells - 1)
    crew->end_bells[__builtin_ctz(bells)].ring();
}

bool run_a_task(Worker& worker) {
  if (crew->waiting == 0) return false;
  Spread* spread = nullptr;
  Command command;
  std::unique_lock<BriefLock> guard(crew->lock);
  const auto open = std::find_if(crew->spreads.begin(), crew->spreads.end(),
                                 [&](const Spread* each) { return serves(worker, each->units); });
  if (open != crew->spreads.end()) {
    spread = *open;
    ++spread->workers;
    worker.busy.store(true, std::memory_order_relaxed);
  } else {
    const Command* ready = crew->commands.oldest([&](clb_units units) { return serves(worker, units); });
    if (ready == nullptr) return false;
    command = crew->commands.take(ready);
    worker.busy.store(true, std::memory_order_relaxed);
    --crew->waiting;
  }
  const bool more = !crew->commands.empty();
  guard.unlock();
  note_cpu(crew->worker_cpu);
  // Two commands may have counted on this one watcher.
  if (more) call_workers(1, {});

  spread != nullptr ? help_with(*spread, worker) : settings.run_command(command.command);
  while (worker.successor.command != nullptr) {
    finish_task(worker);
    settings.run_command(std::exchange(worker.successor, {}).command);
  }
  worker.busy.store(false, std::memory_order_release);
  finish_task(worker);
  return true;
}

// False if no offered command is there for this thread.
bool run_an_offer(const void* awaited) {
  Worker& stand_in = crew->stand_in;
  if (crew->waiting == 0 || this_worker != nullptr) return false;
  std::unique_lock<BriefLock> guard(crew->lock);
  if (crew->stand_in_taken || crew->commands.empty()) return false;
  const Command* first = crew->commands.oldest([](clb_units) { return true; });
  if (!first->offered || !settings.may_take(first->command, awaited)) return false;
  const Command command = crew->commands.take(first);
  crew->stand_in_taken.store(true, std::memory_order_relaxed);
  stand_in.busy.store(true, std::memory_order_relaxed);
  --crew->waiting;
  guard.unlock();

  std::fenv_t programs_modes;
  std::fegetenv(&programs_modes);
  std::fesetenv(FE_DFL_ENV);
  this_worker = &stand_in;
  settings.run_command(command.command);
  this_worker = nullptr;
  std::fesetenv(&programs_modes);
  stand_in.busy.store(false, std::memory_order_release);
  finish_task(stand_in);
  crew->stand_in_taken.store(false, std::memory_order_release);
  return true;
}

// Tells a watching worker of an offer that nobody took. It seldom looks, since that slows the offering
// thread.
class OfferWatch {
 public:
  bool sees_one_left() {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_look_) return false;
    next_look_ = now + kOfferStands;
    const size_t offers = crew->offers;
    return std::exchange(seen_, offers) == offers && offers != before_ && crew->waiting > 0;
  }

  bool any_came() const { return crew->offers != before_; }

 private:
  const size_t before_ = crew->offers;
  size_t seen_ = before_;
  std::chrono::steady_clock::time_point next_look_;
};

// One CPU stays free for the program.
template <typename Condition>
bool watch_as_worker(std::chrono::steady_clock::time_point until, Condition condition) {
  const auto left = until - std::chrono::steady_clock::now();
  if (left <= 0us || sched_getcpu() == crew->program_cpu) return false;
  const bool seen = ++crew->watchers < usable_cpus &&
                    watch_for(std::chrono::duration_cast<std::chrono::microseconds>(left), condition);
  --crew->watchers;
  return seen;
}

void* work(void* argument) {
  Worker& worker = *(this_worker = static_cast<Worker*>(argument));
  // The program may have unmasked floating-point exceptions, or changed the rounding.
  std::fesetenv(FE_DFL_ENV);
  pthread_setname_np(pthread_self(), "pocl-worker");
  settings.pinned ? clb_pin_to_allowed_cpu(worker.index) : clb_use_allowed_cpus();
  // Until the crew's size is known.
  crew->starting.lock();
  crew->starting.unlock();

  auto watch_until = std::chrono::steady_clock::now();
  while (true) {
    const size_t seen = crew->posted;
    const auto news = [&] { return crew->posted != seen || crew->stopping; };
    OfferWatch offers;
    if (run_a_task(worker)) {
      watch_until = std::chrono::steady_clock::now() + kWorkerPatience;
    } else if (crew->stopping) {
      return nullptr;
    } else if (!watch_as_worker(watch_until, [&] { return news() || offers.sees_one_left(); })) {
      crew->work_bell.sleep_unless([&] { return news() || offers.any_came(); });
      // One worker stays awake while offers come, so that none of them has to wake it.
      if (offers.any_came() && crew->watchers == 0)
        watch_until = std::chrono::steady_clock::now() + kWorkerPatience;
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
  const bool started = start_guest_thread(worker.thread, work, &worker);
  if (!started) munmap(worker.scratch, settings.scratch_bytes);
  return started;
}

// Half the room is left to the program.
unsigned workers_that_fit() {
  const uint64_t each = kThreadStack + settings.scratch_bytes + CLB_NEW_HEAP_BYTES / 2;
  return static_cast<unsigned>(std::clamp<uint64_t>(clb_room_to_map() / 2 / each, 1, settings.units));
}

template <typename Test>
bool any_worker(Test test) {
  const unsigned size = crew->size;
  return size > 0 &&
         (test(crew->stand_in) || std::any_of(crew->workers.begin(), crew->workers.begin() + size, test));
}

template <typename Test>
void wait_while_any_worker(Test test, bool for_ever) {
  if (watch_for(kProgramPatience, [&] { return !any_worker(test); })) return;
  const auto end = std::chrono::steady_clock::now() + kTidyingPatience;
  while (any_worker(test) && (for_ever || std::chrono::steady_clock::now() < end)) usleep(50);
}

void before_fork() {
  wait_while_any_worker(
      [](const Worker& worker) { return worker.ending_event != nullptr && &worker != this_worker; }, false);
}

// The child has no worker. It starts its own with its first command.
void after_fork_in_child() {
  const bool broken = crew->waiting > 0 || threads_in_compiler > 0 ||
                      any_worker([](const Worker& worker) { return worker.busy.load(); });
  if (broken) return settings.on_broken_fork();
  for (unsigned i = 0; i < crew->size; ++i) munmap(crew->workers[i].scratch, settings.scratch_bytes);
  if (crew->stand_in.scratch != nullptr) munmap(crew->stand_in.scratch, settings.scratch_bytes);
  crew = new Crew;
}

size_t bell_of(const void* object) {
  return reinterpret_cast<uintptr_t>(object) % crew->end_bells.size();
}

}  // namespace
}  // namespace clb_driver

using namespace clb_driver;

bool clb_pool_set_up(const clb_pool_settings* wanted) {
  if (crew != nullptr) return true;
  if (clb_room_to_map() < kThreadStack + wanted->scratch_bytes + CLB_NEW_HEAP_BYTES + kRoomForCompiler)
    return false;
  settings = *wanted;
  usable_cpus = clb_allowed_cpus();
  crew = new Crew;
  return pthread_atfork(before_fork, nullptr, after_fork_in_child) == 0;
}

bool clb_pool_start(void) {
  if (crew->size > 0) return true;
  const std::lock_guard<std::mutex> guard(crew->starting);
  if (crew->size > 0) return true;
  crew->workers = std::vector<Worker>(workers_that_fit());
  unsigned started = 0;
  for (Worker& worker : crew->workers) {
    worker.index = started;
    if (!start_worker(worker)) break;
    ++started;
  }
  // Under a limit on the address space, the stack of the program's thread might fail to grow.
  if (crew->stand_in.scratch == nullptr && !settings.pinned && clb_room_to_map() > kAmpleRoom)
    map_scratch(crew->stand_in);
  crew->size = started;
  return started > 0;
}

void clb_pool_stop(void) {
  // A worker that drops the last context cannot wait for itself.
  if (this_worker != nullptr) return;
  crew->stopping = true;
  crew->work_bell.ring();
  for (unsigned i = 0; i < crew->size; ++i) {
    pthread_join(crew->workers[i].thread, nullptr);
    munmap(crew->workers[i].scratch, settings.scratch_bytes);
  }
  crew->size = 0;
  crew->stopping = false;
}

void clb_pool_submit(void* command, clb_units units, const void* after, bool offer) {
  // The next command of a queue stays with its worker, unless that would hold up others.
  if (Worker* worker = this_worker; worker != nullptr && worker != &crew->stand_in && after != nullptr &&
                                    after == worker->ending_event && worker->successor.command == nullptr &&
                                    crew->waiting == 0 && serves(*worker, units)) {
    worker->successor = {command, units};
    return;
  }
  const bool by_program = this_worker == nullptr || this_worker == &crew->stand_in;
  if (by_program) note_cpu(crew->program_cpu);
  clb_pool_start();
  // Behind other work it is not offered, or a stream of offers would keep that waiting too.
  offer = offer && by_program && units.count == 0 && crew->stand_in.scratch != nullptr && crew->waiting == 0;
  post(crew->commands, Command{command, units, offer}, offer ? crew->offers : crew->posted);
  call_workers(1, units);
}

void clb_pool_spread(size_t count, clb_units units, void* job, void (*work)(void*, clb_share*),
                     void (*done)(void*)) {
  const auto workers = static_cast<unsigned>(std::min<size_t>(count, workers_for(units)));
  if (workers <= 1) {
    clb_share all{nullptr, {}, count};
    work(job, &all);
    return done(job);
  }
  auto* spread = new Spread{{count, workers}, units, job, work, done};
  if (workers >= usable_cpus) ++crew->crowds;
  post(crew->spreads, spread, crew->posted);
  call_workers(workers - 1, units);
  help_with(*spread, *this_worker);
}

bool clb_share_take(clb_share* share, size_t* begin, size_t* end) {
  if (share->ranges != nullptr) return share->ranges->take(share->taker, *begin, *end);
  *begin = 0;
  *end = std::exchange(share->left, 0);
  return *end > 0;
}

void* clb_pool_scratch(void) {
  return this_worker->scratch;
}

void clb_pool_ending(const void* event, const void* queue) {
  Worker* worker = this_worker;
  if (worker == nullptr || worker->ending_event != nullptr) return;
  worker->ending_event.store(event, std::memory_order_release);
  worker->ending_queue.store(queue, std::memory_order_release);
}

void clb_pool_wait(const void* object, const void* queue, const void* awaited,
                   bool (*has_ended)(const void*)) {
  const auto ended = [&] { return has_ended(awaited); };
  const bool must_wait = !ended();
  while (run_an_offer(awaited)) {
  }
  if (must_wait && usable_cpus > 1 && sched_getcpu() != crew->worker_cpu)
    watch_for(kProgramPatience, [&] { return ended() || crew->crowds > 0; });
  while (!ended()) crew->end_bells[bell_of(object)].sleep_unless(ended);
  // Else the program could exit while a worker still frees its objects. A callback must not wait for itself.
  if (this_worker != nullptr) return;
  wait_while_any_worker([&](const Worker& worker) { return worker.ending_queue == queue; }, must_wait);
}

void clb_pool_wake(const void* object) {
  if (this_worker == nullptr) return crew->end_bells[bell_of(object)].ring();
  this_worker->bells_to_ring |= 1U << bell_of(object);
}

void clb_pool_enter_compiler(void) {
  ++threads_in_compiler;
}

void clb_pool_leave_compiler(void) {
  --threads_in_compiler;
}
