#include "cli/device_dump.hpp"

#include <fmt/format.h>

#include "icd/vendors.hpp"
#include "ops/exposure.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "verify/probe_environment.hpp"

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

std::string short_device_dump(const Survey& survey) {
  Strings text;
  for (const auto& platform : survey.platforms) {
    text.push_back(platform_line(platform));
    for (const auto& device : platform.devices) text.push_back("  " + device_line(device));
    if (platform.devices.empty()) text.emplace_back("  No devices");
  }
  return text.empty() ? "No OpenCL platform was found." : join(text, "\n");
}

std::string loader_line(const Survey& survey) {
  const Json& loader = survey.loader_properties;
  const std::string identity = trim(loader.value("name", "") + " " + loader.value("version", ""));
  return fmt::format("Loader: {} ({}OpenCL {})", survey.loader.string(),
                     identity.empty() ? "" : identity + ", ", loader.value("api_version", ""));
}

Environment environment_for_looking(const Site& site, const Generation& generation) {
  Environment environment = current_environment();
  // As after `env --with-system`, whose folder holds more than ours.
  const auto folder = variable("OCL_ICD_VENDORS");
  const bool in_view =
      folder && std::ranges::any_of(generation.runtimes(), [&](const Component& component) {
        const std::string name = own_icd_name(component.name);
        return real_path(fs::path(*folder) / name) == real_path(site.prefix.own_vendors() / name);
      });
  if (site.vendors != kSystemVendorsFolder && !in_view && !(site.user_scope && generation.runtimes().empty()))
    point_loader_at(environment, site.vendors);
  for (const auto& component : generation.components)
    environment.insert(component.environment.begin(), component.environment.end());
  supply_missing_loader(environment, site, generation);
  return environment;
}

OptionSpec timeout_option() {
  return {"--timeout", "SECONDS", "When to take a silent driver for hung (default: 60)"};
}

ProbeOptions probe_options(Environment environment, const Arguments& arguments) {
  return {.environment = std::move(environment),
          .timeout = std::chrono::seconds(arguments.number("--timeout", 1).value_or(60))};
}

std::vector<OptionSpec> with_device_options(std::vector<OptionSpec> others) {
  others.push_back({"--platform", "TEXT", "Only platforms with this in their name, or with this index"});
  others.push_back({"--device", "TEXT", "Only devices with this in their name, or of this type or index"});
  others.push_back(timeout_option());
  return others;
}

Selection selection_from(const Arguments& arguments) {
  return {arguments.text("--platform"), arguments.text("--device")};
}

}  // namespace clb
