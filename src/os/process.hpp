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
  // Its whole process group is stopped on an interrupt or a time-out, and told to stop if we die.
  stoppable,
  // Out of reach of the terminal's signals, and always waited for. For dpkg and rpm.
  must_finish,
  // Keeps our standard input, standard error and terminal; interrupts are passed on to it. For sudo.
  foreground,
};

// In the child, a second descriptor for its standard output.
inline constexpr int kSpareOutputDescriptor = 63;

struct Command {
  Strings argv;
  // The default is our own.
  std::optional<Environment> environment;
  fs::path folder;
  std::optional<std::chrono::milliseconds> timeout;
  Supervision supervision = Supervision::stoppable;
  // Standard error joins Outcome::output.
  bool merge_errors = false;
  // Opens kSpareOutputDescriptor.
  bool spare_output = false;
  // The command line and both streams are appended to this file; implies merge_errors.
  fs::path log;
  // Called with each line of Outcome::output as it comes.
  std::function<void(const std::string&)> on_line;
};

struct Outcome {
  int exit_code = -1;
  int signal = 0;
  bool timed_out = false;
  // The last 16 MiB of each.
  std::string output;
  std::string errors;

  bool succeeded() const { return exit_code == 0; }
  // "exited with status 2", "was killed by SIGSEGV" or "timed out".
  std::string ending() const;
};

// Throws if the program cannot be started, or if an interrupt stopped it.
Outcome run(const Command& command);
// Also throws, quoting the program, unless it succeeds. Returns its output.
std::string run_checked(const Command& command);
// With our own streams and terminal. Returns its status as a shell gives it, and passes on signals sent to us
// alone.
int run_attached(const Strings& argv, const Environment& environment);
// Returns only by throwing.
[[noreturn]] void replace_process(const Strings& argv, const Environment& environment);

}  // namespace clb
