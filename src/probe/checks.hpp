#pragma once

#include "probe/opencl.hpp"

namespace clb {

// Builds and runs kernels/NAME.cl, and throws unless every result is right. If the device lacks the feature,
// emits "unsupported" instead.
void run_check(const std::string& name, cl_device_id device);

}  // namespace clb
