#include "verify/program_libraries.hpp"

#include <fnmatch.h>

#include "os/files.hpp"
#include "os/trust.hpp"
#include "recipe/known_runtimes.hpp"

namespace clb {

ProbeOptions ProgramLibrary::applied_to(ProbeOptions options) const {
  // `import pyopencl` sets this too, for the wheel's loader.
  if (python && !python->wheel_home().empty()) options.environment["PYOPENCL_HOME"] = python->wheel_home();
  return library.empty() ? options : with_preloaded(std::move(options), {library});
}

ProgramLibrary program_library_of(const PythonEnvironment& python) {
  return {"programs of " + python.label(), python.bundled_loader(), python};
}

std::vector<ProgramLibrary> program_libraries_in(const Environment& environment) {
  std::vector<ProgramLibrary> found;
  if (const auto python = PythonEnvironment::active_in(environment);
      python && !python->bundled_loader().empty())
    found.push_back(program_library_of(*python));
  const auto search_path = environment.find("LD_LIBRARY_PATH");
  for (const fs::path folder : split(search_path == environment.end() ? "" : search_path->second, ':')) {
    for (const auto& file : list_folder(folder)) {
      if (std::ranges::any_of(known_runtimes().clashing_libraries, [&](const std::string& pattern) {
            return fnmatch(pattern.c_str(), file.filename().c_str(), 0) == 0;
          })) {
        found.push_back({"programs that link " + file.string(), file});
      }
    }
  }
  std::erase_if(
      found, [](const ProgramLibrary& program_library) { return !is_trusted_file(program_library.library); });
  return found;
}

ProbeOptions with_preloaded(ProbeOptions options, const std::vector<fs::path>& libraries) {
  options.preloaded.insert(options.preloaded.begin(), libraries.begin(), libraries.end());
  return options;
}

Trial try_as_program(const ProbeOptions& options) {
  Trial trial{enumerate_platforms(options)};
  trial.failure = trial.enumeration.failure;
  if (!trial.failure && trial.enumeration.device_count() == 0) {
    trial.failure =
        trial.enumeration.platforms.empty()
            ? ProbeFailure{Stage::platform, "no platform was found: CL_PLATFORM_NOT_FOUND_KHR (-1001)"}
            : ProbeFailure{Stage::device, "no device was found: CL_DEVICE_NOT_FOUND (-1)"};
  }
  for (const auto& platform : trial.enumeration.platforms) {
    if (trial.failure || platform.devices.empty() || !platform.cpu_or_first_device().has_compiler()) continue;
    trial.failure = run_kernel(options, platform, platform.cpu_or_first_device());
    if (trial.failure) trial.failed_library = platform.library;
  }
  return trial;
}

}  // namespace clb
