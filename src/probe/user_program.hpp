#pragma once

#include "probe/opencl.hpp"

namespace clb {

// Emits the build log and the kernels' names, and writes the program's binary. Throws if it does not build.
// For SPIR-V, `source` is the file's name.
void build_user_program(cl_device_id device, bool is_spirv, const std::string& source,
                        const std::string& options, const std::string& binary_file);

}  // namespace clb
