// Children start from an argument list, never through a shell. They write to files, not pipes, so none can
// block on us, or die of SIGPIPE when we are killed.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "base/text.hpp"
#include "os/environment.hpp"

namespace clb {

enum class Supervision {
  // The child's whole process group is stopped on an interrupt or a time-out. The child gets SIGTERM if we
  // die.
  stoppable,
  // The child gets no signal from the terminal, and is always waited for. dpkg and rpm run in this way.
  must_finish,
  // The child keeps our standard input, standard error and terminal, and interrupts are passed on to it. sudo
  // runs in this way.
  foreground,
};

// A child can be given this as a second descriptor for its standard output.
inline constexpr int kSpareOutputDescriptor = 63;

struct Command {
  Strings argv;
  // The default is our own environment.
  std::optional<Environment> environment;
  fs::path folder;
  std::optional<std::chrono::milliseconds> timeout;
  Supervision supervision = Supervision::stoppable;
  // Standard error joins ProcessResult::output.
  bool merge_errors = false;
  // Opens kSpareOutputDescriptor.
  bool spare_output = false;
  // The command line and both streams are appended to this file; implies merge_errors.
  fs::path log;
  // Called with each line of ProcessResult::output as it comes.
  std::function<void(const std::string&)> on_line;
};

struct ProcessResult {
  int exit_code = -1;
  int signal = 0;
  bool timed_out = false;
  // These hold the last 16 MiB of each stream.
  std::string output;
  std::string errors;

  bool succeeded() const { return exit_code == 0; }
  // "exited with status 2", "was killed by SIGSEGV" or "timed out".
  std::string status_text() const;
};

// Throws if the program cannot be started, or if an interrupt stopped it.
ProcessResult run(const Command& command);
// Also throws, quoting the program, unless it succeeds. Returns its output.
std::string run_checked(const Command& command);
// Runs the program with our own streams and terminal. Returns its status as a shell gives it. Signals that
// are sent only to us are passed on.
int run_attached(const Strings& argv, const Environment& environment);
// Calls exec, and so returns only by throwing.
[[noreturn]] void replace_process(const Strings& argv, const Environment& environment);

}  // namespace clb
