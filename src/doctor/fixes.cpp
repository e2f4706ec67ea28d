#include "doctor/fixes.hpp"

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

bool works_with_ours_alone(const DiagnosisTarget& target, const ProbeOptions& options) {
  return !target.generation.runtimes().empty() &&
         works_with_folder(options, target.layout->prefix.private_vendors());
}

// "libhwloc" for libhwloc.so.5, and "libLLVM" for libLLVM-15.so.1.
std::string family_of(const fs::path& library) {
  const std::string name = library.filename();
  return name.substr(0, std::min(name.find(".so"), name.find('-')));
}

// Returns the copy of `library` that the runtimes load when `library` is not preloaded.
fs::path other_copy_of(const fs::path& library, ProbeOptions options) {
  std::erase(options.preloaded, library);
  options.environment["LD_DEBUG"] = "libs";
  for (const auto& loaded : libraries_in_log(enumerate_platforms(options).messages)) {
    if (family_of(loaded) == family_of(library) && real_path(loaded) != real_path(library)) return loaded;
  }
  return {};
}

}  // namespace

std::string fix_for_loader(const DiagnosisTarget& target, const fs::path& loader,
                           const ProbeOptions& options) {
  const auto python = PythonEnvironment::holding(loader);
  if (python && !options.environment.contains("OCL_ICD_VENDORS") && works_with_ours_alone(target, options))
    return fmt::format("{} link {}", target.command, shell_quote(python->root.string()));
  if (works_with_folder(options, kSystemVendorsFolder))
    return fmt::format("export OCL_ICD_VENDORS={}/", kSystemVendorsFolder);
  if (works_with_ours_alone(target, options)) return fmt::format("eval \"$({} env)\"", target.command);
  const auto usual = locate_library(kLoaderName, {});
  if (usual && *usual != loader && try_as_program(with_preloaded(options, {*usual})).works())
    return "export LD_PRELOAD=" + shell_quote(usual->string());
  return "";
}

Finding describe_clash(const DiagnosisTarget& target, const fs::path& library, const ProbeOptions& options,
                       const Trial& failed) {
  const fs::path other_copy = other_copy_of(library, options);
  Finding finding{"library-clash", Severity::error, library,
                  fmt::format("With {} in the process, OpenCL fails {}. Without it, it works{}.",
                              library.string(), failed.failure.value().text(),
                              other_copy.empty() ? "" : ", and the runtime loads " + other_copy.string()),
                  // Our build is the default fix, since it needs no library of the host's but glibc.
                  target.command + " install pocl", failed.failure.value().log};
  ProbeOptions swapped = options;
  std::ranges::replace(swapped.preloaded, library, other_copy);
  if (works_with_ours_alone(target, options)) {
    finding.fix = fmt::format("eval \"$({} env)\"", target.command);
  } else if (other_copy.filename() == library.filename() && try_as_program(swapped).works()) {
    // The other copy can replace the program's only if it has the same name.
    finding.fix = "export LD_PRELOAD=" + shell_quote(other_copy.string());
  }
  return finding;
}

}  // namespace clb
