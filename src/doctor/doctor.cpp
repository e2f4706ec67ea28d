#include "doctor/doctor.hpp"

#include "doctor/checks.hpp"

namespace clb {
namespace {

// Whatever the checks found or missed, a machine on which programs fail must not pass.
void check_outcome(CheckContext& context, const Enumeration& enumeration) {
  if (context.has_error()) return;
  if (enumeration.failure) {
    context.report({"unexplained", Severity::error, context.loader,
                    "Listing the platforms fails " + enumeration.failure->text() +
                        ", although each runtime works in a folder of our own making.",
                    "LD_DEBUG=libs " + context.target.command + " info", enumeration.failure->log});
  } else if (context.working_devices() == 0 || enumeration.device_count() == 0) {
    context.report({"no-runtime", Severity::error, context.icd_list.folder,
                    enumeration.platforms.empty()
                        ? fmt::format("No runtime in {} offers a platform, so programs get "
                                      "CL_PLATFORM_NOT_FOUND_KHR (-1001).",
                                      context.icd_list.folder.string())
                        : "No platform has a device, so programs get CL_DEVICE_NOT_FOUND (-1).",
                    context.target.command + " install pocl"});
  }
}

void settle_severities(CheckContext& context, const Enumeration& enumeration) {
  // If an error is already known, that is the cause, and these findings stay warnings.
  const bool to_blame =
      (context.working_devices() == 0 || enumeration.device_count() == 0) && !context.has_error();
  for (auto& finding : context.findings) {
    if (finding.severity == Severity::error_if_nothing_works)
      finding.severity = to_blame ? Severity::error : Severity::warning;
  }
}

}  // namespace

std::size_t Diagnosis::count(Severity severity) const {
  return static_cast<std::size_t>(std::ranges::count(findings, severity, &Finding::severity));
}

Diagnosis diagnose(const DiagnosisTarget& target, Reporter& reporter) {
  CheckContext context(target, reporter);
  for (const auto& check : kChecks) {
    if (!check.needs_loader || !context.loader.empty()) check.run(context);
  }
  Diagnosis diagnosis{.enumeration = context.enumeration()};
  diagnosis.sources = sources_of_platforms(diagnosis.enumeration, target.options);
  settle_severities(context, diagnosis.enumeration);
  check_outcome(context, diagnosis.enumeration);

  diagnosis.vendors_folder = context.icd_list.folder;
  diagnosis.working_devices = context.working_devices();
  diagnosis.findings = std::move(context.findings);
  std::ranges::stable_sort(diagnosis.findings, {}, &Finding::severity);
  return diagnosis;
}

Switch plan_repairs(const State& state, const std::vector<Finding>& findings) {
  Generation contents = state.active();
  Strings drifted;
  std::vector<IncomingBundle> bundles;
  for (const auto& finding : findings) {
    if (!finding.repair) continue;
    const Repair& repair = *finding.repair;
    if (repair.bundle) bundles.push_back(*repair.bundle);
    if (!repair.drifted.empty()) drifted.push_back(repair.drifted);
    if (!repair.icd) continue;
    const auto earlier = std::ranges::find(contents.repairs, repair.icd->file, &IcdOverride::file);
    if (earlier == contents.repairs.end()) {
      contents.repairs.push_back(*repair.icd);
    } else {
      *earlier = *repair.icd;
      drifted.push_back(repair.icd->file);
    }
  }
  Switch transition = switch_to_contents(state, contents, "doctor --fix");
  transition.drifted = drifted;
  transition.bundles = bundles;
  return transition;
}

}  // namespace clb
