// A kernel's machine code: finding it, having it compiled, and naming the build that it belongs to.
#pragma once

#include "loaded_kernels.h"
#include "pocl_cl.h"

// Compiles it if need be. Null if that fails; otherwise the caller releases it.
const clb_kernel* clb_code_for(_cl_command_node* node);
const clb_kernel* clb_code_for_any_size(_cl_command_node* node);

void clb_set_code_ops(struct pocl_device_ops* ops);
