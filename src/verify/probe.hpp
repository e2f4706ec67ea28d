// The tool never loads OpenCL. It asks the probe, so a driver that crashes or hangs is only a result.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "os/environment.hpp"

namespace clb {

struct ProbeOptions {
  Environment environment;
  // Each run gets an empty kernel cache in a new folder under this one. If empty, under $TMPDIR.
  fs::path scratch;
  std::chrono::seconds timeout{120};
};

struct ProbeFailure {
  // load, platform, device, build, run or compare.
  std::string stage;
  std::string message;
  // The build log, or the last that the driver printed.
  std::string log;

  // "at the build stage: ..."
  std::string text() const { return "at the " + stage + " stage: " + message; }
};

struct Device {
  std::size_t index = 0;
  std::string name;
  // CPU, GPU, accelerator or custom.
  std::string type;
  Json properties;
};

struct Platform {
  std::size_t index = 0;
  std::string name;
  // The ICD library behind it, with symlinks followed.
  fs::path library;
  Json properties;
  std::vector<Device> devices;
};

// What a program sees. After a failure, what was seen until then.
struct Survey {
  fs::path loader;
  std::vector<Platform> platforms;
  std::optional<ProbeFailure> failure;
};

Survey survey_platforms(const ProbeOptions& options);
// Vector add, with every element compared. Nothing means that it passed.
std::optional<ProbeFailure> run_kernel(const ProbeOptions& options, const Platform& platform,
                                       const Device& device);

}  // namespace clb
