// Finds or compiles a kernel's machine code, and computes the build hash that identifies compatible code.
#pragma once

#include "loaded_kernels.h"
#include "pocl_cl.h"

// These compile the code if necessary, and return null if that fails. The caller releases the result.
const clb_kernel* clb_code_for(_cl_command_node* node);
const clb_kernel* clb_code_for_any_size(_cl_command_node* node);

void clb_set_code_ops(struct pocl_device_ops* ops);
