// Leaves the number of work-items, the sum of their ids, the largest id, and the number again.
__kernel void atomics(volatile __global int* totals) {
  __local int in_group;
  const int id = (int)get_global_id(0);
  atomic_inc(&totals[0]);
  atomic_add(&totals[1], id);
  atomic_max(&totals[2], id);

  if (get_local_id(0) == 0) in_group = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&in_group);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) atomic_add(&totals[3], in_group);
}
