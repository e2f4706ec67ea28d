// Tests the worker pool by itself, under ThreadSanitizer. That checks against the C++ memory model and not
// against this CPU, so it also finds orderings that only Arm would break. The tests' own data is deliberately
// not atomic.
#include "../driver/worker_pool.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <numeric>
#include <set>
#include <thread>
#include <vector>

namespace {

constexpr unsigned kWorkers = 4;
constexpr int kRounds = 300;

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "FAILED: %s\n", what);
  std::_Exit(1);
}

// A command and its event, used as cpu_driver.c uses them.
class Command {
 public:
  explicit Command(std::function<void(Command&)> work) : work_(std::move(work)) {}

  static void run(void* command) { static_cast<Command*>(command)->work_(*static_cast<Command*>(command)); }

  void submit(clb_units units = {}, bool inline_candidate = false) {
    clb_pool_submit(this, units, nullptr, inline_candidate);
  }

  // Ends the command, which makes `next` ready.
  void end(Command* next = nullptr) {
    clb_pool_begin_cleanup(this, this);
    if (next != nullptr) clb_pool_submit(next, {}, this, false);
    has_ended_.store(true, std::memory_order_release);
    clb_pool_wake(this);
  }

  void wait() {
    clb_pool_wait(this, this, this, [](const void* command) {
      return static_cast<const Command*>(command)->has_ended_.load(std::memory_order_acquire);
    });
  }

 private:
  std::function<void(Command&)> work_;
  std::atomic<bool> has_ended_{false};
};

void on_three_threads(void (*test)()) {
  std::vector<std::thread> threads(3);
  for (std::thread& thread : threads) thread = std::thread(test);
  for (std::thread& thread : threads) thread.join();
}

void commands_run_once_and_see_the_programs_writes() {
  for (int round = 0; round < kRounds; ++round) {
    int number = round;
    Command command([&](Command& self) {
      ++number;
      self.end();
    });
    command.submit({}, /*inline_candidate=*/round % 2 == 0);
    command.wait();
    require(number == round + 1, "a command runs once");
  }
}

struct Launch {
  Command* command = nullptr;
  std::vector<int> visits;
  std::vector<std::thread::id> visitors;
  int sum_at_end = 0;

  Launch(size_t groups, clb_units units) : visits(groups), visitors(groups) {
    Command own([&](Command&) { clb_pool_parallel_for(groups, units, this, work, done); });
    command = &own;
    own.submit(units);
    own.wait();
  }

  static void work(void* job, clb_job_cursor* cursor) {
    auto& launch = *static_cast<Launch*>(job);
    for (size_t group = 0, end = 0; clb_next_range(cursor, &group, &end);)
      for (; group < end; ++group) {
        // Each worker's scratch memory is its own.
        *static_cast<size_t*>(clb_pool_scratch()) = group;
        ++launch.visits[group];
        launch.visitors[group] = std::this_thread::get_id();
        if (group == 0) std::this_thread::yield();
      }
  }

  static void done(void* job) {
    auto& launch = *static_cast<Launch*>(job);
    launch.sum_at_end += std::accumulate(launch.visits.begin(), launch.visits.end(), 0);
    launch.command->end();
  }
};

void each_group_runs_once_before_the_launch_ends() {
  for (int groups = 1; groups < kRounds; groups += 2) {
    const Launch launch(groups, {});
    require(launch.sum_at_end == groups, "a launch ends once, after all its groups");
    require(std::count(launch.visits.begin(), launch.visits.end(), 1) == groups, "each group runs once");
  }
}

void a_sub_device_keeps_to_its_workers() {
  std::set<std::thread::id> first;
  std::set<std::thread::id> rest;
  for (int round = 0; round < kRounds / 10; ++round) {
    for (const std::thread::id visitor : Launch(1000, {0, 1}).visitors) first.insert(visitor);
    for (const std::thread::id visitor : Launch(1000, {1, kWorkers - 1}).visitors) rest.insert(visitor);
  }
  require(first.size() == 1 && rest.count(*first.begin()) == 0, "two sub-devices share no worker");
}

void a_chain_runs_in_order() {
  std::vector<int> order;
  std::vector<std::unique_ptr<Command>> chain(kRounds);
  for (int place = 0; place < kRounds; ++place)
    chain[place] = std::make_unique<Command>([&, place](Command& self) {
      order.push_back(place);
      self.end(place + 1 < kRounds ? chain[place + 1].get() : nullptr);
    });
  chain.front()->submit();
  for (const auto& command : chain) command->wait();
  require(order.size() == kRounds && std::is_sorted(order.begin(), order.end()), "a chain runs in order");
}

}  // namespace

int main() {
  const clb_pool_settings settings{kWorkers,
                                   false,
                                   4096,
                                   Command::run,
                                   [](void* command, const void* awaited) { return command == awaited; },
                                   std::abort};
  require(clb_pool_set_up(&settings), "the pool can be set up");
  // The second time, the workers start again.
  for (int life = 0; life < 2; ++life) {
    for (void (*test)() :
         {commands_run_once_and_see_the_programs_writes, each_group_runs_once_before_the_launch_ends,
          a_sub_device_keeps_to_its_workers, a_chain_runs_in_order})
      on_three_threads(test);
    clb_pool_stop();
  }
  std::puts("The worker pool's tests passed.");
}
