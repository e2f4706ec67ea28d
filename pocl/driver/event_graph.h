// Which commands wait for which events. A command runs once all that it waits for is complete, and fails as
// soon as any of that fails. Each step takes constant time for each dependency, and nothing recurses.
//
// A queue is locked before any event, and an event before those that wait for it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct event_node;

// A part of each event.
typedef struct {
  // These are under the lock of the queue, which numbers its commands from 1.
  uint64_t number;
  // Among the queue's barriers that have not ended.
  cl_event earlier_barrier, later_barrier;
  bool follows_all_earlier;
  // A clFinish waits for this command and all before it.
  bool is_awaited;
  // Unlike the status, it may be read without a lock.
  bool has_ended;
  // So may this.
  bool has_callbacks;

  // Under the event's own lock.
  bool must_fail;
  cl_event next_to_fail;
} clb_event_order;

// A part of each queue, written under its lock.
typedef struct {
  uint64_t enqueued;
  // No command up to this number is still to end.
  uint64_t ended_through;
} clb_queue_order;

// With both events locked. False if `later` has nothing to wait for.
bool clb_add_dependency(cl_event earlier, cl_event later);
// With both locked, for an entry of the `notify_list` of an event that has ended. The caller frees the entry.
void clb_remove_dependency(cl_event earlier, struct event_node* entry);

// With the queue locked, just before the event is added to its list, or taken from it.
void clb_enter_queue(cl_event event);
void clb_leave_queue(cl_event event);
// The number of the queue's last command. `is_awaited` will be set on the event with which `ended_through`
// reaches it.
uint64_t clb_await_queue(cl_command_queue queue);

// To end a command takes its queue's lock. So a thread notes those that fail while it holds their own, and
// ends them once it holds none.
void clb_fail_later(cl_event event);
void clb_end_failed_commands(void);

#ifdef __cplusplus
}
#endif
