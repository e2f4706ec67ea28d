// LLVM 16 took a gather to be apart from its restrict argument, and dropped the store before it.
// global: 4
// local: 4
// buffer out1: float 32
kernel void k(global float* restrict out1) {
  size_t i = get_global_id(0);
  uint a6[9];
  for (int at = 0; at < 9; at++) a6[at] = (uint)((uint)i + at * 7u);
  out1[((int)get_global_size(0) - 1 - i)] = 1.0f + 0.0f;
  out1[((int)get_global_size(0) - 1 - i)] = out1[((a6[8] % 3u != 0u) ? ((int)get_global_size(0) - 1 - i) : (int)(short)(((int)get_global_size(0) - 1 - i)))] + 0.0f;
}
