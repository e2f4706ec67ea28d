// The dependency graph of commands and events. A command runs once all that it waits for is complete, and
// fails as soon as any of that fails. Each operation takes constant time per dependency, and nothing
// recurses.
//
// Lock order: a queue before any event, and an event before the events that wait for it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct event_node;

// This is embedded in each cl_event.
typedef struct {
  // The queue's lock guards the fields up to `is_awaited`. A queue numbers its commands from 1.
  uint64_t number;
  // These link the queue's unfinished barriers into a list.
  cl_event earlier_barrier, later_barrier;
  bool follows_all_earlier;
  // A clFinish waits for this command and all before it.
  bool is_awaited;
  // Unlike the event's status, this may be read without a lock.
  bool has_ended;
  // This may be read without a lock too.
  bool has_callbacks;

  // The event's own lock guards this.
  bool must_fail;
  cl_event next_to_fail;
} clb_event_order;

// This is embedded in each cl_command_queue, and written under its lock.
typedef struct {
  uint64_t enqueued;
  // All commands up to this number have finished.
  uint64_t ended_through;
} clb_queue_order;

// Both events must be locked. Returns false if no dependency was added, because `later` has nothing to wait
// for.
bool clb_add_dependency(cl_event earlier, cl_event later);
// Removes an entry of the `notify_list` of a finished event. Both events must be locked. The caller frees the
// entry.
void clb_remove_dependency(cl_event earlier, struct event_node* entry);

// Call these with the queue locked, just before the event is added to its list or removed from it.
void clb_enter_queue(cl_event event);
void clb_leave_queue(cl_event event);
// Returns the number of the queue's last command. The event whose end makes `ended_through` reach that number
// will have `is_awaited` set.
uint64_t clb_await_queue(cl_command_queue queue);

// Ending a command takes its queue's lock, which must not be taken while an event is locked. So a thread
// first lists the commands that must fail, and ends them once it holds no lock.
void clb_fail_later(cl_event event);
void clb_end_failed_commands(void);

#ifdef __cplusplus
}
#endif
