#pragma once

#include "base/text.hpp"
#include "probe/opencl.hpp"

namespace clb {

// Runs each kind in turn: its scenarios, and all its kernels or only the first. Emits each kind and kernel
// as it begins, and throws at the first wrong answer, which may have damaged the process.
void check_known_answers(const Strings& kinds, bool all_kernels, cl_device_id device);

}  // namespace clb
