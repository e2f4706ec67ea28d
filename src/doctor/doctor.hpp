// Follows the chain from loader to kernel as a program would, and says where it breaks. Changes nothing.
//
// Every driver runs in a child process, so a crash or a hang is a finding.
// - Each runtime runs alone, then with the others; a clash is narrowed to the fewest that fail.
// - If a runtime fails but works in an empty environment, the variables are bisected. A failure under
// `ulimit`
//   is tried again with the limit lifted, or with fewer threads.
// - The kernel is built in a new folder where the user's cache is, which is then deleted; if that fails, it
// is
//   built elsewhere. Cached kernels are not run, but each file's length is checked against its own headers.
// - Our own runtimes must be among those that this shell's programs get, and not ahead of a GPU.
// - What this shell's programs bring is tried too: the active environment's loader, and any hwloc on
//   LD_LIBRARY_PATH.
#pragma once

#include "base/reporter.hpp"
#include "doctor/finding.hpp"
#include "packages/package_manager.hpp"
#include "verify/loader.hpp"

namespace clb {

struct Patient {
  // Nothing if our state cannot be read; `state_damage` then says why.
  std::optional<Site> site;
  std::string state_damage;
  Generation generation;
  // The environment that programs get.
  ProbeOptions options;
  // "clbootstrap", with the options that find this install.
  std::string command;
  // May be null.
  PackageQueries* packages = nullptr;
};

struct Diagnosis {
  // By severity, then in the order of the chain.
  std::vector<Finding> findings;
  // What a program sees now, and where each of its platforms comes from.
  Survey survey;
  std::vector<DriverSource> sources;
  fs::path vendors_folder;
  std::size_t working_devices = 0;

  std::size_t count(Severity severity) const;
};

Diagnosis diagnose(const Patient& patient, Reporter& reporter);

// One move that makes all the repairs.
Switch plan_repairs(const State& state, const std::vector<Finding>& findings);

}  // namespace clb
