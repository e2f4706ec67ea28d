// Integer: four rounds of shifts, exclusive ors and multiplications.
__kernel void hash(__global const uint *a, __global const uint *b, __global uint *out, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    uint h = a[i];
    for (int round = 0; round < 4; round++) {
        h = (h ^ (h >> 15)) * 2654435761u;
        h = rotate(h, 13u) + b[i];
    }
    out[i] = h;
}
