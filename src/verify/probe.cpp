#include "verify/probe.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "build_settings.hpp"
#include "os/access.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "os/preload.hpp"
#include "os/process.hpp"
#include "os/temp_folder.hpp"
#include "os/trust.hpp"

namespace clb {

fs::path helper_file(const std::string& name) {
  const fs::path executable_folder = executable_path().parent_path();
  for (const auto& folder : {executable_folder, executable_folder / kLibexecFromBin}) {
    if (path_exists(folder / name)) return folder / name;
  }
  throw Error("{} is missing from {}", name,
              (executable_folder / kLibexecFromBin).lexically_normal().string())
      .hint("install clbootstrap again; its files belong together");
}

ProbeRun run_probe(const ProbeOptions& options, Strings arguments) {
  Environment environment = options.environment;
  const Preload preload(options.preloaded, environment);
  std::optional<TempFolder> cache;
  if (options.fresh_cache) {
    cache.emplace(
        options.scratch.empty() || !is_safe_for_scratch(options.scratch) ? scratch_folder() : options.scratch,
        "clbootstrap-kernels-");
    for (const char* name : {"HOME", "XDG_CACHE_HOME", "POCL_CACHE_DIR", "TMPDIR"})
      environment[name] = cache->path();
  }
  // In a user namespace that maps only root, chown fails and the probe stays root.
  if (options.unprivileged && chown(cache.value().path().c_str(), kNobody, kNobody) == 0)
    arguments.insert(arguments.begin(), {"as", std::to_string(kNobody)});
  arguments.insert(arguments.begin(), helper_file("clbootstrap-probe"));
  const ProcessResult outcome =
      run({.argv = arguments, .environment = environment, .timeout = options.timeout});

  ProbeRun result{.messages = outcome.errors};
  ProbeFailure failure{.message = outcome.timed_out
                                      ? fmt::format("the probe timed out after {} s", options.timeout.count())
                                      : "the probe " + outcome.status_text(),
                       .log = last_lines(outcome.errors, 12),
                       .signal = outcome.signal,
                       .timed_out = outcome.timed_out};
  bool done = false;
  for (const auto& line : lines(outcome.output)) {
    Json event = Json::parse(line, nullptr, false);
    if (!event.is_object()) continue;
    failure.stage = parse_enum<Stage>(event.value("stage", spelling(failure.stage)));
    failure.message = event.value("error", failure.message);
    if (const std::string log = trim(event.value("log", "")); !log.empty()) failure.log = log;
    done = done || event.contains("done");
    result.events.push_back(std::move(event));
  }
  if (!done || !outcome.succeeded()) result.failure = failure;
  return result;
}

const Device& Platform::cpu_or_first_device() const {
  const auto cpu = std::ranges::find(devices, "CPU", &Device::type);
  return cpu != devices.end() ? *cpu : devices.front();
}

std::size_t Enumeration::device_count() const {
  std::size_t count = 0;
  for (const auto& platform : platforms) count += platform.devices.size();
  return count;
}

Enumeration enumerate_platforms(const ProbeOptions& options) {
  const ProbeRun probe = run_probe(options, {"survey"});
  Enumeration enumeration{.messages = probe.messages, .failure = probe.failure};
  for (const auto& event : probe.events) {
    if (event.contains("loader")) enumeration.loader_properties.update(event["loader"]);
    if (event.contains("platform")) {
      const Json& found = event["platform"];
      enumeration.platforms.push_back({enumeration.platforms.size(), found.value("name", ""),
                                       real_path(found.value("library", "")), found});
    }
    if (enumeration.platforms.empty()) continue;
    Platform& platform = enumeration.platforms.back();
    platform.device_error = event.value("device_error", platform.device_error);
    if (event.contains("device")) {
      const Json& found = event["device"];
      platform.devices.push_back(
          {platform.devices.size(), found.value("name", ""), found.value("type", ""), found});
    }
  }
  enumeration.loader = real_path(enumeration.loader_properties.value("library", ""));
  return enumeration;
}

CheckResult run_check(const ProbeOptions& options, const Platform& platform, const Device& device,
                      const std::string& name) {
  const auto start = std::chrono::steady_clock::now();
  const ProbeRun probe =
      run_probe(options, {"check", std::to_string(platform.index), std::to_string(device.index), name});
  CheckResult result{
      .name = name,
      .failure = probe.failure,
      .seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
  for (const auto& event : probe.events) result.unsupported = event.value("unsupported", result.unsupported);
  return result;
}

std::optional<ProbeFailure> run_kernel(const ProbeOptions& options, const Platform& platform,
                                       const Device& device) {
  return run_check(options, platform, device, "vector_add").failure;
}

std::string LibraryTrial::problem() const {
  if (!dlerror.empty()) return dlerror;
  if (failure) return trim(failure->message + "\n" + failure->log);
  if (!platforms) return "it is not an OpenCL driver: it does not offer clIcdGetPlatformIDsKHR";
  if (*platforms > 0) return "";
  return refusal.empty() ? "it offers no platform" : "it offers no platform: " + refusal;
}

LibraryTrial load_library(const ProbeOptions& options, const std::string& name, bool bind_now) {
  const ProbeRun probe = run_probe(options, {"load", name, bind_now ? "now" : "lazy"});
  LibraryTrial trial{.failure = probe.failure};
  for (const auto& event : probe.events) {
    trial.dlerror = event.value("dlerror", trial.dlerror);
    trial.refusal = event.value("refusal", trial.refusal);
    if (event.contains("platforms")) trial.platforms = event.value("platforms", 0);
  }
  return trial;
}

}  // namespace clb
