// A barrier in a case that another falls into. Crashed.
// global: 100 2
// local: 100 2
// buffer result: uint 416
// value m: uint 3
__attribute__((reqd_work_group_size(100, 2, 1)))
kernel void k(global uint* result, uint m) {
  size_t i = get_global_id(0) + get_global_size(0) * (get_global_id(1));
  uint x = (uint)i + 1u;
  switch (m % 5u) {
    case 3: {
    }
    case 0: {
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    } break;
    default: {
      x += 1u;
    } break;
  }
  result[i] = x;
}
