// What the checks know so far, and the means that they share.
#pragma once

#include <fmt/format.h>

#include "doctor/doctor.hpp"
#include "host/distribution.hpp"
#include "recipe/known_runtimes.hpp"

namespace clb {

struct Driver {
  DriverSource source;
  // The library as it was meant, which may not be how the loader reads it.
  std::string name;
  fs::path library;
  // Null if it is not in the table.
  const KnownRuntime* kind = nullptr;
  // Its platforms when it is alone, with only the devices that computed a right answer.
  std::vector<Platform> working;
  // It crashes or hangs before a device is chosen, and so takes every program with it.
  bool fatal = false;
  // Trying it alone led to a finding.
  bool explained = false;

  bool drives_hardware() const { return kind != nullptr && kind->hardware; }
  bool replaceable() const { return kind != nullptr && kind->replaceable; }
  // "PoCL (/etc/OpenCL/vendors/pocl.icd)"
  std::string label() const;
};

const KnownRuntime* recognise_runtime(const fs::path& name, const fs::path& library = {});

// Whether something works in an environment.
using Experiment = std::function<bool(const ProbeOptions&)>;

class Examination {
 public:
  Examination(const Patient& examined, Reporter& progress);

  void report(Finding finding) { findings.push_back(std::move(finding)); }
  bool blames(const std::string& culprit) const;
  bool has_error() const;
  std::size_t working_devices() const;
  // What a program sees. It is taken once, so ask only after the runtimes have been checked.
  const Survey& survey();

  // For an experiment in `environment`.
  ProbeOptions options() const { return options_with(environment); }
  // For one that fails now: the variables without which it works, if there are such. They are taken out of
  // `environment`.
  Strings blame_variables(const Experiment& works);

  // Nothing if the file is not one that `doctor --fix` may change. Without a library, it is set aside.
  std::optional<Repair> repair_icd(const fs::path& file, const std::optional<std::string>& library) const;
  // For a driver that turns out to do harm once it is loaded.
  void withdraw_repair(const fs::path& file);
  // Null if the library is not in our store.
  const Component* own_component(const fs::path& library) const;
  // The one that holds our runtimes alone.
  bool is_own_vendors_folder(const fs::path& folder) const;

  // Commands for a person to type.
  std::string install_command(const Strings& needs) const;
  // By whichever means the driver came. `damaged` is the file to blame, if another package's is.
  std::string reinstall_command(const Driver& driver, const fs::path& damaged = {}) const;
  std::string reinstall_or_disable_command(const Driver& driver) const;
  Remedies remedies() const;
  // The loader's package that is installed, else the one to install. Null on an unknown distribution.
  const LoaderPackage* loader_package() const;

  const Patient& patient;
  Reporter& reporter;
  const Distribution distribution = detect_distribution();
  std::vector<Finding> findings;
  // The patient's, less the variables that have been found at fault.
  Environment environment;
  // The loader that the experiments use. `loader_replaced` if programs get another, which is at fault.
  fs::path loader;
  bool loader_replaced = false;
  LoaderRules rules;
  LoaderView view;
  // .icd files that a finding already accounts for.
  std::vector<fs::path> explained;
  std::vector<Driver> drivers;
  // Drivers that work and are not registered.
  std::vector<Driver> admitted;
  bool listing_hangs = false;

 private:
  ProbeOptions options_with(Environment variables) const;

  std::optional<Survey> survey_;
};

}  // namespace clb
