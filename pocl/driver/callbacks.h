// The program's callbacks become due while PoCL holds locks. The same thread calls them once it holds none,
// so that a command's callbacks have run by the time that a wait for it ends.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef struct clb_call {
  void (*function)(struct clb_call*);
  struct clb_call* next;
} clb_call;

// `function` may free the call.
void clb_call_later(clb_call* call, void (*function)(clb_call*));
void clb_make_due_calls(void);

#ifdef __cplusplus
}
#endif
