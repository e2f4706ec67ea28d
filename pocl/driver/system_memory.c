// SVM commands on memory from malloc. The CPU devices support system SVM, but PoCL turns each SVM command
// into one on the buffer behind the allocation, and such memory has no buffer.
#include "pocl_mem_management.h"
#include "pocl_util.h"

static cl_int record_or_free(cl_command_buffer_khr buffer, _cl_command_node* node, cl_sync_point_khr* point) {
  const cl_int status = pocl_command_record(buffer, node, point);
  if (status == CL_SUCCESS) return CL_SUCCESS;
  pocl_mem_manager_free_command(node);
  return status;
}

cl_int clb_record_system_copy(cl_command_buffer_khr buffer, cl_command_queue queue, void* to,
                              const void* from, size_t size, cl_uint waits, const cl_sync_point_khr* points,
                              cl_sync_point_khr* point) {
  _cl_command_node* node = NULL;
  const cl_int status =
      pocl_create_recorded_command(&node, buffer, queue, CL_COMMAND_SVM_MEMCPY, waits, points, NULL);
  if (status != CL_SUCCESS) return status;
  node->command.svm_memcpy = (_cl_command_svm_cpy){.src = from, .dst = to, .size = size};
  return record_or_free(buffer, node, point);
}

cl_int clb_fill_system_memory(cl_command_buffer_khr buffer, cl_command_queue queue, void* start, size_t size,
                              const void* pattern, size_t pattern_size, cl_uint waits, const cl_event* events,
                              cl_event* event, const cl_sync_point_khr* points, cl_sync_point_khr* point) {
  if (pattern == NULL) return CL_INVALID_VALUE;
  cl_int status = buffer != NULL ? CL_SUCCESS : pocl_check_event_wait_list(queue, waits, events);
  if (status != CL_SUCCESS) return status;
  void* copy = pocl_aligned_malloc(pattern_size, pattern_size);
  if (copy == NULL) return CL_OUT_OF_HOST_MEMORY;
  memcpy(copy, pattern, pattern_size);

  _cl_command_node* node = NULL;
  status =
      buffer != NULL
          ? pocl_create_recorded_command(&node, buffer, queue, CL_COMMAND_SVM_MEMFILL, waits, points, NULL)
          : pocl_create_command(&node, queue, CL_COMMAND_SVM_MEMFILL, event, waits, events, NULL);
  if (status == CL_SUCCESS) {
    node->command.svm_fill =
        (_cl_command_svm_fill){.svm_ptr = start, .size = size, .pattern = copy, .pattern_size = pattern_size};
    if (buffer != NULL)
      status = record_or_free(buffer, node, point);
    else
      pocl_command_enqueue(queue, node);
  }
  if (status != CL_SUCCESS) pocl_aligned_free(copy);
  return status;
}

cl_int clb_map_system_memory(cl_command_queue queue, cl_command_type type, cl_uint waits,
                             const cl_event* events, cl_event* event) {
  _cl_command_node* node = NULL;
  const cl_int status = pocl_create_command(&node, queue, type, event, waits, events, NULL);
  if (status == CL_SUCCESS) pocl_command_enqueue(queue, node);
  return status;
}
