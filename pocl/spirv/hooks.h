// The SPIR-V functions that our patches call. PoCL's own SPIR-V support stays switched off, because it would
// parse a module in the program's process, and would bypass our passes.
#pragma once

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

// Adds cl_khr_il_program and the versions of SPIR-V to a CPU device, if this build has the translator.
void clb_spirv_describe_device(cl_device_id device);

cl_bool clb_spirv_has_header(const void* module, size_t bytes);

// Copies the module into a new program, and lists its specialisation constants.
cl_int clb_spirv_keep_module(cl_program program, const void* module, size_t bytes);

// Whether the kernel cache has this program.bc, and no crash or full disk has cut it short.
cl_bool clb_spirv_is_cached(const char* path);

// Makes the program's binary for one device, not yet linked with the builtins. On failure the build log says
// why.
cl_int clb_spirv_compile(cl_program program, cl_uint device_index);

#ifdef __cplusplus
}
#endif
