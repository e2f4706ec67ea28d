// Image processing: Sobel edges of an n x n image of bytes, masked by b. The border is black.
__kernel void sobel(__global const uchar *a, __global const uchar *b, __global uchar *out, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    int i = y * n + x;
    int edge = 0;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
        int dx = a[i - n + 1] + 2 * a[i + 1] + a[i + n + 1] - a[i - n - 1] - 2 * a[i - 1] - a[i + n - 1];
        int dy = a[i + n - 1] + 2 * a[i + n] + a[i + n + 1] - a[i - n - 1] - 2 * a[i - n] - a[i - n + 1];
        edge = min((int)(abs(dx) + abs(dy)) / 4, 255);
    }
    out[i] = edge & b[i];
}
