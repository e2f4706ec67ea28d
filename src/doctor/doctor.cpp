#include "doctor/doctor.hpp"

#include "doctor/checks.hpp"

namespace clb {
namespace {

// Whatever the checks found or missed, a machine on which programs fail must not pass.
void check_outcome(Examination& exam, const Survey& survey) {
  if (exam.has_error()) return;
  if (survey.failure) {
    exam.report({"unexplained", Severity::error, exam.loader,
                 "Listing the platforms fails " + survey.failure->text() +
                     ", although each runtime works in a folder of our own making.",
                 "LD_DEBUG=libs " + exam.patient.command + " info", survey.failure->log});
  } else if (exam.working_devices() == 0 || survey.device_count() == 0) {
    exam.report({"no-runtime", Severity::error, exam.view.folder,
                 survey.platforms.empty()
                     ? fmt::format("No runtime in {} offers a platform, so programs get "
                                   "CL_PLATFORM_NOT_FOUND_KHR (-1001).",
                                   exam.view.folder.string())
                     : "No platform has a device, so programs get CL_DEVICE_NOT_FOUND (-1).",
                 exam.patient.command + " install pocl"});
  }
}

void settle_severities(Examination& exam, const Survey& survey) {
  // An error that is already known is the cause, and these are beside the point.
  const bool to_blame = (exam.working_devices() == 0 || survey.device_count() == 0) && !exam.has_error();
  for (auto& finding : exam.findings) {
    if (finding.severity == Severity::error_if_nothing_works)
      finding.severity = to_blame ? Severity::error : Severity::warning;
  }
}

}  // namespace

std::size_t Diagnosis::count(Severity severity) const {
  return static_cast<std::size_t>(std::ranges::count(findings, severity, &Finding::severity));
}

Diagnosis diagnose(const Patient& patient, Reporter& reporter) {
  Examination exam(patient, reporter);
  for (const auto& check : kChecks) {
    if (!check.needs_loader || !exam.loader.empty()) check.run(exam);
  }
  Diagnosis diagnosis{.survey = exam.survey()};
  diagnosis.sources = sources_of_platforms(diagnosis.survey, patient.options);
  settle_severities(exam, diagnosis.survey);
  check_outcome(exam, diagnosis.survey);

  diagnosis.vendors_folder = exam.view.folder;
  diagnosis.working_devices = exam.working_devices();
  diagnosis.findings = std::move(exam.findings);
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
  Switch move = switch_to_contents(state, contents, "doctor --fix");
  move.drifted = drifted;
  move.bundles = bundles;
  return move;
}

}  // namespace clb
