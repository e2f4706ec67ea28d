// A loop and then a barrier, under one condition. Crashed.
// global: 4
// local: 4
// buffer result: uint 80
// value m: uint 7
// buffer in0: uint 2356
// buffer in1: uint 2356
kernel void k(global uint* result, uint m, global const uint* in0, global const uint* in1) {
  int i = get_global_id(0);
  uint x = (uint)i + 1u;
  if (m % 3u != 0u) {
    for (long j8 = 0; j8 < (1 + (int)(in0[27] % 4u)); j8++) {
      x += in1[i + j8];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  result[i] = x;
}
