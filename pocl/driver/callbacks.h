// Defers the program's callbacks, which are triggered while PoCL holds locks. The same thread runs them once
// it holds none, so a command's callbacks have run by the time that a wait for it returns.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef struct clb_callback {
  void (*function)(struct clb_callback*);
  struct clb_callback* next;
} clb_callback;

// Queues a callback on this thread. `function` may free `call`.
void clb_defer_callback(clb_callback* call, void (*function)(clb_callback*));
void clb_run_deferred_callbacks(void);

#ifdef __cplusplus
}
#endif
