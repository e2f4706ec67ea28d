// The options --sanitize, --debug and --profile, which `env` and `run` share.
#pragma once

#include "cli/context.hpp"
#include "ops/environment/variables.hpp"

namespace clb {

inline constexpr const char* kSanitizerLogVariable = "POCL_SANITIZE_LOG";

std::vector<OptionSpec> with_kernel_tool_options(std::vector<OptionSpec> others);

// Returns the variables that switch the tools on. Throws unless every runtime of ours that the program would
// see has them.
EnvironmentChanges kernel_tool_variables(Context& context, const Arguments& arguments,
                                         const EnvironmentOptions& env_options);

}  // namespace clb
