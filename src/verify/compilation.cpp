#include "verify/compilation.hpp"

#include <fmt/format.h>

#include <map>

#include "os/files.hpp"
#include "os/paths.hpp"
#include "os/temp_folder.hpp"

namespace clb {

Compilation compile_program(const ProbeOptions& options, const Platform& platform, const Device& device,
                            const CompileRequest& request) {
  const TempFolder folder(scratch_folder(), "clbootstrap-compile-");
  const fs::path binary = folder.path() / "binary";
  std::string build_options = request.options;
  // Drivers treat quotes differently, and PoCL 3.1 loses a quoted folder. So a folder that would need quotes
  // is passed as a symlink.
  std::map<fs::path, fs::path> links;
  for (fs::path include : request.include_folders) {
    if (include.string().find_first_of(" \t\r\n\"'\\") != std::string::npos) {
      const fs::path link = folder.path() / fmt::format("include-{}", links.size());
      fs::create_directory_symlink(fs::absolute(include), link);
      links[link] = std::exchange(include, link);
    }
    // TMPDIR may have spaces too.
    const char* quote = contains(include.string(), " ") ? "\"" : "";
    build_options += fmt::format(" -I {0}{1}{0}", quote, include.string());
  }
  const ProbeRun probe =
      run_probe(options, {request.is_spirv ? "build-spirv" : "build", std::to_string(platform.index),
                          std::to_string(device.index), request.program, build_options, binary});
  Compilation result{.failure = probe.failure};
  for (const auto& event : probe.events) {
    result.log = event.value("build_log", result.log);
    result.kernels = event.value("kernels", result.kernels);
    // A build that fails brings its log with the error.
    if (result.failure && result.failure->stage == Stage::build && !trim(event.value("log", "")).empty())
      result.log = std::exchange(result.failure->log, "");
  }
  for (const auto& [link, include] : links)
    result.log = replace_all(result.log, (link / "").string(), (include / "").string());
  if (!result.failure) result.binary = read_file(binary, fs::file_size(binary));
  return result;
}

}  // namespace clb
