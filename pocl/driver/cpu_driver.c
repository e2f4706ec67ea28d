// PoCL's "cpu" device, on worker_pool.h. driver.cmake builds it in place of upstream's pthread driver.
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "builtin_kernels.hh"
#include "common.h"
#include "common_driver.h"
#include "common_utils.h"
#include "compiler/kernel_stack.h"
#include "devices.h"
#include "pocl_runtime_config.h"
#include "pthread/pocl-pthread.h"
#include "worker_pool.h"

static cl_bool available = CL_TRUE;
// A worker's scratch memory holds these two, in this order, and then its spare launch.
static size_t local_bytes;
static size_t printf_bytes;

// An aligned allocation takes as long as all the rest of a short launch.
static kernel_run_command** spare_launch(void) {
  return (kernel_run_command**)((char*)clb_pool_scratch() + local_bytes + printf_bytes);
}

static kernel_run_command* new_launch(void) {
  kernel_run_command* launch = *spare_launch();
  *spare_launch() = NULL;
  return launch != NULL ? launch : pocl_aligned_malloc(HOST_CPU_CACHELINE_SIZE, sizeof *launch);
}

static clb_units units_of(cl_device_id device) {
  return device->parent_device != NULL ? (clb_units){device->core_start, device->core_count}
                                       : (clb_units){0, 0};
}

// On a thread of the program's, a signal may interrupt it.
static bool print(const char* text, size_t size) {
  while (size > 0) {
    const ssize_t written = write(STDOUT_FILENO, text, size);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return false;
    text += written;
    size -= written;
  }
  return true;
}

static void run_groups(void* job, void* share) {
  kernel_run_command* launch = job;
  size_t group = 0;
  size_t end = 0;
  if (!clb_share_take(share, &group, &end)) return;

  const size_t count = launch->kernel->meta->num_args + launch->kernel->meta->num_locals + 1;
  void* arguments[count];
  void* pointers[count];
  char* scratch = clb_pool_scratch();
  pocl_setup_kernel_arg_array_with_locals(arguments, pointers, launch, scratch, local_bytes);
  uint32_t printed = 0;
  struct pocl_context context = launch->pc;
  context.printf_buffer = (uchar*)scratch + local_bytes;
  context.printf_buffer_capacity = printf_bytes;
  context.printf_buffer_position = &printed;

  // A callback of the program's may have changed either mode.
  pocl_set_default_rm();
  pocl_set_ftz(launch->kernel->program->flush_denorms);
  const size_t width = context.num_groups[0];
  const size_t height = context.num_groups[1];
  do {
    size_t x = group % width;
    size_t y = group / width % height;
    size_t z = group / width / height;
    for (; group < end; ++group) {
      launch->workgroup((uint8_t*)arguments, (uint8_t*)&context, x, y, z);
      if (++x < width) continue;
      x = 0;
      if (++y < height) continue;
      y = 0;
      ++z;
    }
  } while (clb_share_take(share, &group, &end));
  // The compiler runs on this thread too.
  if (launch->kernel->program->flush_denorms) pocl_set_ftz(0);
  if (!print((const char*)context.printf_buffer, printed)) POCL_MSG_WARN("A kernel's output was lost\n");
}

static void run_groups_on_enough_stack(void* job, clb_share* share) {
  _cl_command_run* run = &((kernel_run_command*)job)->cmd->command.run;
  if (!clbootstrap_call_with_stack(run->stack_need, run_groups, job, share))
    POCL_ATOMIC_STORE(run->out_of_stack, 1);
}

static void finish_launch(void* job) {
  kernel_run_command* launch = job;
  _cl_command_node* node = launch->cmd;
  pocl_free_kernel_arg_array(launch);
  pocl_release_dlhandle_cache(node->command.run.device_data);
  free(*spare_launch());
  *spare_launch() = launch;
  pocl_finish_kernel_event(node, "NDRange Kernel        ");
}

static void initialise_program_variables(_cl_command_node* node) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  cl_program program = node->command.run.kernel->program;
  if (program->global_var_total_size[node->program_device_i] == 0) return;
  pthread_mutex_lock(&lock);
  pocl_driver_build_gvar_init_kernel(program, node->program_device_i, node->device,
                                     pocl_cpu_gvar_init_callback);
  pthread_mutex_unlock(&lock);
}

static size_t groups_of(const _cl_command_run* run) {
  return run->pc.num_groups[0] * run->pc.num_groups[1] * run->pc.num_groups[2];
}

static void launch_kernel(_cl_command_node* node) {
  _cl_command_run* run = &node->command.run;
  const size_t groups = groups_of(run);
  kernel_run_command* launch = groups > 0 ? new_launch() : NULL;
  if (launch == NULL) {
    run->out_of_stack = groups > 0;
    pocl_update_event_running(node->sync.event.event);
    pocl_finish_kernel_event(node, "NDRange Kernel        ");
    return;
  }
  initialise_program_variables(node);
  char* name = NULL;
  pocl_sanitize_builtin_kernel_name(run->kernel, &name);
  run->device_data = pocl_check_kernel_dlhandle_cache(node, CL_TRUE, CL_TRUE);
  pocl_restore_builtin_kernel_name(run->kernel, name);

  *launch = (kernel_run_command){.kernel = run->kernel,
                                 .device = node->device,
                                 .cmd = node,
                                 .workgroup = run->wg,
                                 .kernel_args = run->arguments,
                                 .pc = run->pc};
  launch->pc.global_var_buffer = run->kernel->program->gvar_storage[node->program_device_i];
  pocl_setup_kernel_arg_array(launch);
  pocl_update_event_running(node->sync.event.event);
  clb_pool_spread(groups, units_of(node->device), launch, run_groups_on_enough_stack, finish_launch);
}

static void run_command(void* command) {
  _cl_command_node* node = command;
  node->type == CL_COMMAND_NDRANGE_KERNEL ? launch_kernel(node) : pocl_exec_command(node);
}

static bool may_offer(const _cl_command_node* node) {
  if (node->type == CL_COMMAND_NDRANGE_KERNEL) return groups_of(&node->command.run) == 1;
  return node->type == CL_COMMAND_READ_BUFFER || node->type == CL_COMMAND_WRITE_BUFFER ||
         node->type == CL_COMMAND_MAP_BUFFER;
}

// A callback may want a lock that the program holds while it waits. The compiler wants most of a worker's
// stack.
static bool may_take(void* command, const void* awaited) {
  const size_t stack_for_compiler = (size_t)6 << 20;
  cl_event event = ((_cl_command_node*)command)->sync.event.event;
  return (awaited == event || awaited == event->queue) && POCL_ATOMIC_LOAD(event->callback_list) == NULL &&
         clbootstrap_stack_left() > stack_for_compiler;
}

static void on_broken_fork(void) {
  available = CL_FALSE;
}

static unsigned probe(struct pocl_device_ops* ops) {
  int count = pocl_device_get_env_count(ops->device_name);
  if (count <= 0) count = pocl_device_get_env_count("pthread");
#ifdef BUILD_TBB
  return count < 0 ? 0 : count;
#else
  return count < 0 ? 1 : count;
#endif
}

static cl_int init(unsigned index, cl_device_id device, const char* parameters) {
  static cl_device_partition_property partitions[] = {CL_DEVICE_PARTITION_EQUALLY,
                                                      CL_DEVICE_PARTITION_BY_COUNTS};
  device->available = &available;
  const cl_int status = pocl_cpu_init_common(device);
  if (status != CL_SUCCESS) return status;
  pocl_init_dlhandle_cache();
  device->max_sub_devices = device->max_compute_units;
  device->partition_properties = partitions;
  device->num_partition_properties = sizeof partitions / sizeof *partitions;
  device->partition_type = NULL;
  device->num_partition_types = 0;

  // With room to align each argument.
  local_bytes = pocl_align_value(device->local_mem_size + device->max_parameter_size * MAX_EXTENDED_ALIGNMENT,
                                 MAX_EXTENDED_ALIGNMENT);
  printf_bytes = pocl_align_value(device->printf_buffer_size, sizeof(void*));
  const clb_pool_settings settings = {.units = device->max_compute_units,
                                      .pinned = pocl_get_bool_option("POCL_AFFINITY", 0),
                                      .scratch_bytes = local_bytes + printf_bytes + sizeof(void*),
                                      .run_command = run_command,
                                      .may_take = may_take,
                                      .on_broken_fork = on_broken_fork};
  return clb_pool_set_up(&settings) ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

static cl_int uninit(unsigned index, cl_device_id device) {
  clb_pool_stop();
  return CL_SUCCESS;
}

static cl_int reinit(unsigned index, cl_device_id device, const char* parameters) {
  return CL_SUCCESS;
}

static cl_int get_ready(cl_device_id device) {
  return clb_pool_start() ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
}

// Workers take the CPUs of the thread that starts them, and one that enqueues is often pinned. A failure here
// shows with the first command.
static int init_queue(cl_device_id device, cl_command_queue queue) {
  if (available) clb_pool_start();
  return CL_SUCCESS;
}

// With its event locked.
static void submit_if_ready(_cl_command_node* node, cl_event after) {
  cl_event event = node->sync.event.event;
  if (!node->ready || event->status != CL_QUEUED || !pocl_command_is_ready(event)) return;
  pocl_update_event_submitted(event);
  clb_pool_submit(node, units_of(node->device), after, may_offer(node));
}

static void submit(_cl_command_node* node, cl_command_queue queue) {
  cl_event event = node->sync.event.event;
  node->ready = 1;
  submit_if_ready(node, NULL);
  POCL_UNLOCK_OBJ(event);
}

static void notify(cl_device_id device, cl_event event, cl_event finished) {
  finished->status < CL_COMPLETE ? pocl_update_event_failed(event)
                                 : submit_if_ready(event->command, finished);
}

static void update_event(cl_device_id device, cl_event event) {
  if (event->status <= CL_COMPLETE) clb_pool_ending(event, event->queue);
}

// Both take the lock once the end is in sight, so as to see all that was written under it.
static bool queue_is_empty(void* object) {
  cl_command_queue queue = object;
  if (POCL_ATOMIC_LOAD(queue->command_count) > 0) return false;
  POCL_LOCK_OBJ(queue);
  POCL_UNLOCK_OBJ(queue);
  return true;
}

static bool event_has_ended(void* object) {
  cl_event event = object;
  if (POCL_ATOMIC_LOAD(event->status) > CL_COMPLETE) return false;
  POCL_LOCK_OBJ(event);
  POCL_UNLOCK_OBJ(event);
  return true;
}

static void notify_event_finished(cl_event event) {
  clb_pool_wake(event);
  if (POCL_ATOMIC_LOAD(event->queue->command_count) == 0) clb_pool_wake(event->queue);
}

static void join(cl_device_id device, cl_command_queue queue) {
  clb_pool_wait(queue, queue_is_empty);
}

static void wait_event(cl_device_id device, cl_event event) {
  clb_pool_wait(event, event_has_ended);
}

void pocl_pthread_init_device_ops(struct pocl_device_ops* ops) {
  pocl_basic_init_device_ops(ops);
  ops->device_name = "cpu";
  ops->probe = probe;
  ops->init = init;
  ops->uninit = uninit;
  ops->reinit = reinit;
  ops->get_ready = get_ready;
  ops->init_queue = init_queue;
  ops->submit = submit;
  ops->notify = notify;
  ops->update_event = update_event;
  ops->notify_event_finished = notify_event_finished;
  ops->join = join;
  ops->wait_event = wait_event;
  ops->flush = NULL;
  ops->run = NULL;
}
