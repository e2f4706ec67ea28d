// Follows the chain from loader to kernel as a program would, and says where it breaks. Changes nothing.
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
