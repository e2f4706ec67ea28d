#include "doctor/checks.hpp"
#include "doctor/library_search.hpp"
#include "doctor/ownership.hpp"
#include "os/files.hpp"
#include "store/entries.hpp"

namespace clb {
namespace {

// The packages that our own build needs and the machine has lost.
Strings lost_packages(const Examination& exam, const Driver& driver) {
  const Component* own = exam.own_component(driver.library);
  if (own == nullptr || exam.patient.packages == nullptr || !exam.distribution.family) return {};
  auto manifest = entry_manifest(exam.patient.site->prefix, own->entry);
  if (!manifest) return {};
  return exam.patient.packages->inventory().missing(manifest->needs.packages[exam.distribution.family->name]);
}

std::string cure_for_missing(const Examination& exam, const Driver& driver, const std::string& needed) {
  if (const Strings lost = lost_packages(exam, driver); !lost.empty()) return exam.install_command(lost);
  std::vector<fs::path> folders = likely_library_folders(exam, driver.kind);
  folders.insert(folders.begin(), driver.library.parent_path());
  for (const auto& folder : folders) {
    if (locate_library(folder / needed, {}))
      return fmt::format("export LD_LIBRARY_PATH={}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}",
                         shell_quote(folder.string()));
    if (!package_owning(folder / needed, exam.patient.packages).empty())
      return exam.reinstall_command(driver, folder / needed);
  }
  if (std::string reinstall = exam.reinstall_command(driver); !reinstall.empty()) return reinstall;
  if (driver.replaceable()) return exam.patient.command + " install pocl";
  const std::string search = exam.remedies().find_provider;
  return search.empty() ? disable_command(driver.source) : search + " " + shell_quote(needed);
}

}  // namespace

void explain_missing_platform(Examination& exam, const Driver& driver) {
  const LibraryTrial trial = load_library(exam.options(), driver.name, !exam.rules.is_ocl_icd);
  if (trial.failure) return explain_failure(exam, driver, *trial.failure);
  Finding finding{
      .culprit = driver.library, .fix = exam.reinstall_or_disable_command(driver), .details = trial.dlerror};
  if (const auto end = trial.dlerror.find(": cannot open shared object file"); end != std::string::npos) {
    finding.id = "library-dependency-missing";
    finding.culprit = trial.dlerror.substr(0, end);
    finding.message = fmt::format("{} needs {}, which the dynamic linker cannot find or open.",
                                  driver.label(), finding.culprit);
    finding.fix = cure_for_missing(exam, driver, finding.culprit);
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
    // check_gpus looks at those, with the hardware in view.
    return;
  } else {
    finding.id = "driver-no-platform";
    finding.severity = Severity::error_if_nothing_works;
    finding.message = fmt::format("{} loads, but {}.", driver.label(),
                                  *trial.platforms > 0 ? "the loader rejects its platform" : trial.problem());
  }
  exam.report(finding);
}

}  // namespace clb
