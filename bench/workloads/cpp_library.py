"""Workloads for C++ libraries. Their steps are in this folder's .cpp files, which time_programs.py builds into /opt."""

import ctypes
import time

import numpy

from .measuring import RANDOM, Array, Measurement, add, time_steps


def cpp_workload(name: str, title: str, count: int, tolerance: float = 0) -> None:
    """Declares PROGRAM-STEP. It calls load() of PROGRAM.cpp with `count` numbers, times run_STEP() and finish(), and reads with fetch()."""
    def measure(seconds: float) -> Measurement:
        program, step = name.split("-")
        library = ctypes.CDLL(f"/opt/{program}.so")
        numbers = RANDOM.uniform(0.1, 2, count).astype(numpy.float32)

        def read(_: object) -> Array:
            library.fetch(numbers.ctypes)
            return numbers

        start = time.perf_counter()
        library.load(numbers.ctypes, count)
        return time_steps(start, getattr(library, f"run_{step}"), library.finish, read, seconds)

    add(name, title, measure, tolerance)
