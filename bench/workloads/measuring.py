"""How a workload is declared and timed."""

import functools
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
# An array, queue or other object of a library that has no type annotations, such as PyOpenCL.
Foreign = Any
# One repetition of a workload. It returns its result, which may still be on the device.
Step = Callable[[], Foreign]
# The seconds to the first result, the seconds of one step once warm, and the result. clpeak has only the second.
Measurement = tuple[float | None, float, Array | None]


class Workload(NamedTuple):
    title: str
    # It repeats the workload for about the given number of seconds.
    measure: Callable[[float], Measurement]
    # Two results agree if they differ by at most this fraction of the largest value.
    tolerance: float
    # The fraction of the values that may differ by more.
    outliers: float
    # Computes the result with NumPy, for a workload that a peer is known to get wrong.
    expected: Callable[[], Array] | None


WORKLOADS: dict[str, Workload] = {}
RANDOM = numpy.random.default_rng(1)
LEAST_ROUNDS = 5
ONE_GREY_LEVEL = 1.01 / 200


def add(name: str, title: str, measure: Callable[[float], Measurement], tolerance: float = 0, outliers: float = 0,
        expected: Callable[[], Array] | None = None) -> None:
    WORKLOADS[name] = Workload(title, measure, tolerance, outliers, expected)


def seconds_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def time_steps(start: float, step: Step, finish: Callable[[], object], read: Callable[[Foreign], Foreign],
               seconds: float) -> tuple[float, float, Array]:
    """Times the first result from `start`, and then repeats the step for about `seconds`. `finish` waits for the device."""
    result = read(step())
    first = time.perf_counter() - start
    times: list[float] = []
    while len(times) < LEAST_ROUNDS or sum(times) < seconds:
        times.append(seconds_of(lambda: (step(), finish())))
    return first, min(times), result


def time_calls(start: float, call: Step, seconds: float) -> tuple[float, float, Array]:
    """The same for a call that itself waits for the device and returns the result."""
    return time_steps(start, call, lambda: None, numpy.array, seconds)


def pyopencl_workload(name: str, title: str, inputs: Callable[[], list[Array]] = list,
                      **options: Any) -> Callable[[Callable[..., Step]], None]:
    """Declares a workload. The decorated function gets PyOpenCL, a queue and the inputs on the device, and returns the step."""
    def measure(prepare: Callable[..., Step], seconds: float) -> Measurement:
        import pyopencl.algorithm
        import pyopencl.array
        import pyopencl.clrandom
        import pyopencl.scan
        on_host = inputs()
        start = time.perf_counter()
        (platform,) = pyopencl.get_platforms()
        context = pyopencl.Context(platform.get_devices()[:1])
        queue = pyopencl.CommandQueue(context)
        on_device = [pyopencl.array.to_device(queue, values) for values in on_host]
        step = prepare(pyopencl, queue, *on_device)
        return time_steps(start, step, queue.finish, lambda array: array.get(), seconds)

    return lambda prepare: add(name, title, functools.partial(measure, prepare), **options)


def integers(count: int, below: int) -> Callable[[], list[Array]]:
    return lambda: [RANDOM.integers(0, below, count, dtype=numpy.int32)]


def reals(dtype: DTypeLike, *counts: int | tuple[int, ...]) -> Callable[[], list[Array]]:
    return lambda: [RANDOM.uniform(0.1, 2, count).astype(dtype) for count in counts]


def rings(size: int) -> Array:
    """A square image of concentric rings, like an X-ray detector's image of a powder."""
    rows, columns = numpy.ogrid[:size, :size]
    brightness: Array = 200 + 150 * numpy.sin(numpy.hypot(rows - size / 3, columns - size / 2) / 9)
    return RANDOM.poisson(brightness).astype(numpy.float32)
