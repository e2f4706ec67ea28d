// Work-items meet a barrier on the first trip, and then loop unequally. Stored too seldom.
// global: 4 4
// local: 4 4
// buffer out1: uint 808
// alias same2: out1
kernel void k(global uint* out1, global uint* same2) {
  int i = get_global_id(0) + get_global_size(0) * (get_global_id(1));
  for (int j8 = 0; j8 < 1 + (int)(same2[2 * (i * 7 % 396) + 1] % 4u); j8++) {
    if (j8 < 1) {
      barrier(CLK_GLOBAL_MEM_FENCE);
    }
    out1[2 * (i * 7 % 396) + 0] += 1u;
  }
}
