// An inner loop of known length: the product of two n x n matrices.
__kernel void matmul(__global const float *a, __global const float *b, __global float *out, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0.0f;
    for (int k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    out[y * n + x] = sum;
}
