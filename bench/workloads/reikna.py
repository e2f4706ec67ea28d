"""reikna, which generates its kernels from templates."""

import importlib
import sys
import time
from collections.abc import Callable

import numpy
from numpy.typing import DTypeLike

from .measuring import RANDOM, Array, Foreign, Measurement, add, time_steps

FOLDER = "/opt/reikna"


def computation(name: str, title: str, module: str, make: Callable[..., Foreign], *inputs: tuple[int | tuple[int, int], DTypeLike],
                on_host: Callable[..., Array] | None = None, tolerance: float = 0) -> None:
    """`make` gets the named module of reikna, and an array on the device for each shape and type of `inputs`.

    `on_host` computes the same result with NumPy.
    """
    def arrays() -> list[Array]:
        return [RANDOM.uniform(0, 8, shape).astype(dtype) for shape, dtype in inputs]

    def measure(seconds: float) -> Measurement:
        sys.path.append(FOLDER)
        from reikna import cluda
        library = importlib.import_module(f"reikna.{module}")
        given = arrays()
        start = time.perf_counter()
        api = cluda.ocl_api()
        thread = api.Thread(api.get_platforms()[0].get_devices()[0])
        on_device = [thread.to_device(values) for values in given]
        compiled = make(library, *on_device).compile(thread)
        result = thread.empty_like(compiled.parameter.output)
        return time_steps(start, lambda: compiled(result, *on_device), thread.synchronize, lambda _: result.get(), seconds)

    def expected() -> Array:
        assert on_host
        return on_host(*arrays())

    add(f"reikna-{name}", f"reikna: {title}", measure, tolerance, expected=expected if on_host else None)


def normal_numbers(seconds: float) -> Measurement:
    sys.path.append(FOLDER)
    from reikna import cbrng, cluda
    start = time.perf_counter()
    api = cluda.ocl_api()
    thread = api.Thread(api.get_platforms()[0].get_devices()[0])
    numbers = thread.array((16, 2**15), numpy.float32)
    generator = cbrng.CBRNG.normal_bm(numbers, 1, seed=1)
    compiled, counters = generator.compile(thread), thread.to_device(generator.create_counters())
    return time_steps(start, lambda: compiled(counters, numbers), thread.synchronize, lambda _: numbers.get(), seconds)


computation("fft", "FFT, 1024 by 1024", "fft", lambda fft, signal: fft.FFT(signal), ((1024, 1024), numpy.complex64),
            on_host=numpy.fft.fftn, tolerance=1e-6)
computation("bluestein", "256 FFTs of 1000, doubles", "fft", lambda fft, signal: fft.FFT(signal, axes=(1,)),
            ((256, 1000), numpy.complex128), on_host=numpy.fft.fft, tolerance=1e-12)
computation("matmul", "matrix product, 512", "linalg", lambda linalg, a, b: linalg.MatrixMul(a, b),
            *[((512, 512), numpy.float32)] * 2, tolerance=1e-5)
computation("transpose", "transposition, 2048", "algorithms", lambda algorithms, a: algorithms.Transpose(a),
            ((2048, 2048), numpy.float32))
computation("reduce", "sum of 4M ints", "algorithms",
            lambda algorithms, a: algorithms.Reduce(a, algorithms.predicate_sum(a.dtype)), (2**22, numpy.int32))
computation("scan", "scan of 2M ints", "algorithms",
            lambda algorithms, a: algorithms.Scan(a, algorithms.predicate_sum(a.dtype)), (2**21, numpy.int32), on_host=numpy.cumsum)
add("reikna-normal", "reikna: 512k normal numbers", normal_numbers, tolerance=1e-4)
