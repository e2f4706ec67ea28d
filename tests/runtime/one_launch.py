"""one_launch.py SOURCE OPTIONS: launches `k` twice, with 64 work-items in groups of 16, on a buffer of as many ints."""

import sys

import opencl

device = opencl.Device()
kernel = device.kernel(sys.argv[1], sys.argv[2])
print([device.ints_from(kernel, 64, [64], [16])[-1] for _ in range(2)])
