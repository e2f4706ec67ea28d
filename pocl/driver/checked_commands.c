#include "checked_commands.h"

#include <alloca.h>
#include <pthread.h>
#include <search.h>

#include "common.h"
#include "common_driver.h"
#include "pocl_util.h"

// Returns the buffer that owns the memory of a sub-buffer or an image.
static cl_mem owner_of(cl_mem memory) {
  if (memory->buffer != NULL) memory = memory->buffer;
  return memory->parent != NULL ? memory->parent : memory;
}

static size_t origin_of(cl_mem memory) {
  return memory->parent != NULL ? memory->origin : 0;
}

static void add_buffer(cl_mem memory, cl_device_id device) {
  cl_mem owner = owner_of(memory);
  // The program can write to its own memory at any time.
  const bool is_written = (owner->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  void* start = owner->device_ptrs[device->global_mem_id].mem_ptr;
  if (start != NULL && !owner->mem_host_ptr_is_svm)
    clb_add_allocation(owner, CLB_ALLOCATION_BUFFER, start, owner->size, is_written,
                       (owner->flags & CL_MEM_READ_ONLY) != 0);
}

static void note_write(cl_mem memory, size_t offset, size_t size) {
  clb_note_write(owner_of(memory), origin_of(memory) + offset, size);
}

static void note_rectangle(cl_mem memory, const size_t* origin, const size_t* region, size_t row,
                           size_t slice) {
  for (size_t z = origin[2]; z < origin[2] + region[2]; ++z)
    for (size_t y = origin[1]; y < origin[1] + region[1]; ++y)
      note_write(memory, z * slice + y * row + origin[0], region[0]);
}

void clb_note_command(const _cl_command_node* node) {
  const _cl_command_t* command = &node->command;
  for (const pocl_buffer_migration_info* use = node->migr_infos; use != NULL; use = use->next) {
    add_buffer(use->buffer, node->device);
    // The sanitizer does not track what these commands write, so the whole buffer counts as initialised.
    const bool is_untracked = use->buffer->is_image || node->type == CL_COMMAND_NATIVE_KERNEL ||
                              node->type == CL_COMMAND_COPY_IMAGE_TO_BUFFER;
    if (is_untracked) clb_note_write(owner_of(use->buffer), 0, SIZE_MAX);
  }
  switch (node->type) {
    case CL_COMMAND_WRITE_BUFFER:
      return note_write(command->write.dst, command->write.offset, command->write.size);
    case CL_COMMAND_FILL_BUFFER:
      return note_write(command->memfill.dst, command->memfill.offset, command->memfill.size);
    case CL_COMMAND_COPY_BUFFER:
      return clb_note_copy(owner_of(command->copy.dst),
                           origin_of(command->copy.dst) + command->copy.dst_offset,
                           owner_of(command->copy.src),
                           origin_of(command->copy.src) + command->copy.src_offset, command->copy.size);
    case CL_COMMAND_WRITE_BUFFER_RECT:
      return note_rectangle(command->write_rect.dst, command->write_rect.buffer_origin,
                            command->write_rect.region, command->write_rect.buffer_row_pitch,
                            command->write_rect.buffer_slice_pitch);
    case CL_COMMAND_COPY_BUFFER_RECT:
      return note_rectangle(command->copy_rect.dst, command->copy_rect.dst_origin, command->copy_rect.region,
                            command->copy_rect.dst_row_pitch, command->copy_rect.dst_slice_pitch);
    case CL_COMMAND_MAP_BUFFER:
      if (command->map.mapping->map_flags != CL_MAP_READ)
        note_write(command->map.buffer, command->map.mapping->offset, command->map.mapping->size);
  }
}

static clb_checked_argument checked_argument(const struct pocl_argument_info* about,
                                             const struct pocl_argument* argument, cl_device_id device) {
  if (ARGP_IS_LOCAL(about)) return (clb_checked_argument){CLB_ARGUMENT_LOCAL, .size = argument->size};
  if (about->type != POCL_ARG_TYPE_POINTER) return (clb_checked_argument){CLB_ARGUMENT_OTHER};
  if (argument->value == NULL)
    return (clb_checked_argument){argument->buffer_id != 0 ? CLB_ARGUMENT_RELEASED : CLB_ARGUMENT_POINTER};
  if (argument->is_raw_ptr)
    return (clb_checked_argument){CLB_ARGUMENT_POINTER, .start = *(void**)argument->value};
  cl_mem buffer = *(cl_mem*)argument->value;
  void* start = buffer->device_ptrs[device->global_mem_id].mem_ptr;
  if (owner_of(buffer)->mem_host_ptr_is_svm)
    return (clb_checked_argument){CLB_ARGUMENT_POINTER, .start = start};
  add_buffer(buffer, device);
  return (clb_checked_argument){CLB_ARGUMENT_BUFFER, owner_of(buffer), start, buffer->size,
                                (buffer->flags & CL_MEM_READ_ONLY) != 0};
}

clb_checked_launch* clb_check_launch(const _cl_command_node* node, const char* description) {
  const _cl_command_run* run = &node->command.run;
  const pocl_kernel_metadata_t* kernel = run->kernel->meta;
  cl_program program = run->kernel->program;
  void* variables = program->gvar_storage[node->program_device_i];
  if (variables != NULL)
    clb_add_allocation(variables, CLB_ALLOCATION_VARIABLES, variables,
                       program->global_var_total_size[node->program_device_i], true, false);
  clb_checked_argument* arguments = alloca((kernel->num_args + 1) * sizeof *arguments);
  for (unsigned i = 0; i < kernel->num_args; ++i)
    arguments[i] = checked_argument(&kernel->arg_info[i], &run->arguments[i], node->device);
  clb_launch_to_check launch = {kernel->name, description, arguments, kernel->num_args};
  memcpy(launch.local_size, run->pc.local_size, sizeof launch.local_size);
  memcpy(launch.shortfall, run->shortfall, sizeof launch.shortfall);
  memcpy(launch.groups, run->pc.num_groups, sizeof launch.groups);
  memcpy(launch.offset, run->pc.global_offset, sizeof launch.offset);
  return clb_begin_checked_launch(&launch);
}

// The IDs of the buffers that have been an argument, and still exist.
static void* live_buffers;
static pthread_mutex_t live_buffers_lock = PTHREAD_MUTEX_INITIALIZER;

static void* tree_key(uint64_t id) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the tree only compares it
  return (void*)id;
}

static int compare_ids(const void* first, const void* second) {
  return (first > second) - (first < second);
}

uint64_t clb_remember_buffer(cl_mem buffer) {
  if (buffer == NULL || clbootstrap_tools()->checks == 0) return 0;
  pthread_mutex_lock(&live_buffers_lock);
  const bool is_known = tsearch(tree_key(buffer->id), &live_buffers, compare_ids) != NULL;
  pthread_mutex_unlock(&live_buffers_lock);
  return is_known ? buffer->id : 0;
}

void clb_forget_buffer(cl_mem buffer) {
  if (clbootstrap_tools()->checks == 0) return;
  pthread_mutex_lock(&live_buffers_lock);
  tdelete(tree_key(buffer->id), &live_buffers, compare_ids);
  pthread_mutex_unlock(&live_buffers_lock);
}

void clb_drop_released_buffers(cl_kernel kernel, struct pocl_argument* arguments) {
  if (clbootstrap_tools()->checks == 0) return;
  pthread_mutex_lock(&live_buffers_lock);
  for (struct pocl_argument* each = arguments; each < arguments + kernel->meta->num_args; ++each) {
    if (each->buffer_id == 0 || each->is_raw_ptr ||
        tfind(tree_key(each->buffer_id), &live_buffers, compare_ids) != NULL)
      continue;
    if (kernel->dyn_argument_storage == NULL) pocl_aligned_free(each->value);
    each->value = NULL;
  }
  pthread_mutex_unlock(&live_buffers_lock);
}

static void free_checked_buffer(cl_device_id device, cl_mem buffer) {
  clb_remove_allocation(buffer);
  pocl_driver_free(device, buffer);
}

static void* allocate_checked_svm(cl_device_id device, cl_svm_mem_flags flags, size_t size) {
  // One extra byte keeps a pointer to its end from also pointing to the next allocation.
  void* start = pocl_aligned_malloc(MAX_EXTENDED_ALIGNMENT, size + 1);
  if (start != NULL)
    clb_add_allocation(start, CLB_ALLOCATION_SVM, start, size, true, (flags & CL_MEM_READ_ONLY) != 0);
  return start;
}

static void* allocate_checked_usm(cl_device_id device, unsigned type, cl_mem_alloc_flags_intel flags,
                                  size_t size, cl_int* status) {
  if (status != NULL) *status = CL_SUCCESS;
  return allocate_checked_svm(device, 0, size);
}

static void free_checked_svm(cl_device_id device, void* start) {
  pocl_aligned_free(clb_quarantine_allocation(start));
}

void clb_set_checked_ops(struct pocl_device_ops* ops) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, clb_sanitizer_start);
  ops->free = free_checked_buffer;
  ops->svm_alloc = allocate_checked_svm;
  ops->usm_alloc = allocate_checked_usm;
  ops->svm_free = ops->usm_free = free_checked_svm;
}
