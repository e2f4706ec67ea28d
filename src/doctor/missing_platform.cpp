#include "doctor/checks.hpp"
#include "doctor/library_search.hpp"
#include "doctor/ownership.hpp"
#include "os/files.hpp"
#include "store/entries.hpp"

namespace clb {
namespace {

// Returns the packages that our own build needs and the machine has lost.
Strings lost_packages(const CheckContext& context, const Driver& driver) {
  const Component* own = context.installed_component(driver.library);
  if (own == nullptr || context.target.packages == nullptr || !context.distribution.family) return {};
  auto manifest = entry_manifest(context.target.layout->prefix, own->entry);
  if (!manifest) return {};
  return context.target.packages->inventory().missing(
      manifest->needs.packages[context.distribution.family->name]);
}

std::string fix_for_missing_library(const CheckContext& context, const Driver& driver,
                                    const std::string& needed) {
  if (const Strings lost = lost_packages(context, driver); !lost.empty())
    return context.install_command(lost);
  std::vector<fs::path> folders = likely_library_folders(context, driver.kind);
  folders.insert(folders.begin(), driver.library.parent_path());
  for (const auto& folder : folders) {
    if (locate_library(folder / needed, {}))
      return fmt::format("export LD_LIBRARY_PATH={}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}",
                         shell_quote(folder.string()));
    if (!package_owning(folder / needed, context.target.packages).empty())
      return context.reinstall_command(driver, folder / needed);
  }
  if (std::string reinstall = context.reinstall_command(driver); !reinstall.empty()) return reinstall;
  if (driver.replaceable()) return context.target.command + " install pocl";
  const std::string search = context.remedies().find_provider;
  return search.empty() ? disable_command(driver.source) : search + " " + shell_quote(needed);
}

}  // namespace

void explain_missing_platform(CheckContext& context, const Driver& driver) {
  const LibraryTrial trial = load_library(context.options(), driver.name, !context.rules.is_ocl_icd);
  if (trial.failure) return explain_failure(context, driver, *trial.failure);
  Finding finding{.culprit = driver.library,
                  .fix = context.reinstall_or_disable_command(driver),
                  .details = trial.dlerror};
  if (const auto end = trial.dlerror.find(": cannot open shared object file"); end != std::string::npos) {
    finding.id = "library-dependency-missing";
    finding.culprit = trial.dlerror.substr(0, end);
    finding.message = fmt::format("{} needs {}, which the dynamic linker cannot find or open.",
                                  driver.label(), finding.culprit);
    finding.fix = fix_for_missing_library(context, driver, finding.culprit);
  } else if (contains(trial.dlerror, "wrong ELF class")) {
    finding.id = "library-other-architecture";
    finding.severity = Severity::note;
    finding.message = driver.label() + " is for programs of another word size, and only they can load it.";
  } else if (!trial.dlerror.empty()) {
    finding.id = "library-unloadable";
    finding.message = fmt::format("The dynamic linker refuses {}, the library of {}.",
                                  driver.library.string(), driver.label());
  } else if (!trial.platforms) {
    finding.id = "library-not-a-driver";
    finding.fix = disable_command(driver.source);
    finding.message = fmt::format(
        "{} names {}, which is not an OpenCL driver: it has no clIcdGetPlatformIDsKHR. "
        "A PoCL built without ENABLE_ICD is like that, and so is a loader.",
        driver.source.origin(), driver.library.string());
  } else if (driver.drives_hardware()) {
    // check_gpus handles GPU drivers, since it knows which cards are present.
    return;
  } else {
    finding.id = "driver-no-platform";
    finding.severity = Severity::error_if_nothing_works;
    finding.message = fmt::format("{} loads, but {}.", driver.label(),
                                  *trial.platforms > 0 ? "the loader rejects its platform" : trial.problem());
  }
  context.report(finding);
}

}  // namespace clb
