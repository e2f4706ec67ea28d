// A barrier in a loop: each work-group's part of a dot product, summed as a tree.
// The work-group size is a power of two, at most 256.
__kernel void reduce(__global const float *a, __global const float *b, __global float *out, int n)
{
    __local float part[256];
    int i = get_global_id(0), id = get_local_id(0);
    part[id] = i < n ? a[i] * b[i] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
        if (id < step)
            part[id] += part[id + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (id == 0)
        out[get_group_id(0)] = part[0];
}
