// The child is made by the clone system call, with no exit signal, so the program gets no SIGCHLD and its
// wait() never sees the child. fork() would also run the program's atfork handlers, and some of those do
// harm: OpenBLAS's stops its threads, even while they work for another caller.
//
// The price is that a lock which another thread held, such as malloc's, stays locked in the child. The child
// notices that it is blocked, and another is made.
#include "child_process.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <string_view>

namespace clb_spirv {
namespace {

constexpr int kMaxAttempts = 500;
constexpr long kTickMicroseconds = 4000;
constexpr size_t kLongestLog = 4096;

enum class Outcome : char { kKilled, kFinished, kRefused, kAborted, kCrashed, kTooLong, kTooLarge, kBlocked };

// A memfd. Its descriptor is never 0, 1 or 2, even if the program has closed those.
class MemoryFile {
 public:
  MemoryFile() {
    const int first = memfd_create("spirv", MFD_CLOEXEC);
    if (first < 0) return;
    descriptor_ = fcntl(first, F_DUPFD_CLOEXEC, 3);
    close(first);
  }
  ~MemoryFile() {
    if (descriptor_ >= 0) close(descriptor_);
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  int descriptor() const { return descriptor_; }

  std::string contents() const {
    struct stat status = {};
    if (fstat(descriptor_, &status) != 0) return "";
    std::string bytes(static_cast<size_t>(status.st_size), '\0');
    for (size_t at = 0; at < bytes.size();) {
      const ssize_t got = pread(descriptor_, &bytes[at], bytes.size() - at, static_cast<off_t>(at));
      if (got <= 0) return "";
      at += static_cast<size_t>(got);
    }
    return bytes;
  }

 private:
  int descriptor_ = -1;
};

// The first byte of the result file is the outcome, and the output follows. Unlike an exit status, it
// survives a debugger or a program that reaps every child.
constexpr int kResultFile = STDIN_FILENO;

// Only the child writes these.
ChildLimits child_limits;
long kibibytes_at_start;
rusage at_last_tick;
int blocked_ticks;
int idle_ticks;
char signal_stack[64 * 1024];

[[noreturn]] void end_child(Outcome outcome) {
  _exit(pwrite(kResultFile, &outcome, 1, 0) == 1 ? 0 : 1);
}

bool write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written <= 0) return false;
    bytes.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

long long cpu_microseconds(const rusage& usage) {
  return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000LL + usage.ru_utime.tv_usec +
         usage.ru_stime.tv_usec;
}

void on_tick(int) {
  rusage now = {};
  getrusage(RUSAGE_SELF, &now);
  if (cpu_microseconds(now) / 1000000 >= child_limits.cpu_seconds) end_child(Outcome::kTooLong);
  if ((now.ru_maxrss - kibibytes_at_start) / 1024 > child_limits.mebibytes) end_child(Outcome::kTooLarge);
  const bool idle = cpu_microseconds(now) - cpu_microseconds(at_last_tick) < kTickMicroseconds / 10 &&
                    now.ru_majflt == at_last_tick.ru_majflt;
  // A blocked child makes voluntary context switches, and one that merely waits for a CPU does not. Not every
  // Linux kernel counts those, so a long idle time counts as blocked too.
  blocked_ticks = idle && now.ru_nvcsw > at_last_tick.ru_nvcsw ? blocked_ticks + 1 : 0;
  idle_ticks = idle ? idle_ticks + 1 : 0;
  if (blocked_ticks == 4 || idle_ticks == 250) end_child(Outcome::kBlocked);
  at_last_tick = now;
}

void on_fault(int signal) {
  end_child(signal == SIGABRT ? Outcome::kAborted : Outcome::kCrashed);
}

// All other signals stay blocked, so none of the program's handlers runs.
void install_watchdog() {
  stack_t stack = {};
  stack.ss_sp = signal_stack;
  stack.ss_size = sizeof signal_stack;
  sigaltstack(&stack, nullptr);
  getrusage(RUSAGE_SELF, &at_last_tick);
  kibibytes_at_start = at_last_tick.ru_maxrss;

  sigset_t handled;
  sigemptyset(&handled);
  for (const int signal : {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP}) {
    struct sigaction action = {};
    action.sa_handler = signal == SIGALRM ? on_tick : on_fault;
    action.sa_flags = SA_ONSTACK | SA_RESTART;
    sigfillset(&action.sa_mask);
    sigaction(signal, &action, nullptr);
    sigaddset(&handled, signal);
  }
  sigprocmask(SIG_UNBLOCK, &handled, nullptr);
  const itimerval ticks = {{0, kTickMicroseconds}, {0, kTickMicroseconds}};
  setitimer(ITIMER_REAL, &ticks, nullptr);
}

struct Job {
  const std::function<std::string()>& work;
  ChildLimits limits;
  pid_t parent = getpid();
  MemoryFile result = {};
  MemoryFile log = {};
};

// An exception must not unwind into the copy of the program.
[[noreturn]] void run_child(const Job& job) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != job.parent) _exit(1);
  const rlimit no_core = {};
  setrlimit(RLIMIT_CORE, &no_core);
  if (dup2(job.result.descriptor(), kResultFile) < 0 || dup2(job.log.descriptor(), STDOUT_FILENO) < 0 ||
      dup2(job.log.descriptor(), STDERR_FILENO) < 0)
    _exit(1);
#ifdef SYS_close_range
  // Otherwise a pipe that the program closes would stay open for as long as the child lives.
  syscall(SYS_close_range, 3, ~0U, 0);
#endif
  child_limits = job.limits;
  install_watchdog();
  const std::string output = job.work();
  if (lseek(kResultFile, 1, SEEK_SET) != 1 || !write_all(kResultFile, output))
    refuse("its translation could not be written");
  end_child(Outcome::kFinished);
}

long clone_process(long exit_signal) {
  return syscall(SYS_clone, exit_signal, 0L, 0L, 0L, 0L);
}

// Returns an error number, or 0 once the child has ended.
int run_once(const Job& job) {
  if (job.result.descriptor() < 0 || job.log.descriptor() < 0) return errno;
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  long child = clone_process(0);
  // qemu's user mode makes no other kind of child.
  if (child < 0 && errno == EINVAL) child = clone_process(SIGCHLD);
  if (child == 0) run_child(job);
  const int error = child < 0 ? errno : 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (error != 0) return error;
  while (waitpid(static_cast<pid_t>(child), nullptr, __WALL) < 0 && errno == EINTR) continue;
  return 0;
}

std::string explanation_of(Outcome outcome, const ChildLimits& limits) {
  switch (outcome) {
    case Outcome::kKilled:
      return "the translator was killed, perhaps for lack of memory";
    case Outcome::kAborted:
      return "the translator rejected it";
    case Outcome::kCrashed:
      return "the translator crashed on it";
    case Outcome::kTooLong:
      return "the translator was stopped after " + std::to_string(limits.cpu_seconds) + " s of CPU time";
    case Outcome::kTooLarge:
      return "the translator was stopped at " + std::to_string(limits.mebibytes) + " MiB of memory";
    default:
      return "";
  }
}

}  // namespace

ChildResult run_in_child(const std::function<std::string()>& work, const ChildLimits& limits) {
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    const Job job{work, limits};
    if (const int error = run_once(job); error != 0)
      return {std::nullopt, std::string("no process could be made to translate it: ") + std::strerror(error)};
    const std::string result = job.result.contents();
    const Outcome outcome = result.empty() ? Outcome::kKilled : static_cast<Outcome>(result.front());
    if (outcome == Outcome::kBlocked) continue;
    if (outcome == Outcome::kFinished) return {result.substr(1), ""};
    std::string log = explanation_of(outcome, limits);
    const std::string said = job.log.contents().substr(0, kLongestLog);
    if (!log.empty() && !said.empty()) log += '\n';
    return {std::nullopt, log + said};
  }
  return {std::nullopt, "other threads of the program always held a lock that the translator needs"};
}

void refuse(const std::string& reason) {
  write_all(STDERR_FILENO, reason);
  end_child(Outcome::kRefused);
}

}  // namespace clb_spirv
