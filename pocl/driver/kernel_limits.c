// Keeps a work-group's local memory within the device's limit, and its private memory within
// CLBOOTSTRAP_PRIVATE_LIMIT. If the program gives no local size, PoCL picks one within the kernel's limit. A
// given size that does not fit is refused.
#include "pocl_cl.h"

void clb_record_private_need(pocl_kernel_metadata_t* kernel, cl_program program, uint64_t bytes,
                             uint64_t most_items) {
  if (bytes == 0) return;
  const size_t count = program->associated_num_devices;
  kernel->private_mem_size = calloc(count, sizeof *kernel->private_mem_size);
  kernel->max_workgroup_size = calloc(count, sizeof *kernel->max_workgroup_size);
  // A program's binary holds either all of these, or none.
  kernel->preferred_wg_multiple = calloc(count, sizeof *kernel->preferred_wg_multiple);
  for (unsigned i = 0; i < program->num_devices; ++i) {
    cl_device_id device = program->devices[i];
    kernel->private_mem_size[i] = bytes;
    if (most_items < device->max_work_group_size) kernel->max_workgroup_size[i] = most_items;
    kernel->preferred_wg_multiple[i] = device->preferred_wg_size_multiple;
  }
}

bool clb_private_memory_fits(cl_kernel kernel, unsigned device_index, unsigned dimensions,
                             const size_t* local_size) {
  const pocl_kernel_metadata_t* about = kernel->meta;
  if (about->private_mem_size == NULL || about->max_workgroup_size == NULL) return true;
  if (about->private_mem_size[device_index] > CLBOOTSTRAP_PRIVATE_LIMIT) return false;
  if (local_size == NULL || about->max_workgroup_size[device_index] == 0) return true;
  size_t items = 1;
  for (unsigned i = 0; i < dimensions; ++i) items *= local_size[i];
  // A size above the device's maximum passes here, because PoCL has another error code for it.
  return items <= about->max_workgroup_size[device_index] ||
         items > kernel->program->devices[device_index]->max_work_group_size;
}

bool clb_local_memory_fits(cl_kernel kernel, cl_device_id device, const struct pocl_argument* arguments) {
  const pocl_kernel_metadata_t* about = kernel->meta;
  size_t left = device->local_mem_size;
  for (unsigned i = 0; i < about->num_args + about->num_locals; ++i) {
    if (i < about->num_args && !ARG_IS_LOCAL(about->arg_info[i])) continue;
    const size_t bytes = i < about->num_args ? arguments[i].size : about->local_sizes[i - about->num_args];
    if (bytes > left) return false;
    left -= bytes;
  }
  return true;
}
