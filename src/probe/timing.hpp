#pragma once

#include "probe/opencl.hpp"

namespace clb {

// Emits the least time that writing, running and reading took, by OpenCL's profiling events. Throws unless
// every result is right.
void time_benchmark(const std::string& name, cl_device_id device);

}  // namespace clb
