// Work-items part after a conditional barrier in a loop. One of them missed its store.
// global: 3 1 4
// local: 3 1 4
// value n: int 141
// buffer t6: uint 160
kernel void k(int n, global uint* t6) {
  uint i = get_global_id(0) + get_global_size(0) * (get_global_id(1) + get_global_size(1) * (get_global_id(2)));
  int l = get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * (get_local_id(2)));
  uint x = (uint)i + 1u;
  int j14 = 0;
  do {
    if (((uint)n & 1u) != 0u) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if ((x & 31u) == 5u) {
        t6[(get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * (get_group_id(2)))) * 12 + l] ^= 1u;
      }
    }
  } while (++j14 < (int)((uint)n % 4u));
  x ^= j14;
}
