// --sanitize, --debug and --profile, of `env` and `run`.
#pragma once

#include "cli/context.hpp"
#include "ops/exposure.hpp"

namespace clb {

inline constexpr const char* kSanitizerLogVariable = "POCL_SANITIZE_LOG";

std::vector<OptionSpec> with_kernel_tool_options(std::vector<OptionSpec> others);

// The variables that switch the tools on. Throws unless every runtime of ours that the program would see has
// them.
EnvironmentChanges kernel_tool_variables(Context& context, const Arguments& arguments,
                                         const Exposure& exposure);

}  // namespace clb
