#pragma once

#include <string>

namespace clb {

// Returns a text such as "SIGSEGV".
std::string signal_name(int number);

// From here on SIGINT, SIGTERM and SIGHUP only set a flag, and work stops where stopping is safe.
void catch_interrupts();

// Returns the signal that asked us to stop, or 0. It always returns 0 while a DeferInterrupts lives.
int pending_interrupt();
void throw_if_interrupted();

// Holds back interrupts during work that must finish once begun, such as undoing a switch.
class DeferInterrupts {
 public:
  DeferInterrupts();
  ~DeferInterrupts();
  DeferInterrupts(const DeferInterrupts&) = delete;
  DeferInterrupts& operator=(const DeferInterrupts&) = delete;
};

}  // namespace clb
