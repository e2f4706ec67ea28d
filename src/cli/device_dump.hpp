// Loaders, platforms and devices, a line each.
#pragma once

#include "verify/probe.hpp"

namespace clb {

// "Platform 0: NAME (VERSION)" and "Device 0: NAME (CPU, 2 compute units, 4 GiB)"
std::string platform_line(const Platform& platform);
std::string device_line(const Device& device);
// A line for each platform and each device.
std::string short_device_dump(const Survey& survey);
// Its path, then its name and version if it tells them.
std::string loader_line(const Survey& survey);

}  // namespace clb
