#pragma once

#include "probe/opencl.hpp"

namespace clb {

// Throws unless every element comes back right.
void check_vector_add(cl_device_id device);

}  // namespace clb
