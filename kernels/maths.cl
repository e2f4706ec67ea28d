// On a CPU some of these become calls into the C library, so they also show whether kernels are linked to it.
__kernel void maths(__global const float* values, __global float* results) {
  const float x = values[get_global_id(0)];
  __global float* row = results + 8 * get_global_id(0);
  row[0] = exp(x);
  row[1] = log(x);
  row[2] = sin(x);
  row[3] = sqrt(x);
  row[4] = pow(x, 2.5f);
  row[5] = fmod(x, 0.75f);
  row[6] = fma(x, x, 1.0f);
  row[7] = round(x);
}
