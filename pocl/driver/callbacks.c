#include "pocl_cl.h"

static __thread clb_callback* first_deferred;
static __thread clb_callback* last_deferred;
static __thread bool is_running_callbacks;

void clb_defer_callback(clb_callback* call, void (*function)(clb_callback*)) {
  *call = (clb_callback){function, NULL};
  *(first_deferred == NULL ? &first_deferred : &last_deferred->next) = call;
  last_deferred = call;
}

// A callback may trigger others. They are queued behind it, so that a long chain does not recurse.
void clb_run_deferred_callbacks(void) {
  if (is_running_callbacks) return;
  is_running_callbacks = true;
  while (first_deferred != NULL) {
    clb_callback* call = first_deferred;
    first_deferred = call->next;
    call->function(call);
  }
  is_running_callbacks = false;
}
