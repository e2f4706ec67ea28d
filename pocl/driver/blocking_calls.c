// A blocking call waits for its own command, not for the rest of its queue.
#include "pocl_cl.h"

cl_int clb_wait_for_call(cl_event event, bool release) {
  const cl_int status = POname(clWaitForEvents)(1, &event);
  if (release) POname(clReleaseEvent)(event);
  return status;
}
