// A barrier in one branch and arithmetic in the other, with the local size left open. Crashed.
// global: 24
// local: any
// buffer result: uint 40
// buffer in0: uint 916
kernel void k(global uint* result, global const uint* in0) {
  size_t i = (get_global_id(0) - get_global_offset(0));
  uint x = (uint)i + 1u;
  float x2 = 1.0f;
  if ((in0[17] & 1u) != 0u) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  } else {
    x2 = (float)(x & 1023u) + 0.0f;
  }
  result[i] = (uint)(int)x2;
}
