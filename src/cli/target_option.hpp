// The option --target selects a kit that is built for another system.
#pragma once

#include "cli/context.hpp"
#include "ops/environment/variables.hpp"

namespace clb {

OptionSpec target_option();

// Returns the operands, each renamed for --target if its recipe has that target. Throws if none has.
Strings operands_for_target(Context& context, const Arguments& arguments);

// `env` and `run` share these options.
std::vector<OptionSpec> environment_option_specs();
EnvironmentOptions environment_options_from(Context& context, const Arguments& arguments);

}  // namespace clb
