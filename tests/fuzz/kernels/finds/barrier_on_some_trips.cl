// A barrier on all trips of a loop but the last. One work-item counted wrongly.
// global: 1 2 2
// local: 1 2 2
// buffer out2: uint 80
// alias same3: out2
kernel void k(global uint* out2, global uint* same3) {
  uint i = (get_global_id(0) - get_global_offset(0)) + get_global_size(0) * ((get_global_id(1) - get_global_offset(1)) + get_global_size(1) * ((get_global_id(2) - get_global_offset(2))));
  for (int j9 = 0; j9 < 3 + (int)(1u % 4u); j9++) {
    if (j9 < 3) {
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    same3[2 * i + 1u % 2u] += 1u;
  }
}
