// Arithmetic: 1 + x + x^2/2 + ... + x^16/16, by Horner's rule.
__kernel void polynomial(__global const float *a, __global const float *b, __global float *out, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    float x = a[i] - b[i];
    float sum = 0.0f;
    for (int k = 16; k > 0; k--)
        sum = (sum + 1.0f / k) * x;
    out[i] = 1.0f + sum;
}
