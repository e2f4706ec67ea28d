// The worker pool: the threads that run commands and work-groups. It knows nothing of OpenCL; cpu_driver.c
// connects the two. A "host thread" is one of the program's own threads.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// The compute units of a sub-device. A count of 0 stands for all.
typedef struct {
  unsigned first, count;
} clb_units;

typedef struct {
  unsigned units;
  bool pinned;
  size_t scratch_bytes;
  void (*run_command)(void* command);
  // Says whether the calling host thread, which is in clb_pool_wait, may run this inline candidate itself.
  bool (*may_run_inline)(void* command, const void* awaited);
  // This is called in a child that was forked during work, which the child can neither finish nor undo.
  void (*on_broken_fork)(void);
} clb_pool_settings;

// Returns false if the process has too little address space for even one worker and the compiler.
bool clb_pool_set_up(const clb_pool_settings* settings);
// Starts as many workers as fit, unless they are running already. Returns false if there are none.
bool clb_pool_start(void);
void clb_pool_stop(void);

// Queues a ready command. `after` is the event whose end made it ready, or null.
//
// Handing a command to a worker takes several times as long as running a short one. So a single-threaded
// command may be marked as an inline candidate: the workers then leave it alone for a moment, in case a host
// thread waits for it and runs it itself.
void clb_pool_submit(void* command, clb_units units, const void* after, bool inline_candidate);

// A parallel loop over 0 to `count`, for a running command to call. Each worker that joins calls `work`,
// which takes ranges from clb_next_range until none is left. The last worker to finish calls `done`.
typedef struct clb_job_cursor clb_job_cursor;
void clb_pool_parallel_for(size_t count, clb_units units, void* job,
                           void (*work)(void* job, clb_job_cursor* cursor), void (*done)(void* job));
bool clb_next_range(clb_job_cursor* cursor, size_t* begin, size_t* end);
// Returns the calling worker's scratch memory, which is aligned to a page.
void* clb_pool_scratch(void);

// Announces that the calling thread is about to mark this event as finished, and will then clean up after it.
void clb_pool_begin_cleanup(const void* event, const void* queue);
// Returns once `awaited` has finished, and no worker is still cleaning up after a command of the queue. It
// may sleep until clb_pool_wake(object) is called.
void clb_pool_wait(const void* object, const void* queue, const void* awaited,
                   bool (*has_ended)(const void* awaited));
void clb_pool_wake(const void* object);

// Call these around compiler work on a host thread. A fork between them leaves the child unable to use the
// device.
void clb_pool_enter_compiler(void);
void clb_pool_leave_compiler(void);

#ifdef __cplusplus
}
#endif
