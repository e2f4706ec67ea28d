#include "cli/device_dump.hpp"

#include <fmt/format.h>

namespace clb {

std::string platform_line(const Platform& platform) {
  return fmt::format("Platform {}: {} ({})", platform.index, platform.name,
                     join(words(platform.properties.value("version", "")), " "));
}

std::string device_line(const Device& device) {
  return fmt::format("Device {}: {} ({}, {}, {})", device.index, device.name, device.type,
                     counted(device.properties.value("max_compute_units", 0U), "compute unit"),
                     human_size(device.properties.value("global_mem_size", std::uint64_t{0})));
}

std::string short_device_dump(const Enumeration& enumeration) {
  Strings text;
  for (const auto& platform : enumeration.platforms) {
    text.push_back(platform_line(platform));
    for (const auto& device : platform.devices) text.push_back("  " + device_line(device));
    if (platform.devices.empty()) text.emplace_back("  No devices");
  }
  return text.empty() ? "No OpenCL platform was found." : join(text, "\n");
}

std::string loader_line(const Enumeration& enumeration) {
  const Json& loader = enumeration.loader_properties;
  const std::string identity = trim(loader.value("name", "") + " " + loader.value("version", ""));
  return fmt::format("Loader: {} ({}OpenCL {})", enumeration.loader.string(),
                     identity.empty() ? "" : identity + ", ", loader.value("api_version", ""));
}

}  // namespace clb
