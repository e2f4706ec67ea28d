#include "doctor/checks.hpp"
#include "verify/kernel_cache.hpp"

namespace clb {
namespace {

// The result of running one driver with no other loaded.
struct IsolatedRun {
  Enumeration enumeration;
  std::vector<Platform> working;
  // The first failure, whether in listing the devices or in running a kernel.
  std::optional<ProbeFailure> failure;

  bool works() const { return !failure && !working.empty(); }
  bool hangs() const { return failure && failure->timed_out; }
};

IsolatedRun run_isolated(const Driver& driver, const ProbeOptions& base) {
  const IsolatedVendors alone(base, {driver.name});
  IsolatedRun isolated{enumerate_platforms(alone.options())};
  isolated.failure = isolated.enumeration.failure;
  if (isolated.failure) return isolated;
  for (Platform platform : isolated.enumeration.platforms) {
    std::erase_if(platform.devices, [&](const Device& device) {
      if (!device.has_compiler()) return false;
      auto failure = run_kernel(alone.options(), platform, device);
      if (failure) failure->message = fmt::format("on {}, {}", device.name, failure->message);
      if (!isolated.failure) isolated.failure = failure;
      return failure.has_value();
    });
    if (!platform.devices.empty()) isolated.working.push_back(platform);
  }
  return isolated;
}

// Returns whether the environment is to blame.
bool check_environment(CheckContext& context, const Driver& driver, const IsolatedRun& isolated) {
  // Every step of the search would wait for the time-out.
  if (isolated.hangs()) return false;
  const bool only_listing = !isolated.failure || isolated.enumeration.failure;
  const Strings names = context.blame_variables([&](const ProbeOptions& options) {
    if (!only_listing) return run_isolated(driver, options).works();
    const Enumeration enumeration = enumerate_platforms(IsolatedVendors(options, {driver.name}).options());
    return !enumeration.failure && enumeration.device_count() > 0;
  });
  if (names.empty()) return false;
  const bool unloadable = !isolated.failure && isolated.enumeration.platforms.empty();
  const std::string effect = isolated.failure ? "fails " + isolated.failure->text()
                             : unloadable     ? "has no platform"
                                              : "has no device";
  ProbeOptions as_given = context.options();
  for (const auto& name : names) as_given.environment[name] = variable(name).value_or("");
  // Hiding a GPU, as with CUDA_VISIBLE_DEVICES, is often intended.
  const bool maybe_meant = !isolated.failure && driver.drives_hardware();
  context.report(
      {"variable-breaks-runtime", maybe_meant ? Severity::error_if_nothing_works : Severity::error,
       join(names, " "),
       fmt::format("With {}, {} {}. The same test without that has no such trouble.",
                   settings_text(names, context.target.options.environment), driver.label(), effect),
       unset_command(names),
       isolated.failure ? isolated.failure->log
       : unloadable     ? load_library(as_given, driver.name, !context.rules.is_ocl_icd).problem()
                        : ""});
  return true;
}

bool check_limits(CheckContext& context, const Driver& driver, const IsolatedRun& isolated) {
  if (isolated.hangs()) return false;
  const std::string refusal = !isolated.failure && isolated.enumeration.platforms.empty()
                                  ? load_library(context.options(), driver.name).dlerror
                                  : last_lines(isolated.enumeration.messages, 6);
  return check_limits(
      context, driver, [&](const ProbeOptions& options) { return run_isolated(driver, options).works(); },
      isolated.failure.value_or(ProbeFailure{Stage::device, "it gives no device", refusal}));
}

void explain_empty_platform(CheckContext& context, const Driver& driver, const Enumeration& enumeration) {
  const Platform& platform = enumeration.platforms.front();
  // check_gpus handles GPU drivers, since it knows which cards are present.
  if (driver.drives_hardware()) return;
  context.report(
      {"platform-empty", driver.kind != nullptr ? Severity::error : Severity::error_if_nothing_works,
       driver.source.origin(),
       fmt::format("{} offers the platform {}, but no device, even with an empty environment and a fresh "
                   "kernel cache.",
                   driver.label(), platform.name),
       context.reinstall_or_disable_command(driver),
       trim(platform.device_error + "\n" + last_lines(enumeration.messages, 6))});
}

}  // namespace

void check_each_runtime(CheckContext& context) {
  // Such a loader cannot be given one driver at a time, and may be a driver itself.
  if (!context.rules.can_be_redirected())
    context.drivers = {{{.icd = context.loader}, context.loader, context.loader}};
  for (auto& driver : context.drivers) {
    context.reporter.detail("Trying " + driver.label() + " alone");
    const std::size_t earlier_findings = context.findings.size();
    // An empty cache inside the user's cache folder tests the driver and the folder with one build. Only
    // after a failure is a second run needed, to tell which of the two is at fault.
    IsolatedRun as_user = run_isolated(driver, with_user_cache(context.options(), driver.kind));
    IsolatedRun isolated =
        as_user.works() || as_user.hangs() ? as_user : run_isolated(driver, context.options());
    const bool is_limited = !isolated.works() && check_limits(context, driver, isolated);
    if (is_limited || (!isolated.works() && check_environment(context, driver, isolated))) {
      as_user = run_isolated(driver, with_user_cache(context.options(), driver.kind));
      isolated = as_user.works() ? as_user : run_isolated(driver, context.options());
    }
    driver.working = isolated.working;
    driver.fatal = isolated.enumeration.failure.has_value();
    if (is_limited && !isolated.works()) {
      // The driver is not at fault.
    } else if (isolated.failure) {
      explain_failure(context, driver, *isolated.failure);
    } else if (isolated.enumeration.platforms.empty()) {
      explain_missing_platform(context, driver);
    } else if (isolated.working.empty()) {
      explain_empty_platform(context, driver, isolated.enumeration);
    } else {
      if (!as_user.works() && !as_user.failure) as_user.failure = {Stage::device, "it lists no device"};
      check_kernel_cache(context, driver, as_user.failure);
    }
    driver.explained = context.findings.size() > earlier_findings;
  }
}

}  // namespace clb
