#include "os/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <thread>

// Only Boost.Process v1 spans the Boost releases that we build with; 1.86 moved it.
#if __has_include(<boost/process/v1/child.hpp>)
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/posix.hpp>
namespace bp = boost::process::v1;
#else
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/posix.hpp>
namespace bp = boost::process;
#endif

#include "base/error.hpp"
#include "os/descriptor.hpp"
#include "os/interrupt.hpp"

namespace clb {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::size_t kKeptOutput = std::size_t{16} << 20U;

// The null-terminated array that exec takes.
class CStrings {
 public:
  explicit CStrings(Strings items) : items_(std::move(items)) {
    for (auto& item : items_) pointers_.push_back(item.data());
    pointers_.push_back(nullptr);
  }
  char** get() { return pointers_.data(); }

 private:
  Strings items_;
  std::vector<char*> pointers_;
};

Strings assignments(const Environment& environment) {
  Strings result;
  for (const auto& [name, value] : environment) result.push_back(fmt::format("{}={}", name, value));
  return result;
}

std::string locate(const std::string& program, const Environment& environment) {
  const auto search_path = environment.find("PATH");
  const auto found =
      find_program(program, search_path == environment.end() ? kSystemPath : search_path->second);
  if (!found) throw Error("cannot run {}: no such program, or it is not executable", program);
  return found->string();
}

// A file that a child writes and we read.
class Capture {
 public:
  explicit Capture(Descriptor file) : file_(std::move(file)), start_(file_.size()), delivered_(start_) {}

  int number() const { return file_.number(); }

  void deliver_lines(const std::function<void(const std::string&)>& on_line) {
    const std::string fresh = file_.read_at(delivered_, kKeptOutput);
    const auto end = fresh.rfind('\n');
    if (end == std::string::npos) return;
    delivered_ += end + 1;
    for (const auto& line : split(std::string_view(fresh).substr(0, end), '\n')) on_line(line);
  }

  std::string text() const {
    const std::uint64_t size = file_.size();
    return file_.read_at(size > start_ + kKeptOutput ? size - kKeptOutput : start_, kKeptOutput);
  }

 private:
  Descriptor file_;
  std::uint64_t start_;
  std::uint64_t delivered_;
};

Descriptor open_output(const Command& command) {
  if (command.log.empty()) return Descriptor::in_memory();
  Descriptor log(command.log, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW);
  log.write("$ " + shell_command(command.argv) + "\n");
  return log;
}

// A failure here only ends the child. Boost 1.74's set_error sends its report in pieces, and the parent may
// then use a length that it has not read.
void succeed_or_exit(int result) {
  if (result < 0) _exit(127);
}

// The part of a child's set-up that Boost.Process cannot do with the guarantees that we need.
class ChildSetup : public bp::extend::handler {
 public:
  ChildSetup(const Command& command, char** arguments, char** variables, int folder)
      : command_(command), arguments_(arguments), variables_(variables), folder_(folder) {}

  template <typename Executor>
  void on_exec_setup(Executor& executor) const {
    // With bp::args, Boost 1.74 takes front() of an empty argument, which aborts under _GLIBCXX_ASSERTIONS.
    executor.cmd_line = arguments_;
    // Boost 1.74's bp::environment reads past the end of a variable when it looks up a longer name.
    executor.env = variables_;
    // bp::group makes only a process group. A session also keeps the child from opening our terminal.
    if (command_.supervision != Supervision::foreground) setsid();
    if (command_.supervision == Supervision::stoppable) prctl(PR_SET_PDEATHSIG, SIGTERM);
    // bp::start_dir ignores a failure, and would run the program in the wrong folder.
    if (folder_ >= 0) succeed_or_exit(fchdir(folder_));
    if (command_.spare_output) succeed_or_exit(dup2(STDOUT_FILENO, kSpareOutputDescriptor));
  }

 private:
  const Command& command_;
  char** arguments_;
  char** variables_;
  int folder_;
};

// The parent opens the child's folder, so that the error can name it.
std::optional<Descriptor> open_folder(const std::string& program, const fs::path& folder) {
  if (folder.empty()) return std::nullopt;
  // Looking up "." takes the same permission as entering the folder.
  auto opened = Descriptor::try_open(folder / ".", O_PATH);
  if (!opened) throw_errno("run " + program + " in", folder);
  return opened;
}

bp::child start(const Command& command, int output, int errors) {
  const Environment environment = command.environment ? *command.environment : current_environment();
  const std::string program = locate(command.argv.at(0), environment);
  Strings argv = command.argv;
  argv.front() = program;
  CStrings arguments(std::move(argv));
  CStrings variables(assignments(environment));
  const auto folder = open_folder(program, command.folder);
  // bp::null would leave a second descriptor for /dev/null open in the child.
  const Descriptor no_input("/dev/null", O_RDONLY);

  const auto launch = [&](auto... streams) {
    return bp::child(bp::exe = program, bp::posix::fd.bind(STDOUT_FILENO, output), streams...,
                     ChildSetup(command, arguments.get(), variables.get(), folder ? folder->number() : -1));
  };
  try {
    if (command.supervision == Supervision::foreground) return launch();
    return launch(bp::posix::fd.bind(STDIN_FILENO, no_input.number()),
                  bp::posix::fd.bind(STDERR_FILENO, errors));
  } catch (const std::system_error& error) {
    throw Error("cannot run {}: {}", program, error.code().message());
  }
}

// SIGTERM comes first because Ninja gives each job a group of its own, and only Ninja can stop those.
void stop_group(bp::child& child) {
  const pid_t group = child.id();
  kill(-group, SIGTERM);
  const auto deadline = Clock::now() + 3s;
  while (child.running() && Clock::now() < deadline) std::this_thread::sleep_for(10ms);
  kill(-group, SIGKILL);
  if (child.running()) child.wait();
}

}  // namespace

std::string ProcessResult::status_text() const {
  if (timed_out) return "timed out";
  if (signal == 0) return fmt::format("exited with status {}", exit_code);
  return "was killed by " + signal_name(signal);
}

ProcessResult run(const Command& command) {
  throw_if_interrupted();
  Capture output(open_output(command));
  const Capture errors(Descriptor::in_memory());
  const bool merged = command.merge_errors || !command.log.empty();
  bp::child child = start(command, output.number(), merged ? output.number() : errors.number());

  ProcessResult outcome;
  const auto started = Clock::now();
  bool passed_on = false;
  // This polls, since child.wait_for would not deliver lines or notice an interrupt while it waits.
  while (child.running()) {
    const auto elapsed = Clock::now() - started;
    outcome.timed_out = command.timeout && elapsed > *command.timeout;
    const int interrupt = pending_interrupt();
    if (command.supervision == Supervision::stoppable && (outcome.timed_out || interrupt != 0)) {
      stop_group(child);
      throw_if_interrupted();
      break;
    }
    if (command.supervision == Supervision::foreground && interrupt != 0 && !passed_on) {
      kill(child.id(), interrupt);
      passed_on = true;
    }
    if (command.on_line) output.deliver_lines(command.on_line);
    std::this_thread::sleep_for(std::clamp<Clock::duration>(elapsed / 20, 500us, 50ms));
  }
  if (command.on_line) output.deliver_lines(command.on_line);

  const int status = child.native_exit_code();
  if (!outcome.timed_out && WIFEXITED(status)) outcome.exit_code = WEXITSTATUS(status);
  if (!outcome.timed_out && WIFSIGNALED(status)) outcome.signal = WTERMSIG(status);
  outcome.output = output.text();
  outcome.errors = errors.text();
  return outcome;
}

std::string run_checked(const Command& command) {
  ProcessResult outcome = run(command);
  if (!outcome.succeeded()) {
    throw Error("{} {}", command.argv.front(), outcome.status_text())
        .quoting(last_lines(outcome.errors.empty() ? outcome.output : outcome.errors, 12));
  }
  return std::move(outcome.output);
}

// Boost.Process forks, so its child would have our signal handlers until exec, and they could swallow a
// Ctrl-C. posix_spawn resets them before it restores the signal mask.
int run_attached(const Strings& argv, const Environment& environment) {
  const std::string program = locate(argv.at(0), environment);
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
    sigaddset(&awaited, signal);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  // If SIGCHLD were ignored, the child would leave no status to wait for.
  std::signal(SIGCHLD, SIG_DFL);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &before);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  errno = posix_spawn(&child, program.c_str(), nullptr, &attributes, CStrings(argv).get(),
                      CStrings(assignments(environment)).get());
  posix_spawnattr_destroy(&attributes);
  if (errno != 0) throw_errno("run", program);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t received{};
    // A signal from the terminal is not passed on, since the child gets it directly.
    if (sigwaitinfo(&awaited, &received) > 0 && received.si_signo != SIGCHLD && received.si_code != SI_KERNEL)
      kill(child, received.si_signo);
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void replace_process(const Strings& argv, const Environment& environment) {
  const std::string program = locate(argv.at(0), environment);
  execve(program.c_str(), CStrings(argv).get(), CStrings(assignments(environment)).get());
  throw_errno("run", program);
}

}  // namespace clb
