// An inner loop whose length differs between work-items: Collatz steps down to 1.
__kernel void collatz(__global const uint *a, __global const uint *b, __global uint *out, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    uint value = ((a[i] ^ b[i]) & 0xffff) + 1;
    uint steps = 0;
    for (; value != 1; steps++)
        value = value & 1 ? 3 * value + 1 : value / 2;
    out[i] = steps;
}
