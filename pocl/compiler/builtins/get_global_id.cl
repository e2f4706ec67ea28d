/* Upstream's reads a variable that only its own work-item loops keep up. Ours know the local and the group IDs. */

size_t _CL_OVERLOADABLE _CL_READNONE
get_global_id (uint dimension)
{
  return get_global_offset (dimension) + get_local_size (dimension) * get_group_id (dimension)
         + get_local_id (dimension);
}
