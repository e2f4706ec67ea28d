#include "doctor/checks.hpp"
#include "doctor/cures.hpp"
#include "os/trust.hpp"

namespace clb {
namespace {

void check_python_environment(Examination& exam, const Surrounding& surrounding, const ProbeOptions& options,
                              const Trial& trial) {
  const std::string situation =
      fmt::format("The {} take its own loader, {}", surrounding.subject, surrounding.library.string());
  if (trial.failure) {
    const std::string cure = cure_for_loader(exam.patient, surrounding.library, options);
    return exam.report(
        {"environment-loader", Severity::error, surrounding.library,
         fmt::format("{}, which reads {}. They fail {}.", situation,
                     read_loader_rules(surrounding.library).default_folder.string(), trial.failure->text()),
         cure.empty()
             ? exam.patient.command + " doctor -- python -c 'import pyopencl; pyopencl.get_platforms()'"
             : cure,
         trial.failure->log});
  }
  const bool sees_ours = std::ranges::any_of(trial.survey.platforms, [&](const Platform& platform) {
    return exam.own_component(platform.library) != nullptr;
  });
  if (sees_ours || exam.patient.generation.runtimes().empty()) return;
  exam.report({"environment-unlinked", Severity::note, surrounding.library,
               situation + ". It has a device, but not the one that clbootstrap installed.",
               exam.patient.command + " link"});
}

}  // namespace

void check_surroundings(Examination& exam) {
  if (exam.has_error() || exam.working_devices() == 0) return;
  const auto python = PythonEnvironment::active_in(exam.environment);
  if (python && !python->own_loader().empty() && !is_trusted_file(python->own_loader())) {
    exam.report(
        {"environment-not-examined", Severity::note, python->root,
         fmt::format("Root does not run the loader of {}, which another user can change. Run `doctor` as "
                     "that user.",
                     python->label())});
  }
  for (const auto& surrounding : surroundings_in(exam.environment)) {
    // A loader that is in front anyway has been examined.
    if (surrounding.library == exam.loader) continue;
    const ProbeOptions options = surrounding.applied_to(exam.options());
    const Trial trial = try_as_program(options);
    if (surrounding.python) {
      check_python_environment(exam, surrounding, options, trial);
    } else if (trial.failure) {
      Finding finding = describe_clash(exam.patient, surrounding.library, options, trial);
      finding.message = "LD_LIBRARY_PATH offers programs a library that clashes. " + finding.message;
      exam.report(finding);
    }
  }
}

}  // namespace clb
