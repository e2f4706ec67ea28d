"""libgpuarray, through pygpu."""

import time
from collections.abc import Callable
from types import ModuleType

import numpy

from .measuring import RANDOM, Foreign, Measurement, Step, add, time_steps


def arrays(name: str, title: str, prepare: Callable[[ModuleType, Foreign], Step]) -> None:
    def measure(seconds: float) -> Measurement:
        import pygpu
        on_host, start = RANDOM.uniform(-2, 2, (1024, 1024)).astype(numpy.float32), time.perf_counter()
        matrix = pygpu.array(on_host, context=pygpu.init("opencl0:0"))
        step, last = prepare(pygpu, matrix), [matrix]
        return time_steps(start, lambda: last.append(step()), lambda: last.pop().sync(), lambda _: numpy.asarray(last.pop()), seconds)

    add(f"pygpu-{name}", f"pygpu: {title}", measure, tolerance=1e-5)


def activation(pygpu: ModuleType, matrix: Foreign) -> Step:
    from pygpu.elemwise import GpuElemwise, arg
    kernel = GpuElemwise(matrix.context, "y = tanh(a) * b",
                         [arg("y", "float32", write=True), arg("a", "float32", read=True), arg("b", "float32", read=True)])
    result = pygpu.empty(matrix.shape, matrix.dtype, context=matrix.context)
    return lambda: (kernel(result, matrix, matrix.T), result)[1]


def sums_of_squares(_: ModuleType, matrix: Foreign) -> Step:
    from pygpu.reduction import ReductionKernel
    kernel = ReductionKernel(matrix.context, numpy.float32, "0", "a + b", [False, True], map_expr="x[i] * x[i]", arguments="float *x")
    return lambda: kernel(matrix)


arrays("activation", "tanh times a transposed matrix", activation)
arrays("reduction", "sums of squares of 1024 rows", sums_of_squares)
