"""silx's image processing and tomography."""

import importlib
import time

import numpy

from .measuring import add, rings, time_calls


def processing(name, title, module, size, prepare, **options):
    """`prepare` gets that module of silx.opencl, an image and the device's numbers, and gives the step."""
    def measure(seconds):
        image, start = rings(size), time.perf_counter()
        return time_calls(start, prepare(importlib.import_module(f"silx.opencl.{module}"), image, platformid=0, deviceid=0), seconds)

    add(f"silx-{name}", f"silx: {title}", measure, **options)


def median(module, image, **device):
    plan = module.MedianFilter2D(image.shape, (5, 5), **device)
    return lambda: plan.medfilt2d(image)


def convolution(module, image, **device):
    plan = module.Convolution(image.shape, numpy.hanning(15).astype(numpy.float32), **device)
    return lambda: plan(image)


def backprojection(module, sinogram, **device):
    plan = module.Backprojection(sinogram.shape, **device)
    return lambda: plan.backprojection(sinogram)


processing("median", "median filter, 256 by 256", "medfilt", 256, median)
processing("convolution", "separable convolution, 1024", "convolution", 1024, convolution, tolerance=1e-5)
processing("backprojection", "backprojection, 256", "backprojection", 256, backprojection, tolerance=1e-3)
