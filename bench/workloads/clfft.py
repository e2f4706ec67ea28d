"""clFFT, through gpyfft."""

from types import ModuleType

import numpy
from numpy.typing import DTypeLike

from .measuring import Foreign, Step, pyopencl_workload, reals


def transform(name: str, title: str, shape: tuple[int, int], dtype: DTypeLike, axes: tuple[int, ...], tolerance: float) -> None:
    inputs = reals(dtype, shape)

    @pyopencl_workload(f"clfft-{name}", f"clFFT: {title}", inputs, tolerance=tolerance,
                       expected=lambda: numpy.fft.fftn(inputs()[0], axes=axes))
    def prepare(cl: ModuleType, queue: Foreign, signal: Foreign) -> Step:
        from gpyfft.fft import FFT
        spectrum = cl.array.empty_like(signal)
        plan = FFT(queue.context, queue, signal, spectrum, axes=axes)
        return lambda: (plan.enqueue(), spectrum)[1]


transform("plane", "FFT, 1024 by 1024", (1024, 1024), numpy.complex64, (1, 0), 1e-6)
transform("rows", "512 FFTs of 900, doubles", (512, 900), numpy.complex128, (1,), 1e-12)
