// The threads that run commands and work-groups. It knows nothing of OpenCL: cpu_driver.c joins the two.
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
  // Whether the calling thread, which is in clb_pool_wait, may run an offered command itself.
  bool (*may_take)(void* command, const void* awaited);
  // Called in a child that was forked in the midst of work, which it can neither finish nor undo.
  void (*on_broken_fork)(void);
} clb_pool_settings;

// False if the process has no room for even one worker and the compiler.
bool clb_pool_set_up(const clb_pool_settings* settings);
// Starts as many workers as fit, unless this process has some. False if it has none.
bool clb_pool_start(void);
void clb_pool_stop(void);

// `after` is the event whose end made the command ready, if any. Handing a command to a worker takes several
// times as long as a short one does, so one that needs only one thread may be offered: for a moment, the
// workers then leave it to a thread that comes to wait for it.
void clb_pool_submit(void* command, clb_units units, const void* after, bool offer);

// For a running command. Workers call `work` side by side, and it takes ranges of 0 to `count` until none is
// left. The last of them calls `done`.
typedef struct clb_share clb_share;
void clb_pool_spread(size_t count, clb_units units, void* job, void (*work)(void* job, clb_share* share),
                     void (*done)(void* job));
bool clb_share_take(clb_share* share, size_t* begin, size_t* end);
// The calling worker's own memory, aligned to a page.
void* clb_pool_scratch(void);

// The calling thread is about to mark this event as ended, and will then tidy up after it.
void clb_pool_ending(const void* event, const void* queue);
// Returns once `awaited` has ended, and no worker still tidies up after a command of the queue. It may sleep
// until `object` is woken.
void clb_pool_wait(const void* object, const void* queue, const void* awaited,
                   bool (*has_ended)(const void* awaited));
void clb_pool_wake(const void* object);

// Around work on a thread of the program's, in the midst of which a fork breaks the child.
void clb_pool_enter_compiler(void);
void clb_pool_leave_compiler(void);

#ifdef __cplusplus
}
#endif
