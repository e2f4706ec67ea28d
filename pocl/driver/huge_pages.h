#pragma once

#include "pocl_cl.h"

// Asks for huge pages for the buffers that the command is likely to touch throughout. Call it just before the
// command runs.
void clb_request_huge_pages(const _cl_command_node* node);
