// Tests cl_ext_float_atomics. `out` starts as zeros, and the answers are the bits of floats.

KNOWN_ANSWER(sum_least_and_most) {
  global atomic_float* cells = (global atomic_float*)out;
  float value = in[get_global_id(0)];
  atomic_fetch_add_explicit(cells, value, memory_order_relaxed, memory_scope_device);
  atomic_fetch_min_explicit(cells + 1, -value, memory_order_relaxed, memory_scope_device);
  atomic_fetch_max_explicit(cells + 2, value, memory_order_relaxed, memory_scope_device);
}
