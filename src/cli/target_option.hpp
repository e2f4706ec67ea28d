// --target: what is built for another system.
#pragma once

#include "cli/context.hpp"
#include "ops/exposure.hpp"

namespace clb {

OptionSpec target_option();

// The operands, each renamed for --target if its recipe has that target. Throws if none has.
Strings operands_for_target(Context& context, const Arguments& arguments);

// Of `env` and `run`.
std::vector<OptionSpec> exposure_options();
Exposure exposure_from(Context& context, const Arguments& arguments);

}  // namespace clb
