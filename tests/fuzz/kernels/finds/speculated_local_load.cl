// LLVM loads t5[0] for every work-item, and that load was taken to be the same for all.
// global: 7
// local: 7
// buffer result: uint 30
// value n: int 13
// buffer out2: uchar 30
// alias same3: out2
static uint f9(uint u10, uint x11, uint* p12, int n, global uchar* out2, global uchar* same3, local uchar* t5, local short* restrict t6) {
  int i = (get_global_id(0) - get_global_offset(0));
  int l = get_local_id(0);
  uint x13 = (l == 0) ? (uint)t5[l] : 1u;
  t5[l] = (uchar)(1u + x11);
  barrier(CLK_LOCAL_MEM_FENCE);
  x11 += x13;
  return x11 + *p12 + 1u;
}
kernel void k(global uint* result, int n, global uchar* out2, global uchar* same3) {
  local uchar t5[7];
  local short t6[7];
  int i = (get_global_id(0) - get_global_offset(0));
  int l = get_local_id(0);
  t5[l] = (uchar)(i * 56);
  uint x = (uint)i + 1u;
  x = f9(1u, 1u, &x, n, out2, same3, t5, t6);
  result[i] = x;
}
