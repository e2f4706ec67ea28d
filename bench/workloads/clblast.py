"""CLBlast, through its C interface."""

import ctypes
from types import ModuleType

import numpy

from .measuring import Foreign, Step, pyopencl_workload, reals

ROW_MAJOR, AS_IT_IS, TRANSPOSED = 101, 111, 112


def clblast(routine: str, queue: Foreign, result: Foreign, *arguments: Foreign) -> Step:
    """Returns a step that calls a routine. Each array among the arguments is passed as its buffer and an offset of 0."""
    def passed(value: Foreign) -> list[object]:
        if isinstance(value, float):
            return [ctypes.c_float(value)]
        return [ctypes.c_size_t(value)] if isinstance(value, int) else [ctypes.c_void_p(value.data.int_ptr), ctypes.c_size_t(0)]

    call = getattr(ctypes.CDLL("libclblast.so.1"), f"CLBlast{routine}")
    words = [word for value in arguments for word in passed(value)]

    def step() -> Foreign:
        status = call(*words, ctypes.byref(ctypes.c_void_p(queue.int_ptr)), None)
        assert status == 0, f"CLBlast{routine} gave {status}"
        return result

    return step


@pyopencl_workload("clblast-sgemm", "CLBlast: SGEMM, 512", reals(numpy.float32, *[512**2] * 3), tolerance=1e-5)
def sgemm(cl: ModuleType, queue: Foreign, a: Foreign, b: Foreign, c: Foreign) -> Step:
    return clblast("Sgemm", queue, c, ROW_MAJOR, AS_IT_IS, AS_IT_IS, 512, 512, 512, 1.0, a, 512, b, 512, 0.0, c, 512)


@pyopencl_workload("clblast-sgemv", "CLBlast: SGEMV, 2048", reals(numpy.float32, 2048**2, 2048, 2048), tolerance=1e-5)
def sgemv(cl: ModuleType, queue: Foreign, a: Foreign, x: Foreign, y: Foreign) -> Step:
    return clblast("Sgemv", queue, y, ROW_MAJOR, AS_IT_IS, 2048, 2048, 1.0, a, 2048, x, 1, 0.0, y, 1)


@pyopencl_workload("clblast-transpose", "CLBlast: transposition, 2000", reals(numpy.float32, 2000**2, 2000**2))
def transpose(cl: ModuleType, queue: Foreign, a: Foreign, b: Foreign) -> Step:
    return clblast("Somatcopy", queue, b, ROW_MAJOR, TRANSPOSED, 2000, 2000, 2.0, a, 2000, b, 2000)
