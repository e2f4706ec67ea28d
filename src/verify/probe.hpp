// The tool never loads OpenCL. It asks the probe, so a driver that crashes or hangs is only a result.
#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/enums.hpp"
#include "base/json.hpp"
#include "os/environment.hpp"

namespace clb {

struct ProbeOptions {
  Environment environment;
  // Each run gets an empty kernel cache in a new folder under this one. The default is scratch_folder().
  fs::path scratch;
  std::chrono::seconds timeout{120};
  // If it is false, the drivers use the cache that `environment` names.
  bool fresh_cache = true;
  // If root sets this, the probe becomes kNobody before it loads a driver. That user must be able to enter
  // `scratch`.
  bool unprivileged = false;
  // These go in front of what LD_PRELOAD holds.
  std::vector<fs::path> preloaded;
};

// The probe reports each stage before it enters it. Only `compile` has the stage `link`.
enum class Stage { load, platform, device, build, run, compare, link };
inline Strings enum_spellings(Stage /*tag*/) {
  return {"load", "platform", "device", "build", "run", "compare", "link"};
}

struct ProbeFailure {
  Stage stage = Stage::load;
  std::string message;
  // The build log, or the last lines that the driver printed.
  std::string log;
  // The signal that killed the probe, or 0.
  int signal = 0;
  bool timed_out = false;

  // Returns a text such as "at the build stage: ...".
  std::string text() const { return "at the " + spelling(stage) + " stage: " + message; }
};

// A check passes through these, in this order.
inline constexpr std::array kCheckStages{Stage::load,  Stage::platform, Stage::device,
                                         Stage::build, Stage::run,      Stage::compare};

struct ProbeRun {
  std::vector<Json> events;
  // What the dynamic linker and the drivers printed.
  std::string messages;
  std::optional<ProbeFailure> failure;
};

// Returns the path of the probe, or of another file that is installed beside it.
fs::path helper_file(const std::string& name);
// `arguments` is one of the requests in probe/main.cpp.
ProbeRun run_probe(const ProbeOptions& options, Strings arguments);

struct Device {
  std::size_t index = 0;
  std::string name;
  // This is CPU, GPU, accelerator or custom.
  std::string type;
  Json properties;

  bool takes_spirv() const { return contains(properties.value("il_version", ""), "SPIR-V"); }
  // A device without a compiler, such as an FPGA, takes only binaries.
  bool has_compiler() const { return properties.value("compiler_available", true); }
};

struct Platform {
  std::size_t index = 0;
  std::string name;
  // The ICD library behind it, with symlinks followed.
  fs::path library;
  Json properties;
  std::vector<Device> devices;
  // Why its devices could not be listed.
  std::string device_error;

  // The platform must have a device.
  const Device& cpu_or_first_device() const;
};

// The loader, platforms and devices that a program sees. After a failure, it holds what was seen until then.
struct Enumeration {
  fs::path loader;
  Json loader_properties = Json::object();
  std::vector<Platform> platforms;
  std::string messages;
  std::optional<ProbeFailure> failure;

  std::size_t device_count() const;
};

Enumeration enumerate_platforms(const ProbeOptions& options);

struct CheckResult {
  std::string name;
  // If the check was not run, this says what the device lacks.
  std::string unsupported;
  std::optional<ProbeFailure> failure;
  double seconds = 0;
};

// `name` is a file in kernels/, without its ending.
CheckResult run_check(const ProbeOptions& options, const Platform& platform, const Device& device,
                      const std::string& name);
// Runs vector add, and compares every element. Returns nothing if it passed.
std::optional<ProbeFailure> run_kernel(const ProbeOptions& options, const Platform& platform,
                                       const Device& device);

// What happens when a loader opens a driver.
struct LibraryTrial {
  std::string dlerror;
  // The number of platforms. It is unset if the library has no cl_khr_icd entry point.
  std::optional<int> platforms;
  // The error with which it declined to list any.
  std::string refusal;
  std::optional<ProbeFailure> failure;

  // Returns why a loader would skip the library, or an empty text.
  std::string problem() const;
};

// ocl-icd binds symbols lazily, and the Khronos loader at once.
LibraryTrial load_library(const ProbeOptions& options, const std::string& name, bool bind_now = false);

}  // namespace clb
