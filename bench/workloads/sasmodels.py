"""sasmodels, which computes how particles of a given shape scatter: long kernels of special functions."""

import os
import time

import numpy

from .measuring import Array, Measurement, add, time_calls


def scattering(name: str, title: str, shape: str, precision: str, points: list[Array], **parameters: float) -> None:
    def measure(seconds: float) -> Measurement:
        os.environ["SAS_OPENCL"] = "0"
        from sasmodels import core, direct_model, kernelcl
        start = time.perf_counter()
        model = core.load_model(shape, dtype=precision, platform="ocl")
        assert isinstance(model, kernelcl.GpuModel), "sasmodels did the work without OpenCL"
        kernel = model.make_kernel(points)
        first, warm, intensities = time_calls(start, lambda: direct_model.call_kernel(kernel, parameters), seconds)
        return first, warm, numpy.log(intensities)

    add(f"sasmodels-{name}", f"sasmodels: {title}", measure, tolerance=1e-9 if precision == "double" else 1e-3)


LINE = [numpy.geomspace(0.001, 0.3, 512)]
PLANE = [axis.ravel() for axis in numpy.mgrid[-0.2:0.2:128j, -0.2:0.2:128j]]  # type: ignore[misc]  # mypy wants integers in a slice
scattering("cylinder", "cylinders, doubles", "cylinder", "double", LINE, radius_pd=0.1, radius_pd_n=15)
scattering("oriented", "oriented cylinders", "cylinder", "single", PLANE, radius_pd=0.1, radius_pd_n=15, theta_pd=10, theta_pd_n=5)
scattering("box", "parallelepipeds", "parallelepiped", "single", LINE)
scattering("shells", "spheres of four shells, doubles", "core_multi_shell", "double", LINE, n=4, radius_pd=0.1, radius_pd_n=35,
           thickness1_pd=0.1, thickness1_pd_n=10)
