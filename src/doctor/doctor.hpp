// Follows the chain from loader to kernel as a program would, and says where it breaks. Changes nothing.
//
// Every driver runs in a child process, so a crash or a hang is a finding.
// - Each runtime runs alone, then with the others; a clash is narrowed to the fewest that fail.
// - If a runtime fails but works in an empty environment, the variables are bisected. A failure under
//   `ulimit` is tried again with the limit raised, or with fewer threads.
// - The kernel is built in a temporary folder inside the user's cache, and elsewhere if that fails. Cached
//   kernels are not run, but each file's length is checked against its own headers.
// - Our own runtimes must be among those that this shell's programs get, and not ahead of a GPU.
// - What this shell's programs bring is tried too: the active environment's loader, and any hwloc on
//   LD_LIBRARY_PATH.
#pragma once

#include "base/reporter.hpp"
#include "doctor/finding.hpp"
#include "packages/package_manager.hpp"
#include "verify/loader.hpp"

namespace clb {

// The OpenCL set-up that is being diagnosed.
struct DiagnosisTarget {
  // It is unset if our state cannot be read, and `state_damage` then says why.
  std::optional<InstallLayout> layout;
  std::string state_damage;
  Generation generation;
  // The environment that programs get.
  ProbeOptions options;
  // "clbootstrap", with the options that find this install.
  std::string command;
  // It may be null.
  PackageQueries* packages = nullptr;
};

struct Diagnosis {
  // They are sorted by severity, and then in the order of the checks.
  std::vector<Finding> findings;
  // What a program sees now, and where each of its platforms comes from.
  Enumeration enumeration;
  std::vector<DriverSource> sources;
  fs::path vendors_folder;
  std::size_t working_devices = 0;

  std::size_t count(Severity severity) const;
};

Diagnosis diagnose(const DiagnosisTarget& target, Reporter& reporter);

// Returns one switch that makes all the repairs.
Switch plan_repairs(const State& state, const std::vector<Finding>& findings);

}  // namespace clb
