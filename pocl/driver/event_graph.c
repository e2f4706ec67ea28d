#include "pocl_util.h"

// One allocation holds a dependency's entries in both of PoCL's lists.
typedef struct {
  event_node in_notify_list;
  event_node in_wait_list;
  // The pointer that points to `in_wait_list`, for unlinking in constant time.
  event_node** link;
} dependency;

static dependency* dependency_of(event_node* in_wait_list) {
  return (dependency*)((char*)in_wait_list - offsetof(dependency, in_wait_list));
}

// Commands of the hidden queue do not inherit a failure: they migrate a buffer's contents after its last use,
// whether or not that succeeded.
static void pass_on_failure(cl_event earlier, cl_event later) {
  if (earlier->status < CL_COMPLETE && !(later->queue->properties & CL_QUEUE_HIDDEN))
    later->order.must_fail = true;
}

bool clb_add_dependency(cl_event earlier, cl_event later) {
  pass_on_failure(earlier, later);
  if (earlier->status <= CL_COMPLETE) return false;
  if (earlier->notify_list != NULL && earlier->notify_list->event == later) return false;
  dependency* added = malloc(sizeof *added);
  if (added == NULL) {
    later->order.must_fail = true;
    return false;
  }
  *added = (dependency){{later, earlier->notify_list}, {earlier, later->wait_list}, &later->wait_list};
  if (later->wait_list != NULL) dependency_of(later->wait_list)->link = &added->in_wait_list.next;
  later->wait_list = &added->in_wait_list;
  earlier->notify_list = &added->in_notify_list;
  // The later event may fail, and be released, before the earlier one ends.
  POCL_RETAIN_OBJECT_UNLOCKED(later);
  return true;
}

void clb_remove_dependency(cl_event earlier, event_node* entry) {
  const dependency* removed = (dependency*)entry;
  event_node* next = removed->in_wait_list.next;
  *removed->link = next;
  if (next != NULL) dependency_of(next)->link = removed->link;
  pass_on_failure(earlier, entry->event);
}

// A queue's list holds its unfinished commands in order. The head's `prev` points to the tail.
static cl_event last_in(cl_command_queue queue) {
  return queue->events != NULL ? queue->events->prev : NULL;
}

static cl_event previous_of(cl_event event) {
  return event != event->queue->events ? event->prev : NULL;
}

void clb_enter_queue(cl_event event) {
  cl_command_queue queue = event->queue;
  const _cl_command_node* node = event->command;
  const bool is_barrier = node->type == CL_COMMAND_BARRIER;
  event->order.number = ++queue->order.enqueued;
  event->order.follows_all_earlier =
      !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) ||
      ((is_barrier || node->type == CL_COMMAND_MARKER) && !node->command.barrier.has_wait_list);
  if (event->order.follows_all_earlier) {
    for (cl_event earlier = last_in(queue); earlier != NULL; earlier = previous_of(earlier)) {
      pocl_create_event_sync(earlier, event);
      if (earlier->order.follows_all_earlier) break;
    }
  } else {
    pocl_create_event_sync(queue->barrier, event);
  }
  if (!is_barrier) return;
  event->order.earlier_barrier = queue->barrier;
  if (queue->barrier != NULL) queue->barrier->order.later_barrier = event;
  queue->barrier = event;
}

// A failed command can leave before the commands that precede it. They then take over its role as barrier or
// awaited event.
void clb_leave_queue(cl_event event) {
  cl_command_queue queue = event->queue;
  __atomic_store_n(&event->order.has_ended, true, __ATOMIC_RELEASE);
  cl_event earlier = event->order.earlier_barrier;
  cl_event later = event->order.later_barrier;
  if (earlier != NULL) earlier->order.later_barrier = later;
  if (later != NULL) later->order.earlier_barrier = earlier;
  if (queue->barrier == event) queue->barrier = earlier;

  cl_event previous = previous_of(event);
  if (previous == NULL) {
    const uint64_t ended = event->next != NULL ? event->next->order.number - 1 : queue->order.enqueued;
    __atomic_store_n(&queue->order.ended_through, ended, __ATOMIC_RELEASE);
  } else if (event->order.is_awaited) {
    previous->order.is_awaited = true;
    event->order.is_awaited = false;
  }
}

uint64_t clb_await_queue(cl_command_queue queue) {
  POCL_LOCK_OBJ(queue);
  if (queue->events != NULL) last_in(queue)->order.is_awaited = true;
  const uint64_t number = queue->order.enqueued;
  POCL_UNLOCK_OBJ(queue);
  return number;
}

static __thread cl_event first_to_fail;
static __thread bool is_ending_failed_commands;

void clb_fail_later(cl_event event) {
  event->order.next_to_fail = first_to_fail;
  first_to_fail = event;
}

// Ending one command lists its dependants as failed too, and calls this function again. The flag stops that
// recursion.
void clb_end_failed_commands(void) {
  if (first_to_fail == NULL || is_ending_failed_commands) return;
  is_ending_failed_commands = true;
  while (first_to_fail != NULL) {
    cl_event event = first_to_fail;
    first_to_fail = event->order.next_to_fail;
    pocl_update_event_failed(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, NULL, 0, event, NULL);
  }
  is_ending_failed_commands = false;
}
