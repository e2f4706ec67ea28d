#include "kernel_launch.h"

#include <alloca.h>
#include <pthread.h>

#include "checked_commands.h"
#include "common.h"
#include "common_driver.h"
#include "common_utils.h"
#include "kernel_code.h"
#include "pocl_timing.h"
#include "profile.h"

typedef struct {
  kernel_run_command command;
  const clb_kernel* code;
  // The code for the smaller work-groups of a non-uniform launch, or null.
  const clb_kernel* partial_code;
  size_t stack_need;
  bool out_of_stack;
  // Null unless the sanitizer is on.
  clb_checked_launch* checks;
  // Under the profiler, the times before and after the code was found or compiled.
  uint64_t began_at, compiled_at;
} kernel_launch;

// A worker's scratch memory holds local memory, the printf buffer, and a pointer to a kernel_launch for
// reuse, in this order.
static size_t local_bytes;
static size_t printf_bytes;

size_t clb_prepare_launches(cl_device_id device) {
  // This leaves room to align each argument, and for the sanitizer's gaps.
  local_bytes =
      pocl_align_value(device->local_mem_size + 2 * device->max_parameter_size * MAX_EXTENDED_ALIGNMENT,
                       MAX_EXTENDED_ALIGNMENT);
  printf_bytes = pocl_align_value(device->printf_buffer_size, sizeof(void*));
  return local_bytes + printf_bytes + sizeof(void*);
}

// Each worker caches one kernel_launch, because an aligned allocation takes as long as all the rest of a
// short launch.
static kernel_launch** spare_launch(void) {
  return (kernel_launch**)((char*)clb_pool_scratch() + local_bytes + printf_bytes);
}

static kernel_launch* new_launch(void) {
  kernel_launch* launch = *spare_launch();
  *spare_launch() = NULL;
  return launch != NULL ? launch : pocl_aligned_malloc(HOST_CPU_CACHELINE_SIZE, sizeof *launch);
}

typedef struct {
  struct clbootstrap_launch ours;
  struct pocl_context pocl;
} group_context;

// Returns false, and runs nothing, if the work-group has the full size.
static bool run_partial_group(const kernel_launch* launch, void** arguments, group_context context,
                              const size_t id[3]) {
  bool is_smaller = false;
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (id[axis] + 1 < context.pocl.num_groups[axis] || context.ours.shortfall[axis] == 0) continue;
    context.pocl.local_size[axis] -= context.ours.shortfall[axis];
    is_smaller = true;
  }
  if (is_smaller)
    ((pocl_workgroup_func)launch->partial_code->launcher)((uint8_t*)arguments, (uint8_t*)&context.pocl, id[0],
                                                          id[1], id[2]);
  return is_smaller;
}

// The sanitizer must not mistake a pointer to the end of one local array for a pointer to the start of the
// next.
static void add_gaps_between_locals(const pocl_kernel_metadata_t* kernel, void** addresses) {
  size_t gaps = 0;
  for (size_t i = 0; i < kernel->num_args + kernel->num_locals && gaps < 1024; ++i)
    if (i >= kernel->num_args || ARG_IS_LOCAL(kernel->arg_info[i]))
      addresses[i] = (char*)addresses[i] + gaps++ * MAX_EXTENDED_ALIGNMENT;
}

static void run_groups(void* job, void* cursor) {
  kernel_launch* launch = job;
  kernel_run_command* command = &launch->command;
  size_t group = 0;
  size_t end = 0;
  if (!clb_next_range(cursor, &group, &end)) return;

  const size_t count = command->kernel->meta->num_args + command->kernel->meta->num_locals + 1;
  void** arguments = alloca(2 * count * sizeof(void*));
  char* scratch = clb_pool_scratch();
  if (pocl_setup_kernel_arg_array_with_locals(arguments, arguments + count, command, scratch, local_bytes) !=
      CL_SUCCESS) {
    POCL_ATOMIC_STORE(command->execution_failed, 1);
    return;
  }
  uint32_t printed = 0;
  const uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
  group_context context = {{.local_start = (uintptr_t)scratch,
                            .local_end = (uintptr_t)scratch + local_bytes,
                            .private_start = frame - clbootstrap_stack_extent(launch->stack_need),
                            .private_end = frame},
                           command->pc};
  memcpy(context.ours.enqueued_size, command->pc.local_size, sizeof context.ours.enqueued_size);
  memcpy(context.ours.shortfall, command->cmd->command.run.shortfall, sizeof context.ours.shortfall);
  context.pocl.printf_buffer = (uchar*)scratch + local_bytes;
  context.pocl.printf_buffer_capacity = printf_bytes;
  context.pocl.printf_buffer_position = &printed;
  clb_checked_worker* checks = context.ours.sanitizer =
      launch->checks != NULL ? clb_begin_checked_worker(launch->checks) : NULL;
  if (checks != NULL) add_gaps_between_locals(command->kernel->meta, arguments + count);

#ifdef __aarch64__
  // Another core may have loaded the kernel, at an address from which this one has fetched instructions
  // before.
  __asm__ volatile("isb" : : : "memory");
#endif
  unsigned rounding = 0;
  unsigned flushing = 0;
  pocl_cpu_save_rm_and_ftz(&rounding, &flushing);
  pocl_cpu_setup_rm_and_ftz(command->device, command->kernel->program);
  const size_t width = context.pocl.num_groups[0];
  const size_t height = context.pocl.num_groups[1];
  do {
    size_t x = group % width;
    size_t y = group / width % height;
    size_t z = group / width / height;
    for (; group < end; ++group) {
      if (checks != NULL) clb_begin_checked_group(checks, group);
      if (launch->partial_code == NULL || !run_partial_group(launch, arguments, context, (size_t[]){x, y, z}))
        command->workgroup((uint8_t*)arguments, (uint8_t*)&context.pocl, x, y, z);
      if (++x < width) continue;
      x = 0;
      if (++y < height) continue;
      y = 0;
      ++z;
    }
  } while (clb_next_range(cursor, &group, &end));
  // The compiler runs on this thread too, and needs the default floating-point mode.
  pocl_cpu_restore_rm_and_ftz(rounding, flushing);
  if (checks != NULL) clb_end_checked_worker(checks);
  pocl_write_printf_buffer((char*)context.pocl.printf_buffer, printed);
}

static void run_groups_on_enough_stack(void* job, clb_job_cursor* cursor) {
  kernel_launch* launch = job;
  if (!clbootstrap_call_with_stack(launch->stack_need, run_groups, job, cursor))
    POCL_ATOMIC_STORE(launch->out_of_stack, true);
}

static void end_event(_cl_command_node* node, cl_int status) {
  if (status == CL_COMPLETE) {
    POCL_UPDATE_EVENT_COMPLETE_MSG(node->sync.event.event, "NDRange Kernel        ");
  } else {
    POCL_UPDATE_EVENT_FAILED_MSG(status, node->sync.event.event, "NDRange Kernel        ");
  }
  clb_run_deferred_callbacks();
}

static void finish_launch(void* job) {
  kernel_launch* launch = job;
  if (launch->out_of_stack)
    fprintf(stderr, "PoCL: kernel %s did not run: a work-group needs %zu MiB of private memory\n",
            launch->command.kernel->name, launch->stack_need >> 20);
  if (launch->began_at != 0)
    clb_profile_launch(launch->command.kernel->name, launch->code->remarks,
                       launch->compiled_at - launch->began_at, pocl_gettimemono_ns() - launch->compiled_at);
  if (launch->checks != NULL) clb_end_checked_launch(launch->checks);
  pocl_free_kernel_arg_array(&launch->command);
  clb_release_kernel(launch->code);
  clb_release_kernel(launch->partial_code);
  free(*spare_launch());
  *spare_launch() = launch;
  end_event(launch->command.cmd,
            launch->out_of_stack || launch->command.execution_failed ? CL_OUT_OF_RESOURCES : CL_COMPLETE);
}

static bool initialise_program_variables(_cl_command_node* node) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  cl_program program = node->command.run.kernel->program;
  const unsigned index = node->program_device_i;
  if (program->global_var_total_size[index] == 0) return true;
  pthread_mutex_lock(&lock);
  const bool done =
      pocl_driver_build_gvar_init_kernel(program, index, node->device, pocl_cpu_gvar_init_callback) == 0;
  // Otherwise the next launch would assume that the variables are initialised.
  if (!done) POCL_MEM_FREE(program->gvar_storage[index]);
  pthread_mutex_unlock(&lock);
  return done;
}

size_t clb_groups_of(const _cl_command_run* run) {
  return run->pc.num_groups[0] * run->pc.num_groups[1] * run->pc.num_groups[2];
}

static size_t stack_need_of(const clb_kernel* code, size_t items) {
  return code != NULL ? code->stack_bytes + code->stack_bytes_per_item * items : 0;
}

void clb_launch_kernel(_cl_command_node* node, clb_units units) {
  _cl_command_run* run = &node->command.run;
  const size_t groups = clb_groups_of(run);
  const uint64_t began_at = clbootstrap_tools()->profile ? pocl_gettimemono_ns() : 0;
  const clb_kernel* code = groups > 0 && initialise_program_variables(node) ? clb_code_for(node) : NULL;
  const bool has_partial_groups = (run->shortfall[0] | run->shortfall[1] | run->shortfall[2]) != 0;
  const clb_kernel* partial_code = code != NULL && has_partial_groups ? clb_code_for_any_size(node) : NULL;
  const bool has_code = (has_partial_groups ? partial_code : code) != NULL;
  clb_checked_launch* checks = has_code && code->checks != NULL ? clb_check_launch(node, code->checks) : NULL;
  kernel_launch* launch = has_code && (code->checks == NULL || checks != NULL) ? new_launch() : NULL;
  if (launch == NULL) {
    if (checks != NULL) clb_end_checked_launch(checks);
    clb_release_kernel(code);
    clb_release_kernel(partial_code);
    if (groups > 0)
      fprintf(stderr, "PoCL: kernel %s did not run: %s\n", run->kernel->name,
              has_code ? "there is too little memory" : "it could not be compiled or loaded");
    pocl_update_event_running(node->sync.event.event);
    end_event(node, groups > 0 ? CL_OUT_OF_RESOURCES : CL_COMPLETE);
    return;
  }

  const size_t items = run->pc.local_size[0] * run->pc.local_size[1] * run->pc.local_size[2];
  *launch =
      (kernel_launch){.command = {.kernel = run->kernel,
                                  .device = node->device,
                                  .cmd = node,
                                  .workgroup = code->launcher,
                                  .kernel_args = run->arguments,
                                  .pc = run->pc},
                      .code = code,
                      .partial_code = partial_code,
                      .checks = checks,
                      .began_at = began_at,
                      .compiled_at = began_at != 0 ? pocl_gettimemono_ns() : 0,
                      .stack_need = max(stack_need_of(code, items), stack_need_of(partial_code, items))};
  launch->command.pc.global_var_buffer = run->kernel->program->gvar_storage[node->program_device_i];
  pocl_setup_kernel_arg_array(&launch->command);
  pocl_update_event_running(node->sync.event.event);
  clb_run_deferred_callbacks();
  clb_pool_parallel_for(groups, units, launch, run_groups_on_enough_stack, finish_launch);
}
