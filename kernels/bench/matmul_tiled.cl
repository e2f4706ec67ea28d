// Barriers and local memory: the product of two n x n matrices, in tiles.
// The work-group is TILE x TILE, and n is a multiple of TILE.
#define TILE 16

__kernel void matmul_tiled(__global const float *a, __global const float *b, __global float *out, int n)
{
    __local float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int x = get_global_id(0), y = get_global_id(1);
    int column = get_local_id(0), row = get_local_id(1);
    float sum = 0.0f;
    for (int start = 0; start < n; start += TILE) {
        tile_a[row][column] = a[y * n + start + column];
        tile_b[row][column] = b[(start + row) * n + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += tile_a[row][k] * tile_b[k][column];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[y * n + x] = sum;
}
