"""time_kernels.py ROUNDS: times a few typical kernels, and prints the least seconds of each as JSON.

time_sanitizer.py copies it into a root, together with tests/runtime/opencl.py.
"""

import json
import sys
import time

import opencl

SIDE = 128
HEAD = f"""kernel void k(global float* out, global const float* a, global const float* b) {{
  const int x = get_global_id(0), y = get_global_id(1), n = {SIDE}, lx = get_local_id(0), ly = get_local_id(1);"""
BODIES = {
    "sum": "out[y * n + x] = 2 * a[y * n + x] + b[y * n + x];",
    "stencil": """float sum = 0;
        for (int v = -2; v <= 2; v++) for (int u = -2; u <= 2; u++) sum += a[clamp(y + v, 0, n - 1) * n + clamp(x + u, 0, n - 1)];
        out[y * n + x] = sum;""",
    "product": "float sum = 0; for (int i = 0; i < n; i++) sum += a[y * n + i] * b[i * n + x]; out[y * n + x] = sum;",
    "tiled product": """local float left[16][16], right[16][16];
        float sum = 0;
        for (int t = 0; t < n; t += 16) {
          left[ly][lx] = a[y * n + t + lx];
          right[ly][lx] = b[(t + ly) * n + x];
          barrier(CLK_LOCAL_MEM_FENCE);
          for (int i = 0; i < 16; i++) sum += left[ly][i] * right[i][lx];
          barrier(CLK_LOCAL_MEM_FENCE);
        }
        out[y * n + x] = sum;""",
}

device = opencl.Device()
buffers = [device.buffer(opencl.pack("float", [1] * SIDE**2)) for _ in range(3)]


def seconds_of(kernel: opencl.Object) -> float:
    start = time.perf_counter()
    device.launch(kernel, [SIDE, SIDE], [16, 16], *buffers)
    return time.perf_counter() - start


kernels = {name: device.kernel(f"{HEAD}{body} }}", "") for name, body in BODIES.items()}
print(json.dumps({name: min(seconds_of(kernel) for _ in range(int(sys.argv[1]))) for name, kernel in kernels.items()}))
