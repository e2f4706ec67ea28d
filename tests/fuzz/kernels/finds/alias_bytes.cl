// Two stores of bytes, with a load of the first through another argument between them. It read the old value.
// global: 4
// local: 4
// buffer out1: uchar 784
// alias same2: out1
// scratch t3: 512
kernel void k(global uchar* out1, global uchar* same2, local uint* t3) {
  int i = get_global_id(0);
  int l = get_local_id(0);
  t3[l] = (uint)(i * 69);
  same2[2 * i + 1] = (uchar)(uint)out1[2 * i + 0];
  same2[2 * i + 1] = (uchar)(uint)out1[2 * i + 1];
}
