// A load moved above a store to the same element through another pointer.
// global: 16 1 1
// local: 16 1 1
// buffer result: uint 272
// buffer out1: uint 2064
// value d3: int 0
kernel void k(global uint* result, global uint* out1, int d3) {
  global uint* same2 = out1 + d3;
  int i = get_global_id(0) + get_global_size(0) * (get_global_id(1) + get_global_size(1) * (get_global_id(2)));
  uint x = (uint)i + out1[8 * i + 0];
  same2[8 * i + 1] = 1u;
  x = x * 3u + (uint)(int)out1[8 * i + 1];
  result[i] = x;
}
