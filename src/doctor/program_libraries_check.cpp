#include "doctor/checks.hpp"
#include "doctor/fixes.hpp"
#include "os/trust.hpp"

namespace clb {
namespace {

void check_python_environment(CheckContext& context, const ProgramLibrary& program_library,
                              const ProbeOptions& options, const Trial& trial) {
  const std::string situation = fmt::format("The {} take its own loader, {}", program_library.subject,
                                            program_library.library.string());
  if (trial.failure) {
    const std::string fix = fix_for_loader(context.target, program_library.library, options);
    return context.report(
        {"environment-loader", Severity::error, program_library.library,
         fmt::format("{}, which reads {}. They fail {}.", situation,
                     read_loader_rules(program_library.library).default_folder.string(),
                     trial.failure->text()),
         fix.empty()
             ? context.target.command + " doctor -- python -c 'import pyopencl; pyopencl.get_platforms()'"
             : fix,
         trial.failure->log});
  }
  const bool sees_ours = std::ranges::any_of(trial.enumeration.platforms, [&](const Platform& platform) {
    return context.installed_component(platform.library) != nullptr;
  });
  if (sees_ours || context.target.generation.runtimes().empty()) return;
  context.report({"environment-unlinked", Severity::note, program_library.library,
                  situation + ". It has a device, but not the one that clbootstrap installed.",
                  context.target.command + " link"});
}

}  // namespace

void check_program_libraries(CheckContext& context) {
  if (context.has_error() || context.working_devices() == 0) return;
  const auto python = PythonEnvironment::active_in(context.environment);
  if (python && !python->bundled_loader().empty() && !is_trusted_file(python->bundled_loader())) {
    context.report(
        {"environment-not-examined", Severity::note, python->root,
         fmt::format("Root does not run the loader of {}, which another user can change. Run `doctor` as "
                     "that user.",
                     python->label())});
  }
  for (const auto& program_library : program_libraries_in(context.environment)) {
    // If this is the loader that all programs get, it has been checked already.
    if (program_library.library == context.loader) continue;
    const ProbeOptions options = program_library.applied_to(context.options());
    const Trial trial = try_as_program(options);
    if (program_library.python) {
      check_python_environment(context, program_library, options, trial);
    } else if (trial.failure) {
      Finding finding = describe_clash(context.target, program_library.library, options, trial);
      finding.message = "LD_LIBRARY_PATH offers programs a library that clashes. " + finding.message;
      context.report(finding);
    }
  }
}

}  // namespace clb
