// How the commands that look at devices choose them, and start the probe.
#pragma once

#include "cli/command.hpp"
#include "plan/site.hpp"
#include "verify/probe.hpp"
#include "verify/selection.hpp"

namespace clb {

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
