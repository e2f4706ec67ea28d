#include "doctor/checks.hpp"
#include "doctor/ownership.hpp"
#include "doctor/shadowed_library.hpp"
#include "verify/program_libraries.hpp"

namespace clb {
namespace {

using Drivers = std::vector<const Driver*>;

// Loads the drivers in this order, and returns the first failure of a device that works alone.
std::optional<ProbeFailure> failure_together(const Drivers& drivers, const ProbeOptions& base) {
  Strings names;
  for (const Driver* driver : drivers) names.push_back(driver->name);
  const IsolatedVendors together(base, names);
  const Enumeration enumeration = enumerate_platforms(together.options());
  if (enumeration.failure) return enumeration.failure;
  for (const Driver* driver : drivers) {
    for (const auto& alone : driver->working) {
      const auto listed = std::ranges::find_if(enumeration.platforms, [&](const Platform& platform) {
        return platform.library == alone.library && platform.name == alone.name;
      });
      const Device& device = alone.devices.front();
      if (listed == enumeration.platforms.end() || listed->devices.size() <= alone.devices.back().index)
        return ProbeFailure{Stage::device, "the device of " + driver->label() + " is gone",
                            last_lines(enumeration.messages, 6)};
      if (!device.has_compiler()) continue;
      if (auto failure = run_kernel(together.options(), *listed, device)) return failure;
    }
  }
  return std::nullopt;
}

Drivers loadable_drivers(const CheckContext& context) {
  Drivers drivers;
  for (const auto& driver : context.drivers) {
    if (!driver.fatal) drivers.push_back(&driver);
  }
  return drivers;
}

Drivers all_but(Drivers drivers, const Driver* unwanted) {
  std::erase(drivers, unwanted);
  return drivers;
}

// Picks the driver to disable. We would rather keep ours than a package's, and a package's than one that was
// built by hand.
const Driver* least_wanted(const CheckContext& context, const Drivers& clashing) {
  return *std::ranges::min_element(clashing, {}, [&](const Driver* driver) {
    return std::tuple(!driver->working.empty(), context.installed_component(driver->library) != nullptr,
                      !package_owning(driver->library, context.target.packages).empty());
  });
}

// The drivers may clash because one gets the other's copy of a shared library.
void explain_shadowing(const CheckContext& context, const Drivers& clashing, Finding& finding) {
  const auto shadowed = find_shadowed_library(clashing, context.options(), [&](const ProbeOptions& options) {
    return !failure_together(clashing, options);
  });
  if (!shadowed) return;
  // A repair sets a runtime aside, so a finding with a repair keeps that runtime's file as its culprit.
  if (!finding.repair) finding.culprit = shadowed->loaded;
  finding.message +=
      fmt::format(" A process holds only one {}. {} loads {} first, and {} needs its own, {}.",
                  shadowed->wanted.filename().string(), shadowed->earlier->label(), shadowed->loaded.string(),
                  shadowed->victim->label(), shadowed->wanted.string());
  finding.fix = fmt::format("export LD_PRELOAD={}${{LD_PRELOAD:+:$LD_PRELOAD}}",
                            shell_quote(shadowed->wanted.string()));
  const std::string refusal = load_library(with_preloaded(context.options(), {shadowed->loaded}),
                                           shadowed->victim->name, !context.rules.is_ocl_icd)
                                  .dlerror;
  if (!refusal.empty()) finding.details = refusal;
}

// Returns the driver that should be disabled.
const Driver* report_clash(CheckContext& context, const Drivers& clashing, const ProbeFailure& failure) {
  Strings labels;
  for (const Driver* driver : clashing) labels.push_back(driver->label());
  const Driver* loser = least_wanted(context, clashing);
  Finding finding{"runtimes-clash",
                  Severity::error,
                  loser->source.origin(),
                  fmt::format("{} do no harm alone, but fail together {}.", listing(labels), failure.text()),
                  disable_command(loser->source),
                  failure.log};
  ProbeOptions unsorted = context.options();
  unsorted.environment["OCL_ICD_PLATFORM_SORT"] = "none";
  const bool copies_of_one = std::ranges::all_of(clashing, &Driver::replaceable);
  if (context.rules.is_ocl_icd && failure.stage == Stage::platform && !failure_together(clashing, unsorted)) {
    finding.message += " It happens while ocl-icd sorts the platforms.";
    finding.fix = "export OCL_ICD_PLATFORM_SORT=none";
  } else if (copies_of_one) {
    finding.repair = context.repair_icd(loser->source.icd, std::nullopt);
  }
  // Each experiment would wait for the time-out.
  if (!failure.timed_out) explain_shadowing(context, clashing, finding);
  // Repairing an .icd could be what makes the clashing drivers load together.
  for (const Driver* driver : clashing) {
    if (driver == loser || !finding.repair) context.withdraw_repair(driver->source.icd);
  }
  context.listing_hangs = context.listing_hangs || (failure.timed_out && failure.stage == Stage::platform);
  context.report(finding);
  return loser;
}

}  // namespace

void check_runtimes_together(CheckContext& context) {
  Drivers drivers = loadable_drivers(context);
  while (drivers.size() > 1) {
    context.reporter.detail(fmt::format("Trying {} runtimes together", drivers.size()));
    auto failure = failure_together(drivers, context.options());
    if (!failure) return;
    Drivers clashing = drivers;
    for (const Driver* driver : drivers) {
      if (clashing.size() == 2) break;
      if (auto still = failure_together(all_but(clashing, driver), context.options())) {
        std::erase(clashing, driver);
        failure = still;
      }
    }
    std::erase(drivers, report_clash(context, clashing, *failure));
  }
}

RegistrationTrial try_adding(const CheckContext& context, Driver& candidate) {
  const Enumeration enumeration =
      enumerate_platforms(IsolatedVendors(context.options(), {candidate.name}).options());
  candidate.working = enumeration.platforms;
  std::erase_if(candidate.working, [](const Platform& platform) { return platform.devices.empty(); });
  if (enumeration.failure || candidate.working.empty() || failure_together({&candidate}, context.options()))
    return RegistrationTrial::broken;
  Drivers drivers = loadable_drivers(context);
  for (const auto& unregistered : context.unregistered) drivers.push_back(&unregistered);
  if (drivers.empty()) return RegistrationTrial::works;
  // The new driver is tried both first and last, since its place in readdir's order cannot be known.
  Drivers first = drivers;
  first.insert(first.begin(), &candidate);
  drivers.push_back(&candidate);
  return failure_together(first, context.options()) || failure_together(drivers, context.options())
             ? RegistrationTrial::clashes
             : RegistrationTrial::works;
}

}  // namespace clb
