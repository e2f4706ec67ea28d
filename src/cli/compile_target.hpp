#pragma once

#include "cli/device_options.hpp"

namespace clb {

struct CompileTarget {
  Platform platform;
  Device device;
};

// Among the devices that match, it prefers ours, and then CPUs. It takes another kind only if the user
// selects it.
CompileTarget choose_compile_target(Context& context, const Arguments& arguments, const ProbeSetup& setup,
                                    bool for_spirv);

}  // namespace clb
