#pragma once

#ifdef __cplusplus
extern "C" {
#endif

struct pocl_device_ops;

// Wraps PoCL's operations that build, link and free a program. The wrappers manage LLVM contexts and check
// the built kernels.
void clb_set_build_ops(struct pocl_device_ops* ops);

#ifdef __cplusplus
}
#endif
