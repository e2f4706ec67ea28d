"""silx's image processing and tomography."""

import importlib
import time
from collections.abc import Callable
from types import ModuleType

import numpy

from .measuring import Array, Measurement, Step, add, rings, time_calls


def processing(name: str, title: str, module: str, size: int, prepare: Callable[..., Step], tolerance: float = 0) -> None:
    """`prepare` gets that module of silx.opencl, an image and the device's numbers, and gives the step."""
    def measure(seconds: float) -> Measurement:
        image, start = rings(size), time.perf_counter()
        return time_calls(start, prepare(importlib.import_module(f"silx.opencl.{module}"), image, platformid=0, deviceid=0), seconds)

    add(f"silx-{name}", f"silx: {title}", measure, tolerance)


def median(module: ModuleType, image: Array, **device: int) -> Step:
    plan = module.MedianFilter2D(image.shape, (5, 5), **device)
    return lambda: plan.medfilt2d(image)


def convolution(module: ModuleType, image: Array, **device: int) -> Step:
    plan = module.Convolution(image.shape, numpy.hanning(15).astype(numpy.float32), **device)
    return lambda: plan(image)


def backprojection(module: ModuleType, sinogram: Array, **device: int) -> Step:
    plan = module.Backprojection(sinogram.shape, **device)
    return lambda: plan.backprojection(sinogram)


processing("median", "median filter, 256 by 256", "medfilt", 256, median)
processing("convolution", "separable convolution, 1024", "convolution", 1024, convolution, tolerance=1e-5)
processing("backprojection", "backprojection, 256", "backprojection", 256, backprojection, tolerance=1e-3)
