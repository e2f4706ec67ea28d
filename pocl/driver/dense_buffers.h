#pragma once

#include "pocl_cl.h"

// Just before the command runs.
void clb_note_dense_buffers(const _cl_command_node* node);
