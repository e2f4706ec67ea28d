// A store moved below a load of the same element through another argument.
// global: 4
// local: 4
// buffer out1: uint 94
// alias same2: out1
kernel void k(global uint* out1, global uint* same2) {
  size_t i = get_global_id(0);
  uint x = (uint)i + 1u;
  out1[2 * i + 1] = (uint)(x & 1023u);
  out1[2 * i + 0] += same2[2 * i + 1];
}
