// Runs a kernel's work-groups on the worker pool.
#pragma once

#include "pocl_cl.h"

// Returns how much scratch memory each worker needs.
size_t clb_prepare_launches(cl_device_id device);

size_t clb_groups_of(const _cl_command_run* run);

// Call this on a worker. It may return before the other workers have finished; the last of them completes the
// event.
void clb_launch_kernel(_cl_command_node* node, clb_units units);
