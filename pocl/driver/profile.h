// Under POCL_PROFILE_KERNELS, adds up each kernel's launches, and prints a table when the process exits.
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// `remarks` holds the vectoriser's remarks on the code. It may be null.
void clb_profile_launch(const char* kernel, const char* remarks, uint64_t compile_nanoseconds,
                        uint64_t run_nanoseconds);

#ifdef __cplusplus
}
#endif
