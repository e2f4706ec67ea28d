#pragma once

#include "cli/device_options.hpp"

namespace clb {

struct CompileTarget {
  Platform platform;
  Device device;
};

// Of the devices that match, ours come first, and then CPUs. Another kind is taken only when asked for.
CompileTarget choose_compile_target(Context& context, const Arguments& arguments, const View& view,
                                    bool for_spirv);

}  // namespace clb
