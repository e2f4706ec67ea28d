#include "pocl_cl.h"

static __thread clb_call* first_due;
static __thread clb_call* last_due;
static __thread bool is_making_calls;

void clb_call_later(clb_call* call, void (*function)(clb_call*)) {
  *call = (clb_call){function, NULL};
  *(first_due == NULL ? &first_due : &last_due->next) = call;
  last_due = call;
}

// A callback may make others due. They follow it, so that a long chain of them needs no stack.
void clb_make_due_calls(void) {
  if (is_making_calls) return;
  is_making_calls = true;
  while (first_due != NULL) {
    clb_call* call = first_due;
    first_due = call->next;
    call->function(call);
  }
  is_making_calls = false;
}
