"""OpenCV's filters, on a frame of 1920 by 1080."""

import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy

from .measuring import ONE_GREY_LEVEL, RANDOM, Foreign, Measurement, add, time_steps


def opencv_workload(name: str, title: str, step: Callable[[ModuleType, Foreign], Foreign], channels: int = 3, **options: Any) -> None:
    def measure(seconds: float) -> Measurement:
        import cv2
        rows, columns, planes = numpy.ogrid[:1080, :1920, :channels]
        waves = 100 + 80 * numpy.sin(rows / 23 + planes) * numpy.cos(columns / 31)
        image = (waves + RANDOM.integers(0, 40, waves.shape)).astype(numpy.uint8)
        start = time.perf_counter()
        on_device = cv2.UMat(image)
        measured = time_steps(start, lambda: step(cv2, on_device), cv2.ocl.finish, cv2.UMat.get, seconds)
        assert list(Path.home().glob(".cache/opencv/**/imgproc--*.bin")), "OpenCV did the work without OpenCL"
        return measured

    add(name, title, measure, **options)


opencv_workload("opencv-gaussian", "OpenCV: Gaussian blur", lambda cv, image: cv.GaussianBlur(image, (7, 7), 1.5),
                tolerance=ONE_GREY_LEVEL)
opencv_workload("opencv-bilateral", "OpenCV: bilateral filter", lambda cv, image: cv.bilateralFilter(image, 5, 30, 30),
                channels=1, tolerance=ONE_GREY_LEVEL)
# A coordinate that rounds the other way takes another pixel.
opencv_workload("opencv-warp", "OpenCV: affine warp",
                lambda cv, image: cv.warpAffine(image, cv.getRotationMatrix2D((960, 540), 17, 1.1), (1920, 1080)),
                tolerance=ONE_GREY_LEVEL, outliers=1e-3)
opencv_workload("opencv-hsv", "OpenCV: BGR to HSV", lambda cv, image: cv.cvtColor(image, cv.COLOR_BGR2HSV))
opencv_workload("opencv-median", "OpenCV: median filter", lambda cv, image: cv.medianBlur(image, 5), channels=1)
opencv_workload("opencv-resize", "OpenCV: bilinear resize", lambda cv, image: cv.resize(image, (1400, 800)),
                tolerance=ONE_GREY_LEVEL)
opencv_workload("opencv-corners", "OpenCV: Harris corners", lambda cv, image: cv.cornerHarris(image, 3, 3, 0.04),
                channels=1, tolerance=1e-4)
