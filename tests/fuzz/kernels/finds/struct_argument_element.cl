// A struct argument, changed through a pointer, was shared between work-items.
// global: 4 2
// local: 4 2
// buffer result: uint 36
// value s4: S 83 40 86 93 51 58 67
typedef struct { uint a[4]; ushort h; uchar b; char c; struct { uint x; int y; } in; } S;
kernel void k(global uint* result, S s4) {
  uint i = get_global_id(0) + get_global_size(0) * (get_global_id(1));
  uint x = (uint)i + 1u;
  S* p6 = 1 ? &s4 : &s4;
  p6->a[x % 4u] = 1u;
  result[i] = s4.a[1];
}
