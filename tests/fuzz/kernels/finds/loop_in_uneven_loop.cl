// After a barrier, an even loop lies in one that work-items leave at different times. One left too soon.
// global: 8 2
// local: 8 2
// value n: int 83
// buffer in0: int 4516
// buffer t5: short 140
// buffer t6: uint 140
uint f18(uint u19, uint x20, uint* p21, global const int* in0, global short* t5, global uint* t6) {
  uint i = get_global_id(0) + get_global_size(0) * (get_global_id(1));
  int l = get_local_id(0) + get_local_size(0) * (get_local_id(1));
  t6[(get_group_id(0) + get_num_groups(0) * (get_group_id(1))) * 62 + l] = (uint)t5[(get_group_id(0) + get_num_groups(0) * (get_group_id(1))) * 62 + l];
  t5[(get_group_id(0) + get_num_groups(0) * (get_group_id(1))) * 62 + l] = (short)1u;
  return t6[(get_group_id(0) + get_num_groups(0) * (get_group_id(1))) * 62 + l];
}
kernel void k(int n, global const int* in0, global short* t5, global uint* t6) {
  uint i = get_global_id(0) + get_global_size(0) * (get_global_id(1));
  uint x = (uint)i + 1u;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int j15 = 0; j15 < 3; j15++) {
    for (int j16 = 0; j16 < (int)(hadd(0u, (uint)n) % 5u); j16++) {
      x = f18(1u, 1u, &x, in0, t5, t6);
    }
    if ((x & 7u) >= (1u & 7u)) {
      break;
    }
  }
}
