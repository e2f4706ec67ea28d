#include "os/interrupt.hpp"

#include <csignal>
#include <map>

#include "base/error.hpp"

namespace clb {
namespace {

volatile std::sig_atomic_t received_signal = 0;
int deferrals = 0;

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // nohup
    action = {};
    action.sa_handler = [](int received) { received_signal = received; };
    sigaction(number, &action, nullptr);
  }
  // A closed pipe must not end us in the middle of a switch. A handler, unlike SIG_IGN, is not inherited.
  struct sigaction do_nothing {};
  do_nothing.sa_handler = [](int) {};
  sigaction(SIGPIPE, &do_nothing, nullptr);
}

int pending_interrupt() {
  return deferrals > 0 ? 0 : received_signal;
}

// sigabbrev_np needs glibc 2.32.
std::string signal_name(int number) {
  static const std::map<int, const char*> names{
      {SIGHUP, "HUP"},   {SIGINT, "INT"},   {SIGQUIT, "QUIT"}, {SIGILL, "ILL"},   {SIGTRAP, "TRAP"},
      {SIGABRT, "ABRT"}, {SIGBUS, "BUS"},   {SIGFPE, "FPE"},   {SIGKILL, "KILL"}, {SIGUSR1, "USR1"},
      {SIGSEGV, "SEGV"}, {SIGUSR2, "USR2"}, {SIGPIPE, "PIPE"}, {SIGALRM, "ALRM"}, {SIGTERM, "TERM"},
      {SIGXCPU, "XCPU"}, {SIGXFSZ, "XFSZ"}, {SIGSYS, "SYS"}};
  return names.contains(number) ? fmt::format("SIG{}", names.at(number)) : fmt::format("signal {}", number);
}

void throw_if_interrupted() {
  if (const int number = pending_interrupt(); number != 0) {
    throw Error("interrupted by {}", signal_name(number)).of_kind(ErrorKind::interrupted);
  }
}

DeferInterrupts::DeferInterrupts() {
  ++deferrals;
}

DeferInterrupts::~DeferInterrupts() {
  --deferrals;
}

}  // namespace clb
