// A struct argument, assigned whole, was shared between work-items.
// global: 8
// local: 8
// buffer result: uint 112
// value s10: S 35 99 96 93 78 99 77
// scratch t11: 96
typedef struct { uint a[4]; ushort h; uchar b; char c; struct { uint x; int y; } in; } S;
kernel void k(global uint* result, S s10, volatile local short* t11) {
  size_t i = (get_group_id(0) * get_local_size(0) + get_local_id(0));
  size_t l = get_local_id(0);
  t11[l] = (short)(i * 53);
  uint x = (uint)i + 1u;
  S s16 = {{x, 1u, 1u, 2u}, (ushort)1u, 3, (char)1u, {1u, -4}};
  if ((int)1u < (int)s10.a[1u % 4u]) s10 = s16;
  result[i] = s10.a[(uint)t11[l] % 4u];
}
