// LLVM 18 interleaved these bytes under a wrong mask, with AVX-512BW.
// global: 16
// local: 16
// buffer result: uint 276
// buffer in1: int 9412
// buffer out2: uint 536
// alias same3: out2
kernel void k(global uint* result, global const int* in1, global uint* out2, global uint* same3) {
  int i = (get_group_id(0) * get_local_size(0) + get_local_id(0));
  uint x = (uint)i + 1u;
  uchar a7[8];
  for (int at = 0; at < 8; at++) a7[at] = (uchar)(x + at * 7u);
  a7[same3[2 * ((int)get_global_size(0) - 1 - i) + 0] % 8u] += (uchar)1u;
  for (int j11 = 1; j11 < 65; j11 <<= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  result[i] = (uint)(int)a7[3];
}
