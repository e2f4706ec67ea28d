// The commands that wait for a worker. Those of each sub-device have a line of their own, so that a worker
// never searches through commands that it may not run.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "worker_pool.h"

namespace clb_driver {

struct Command {
  void* command = nullptr;
  clb_units units{};
  bool offered = false;
  uint64_t arrival = 0;
};

class ReadyCommands {
 public:
  bool empty() const { return size_ == 0; }

  void push_back(Command command) {
    command.arrival = ++arrivals_;
    line_of(command.units).push_back(command);
    ++size_;
  }

  // The command that has waited longest, of those whose units pass the test. Null if there is none.
  template <typename Test>
  const Command* oldest(Test test) const {
    const Command* found = nullptr;
    for (const Line& line : lines_)
      if (!line.commands.empty() && test(line.units) &&
          (found == nullptr || line.commands.front().arrival < found->arrival))
        found = &line.commands.front();
    return found;
  }

  Command take(const Command* oldest) {
    const Command command = *oldest;
    line_of(command.units).pop_front();
    --size_;
    return command;
  }

 private:
  struct Line {
    clb_units units;
    std::deque<Command> commands;
  };

  std::deque<Command>& line_of(clb_units units) {
    for (Line& line : lines_)
      if (line.units.first == units.first && line.units.count == units.count) return line.commands;
    return lines_.emplace_back(Line{units, {}}).commands;
  }

  std::vector<Line> lines_;
  size_t size_ = 0;
  uint64_t arrivals_ = 0;
};

}  // namespace clb_driver
