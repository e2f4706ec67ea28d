/* The collective functions of a work-group. */

#include "collectives.h"

#define BROADCAST(type)                                                       \
  type _CL_OVERLOADABLE _CL_NOINLINE work_group_broadcast (type x, size_t from) \
  {                                                                           \
    type *values = collective_scratch (sizeof (type), false);                 \
    values[get_local_linear_id ()] = x;                                       \
    wait_for_work_group ();                                                   \
    type result = values[from < ITEMS_IN_GROUP ? from : 0];                   \
    wait_for_work_group ();                                                   \
    return result;                                                            \
  }                                                                           \
  type _CL_OVERLOADABLE work_group_broadcast (type x, size_t column, size_t row) \
  {                                                                           \
    return work_group_broadcast (x, row * get_local_size (0) + column);       \
  }                                                                           \
  type _CL_OVERLOADABLE work_group_broadcast (type x, size_t column, size_t row, size_t slice) \
  {                                                                           \
    return work_group_broadcast (x, column, slice * get_local_size (1) + row); \
  }
EACH_TYPE (BROADCAST)

/* The first work-item scans all values, and each then takes the result for the first `count`. */
#define SCANS(type, operation, identity)                                      \
  static type _CL_OVERLOADABLE _CL_NOINLINE scan_##operation (type x, uint count) \
  {                                                                           \
    type *values = collective_scratch (sizeof (type), false);                 \
    values[get_local_linear_id ()] = x;                                       \
    wait_for_work_group ();                                                   \
    if (get_local_linear_id () == 0)                                          \
      {                                                                       \
        type so_far = values[0];                                              \
        for (uint at = 1; at < ITEMS_IN_GROUP; at++)                          \
          values[at] = so_far = COMBINE_##operation (so_far, values[at]);     \
      }                                                                       \
    wait_for_work_group ();                                                   \
    type result = count > 0 ? values[count - 1] : (type)identity;             \
    wait_for_work_group ();                                                   \
    return result;                                                            \
  }                                                                           \
  type _CL_OVERLOADABLE work_group_reduce_##operation (type x) { return scan_##operation (x, ITEMS_IN_GROUP); } \
  type _CL_OVERLOADABLE work_group_scan_exclusive_##operation (type x)        \
  {                                                                           \
    return scan_##operation (x, get_local_linear_id ());                      \
  }                                                                           \
  type _CL_OVERLOADABLE work_group_scan_inclusive_##operation (type x)        \
  {                                                                           \
    return scan_##operation (x, get_local_linear_id () + 1);                  \
  }
#undef min
#undef max
EACH_TYPE_AND_OPERATION (SCANS)

int _CL_OVERLOADABLE work_group_any (int predicate) { return work_group_reduce_max ((int)(predicate != 0)); }
int _CL_OVERLOADABLE work_group_all (int predicate) { return work_group_reduce_min ((int)(predicate != 0)); }
