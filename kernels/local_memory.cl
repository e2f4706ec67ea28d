// Sums each work-group's values, by halving. The group's size is a power of two.
__kernel void local_memory(__global const int* values, __global int* sums, __local int* partial) {
  const size_t i = get_local_id(0);
  partial[i] = values[get_global_id(0)];
  for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < step) partial[i] += partial[i + step];
  }
  if (i == 0) sums[get_group_id(0)] = partial[0];
}
