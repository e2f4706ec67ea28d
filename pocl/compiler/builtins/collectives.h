/* Support for the collective functions. Each work-item writes its own element of a scratch array, waits at a
   barrier, and reads the others. A second barrier keeps it from writing again while the others still read. */

#include "launch_variables.h"

/* The compiler's prepare-kernel pass makes one array for each call. */
void* _CL_CONVERGENT collective_scratch(size_t element_bytes,
                                        int starts_as_zeros) __asm__("pocl.collective_scratch");
void _CL_CONVERGENT wait_for_sub_group(void) __asm__("pocl.sub_group_barrier");
void _CL_CONVERGENT wait_for_work_group(void) __asm__("pocl.barrier");

/* A barrier whose scope is wider than the work-group also releases and acquires global memory. x86 keeps that
   order by itself. */
#ifdef __x86_64__
#define FENCE_FOR_OTHER_GROUPS(flags, scope)
#else
#define FENCE_FOR_OTHER_GROUPS(flags, scope) \
  if (scope == memory_scope_device || scope == memory_scope_all_svm_devices) mem_fence(flags)
#endif

#define ITEMS_IN_GROUP ((uint)(get_local_size(0) * get_local_size(1) * get_local_size(2)))
#define FIRST_OF_SUB_GROUP (get_local_linear_id() & -(size_t)_launch_sub_group_size)

#define COMBINE_add(a, b) ((a) + (b))
#define COMBINE_min(a, b) ((b) < (a) || (a) != (a) ? (b) : (a))
#define COMBINE_max(a, b) ((b) > (a) || (a) != (a) ? (b) : (a))

/* `define` gets the type, the operation, and its identity. */
#define EACH_OPERATION(define, type, least, most) \
  define(type, add, 0) define(type, min, most) define(type, max, least)
#define EACH_TYPE_AND_OPERATION(define)                          \
  EACH_OPERATION(define, int, INT_MIN, INT_MAX)                  \
  EACH_OPERATION(define, uint, 0, UINT_MAX)                      \
  EACH_OPERATION(define, long, LONG_MIN, LONG_MAX)               \
  EACH_OPERATION(define, ulong, 0, ULONG_MAX)                    \
  EACH_OPERATION(define, float, -INFINITY, INFINITY)             \
  __IF_FP64(EACH_OPERATION(define, double, -INFINITY, INFINITY)) \
  __IF_FP16(EACH_OPERATION(define, half, -INFINITY, INFINITY))
#define EACH_TYPE(define)                                                                     \
  define(int) define(uint) define(long) define(ulong) define(float) __IF_FP64(define(double)) \
      __IF_FP16(define(half))
