// What the commands that look at devices share.
#pragma once

#include "cli/command.hpp"
#include "plan/site.hpp"
#include "verify/probe.hpp"
#include "verify/selection.hpp"

namespace clb {

// "Platform 0: NAME (VERSION)" and "Device 0: NAME (CPU, 2 compute units, 4 GiB)"
std::string platform_line(const Platform& platform);
std::string device_line(const Device& device);
// A line for each platform and each device.
std::string short_device_dump(const Survey& survey);
// Its path, then its name and version if it tells them.
std::string loader_line(const Survey& survey);

// The caller's own environment, with the loader pointed at the install if programs would not find it
// otherwise.
Environment environment_for_looking(const Site& site, const Generation& generation);

OptionSpec timeout_option();
// That environment, and --timeout.
ProbeOptions probe_options(Environment environment, const Arguments& arguments);

// --platform, --device and --timeout, after `others`.
std::vector<OptionSpec> with_device_options(std::vector<OptionSpec> others);
Selection selection_from(const Arguments& arguments);

}  // namespace clb
