// Finds the libraries that this shell's programs load and the probe would not: a Python environment's own
// loader, or a library that a cluster's module offers.
#pragma once

#include "host/python_environment.hpp"
#include "verify/probe.hpp"

namespace clb {

struct ProgramLibrary {
  // The programs that load it, such as "programs of the conda environment /opt/conda" or "programs that link
  // /opt/mpi/lib/libhwloc.so.5".
  std::string subject;
  fs::path library;
  // It is set if `library` is this environment's loader.
  std::optional<PythonEnvironment> python;

  ProbeOptions applied_to(ProbeOptions options) const;
};

ProgramLibrary program_library_of(const PythonEnvironment& python);
// Root leaves out those that another user can change.
std::vector<ProgramLibrary> program_libraries_in(const Environment& environment);

// Makes the probe load `libraries` before all else, in this order.
ProbeOptions with_preloaded(ProbeOptions options, const std::vector<fs::path>& libraries);

// The result of doing what a plain program does: listing the platforms, and running a kernel on each that has
// a device.
struct Trial {
  Enumeration enumeration;
  std::optional<ProbeFailure> failure;
  // The library of the platform on which a kernel failed.
  fs::path failed_library;

  bool works() const { return !failure; }
};

Trial try_as_program(const ProbeOptions& options);

}  // namespace clb
