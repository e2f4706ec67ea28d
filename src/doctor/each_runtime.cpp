#include "doctor/checks.hpp"
#include "verify/kernel_cache.hpp"

namespace clb {
namespace {

// One driver with no other beside it.
struct Solo {
  Survey survey;
  std::vector<Platform> working;
  // The first, in listing or in a kernel.
  std::optional<ProbeFailure> failure;

  bool works() const { return !failure && !working.empty(); }
  bool hangs() const { return failure && failure->timed_out; }
};

Solo run_solo(const Driver& driver, const ProbeOptions& base) {
  const Isolation alone(base, {driver.name});
  Solo solo{survey_platforms(alone.options())};
  solo.failure = solo.survey.failure;
  if (solo.failure) return solo;
  for (Platform platform : solo.survey.platforms) {
    std::erase_if(platform.devices, [&](const Device& device) {
      if (!device.has_compiler()) return false;
      auto failure = run_kernel(alone.options(), platform, device);
      if (failure) failure->message = fmt::format("on {}, {}", device.name, failure->message);
      if (!solo.failure) solo.failure = failure;
      return failure.has_value();
    });
    if (!platform.devices.empty()) solo.working.push_back(platform);
  }
  return solo;
}

// Returns whether the environment is to blame.
bool check_environment(Examination& exam, const Driver& driver, const Solo& solo) {
  // Every step of the search would wait for the time-out.
  if (solo.hangs()) return false;
  const bool only_listing = !solo.failure || solo.survey.failure;
  const Strings names = exam.blame_variables([&](const ProbeOptions& options) {
    if (!only_listing) return run_solo(driver, options).works();
    const Survey survey = survey_platforms(Isolation(options, {driver.name}).options());
    return !survey.failure && survey.device_count() > 0;
  });
  if (names.empty()) return false;
  const bool unloadable = !solo.failure && solo.survey.platforms.empty();
  const std::string effect = solo.failure ? "fails " + solo.failure->text()
                             : unloadable ? "has no platform"
                                          : "has no device";
  ProbeOptions as_given = exam.options();
  for (const auto& name : names) as_given.environment[name] = variable(name).value_or("");
  // Hiding a GPU, as with CUDA_VISIBLE_DEVICES, is often meant.
  const bool maybe_meant = !solo.failure && driver.drives_hardware();
  exam.report({"variable-breaks-runtime", maybe_meant ? Severity::error_if_nothing_works : Severity::error,
               join(names, " "),
               fmt::format("With {}, {} {}. The same test without that has no such trouble.",
                           settings_text(names, exam.patient.options.environment), driver.label(), effect),
               unset_command(names),
               solo.failure ? solo.failure->log
               : unloadable ? load_library(as_given, driver.name, !exam.rules.is_ocl_icd).problem()
                            : ""});
  return true;
}

bool check_limits(Examination& exam, const Driver& driver, const Solo& solo) {
  if (solo.hangs()) return false;
  const std::string refusal = !solo.failure && solo.survey.platforms.empty()
                                  ? load_library(exam.options(), driver.name).dlerror
                                  : last_lines(solo.survey.messages, 6);
  return check_limits(
      exam, driver, [&](const ProbeOptions& options) { return run_solo(driver, options).works(); },
      solo.failure.value_or(ProbeFailure{Stage::device, "it gives no device", refusal}));
}

void explain_empty_platform(Examination& exam, const Driver& driver, const Survey& survey) {
  const Platform& platform = survey.platforms.front();
  // check_gpus looks at those, with the hardware in view.
  if (driver.drives_hardware()) return;
  exam.report(
      {"platform-empty", driver.kind != nullptr ? Severity::error : Severity::error_if_nothing_works,
       driver.source.origin(),
       fmt::format("{} offers the platform {}, but no device, even with an empty environment and a fresh "
                   "kernel cache.",
                   driver.label(), platform.name),
       exam.reinstall_or_disable_command(driver),
       trim(platform.device_error + "\n" + last_lines(survey.messages, 6))});
}

}  // namespace

void check_each_runtime(Examination& exam) {
  // Such a loader cannot be given one driver at a time, and may be a driver itself.
  if (!exam.rules.steerable()) exam.drivers = {{{.icd = exam.loader}, exam.loader, exam.loader}};
  for (auto& driver : exam.drivers) {
    exam.reporter.detail("Trying " + driver.label() + " alone");
    const std::size_t earlier_findings = exam.findings.size();
    // An empty cache in the user's place proves both with one build. Only a failure has to be told apart.
    Solo as_user = run_solo(driver, at_users_cache(exam.options(), driver.kind));
    Solo solo = as_user.works() || as_user.hangs() ? as_user : run_solo(driver, exam.options());
    const bool is_limited = !solo.works() && check_limits(exam, driver, solo);
    if (is_limited || (!solo.works() && check_environment(exam, driver, solo))) {
      as_user = run_solo(driver, at_users_cache(exam.options(), driver.kind));
      solo = as_user.works() ? as_user : run_solo(driver, exam.options());
    }
    driver.working = solo.working;
    driver.fatal = solo.survey.failure.has_value();
    if (is_limited && !solo.works()) {
      // The driver is not at fault.
    } else if (solo.failure) {
      explain_failure(exam, driver, *solo.failure);
    } else if (solo.survey.platforms.empty()) {
      explain_missing_platform(exam, driver);
    } else if (solo.working.empty()) {
      explain_empty_platform(exam, driver, solo.survey);
    } else {
      if (!as_user.works() && !as_user.failure) as_user.failure = {Stage::device, "it lists no device"};
      check_kernel_cache(exam, driver, as_user.failure);
    }
    driver.explained = exam.findings.size() > earlier_findings;
  }
}

}  // namespace clb
