/* The first work-item makes an asynchronous copy at once. Upstream's others rely on its running before them, but in
   a vectorised loop they run beside it. */

#define DEFINE_WAIT(space)                                                    \
  void _CL_OVERLOADABLE wait_group_events (int count, space event_t *events)  \
  {                                                                           \
    barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                     \
  }

DEFINE_WAIT (private)
DEFINE_WAIT (local)
DEFINE_WAIT (global)
DEFINE_WAIT (generic)
