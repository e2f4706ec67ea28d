// Stencil: a five-point Jacobi step on an n x n grid, whose edge is kept.
__kernel void stencil(__global const float *a, __global const float *b, __global float *out, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    int i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = 0.25f * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n] + b[i]);
    else
        out[i] = a[i];
}
