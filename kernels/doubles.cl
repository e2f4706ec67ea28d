#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void doubles(__global const double* values, __global double* results) {
  const size_t i = get_global_id(0);
  results[i] = 3.0 * values[i] + 0.5;
}
