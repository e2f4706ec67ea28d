"""How a workload is declared and timed."""

import collections
import functools
import time

import numpy

# `measure` gives the seconds to the first result, the seconds once warm, and the result. Two results may differ by
# `tolerance` times the largest value, and by more in a share `outliers` of their values. Where peers are known to
# go wrong, `expected` computes the result with NumPy.
Workload = collections.namedtuple("Workload", "title measure tolerance outliers expected")
WORKLOADS = {}
RANDOM = numpy.random.default_rng(1)
LEAST_ROUNDS = 5
ONE_GREY_LEVEL = 1.01 / 200


def add(name, title, measure, tolerance=0, outliers=0, expected=None):
    WORKLOADS[name] = Workload(title, measure, tolerance, outliers, expected)


def seconds_of(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def time_steps(start, step, finish, read, seconds):
    result = read(step())
    first = time.perf_counter() - start
    times = []
    while len(times) < LEAST_ROUNDS or sum(times) < seconds:
        times.append(seconds_of(lambda: (step(), finish())))
    return first, min(times), result


def time_calls(start, call, seconds):
    """For a call that waits for the device, and returns the result."""
    return time_steps(start, call, lambda: None, numpy.array, seconds)


def pyopencl_workload(name, title, inputs=lambda: [], **options):
    """The function gets a queue and the inputs on the device, and gives a step that returns an array there."""
    def measure(prepare, seconds):
        import pyopencl.algorithm, pyopencl.array, pyopencl.clrandom, pyopencl.scan
        on_host = inputs()
        start = time.perf_counter()
        (platform,) = pyopencl.get_platforms()
        context = pyopencl.Context(platform.get_devices()[:1])
        queue = pyopencl.CommandQueue(context)
        on_device = [pyopencl.array.to_device(queue, values) for values in on_host]
        step = prepare(pyopencl, queue, *on_device)
        return time_steps(start, step, queue.finish, lambda array: array.get(), seconds)

    return lambda prepare: add(name, title, functools.partial(measure, prepare), **options)


def integers(count, below):
    return lambda: [RANDOM.integers(0, below, count, dtype=numpy.int32)]


def reals(dtype, *counts):
    return lambda: [RANDOM.uniform(0.1, 2, count).astype(dtype) for count in counts]


def rings(size):
    """A square image, as a detector sees a powder."""
    rows, columns = numpy.ogrid[:size, :size]
    return RANDOM.poisson(200 + 150 * numpy.sin(numpy.hypot(rows - size / 3, columns - size / 2) / 9)).astype(numpy.float32)
