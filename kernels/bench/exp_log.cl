// Maths functions: softplus and a Gaussian.
__kernel void exp_log(__global const float *a, __global const float *b, __global float *out, int n)
{
    int i = get_global_id(0);
    if (i < n)
        out[i] = log(1.0f + exp(8.0f * a[i] - 4.0f)) + exp(-b[i] * b[i]);
}
