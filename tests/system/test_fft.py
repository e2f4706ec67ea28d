"""Two libraries that generate kernels with many barriers. Upstream's 7.1 has got these transforms wrong."""

import shutil

import pytest

import machines
from roots import FIXTURES, layer

SOURCES = [FIXTURES / "vkfft_square.c", FIXTURES / "first_device.h"]
CHECK = """
import numpy
signal = numpy.random.default_rng(1).normal(size=({size}, 2 * {size})).view(complex).astype("{kind}")
{transform}
exact = numpy.fft.fft2(signal)
print(abs(result - exact).max() / abs(exact).max())
"""
CLFFT = """
import gpyfft, pyopencl, pyopencl.array
queue = pyopencl.CommandQueue(pyopencl.Context(pyopencl.get_platforms()[0].get_devices()))
data = pyopencl.array.to_device(queue, signal)
gpyfft.FFT(queue.context, queue, data, axes=(1, 0)).enqueue()
result = data.get()
"""
VKFFT = """
import subprocess
result = numpy.frombuffer(subprocess.check_output("vkfft_square", input=signal.tobytes()), complex).reshape(signal.shape)
"""
TRANSFORMS = {"clfft": (1024, "complex64", 1e-5, CLFFT), "vkfft": (64, "complex128", 1e-13, VKFFT)}


@layer(machines.our_pocl, SOURCES)
def fft_libraries(root):
    root.apt_install("python3-pyopencl", "python3-gpyfft", "libvkfft-dev")
    for file in SOURCES:
        shutil.copy(file, root / "/tmp")
    root.run("cc", "-w", "/tmp/vkfft_square.c", "-o", "/usr/local/bin/vkfft_square", "-lOpenCL", "-lm")


@pytest.mark.full
@pytest.mark.parametrize("library", TRANSFORMS)
def test_a_square_transform_agrees_with_numpys(machine, library):
    size, kind, tolerance, transform = TRANSFORMS[library]
    output = machine(fft_libraries).tool("run", "--", "python3", "-c", CHECK.format(size=size, kind=kind, transform=transform))
    assert float(output.stdout) < tolerance
