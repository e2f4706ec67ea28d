#pragma once

#include "plan/site.hpp"
#include "verify/probe.hpp"

namespace clb {

// A line for each platform and each device.
std::string short_device_dump(const Survey& survey);

// The caller's own environment, with the loader pointed at the install if programs would not find it
// otherwise.
Environment environment_for_looking(const Site& site, const Generation& generation);

}  // namespace clb
