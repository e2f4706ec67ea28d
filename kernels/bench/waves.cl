// Maths functions: trigonometry, a root and a power.
__kernel void waves(__global const float *a, __global const float *b, __global float *out, int n)
{
    int i = get_global_id(0);
    if (i < n)
        out[i] = sqrt(a[i]) * sin(20.0f * b[i]) + pow(b[i], 2.2f) * cos(20.0f * a[i]);
}
