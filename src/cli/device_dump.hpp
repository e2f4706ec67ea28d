// Loaders, platforms and devices, a line each.
#pragma once

#include "verify/probe.hpp"

namespace clb {

// Returns a text such as "Platform 0: NAME (VERSION)" and "Device 0: NAME (CPU, 2 compute units, 4 GiB)".
std::string platform_line(const Platform& platform);
std::string device_line(const Device& device);
// Returns a line for each platform and each device.
std::string short_device_dump(const Enumeration& enumeration);
// Returns the loader's path, and its name and version if it reports them.
std::string loader_line(const Enumeration& enumeration);

}  // namespace clb
