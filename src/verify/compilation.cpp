#include "verify/compilation.hpp"

#include "os/files.hpp"
#include "os/temp_folder.hpp"

namespace clb {

Compilation compile_program(const ProbeOptions& options, const Platform& platform, const Device& device,
                            const std::string& program, const std::string& build_options) {
  const TempFolder folder(scratch_folder(), "clbootstrap-compile-");
  const fs::path binary = folder.path() / "binary";
  const ProbeRun probe = run_probe(options, {"build", std::to_string(platform.index),
                                             std::to_string(device.index), program, build_options, binary});
  Compilation result{.failure = probe.failure};
  for (const auto& event : probe.events) {
    result.log = event.value("build_log", result.log);
    result.kernels = event.value("kernels", result.kernels);
    // A build that fails brings its log with the error.
    if (result.failure && result.failure->stage == "build" && !trim(event.value("log", "")).empty())
      result.log = std::exchange(result.failure->log, "");
  }
  if (!result.failure) result.binary = read_file(binary, fs::file_size(binary));
  return result;
}

}  // namespace clb
