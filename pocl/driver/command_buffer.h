// Runs a command buffer of cl_khr_command_buffer as one command of its queue.
#pragma once

#include "pocl_cl.h"

void clb_offer_command_buffers(cl_device_id device);

// Returns the buffer's next command for the caller to run, or null if the buffer has finished.
_cl_command_node* clb_next_buffered_command(_cl_command_node* replay);
// If the event belongs to a command from a command buffer, returns the command that runs that buffer.
// Otherwise returns null.
_cl_command_node* clb_replay_of(cl_event event);
