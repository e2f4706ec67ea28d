// Runs a user's program, and sees what its processes load: from the dynamic linker's log, and from a
// preloaded library that writes down the variables at the moment that the loader asks for them.
#pragma once

#include "os/process.hpp"

namespace clb {

// One that loaded a libOpenCL.
struct WatchedProcess {
  std::string program;
  fs::path loader;
  // How the dynamic linker came by it, such as "RUNPATH from file /opt/x/bin/y". Empty if it was named
  // outright.
  std::string loader_found_by;
  // As they were when the loader read them.
  Environment environment;
  // In the order in which they were started.
  std::vector<fs::path> libraries;
};

struct WatchedRun {
  Outcome outcome;
  // The last to start, if there were several.
  std::optional<WatchedProcess> process;
  // Names such as libOpenCL.so that were asked for in vain.
  Strings loaders_not_found;

  // One that was stopped for taking long has not.
  bool failed() const { return !outcome.succeeded() && !outcome.timed_out; }
};

WatchedRun watch_program(const Strings& argv, std::chrono::seconds timeout);

// From what LD_DEBUG=libs writes.
std::vector<fs::path> libraries_in_log(const std::string& log);

}  // namespace clb
