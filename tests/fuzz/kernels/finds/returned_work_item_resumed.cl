// Work-item 0 had returned, but ran again after a stretch between two barriers that held only a uniform return.
// global: 4
// local: 4
// buffer result: uint 4
// value m: uint 1
kernel void k(global uint* result, uint m) {
  int l = get_local_id(0);
  if (l == 0) {
    return; // early
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (m == 5u) {
    return;
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  result[l] = 7;
}
