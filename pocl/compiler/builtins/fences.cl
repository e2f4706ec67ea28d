/* Memory fences. Upstream's are empty, so LLVM could move accesses past them. One thread runs a whole work-group, so
   only global memory needs a fence. */

#include "collectives.h"

void _CL_OVERLOADABLE
mem_fence (cl_mem_fence_flags flags)
{
  if (flags & CLK_GLOBAL_MEM_FENCE)
    __c11_atomic_thread_fence (__ATOMIC_ACQ_REL);
}

void _CL_OVERLOADABLE read_mem_fence (cl_mem_fence_flags flags) { mem_fence (flags); }
void _CL_OVERLOADABLE write_mem_fence (cl_mem_fence_flags flags) { mem_fence (flags); }

void _CL_OVERLOADABLE
work_group_barrier (cl_mem_fence_flags flags, memory_scope scope)
{
  FENCE_FOR_OTHER_GROUPS (flags, scope);
  barrier (flags);
  FENCE_FOR_OTHER_GROUPS (flags, scope);
}
