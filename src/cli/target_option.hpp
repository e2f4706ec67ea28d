// --target: what is built for another system.
#pragma once

#include "cli/command.hpp"
#include "ops/exposure.hpp"
#include "recipe/catalog.hpp"

namespace clb {

OptionSpec target_option();

// The operands, each renamed for --target if its recipe has that target. Throws if none has.
Strings operands_for_target(const Catalog& catalog, const Arguments& arguments);

// Of `env` and `run`.
std::vector<OptionSpec> exposure_options();
Exposure exposure_from(const Arguments& arguments);

}  // namespace clb
