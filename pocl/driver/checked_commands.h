// Tells the sanitizer what commands do to memory, and what a launch's arguments point to.
#pragma once

#include "../sanitizer/runtime/sanitizer.h"
#include "pocl_cl.h"

// Call these functions only when the sanitizer is on.
void clb_set_checked_ops(struct pocl_device_ops* ops);
// Records which memory the command initialises. Call it before the command runs.
void clb_note_command(const _cl_command_node* node);
// Returns null if there is no memory for the checks.
clb_checked_launch* clb_check_launch(const _cl_command_node* node, const char* description);
