#include "cli/device_dump.hpp"

#include <fmt/format.h>

#include "icd/vendors.hpp"
#include "verify/probe_environment.hpp"

namespace clb {

std::string short_device_dump(const Survey& survey) {
  Strings text;
  for (const auto& platform : survey.platforms) {
    text.push_back(fmt::format("Platform {}: {} ({})", platform.index, platform.name,
                               join(words(platform.properties.value("version", "")), " ")));
    for (const auto& device : platform.devices) {
      text.push_back(fmt::format("  Device {}: {} ({}, {}, {})", device.index, device.name, device.type,
                                 counted(device.properties.value("compute_units", 0U), "compute unit"),
                                 human_size(device.properties.value("global_memory", std::uint64_t{0}))));
    }
    if (platform.devices.empty()) text.emplace_back("  No devices");
  }
  return text.empty() ? "No OpenCL platform was found." : join(text, "\n");
}

Environment environment_for_looking(const Site& site, const Generation& generation) {
  Environment environment = current_environment();
  if (site.vendors != kSystemVendorsFolder && !(site.user_scope && generation.components.empty())) {
    point_loader_at(environment, site.vendors);
  }
  for (const auto& component : generation.components)
    environment.insert(component.environment.begin(), component.environment.end());
  return environment;
}

}  // namespace clb
