// What this shell's programs bring into their process, and the probe would not: an environment's own loader,
// or a library that a cluster's module offers.
#pragma once

#include "host/python_environment.hpp"
#include "verify/probe.hpp"

namespace clb {

struct Surrounding {
  // "the conda environment /opt/conda", or "programs that link /opt/mpi/lib/libhwloc.so.5"
  std::string subject;
  fs::path library;
  // If that library is its loader.
  std::optional<PythonEnvironment> python;

  ProbeOptions applied_to(ProbeOptions options) const;
};

Surrounding surrounding_of(const PythonEnvironment& python);
// Root leaves out those that another user can change.
std::vector<Surrounding> surroundings_in(const Environment& environment);

// Loaded before all else, in this order.
ProbeOptions with_preloaded(ProbeOptions options, const std::vector<fs::path>& libraries);

// What a plain program meets: it lists the platforms, and runs a kernel on each that has a device.
struct Trial {
  Survey survey;
  std::optional<ProbeFailure> failure;
  // The platform on which a kernel failed.
  fs::path failed_library;

  bool works() const { return !failure; }
};

Trial try_as_program(const ProbeOptions& options);

}  // namespace clb
