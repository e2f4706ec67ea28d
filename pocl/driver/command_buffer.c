// The commands run one after another as they were recorded, since each can depend only on earlier ones. They
// get their events from the context's hidden queue, so the program's queue sees nothing of them.
//
// In the event of the whole buffer, `data` points to the next recorded command. In the event of a single
// command, it points to the node that runs the buffer.
#include "command_buffer.h"

#include "pocl_util.h"

void clb_offer_command_buffers(cl_device_id device) {
  device->native_command_buffers = CL_TRUE;
  device->cmdbuf_capabilities =
      CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR | CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR;
  device->cmdbuf_mutable_dispatch_capabilities = 0;
}

static cl_command_queue hidden_queue_of(cl_command_queue queue) {
  unsigned index = 0;
  while (queue->context->devices[index] != pocl_real_dev(queue->device)) ++index;
  return queue->context->default_queues[index];
}

static _cl_command_node* instance_of(_cl_command_node* recorded, cl_command_queue queue) {
  _cl_command_node* node = NULL;
  if (pocl_create_command_struct(&node, queue, recorded->type, NULL, 0, NULL, NULL) != CL_SUCCESS)
    return NULL;
  if (pocl_copy_command_node(node, recorded) == CL_SUCCESS) return node;
  POname(clReleaseEvent)(node->sync.event.event);
  free(node);
  return NULL;
}

_cl_command_node* clb_next_buffered_command(_cl_command_node* replay) {
  cl_event whole = replay->sync.event.event;
  if (whole->status == CL_SUBMITTED) {
    whole->data = replay->command.replay.buffer->cmds;
    pocl_update_event_running(whole);
  }
  _cl_command_node* recorded = whole->data;
  while (recorded != NULL && recorded->type == CL_COMMAND_BARRIER) recorded = recorded->next;
  if (recorded == NULL) {
    POCL_UPDATE_EVENT_COMPLETE(whole);
    return NULL;
  }
  whole->data = recorded->next;
  _cl_command_node* node = instance_of(recorded, hidden_queue_of(whole->queue));
  if (node == NULL) {
    pocl_update_event_failed(CL_OUT_OF_HOST_MEMORY, NULL, 0, whole, NULL);
    return NULL;
  }
  // The hidden queue is never a sub-device's.
  node->device = replay->device;
  node->sync.event.event->data = replay;
  pocl_command_enqueue(node->sync.event.event->queue, node);
  return node;
}

_cl_command_node* clb_replay_of(cl_event event) {
  return event->queue->properties & CL_QUEUE_HIDDEN ? event->data : NULL;
}

void clb_command_buffer_ends(cl_command_buffer_khr buffer) {
  POCL_LOCK(buffer->mutex);
  if (--buffer->pending == 0) buffer->state = CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR;
  POCL_UNLOCK(buffer->mutex);
}
