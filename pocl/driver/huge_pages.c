// Asks for huge pages once a command is likely to touch all of a buffer. They are quicker, but touching one
// byte makes 2 MiB resident.
#include "huge_pages.h"

#include "kernel_launch.h"

// This is an estimate. It assumes that each work-item of a kernel touches one page.
static size_t bytes_touched_by(const _cl_command_node* node) {
  const size_t page = 4096;
  const _cl_command_t* command = &node->command;
  const size_t* local = command->run.pc.local_size;
  size_t bytes = 0;
  switch (node->type) {
    case CL_COMMAND_NDRANGE_KERNEL:
      return __builtin_mul_overflow(clb_groups_of(&command->run), local[0] * local[1] * local[2] * page,
                                    &bytes)
                 ? SIZE_MAX
                 : bytes;
    case CL_COMMAND_WRITE_BUFFER:
      return command->write.size;
    case CL_COMMAND_COPY_BUFFER:
      return command->copy.size;
    case CL_COMMAND_FILL_BUFFER:
      return command->memfill.size;
    case CL_COMMAND_WRITE_IMAGE:
      return command->write_image.region[0] * command->write_image.region[1] *
             command->write_image.region[2] * 16;
    default:
      return 0;
  }
}

void clb_request_huge_pages(const _cl_command_node* node) {
  for (const pocl_buffer_migration_info* use = node->migr_infos; use != NULL; use = use->next) {
    cl_mem buffer = use->buffer->parent != NULL ? use->buffer->parent : use->buffer;
    if (__atomic_load_n(&buffer->is_dense, __ATOMIC_RELAXED) || (buffer->flags & CL_MEM_USE_HOST_PTR) != 0 ||
        bytes_touched_by(node) < buffer->size)
      continue;
    __atomic_store_n(&buffer->is_dense, true, __ATOMIC_RELAXED);
    clb_expect_dense_use(buffer->device_ptrs[node->device->global_mem_id].mem_ptr, buffer->size);
  }
}
