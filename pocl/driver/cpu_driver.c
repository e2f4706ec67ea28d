// Implements PoCL's two CPU devices on top of worker_pool.h: "cpu", and "cpu-minimal", which has one compute
// unit. driver.cmake builds this file in place of upstream's pthread driver.
#include "builds/build_ops.h"
#include "checked_commands.h"
#include "command_buffer.h"
#include "common.h"
#include "common_utils.h"
#include "device_description.h"
#include "devices.h"
#include "huge_pages.h"
#include "kernel_code.h"
#include "kernel_launch.h"
#include "pocl_runtime_config.h"
#include "pthread/pocl-pthread.h"

static cl_bool available = CL_TRUE;

static bool is_minimal(cl_device_id device) {
  return strcmp(device->ops->device_name, "cpu") != 0;
}

// The count is 0, which means all units, except for a sub-device and the minimal device.
static clb_units units_of(cl_device_id device) {
  return (clb_units){device->core_start, device->core_count};
}

static void run_command(void* command) {
  _cl_command_node* node = command;
  if (node->type == CL_COMMAND_COMMAND_BUFFER_KHR) node = clb_next_buffered_command(node);
  if (node != NULL) clb_request_huge_pages(node);
  if (node != NULL && clbootstrap_tools()->checks != 0) clb_note_command(node);
  if (node != NULL && node->type == CL_COMMAND_NDRANGE_KERNEL)
    return clb_launch_kernel(node, units_of(node->device));
  if (node != NULL) pocl_exec_command(node);
  clb_run_deferred_callbacks();
}

// These commands need only one thread, so a host thread that waits for one may run it inline.
static bool can_be_inline(const _cl_command_node* node) {
  if (node->type == CL_COMMAND_NDRANGE_KERNEL) return clb_groups_of(&node->command.run) == 1;
  return node->type == CL_COMMAND_READ_BUFFER || node->type == CL_COMMAND_WRITE_BUFFER ||
         node->type == CL_COMMAND_MAP_BUFFER;
}

// What a host thread waits for: one event or, if `event` is null, all of a queue's commands up to `number`.
typedef struct {
  cl_command_queue queue;
  cl_event event;
  uint64_t number;
} awaited_work;

static bool is_part_of(const awaited_work* work, cl_event event) {
  if (event->queue != work->queue || event->order.number > work->number) return false;
  return work->event == NULL || work->event == event || work->event->order.follows_all_earlier;
}

// A command with callbacks never runs inline, because a callback may need a lock that the waiting thread
// holds. The thread must also have enough stack for the compiler.
static bool may_run_inline(void* command, const void* awaited) {
  const size_t stack_for_compiler = (size_t)6 << 20;
  cl_event event = ((_cl_command_node*)command)->sync.event.event;
  return is_part_of(awaited, event) && !__atomic_load_n(&event->order.has_callbacks, __ATOMIC_RELAXED) &&
         clbootstrap_stack_left() > stack_for_compiler;
}

static void on_broken_fork(void) {
  available = CL_FALSE;
}

static unsigned probe(struct pocl_device_ops* ops) {
  int count = pocl_device_get_env_count(ops->device_name);
  if (count <= 0) count = pocl_device_get_env_count("pthread");
  return count < 0 ? 1 : count;
}

static cl_int init(unsigned index, cl_device_id device, const char* parameters) {
  static cl_device_partition_property partitions[] = {CL_DEVICE_PARTITION_EQUALLY,
                                                      CL_DEVICE_PARTITION_BY_COUNTS};
  device->available = &available;
  const cl_int status = pocl_cpu_init_common(device);
  if (status != CL_SUCCESS) return status;
  clb_describe_device(device);

  // With one worker, a debugger steps through one work-item after another.
  if (clbootstrap_tools()->debug) device->max_compute_units = 1;
  const clb_pool_settings settings = {.units = device->max_compute_units,
                                      .pinned = pocl_get_bool_option("POCL_AFFINITY", 0),
                                      .scratch_bytes = clb_prepare_launches(device),
                                      .run_command = run_command,
                                      .may_run_inline = may_run_inline,
                                      .on_broken_fork = on_broken_fork};
  const bool minimal = is_minimal(device);
  if (minimal) {
    device->core_start = index % device->max_compute_units;
    device->max_compute_units = device->core_count = 1;
  }
  device->max_sub_devices = minimal ? 0 : device->max_compute_units;
  device->partition_properties = minimal ? NULL : partitions;
  device->num_partition_properties = minimal ? 0 : sizeof partitions / sizeof *partitions;
  device->partition_type = NULL;
  device->num_partition_types = 0;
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

// Starting the workers here makes the first command quicker. If it fails, that command reports the failure.
static int init_queue(cl_device_id device, cl_command_queue queue) {
  if (available) clb_pool_start();
  return CL_SUCCESS;
}

// Replaces upstream's search, which picks work-groups of 8 x 1 for an image of 2048 x 1080.
static void compute_local_size(cl_device_id device, cl_kernel kernel, unsigned index, size_t most_items,
                               size_t global_x, size_t global_y, size_t global_z, size_t* x, size_t* y,
                               size_t* z) {
  size_t local[3];
  clbootstrap_choose_local_size((size_t[]){global_x, global_y, global_z}, most_items,
                                device->max_compute_units, local);
  *x = local[0];
  *y = local[1];
  *z = local[2];
}

// The command's event must be locked.
static void submit_if_ready(_cl_command_node* node, cl_event after) {
  cl_event event = node->sync.event.event;
  if (node->state != POCL_COMMAND_READY || event->status != CL_QUEUED) return;
  if (event->order.must_fail) {
    node->state = POCL_COMMAND_FAILED;
    return clb_fail_later(event);
  }
  if (!pocl_command_is_ready(event)) return;
  pocl_update_event_submitted(event);
  // The worker that takes a command from a command buffer runs it.
  if (clb_replay_of(event) == NULL) clb_pool_submit(node, units_of(node->device), after, can_be_inline(node));
}

static void submit(_cl_command_node* node, cl_command_queue queue) {
  cl_event event = node->sync.event.event;
  node->state = POCL_COMMAND_READY;
  submit_if_ready(node, NULL);
  POCL_UNLOCK_OBJ(event);
  clb_end_failed_commands();
}

// PoCL calls this with both events locked.
static void notify(cl_device_id device, cl_event event, cl_event finished) {
  submit_if_ready(event->command, finished);
}

// PoCL calls this with no lock held, once the event has finished.
static void broadcast(cl_event event) {
  pocl_broadcast(event);
  _cl_command_node* replay = clb_replay_of(event);
  if (replay == NULL) return;
  if (event->status == CL_COMPLETE) return clb_pool_submit(replay, units_of(replay->device), event, false);
  pocl_update_event_failed(event->status, NULL, 0, replay->sync.event.event, NULL);
}

static void update_event(cl_device_id device, cl_event event) {
  if (event->status <= CL_COMPLETE) clb_pool_begin_cleanup(event, event->queue);
}

// Once the work has finished, these two take the lock briefly, to see all that was written under it.
static bool queue_has_ended(const void* awaited) {
  const awaited_work* work = awaited;
  if (__atomic_load_n(&work->queue->order.ended_through, __ATOMIC_ACQUIRE) < work->number) return false;
  POCL_LOCK_OBJ(work->queue);
  POCL_UNLOCK_OBJ(work->queue);
  return true;
}

static bool event_has_ended(const void* awaited) {
  cl_event event = ((const awaited_work*)awaited)->event;
  if (!__atomic_load_n(&event->order.has_ended, __ATOMIC_ACQUIRE)) return false;
  POCL_LOCK_OBJ(event);
  POCL_UNLOCK_OBJ(event);
  return true;
}

static void notify_event_finished(cl_event event) {
  clb_pool_wake(event);
  if (event->order.is_awaited) clb_pool_wake(event->queue);
}

static void join(cl_device_id device, cl_command_queue queue) {
  const awaited_work work = {queue, NULL, clb_await_queue(queue)};
  clb_pool_wait(queue, queue, &work, queue_has_ended);
}

static void wait_event(cl_device_id device, cl_event event) {
  const awaited_work work = {event->queue, event, event->order.number};
  clb_pool_wait(event, event->queue, &work, event_has_ended);
}

void clb_set_cpu_device_ops(struct pocl_device_ops* ops) {
  clb_set_build_ops(ops);
  clb_set_code_ops(ops);
  clb_set_sub_group_ops(ops);
  if (clbootstrap_tools()->checks != 0) clb_set_checked_ops(ops);
  ops->init = init;
  ops->uninit = uninit;
  ops->reinit = reinit;
  ops->get_ready = get_ready;
  ops->init_queue = init_queue;
  ops->compute_local_size = compute_local_size;
  ops->submit = submit;
  ops->notify = notify;
  ops->broadcast = broadcast;
  ops->update_event = update_event;
  ops->notify_event_finished = notify_event_finished;
  ops->join = join;
  ops->wait_event = wait_event;
  ops->flush = NULL;
  ops->run = NULL;
}

void pocl_pthread_init_device_ops(struct pocl_device_ops* ops) {
  pocl_basic_init_device_ops(ops);
  ops->device_name = "cpu";
  ops->probe = probe;
}
