// Runs a command buffer of cl_khr_command_buffer as one command of its queue.
#pragma once

#include "pocl_cl.h"

void clb_offer_command_buffers(cl_device_id device);

// The buffer's next command, which the caller runs. Null if the buffer has ended instead.
_cl_command_node* clb_next_buffered_command(_cl_command_node* replay);
// The command that runs the buffer which this event's command is from. Null for any other event.
_cl_command_node* clb_replay_of(cl_event event);
