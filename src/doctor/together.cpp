#include "doctor/checks.hpp"
#include "doctor/ownership.hpp"
#include "doctor/shadowed_library.hpp"
#include "verify/surroundings.hpp"

namespace clb {
namespace {

using Drivers = std::vector<const Driver*>;

// What goes wrong, when these are loaded in this order, for a device that works alone.
std::optional<ProbeFailure> failure_together(const Drivers& drivers, const ProbeOptions& base) {
  Strings names;
  for (const Driver* driver : drivers) names.push_back(driver->name);
  const Isolation together(base, names);
  const Survey survey = survey_platforms(together.options());
  if (survey.failure) return survey.failure;
  for (const Driver* driver : drivers) {
    for (const auto& alone : driver->working) {
      const auto listed = std::ranges::find_if(survey.platforms, [&](const Platform& platform) {
        return platform.library == alone.library && platform.name == alone.name;
      });
      const Device& device = alone.devices.front();
      if (listed == survey.platforms.end() || listed->devices.size() <= alone.devices.back().index)
        return ProbeFailure{Stage::device, "the device of " + driver->label() + " is gone",
                            last_lines(survey.messages, 6)};
      if (!device.has_compiler()) continue;
      if (auto failure = run_kernel(together.options(), *listed, device)) return failure;
    }
  }
  return std::nullopt;
}

Drivers loadable_drivers(const Examination& exam) {
  Drivers drivers;
  for (const auto& driver : exam.drivers) {
    if (!driver.fatal) drivers.push_back(&driver);
  }
  return drivers;
}

Drivers all_but(Drivers drivers, const Driver* unwanted) {
  std::erase(drivers, unwanted);
  return drivers;
}

// Ours stays before a package's, and a package's before one that was built by hand.
const Driver* least_wanted(const Examination& exam, const Drivers& clashing) {
  return *std::ranges::min_element(clashing, {}, [&](const Driver* driver) {
    return std::tuple(!driver->working.empty(), exam.own_component(driver->library) != nullptr,
                      !package_owning(driver->library, exam.patient.packages).empty());
  });
}

// One copy of a library, standing in for another, may be why they clash.
void explain_shadowing(const Examination& exam, const Drivers& clashing, Finding& finding) {
  const auto shadowed = find_shadowed_library(clashing, exam.options(), [&](const ProbeOptions& options) {
    return !failure_together(clashing, options);
  });
  if (!shadowed) return;
  // A repair sets a runtime aside, and is then known by that one's file.
  if (!finding.repair) finding.culprit = shadowed->loaded;
  finding.message +=
      fmt::format(" A process holds only one {}. {} loads {} first, and {} needs its own, {}.",
                  shadowed->wanted.filename().string(), shadowed->earlier->label(), shadowed->loaded.string(),
                  shadowed->victim->label(), shadowed->wanted.string());
  finding.fix = fmt::format("export LD_PRELOAD={}${{LD_PRELOAD:+:$LD_PRELOAD}}",
                            shell_quote(shadowed->wanted.string()));
  const std::string refusal = load_library(with_preloaded(exam.options(), {shadowed->loaded}),
                                           shadowed->victim->name, !exam.rules.is_ocl_icd)
                                  .dlerror;
  if (!refusal.empty()) finding.details = refusal;
}

// Returns the one that is to go.
const Driver* report_clash(Examination& exam, const Drivers& clashing, const ProbeFailure& failure) {
  Strings labels;
  for (const Driver* driver : clashing) labels.push_back(driver->label());
  const Driver* loser = least_wanted(exam, clashing);
  Finding finding{"runtimes-clash",
                  Severity::error,
                  loser->source.origin(),
                  fmt::format("{} do no harm alone, but fail together {}.", listing(labels), failure.text()),
                  disable_command(loser->source),
                  failure.log};
  ProbeOptions unsorted = exam.options();
  unsorted.environment["OCL_ICD_PLATFORM_SORT"] = "none";
  const bool copies_of_one = std::ranges::all_of(clashing, &Driver::replaceable);
  if (exam.rules.is_ocl_icd && failure.stage == Stage::platform && !failure_together(clashing, unsorted)) {
    finding.message += " It happens while ocl-icd sorts the platforms.";
    finding.fix = "export OCL_ICD_PLATFORM_SORT=none";
  } else if (copies_of_one) {
    finding.repair = exam.repair_icd(loser->source.icd, std::nullopt);
  }
  // Each experiment would wait for the time-out.
  if (!failure.timed_out) explain_shadowing(exam, clashing, finding);
  // Mending an .icd may be what brings them together.
  for (const Driver* driver : clashing) {
    if (driver == loser || !finding.repair) exam.withdraw_repair(driver->source.icd);
  }
  exam.listing_hangs = exam.listing_hangs || (failure.timed_out && failure.stage == Stage::platform);
  exam.report(finding);
  return loser;
}

}  // namespace

void check_runtimes_together(Examination& exam) {
  Drivers drivers = loadable_drivers(exam);
  while (drivers.size() > 1) {
    exam.reporter.detail(fmt::format("Trying {} runtimes together", drivers.size()));
    auto failure = failure_together(drivers, exam.options());
    if (!failure) return;
    Drivers clashing = drivers;
    for (const Driver* driver : drivers) {
      if (clashing.size() == 2) break;
      if (auto still = failure_together(all_but(clashing, driver), exam.options())) {
        std::erase(clashing, driver);
        failure = still;
      }
    }
    std::erase(drivers, report_clash(exam, clashing, *failure));
  }
}

Admission try_adding(const Examination& exam, Driver& newcomer) {
  const Survey survey = survey_platforms(Isolation(exam.options(), {newcomer.name}).options());
  newcomer.working = survey.platforms;
  std::erase_if(newcomer.working, [](const Platform& platform) { return platform.devices.empty(); });
  if (survey.failure || newcomer.working.empty() || failure_together({&newcomer}, exam.options()))
    return Admission::useless;
  Drivers drivers = loadable_drivers(exam);
  for (const auto& admitted : exam.admitted) drivers.push_back(&admitted);
  if (drivers.empty()) return Admission::welcome;
  // Where readdir will put it cannot be known.
  Drivers first = drivers;
  first.insert(first.begin(), &newcomer);
  drivers.push_back(&newcomer);
  return failure_together(first, exam.options()) || failure_together(drivers, exam.options())
             ? Admission::clashes
             : Admission::welcome;
}

}  // namespace clb
