#pragma once

#ifdef __cplusplus
extern "C" {
#endif

struct pocl_device_ops;

// Puts our steps around PoCL's own, which build, link and free a program.
void clb_set_build_ops(struct pocl_device_ops* ops);

#ifdef __cplusplus
}
#endif
