// Streaming: two loads and a store for each multiply-add.
__kernel void triad(__global const float *a, __global const float *b, __global float *out, int n)
{
    int i = get_global_id(0);
    if (i < n)
        out[i] = a[i] + 3.0f * b[i];
}
