// Every device can load and store halves, but only some can compute with them.
#ifdef HALF_ARITHMETIC
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half Number;
#else
typedef float Number;
#endif

__kernel void halves(__global const half* values, __global half* doubled) {
  const size_t i = get_global_id(0);
  const Number value = (Number)vload_half(i, values);
  vstore_half((float)(value + value), i, doubled);
}
