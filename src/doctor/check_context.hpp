// What the checks have learnt so far, and the helpers that they share.
#pragma once

#include <fmt/format.h>

#include "doctor/doctor.hpp"
#include "host/distribution.hpp"
#include "recipe/known_runtimes.hpp"

namespace clb {

struct Driver {
  DriverSource source;
  // The library that the .icd's author meant, which may not be what the loader reads.
  std::string name;
  fs::path library;
  // It is null if the driver is not in recipes/host/runtimes.toml.
  const KnownRuntime* kind = nullptr;
  // Its platforms when it is alone, with only the devices that computed a right answer.
  std::vector<Platform> working;
  // The driver crashes or hangs before a device is chosen, and so breaks every OpenCL program.
  bool fatal = false;
  // Running the driver alone has already produced a finding.
  bool explained = false;

  bool drives_hardware() const { return kind != nullptr && kind->hardware; }
  bool replaceable() const { return kind != nullptr && kind->replaceable; }
  // Returns a text such as "PoCL (/etc/OpenCL/vendors/pocl.icd)".
  std::string label() const;
};

const KnownRuntime* recognise_runtime(const fs::path& name, const fs::path& library = {});

// Returns whether something works under the given probe options.
using Experiment = std::function<bool(const ProbeOptions&)>;

class CheckContext {
 public:
  CheckContext(const DiagnosisTarget& diagnosed, Reporter& progress);

  void report(Finding finding) { findings.push_back(std::move(finding)); }
  bool blames(const std::string& culprit) const;
  bool has_error() const;
  std::size_t working_devices() const;
  // Returns what a program sees. The result is cached, so call this only after the runtimes have been
  // checked.
  const Enumeration& enumeration();

  // Returns the probe options for an experiment with the member `environment`.
  ProbeOptions options() const { return options_with(environment); }
  // For an experiment that fails now, returns the variables without which it works, if there are any. It also
  // removes them from `environment`.
  Strings blame_variables(const Experiment& works);

  // Returns a repair that makes the file name `library`, or that sets it aside if there is no library.
  // Returns nothing if `doctor --fix` may not change the file.
  std::optional<Repair> repair_icd(const fs::path& file, const std::optional<std::string>& library) const;
  // Drops a planned repair, since the driver has turned out to do harm once it is loaded.
  void withdraw_repair(const fs::path& file);
  // Returns null if the library is not in our store.
  const Component* installed_component(const fs::path& library) const;
  // Whether it is the prefix's vendors folder, which holds only our runtimes.
  bool is_private_vendors_folder(const fs::path& folder) const;

  // The next three return commands for the user to type.
  std::string install_command(const Strings& needs) const;
  // Reinstalls the driver in the way that it was installed. If a file of another package is at fault, pass it
  // as `damaged`.
  std::string reinstall_command(const Driver& driver, const fs::path& damaged = {}) const;
  std::string reinstall_or_disable_command(const Driver& driver) const;
  Remedies remedies() const;
  // Returns the loader's package that is installed, else the one to install. Returns null on an unknown
  // distribution.
  const LoaderPackage* loader_package() const;

  const DiagnosisTarget& target;
  Reporter& reporter;
  const Distribution distribution = detect_distribution();
  std::vector<Finding> findings;
  // The environment under diagnosis, without the variables that have been found at fault.
  Environment environment;
  // The loader that the experiments use. `loader_replaced` is set if programs get another one, which is at
  // fault.
  fs::path loader;
  bool loader_replaced = false;
  LoaderRules rules;
  IcdList icd_list;
  // .icd files that a finding already accounts for.
  std::vector<fs::path> explained_icds;
  std::vector<Driver> drivers;
  // Drivers that work and are not registered.
  std::vector<Driver> unregistered;
  bool listing_hangs = false;

 private:
  ProbeOptions options_with(Environment variables) const;

  std::optional<Enumeration> enumeration_;
};

}  // namespace clb
