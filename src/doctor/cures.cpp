#include "doctor/cures.hpp"

#include "doctor/watch.hpp"
#include "icd/vendors.hpp"
#include "os/paths.hpp"
#include "verify/probe_environment.hpp"

namespace clb {
namespace {

bool works_with_folder(ProbeOptions options, const fs::path& vendors) {
  point_loader_at(options.environment, vendors);
  return try_as_program(options).works();
}

bool works_with_ours_alone(const Patient& patient, const ProbeOptions& options) {
  return !patient.generation.runtimes().empty() &&
         works_with_folder(options, patient.site->prefix.own_vendors());
}

// "libhwloc" for libhwloc.so.5, and "libLLVM" for libLLVM-15.so.1.
std::string family_of(const fs::path& library) {
  const std::string name = library.filename();
  return name.substr(0, std::min(name.find(".so"), name.find('-')));
}

// The copy of the library that the runtimes load when it is not in their way.
fs::path twin_of(const fs::path& library, ProbeOptions options) {
  std::erase(options.preloaded, library);
  options.environment["LD_DEBUG"] = "libs";
  for (const auto& loaded : libraries_in_log(survey_platforms(options).messages)) {
    if (family_of(loaded) == family_of(library) && real_path(loaded) != real_path(library)) return loaded;
  }
  return {};
}

}  // namespace

std::string cure_for_loader(const Patient& patient, const fs::path& loader, const ProbeOptions& options) {
  const auto python = PythonEnvironment::holding(loader);
  if (python && !options.environment.contains("OCL_ICD_VENDORS") && works_with_ours_alone(patient, options))
    return fmt::format("{} link {}", patient.command, shell_quote(python->root.string()));
  if (works_with_folder(options, kSystemVendorsFolder))
    return fmt::format("export OCL_ICD_VENDORS={}/", kSystemVendorsFolder);
  if (works_with_ours_alone(patient, options)) return fmt::format("eval \"$({} env)\"", patient.command);
  const auto usual = locate_library(kLoaderName, {});
  if (usual && *usual != loader && try_as_program(with_preloaded(options, {*usual})).works())
    return "export LD_PRELOAD=" + shell_quote(usual->string());
  return "";
}

Finding describe_clash(const Patient& patient, const fs::path& library, const ProbeOptions& options,
                       const Trial& failed) {
  const fs::path twin = twin_of(library, options);
  Finding finding{"library-clash", Severity::error, library,
                  fmt::format("With {} in the process, OpenCL fails {}. Without it, it works{}.",
                              library.string(), failed.failure.value().text(),
                              twin.empty() ? "" : ", and the runtime loads " + twin.string()),
                  // Our build needs no library of the host's but glibc.
                  patient.command + " install pocl", failed.failure.value().log};
  ProbeOptions swapped = options;
  std::ranges::replace(swapped.preloaded, library, twin);
  if (works_with_ours_alone(patient, options)) {
    finding.fix = fmt::format("eval \"$({} env)\"", patient.command);
  } else if (twin.filename() == library.filename() && try_as_program(swapped).works()) {
    // Only under the same name can it stand in for the program's.
    finding.fix = "export LD_PRELOAD=" + shell_quote(twin.string());
  }
  return finding;
}

}  // namespace clb
