#pragma once

#include <string>

namespace clb {

// "SIGSEGV"
std::string signal_name(int number);

// From here on SIGINT, SIGTERM and SIGHUP only set a flag, and work stops where stopping is safe.
void catch_interrupts();

// The signal that asked us to stop, or 0. Always 0 while a DeferInterrupts lives.
int pending_interrupt();
void throw_if_interrupted();

// For work that must finish once begun, such as undoing.
class DeferInterrupts {
 public:
  DeferInterrupts();
  ~DeferInterrupts();
  DeferInterrupts(const DeferInterrupts&) = delete;
  DeferInterrupts& operator=(const DeferInterrupts&) = delete;
};

}  // namespace clb
