// Runs a user's program, and sees what its processes load: from the dynamic linker's log, and from a
// preloaded library that writes down the variables at the moment that the loader asks for them.
#pragma once

#include "os/process.hpp"

namespace clb {

// A process that loaded a libOpenCL.
struct WatchedProcess {
  std::string program;
  fs::path loader;
  // How the dynamic linker found the loader, such as "RUNPATH from file /opt/x/bin/y". It is empty if the
  // loader was named by its path.
  std::string loader_found_by;
  // The variables as they were when the loader read them.
  Environment environment;
  // They are in the order of their initialisation.
  std::vector<fs::path> libraries;
};

struct WatchedRun {
  ProcessResult outcome;
  // If several processes loaded OpenCL, this is the last to start.
  std::optional<WatchedProcess> process;
  // Names such as libOpenCL.so that the dynamic linker could not find.
  Strings loaders_not_found;

  // A program that was stopped at the time-out does not count as failed.
  bool failed() const { return !outcome.succeeded() && !outcome.timed_out; }
};

WatchedRun watch_program(const Strings& argv, std::chrono::seconds timeout);

// Parses the output of LD_DEBUG=libs.
std::vector<fs::path> libraries_in_log(const std::string& log);

}  // namespace clb
