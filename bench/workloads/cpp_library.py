"""Workloads of a C++ library. Each is a function of a file in this folder, which the root has built into /opt."""

import ctypes
import time

import numpy

from .measuring import RANDOM, add, time_steps


def cpp_workload(name, title, count, **options):
    """PROGRAM-STEP calls load() of PROGRAM.cpp with `count` numbers, then run_STEP() and finish(), and last fetch()."""
    def measure(seconds):
        program, step = name.split("-")
        library = ctypes.CDLL(f"/opt/{program}.so")
        numbers = RANDOM.uniform(0.1, 2, count).astype(numpy.float32)

        def read(_):
            library.fetch(numbers.ctypes)
            return numbers

        start = time.perf_counter()
        library.load(numbers.ctypes, count)
        return time_steps(start, getattr(library, f"run_{step}"), library.finish, read, seconds)

    add(name, title, measure, **options)
