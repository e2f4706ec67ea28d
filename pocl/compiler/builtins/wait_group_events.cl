/* wait_group_events must be a barrier. The first work-item does an asynchronous copy synchronously. Upstream relies
   on that work-item running before the others, but in a vectorised loop they run at the same time. */

#define DEFINE_WAIT(space)                                                    \
  void _CL_OVERLOADABLE wait_group_events (int count, space event_t *events)  \
  {                                                                           \
    barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                     \
  }

DEFINE_WAIT (private)
DEFINE_WAIT (local)
DEFINE_WAIT (global)
DEFINE_WAIT (generic)
