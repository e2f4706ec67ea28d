#include "verify/probe.hpp"

#include "base/error.hpp"
#include "build_settings.hpp"
#include "os/process.hpp"
#include "os/temp_folder.hpp"

namespace clb {
namespace {

struct ProbeRun {
  std::vector<Json> events;
  std::optional<ProbeFailure> failure;
};

fs::path probe_program() {
  const fs::path own_folder = own_executable().parent_path();
  for (const auto& folder : {own_folder, own_folder / kLibexecFromBin}) {
    if (auto program = find_program(folder / "clbootstrap-probe")) return *program;
  }
  throw Error("clbootstrap-probe is missing from {}",
              (own_folder / kLibexecFromBin).lexically_normal().string())
      .hint("install clbootstrap again; the two programs belong together");
}

fs::path real_path(const std::string& path) {
  std::error_code ignored;
  return path.empty() ? fs::path() : fs::weakly_canonical(path, ignored);
}

ProbeRun run_probe(const ProbeOptions& options, Strings arguments) {
  const auto cache = options.scratch.empty() ? TempFolder() : TempFolder(options.scratch, "kernels-");
  Environment environment = options.environment;
  for (const char* name : {"HOME", "XDG_CACHE_HOME", "POCL_CACHE_DIR", "TMPDIR"})
    environment[name] = cache.path();
  arguments.insert(arguments.begin(), probe_program());
  const Outcome outcome = run({.argv = arguments, .environment = environment, .timeout = options.timeout});

  ProbeRun result;
  ProbeFailure failure{
      .stage = "load", .message = "the probe " + outcome.ending(), .log = last_lines(outcome.errors, 12)};
  bool done = false;
  for (const auto& line : lines(outcome.output)) {
    Json event = Json::parse(line, nullptr, false);
    if (!event.is_object()) continue;
    failure.stage = event.value("stage", failure.stage);
    failure.message = event.value("error", failure.message);
    if (const std::string log = trim(event.value("log", "")); !log.empty()) failure.log = log;
    done = done || event.contains("done");
    result.events.push_back(std::move(event));
  }
  if (!done || !outcome.succeeded()) result.failure = failure;
  return result;
}

}  // namespace

Survey survey_platforms(const ProbeOptions& options) {
  const ProbeRun probe = run_probe(options, {"survey"});
  Survey survey{.failure = probe.failure};
  for (const auto& event : probe.events) {
    if (event.contains("loader")) survey.loader = real_path(event["loader"].value("library", ""));
    if (event.contains("platform")) {
      const Json& found = event["platform"];
      survey.platforms.push_back(
          {survey.platforms.size(), found.value("name", ""), real_path(found.value("library", "")), found});
    }
    if (event.contains("device") && !survey.platforms.empty()) {
      const Json& found = event["device"];
      auto& devices = survey.platforms.back().devices;
      devices.push_back({devices.size(), found.value("name", ""), found.value("type", ""), found});
    }
  }
  return survey;
}

std::optional<ProbeFailure> run_kernel(const ProbeOptions& options, const Platform& platform,
                                       const Device& device) {
  return run_probe(options, {"kernel", std::to_string(platform.index), std::to_string(device.index)}).failure;
}

}  // namespace clb
