// A tree sum in a two-dimensional work-group. The sum was too small.
// global: 4 3
// local: 4 3
// buffer result: uint 61
kernel void k(global uint* result) {
  local uint t5[15];
  int i = get_global_id(0) + get_global_size(0) * (get_global_id(1));
  int l = get_local_id(0) + get_local_size(0) * (get_local_id(1));
  uint x = (uint)i + 1u;
  t5[l] = 1u;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int j6 = 1; j6 < (int)(get_local_size(0) * get_local_size(1)); j6 *= 2) {
    if (l % (2 * j6) == 0 && l + j6 < (int)(get_local_size(0) * get_local_size(1))) t5[l] += t5[l + j6];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  x += t5[0];
  result[i] = x;
}
