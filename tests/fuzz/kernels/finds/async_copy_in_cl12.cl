// Under -cl-std=CL1.2, wait_group_events was missing from the kernel library.
// global: 4 2
// local: 4 2
// options: -cl-std=CL1.2
// buffer in0: uint 2500
kernel void k(global const uint* in0) {
  local uint t6[34];
  event_t e7 = async_work_group_copy(t6, in0 + 1u % 8u, 34, 0);
  wait_group_events(1, &e7);
}
