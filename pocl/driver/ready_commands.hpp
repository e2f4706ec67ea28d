// The commands that are ready to run and wait for a worker. Each sub-device has its own FIFO, so that a
// worker never searches through commands that it may not run.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "worker_pool.h"

namespace clb_driver {

struct Command {
  void* command = nullptr;
  clb_units units{};
  bool is_inline_candidate = false;
  uint64_t arrival = 0;
};

class ReadyCommands {
 public:
  bool empty() const { return size_ == 0; }

  void push_back(Command command) {
    command.arrival = ++arrivals_;
    fifo_of(command.units).push_back(command);
    ++size_;
  }

  // Returns the oldest command whose compute units pass the test, or null.
  template <typename Test>
  const Command* oldest(Test test) const {
    const Command* found = nullptr;
    for (const Fifo& fifo : fifos_)
      if (!fifo.commands.empty() && test(fifo.units) &&
          (found == nullptr || fifo.commands.front().arrival < found->arrival))
        found = &fifo.commands.front();
    return found;
  }

  Command take(const Command* oldest) {
    const Command command = *oldest;
    fifo_of(command.units).pop_front();
    --size_;
    return command;
  }

 private:
  struct Fifo {
    clb_units units;
    std::deque<Command> commands;
  };

  std::deque<Command>& fifo_of(clb_units units) {
    for (Fifo& fifo : fifos_)
      if (fifo.units.first == units.first && fifo.units.count == units.count) return fifo.commands;
    return fifos_.emplace_back(Fifo{units, {}}).commands;
  }

  std::vector<Fifo> fifos_;
  size_t size_ = 0;
  uint64_t arrivals_ = 0;
};

}  // namespace clb_driver
