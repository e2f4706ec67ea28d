// A barrier in the else branch, in two dimensions. Crashed.
// global: 4 4
// local: 4 4
// buffer result: uint 80
// value m: uint 2
// buffer in0: int 2356
// buffer out2: uint 528
kernel void k(global uint* result, uint m, global const int* in0, global uint* out2) {
  int i = (get_group_id(0) * get_local_size(0) + get_local_id(0)) + get_global_size(0) * ((get_group_id(1) * get_local_size(1) + get_local_id(1)));
  if ((m & 3u) == 1u) {
  } else {
    out2[8 * (64 - 1 - i) + 0] ^= (uint)in0[i];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  result[i] = 1u;
}
