/* The IDs and sizes that differ from upstream's where the last work-group is smaller than the others. */

#include "launch_variables.h"

/* These are optnone, or LLVM would turn them into one load from a selected address. They are optimised once they are
   inlined. */
#define OF_DIMENSION(name, variable, beyond)                                  \
  size_t _CL_OVERLOADABLE _CL_READNONE __attribute__ ((optnone)) name (uint dimension) \
  {                                                                           \
    switch (dimension)                                                        \
      {                                                                       \
      case 0: return variable##_x;                                            \
      case 1: return variable##_y;                                            \
      case 2: return variable##_z;                                            \
      default: return beyond;                                                 \
      }                                                                       \
  }

OF_DIMENSION (get_enqueued_local_size, _launch_enqueued_size, 1)
static OF_DIMENSION (shortfall, _launch_shortfall, 0)

size_t _CL_OVERLOADABLE _CL_READNONE
get_global_size (uint dimension)
{
  return get_enqueued_local_size (dimension) * get_num_groups (dimension) - shortfall (dimension);
}

size_t _CL_OVERLOADABLE _CL_READNONE
get_global_id (uint dimension)
{
  return get_global_offset (dimension) + get_enqueued_local_size (dimension) * get_group_id (dimension)
         + get_local_id (dimension);
}

static size_t
id_without_offset (uint dimension)
{
  return get_enqueued_local_size (dimension) * get_group_id (dimension) + get_local_id (dimension);
}

size_t _CL_OVERLOADABLE _CL_READNONE
get_global_linear_id (void)
{
  return (id_without_offset (2) * get_global_size (1) + id_without_offset (1)) * get_global_size (0)
         + id_without_offset (0);
}

size_t _CL_OVERLOADABLE _CL_READNONE
get_local_linear_id (void)
{
  return (get_local_id (2) * get_local_size (1) + get_local_id (1)) * get_local_size (0) + get_local_id (0);
}
