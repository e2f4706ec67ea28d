"""Runs kernels in a child process that has the sanitizer on, and gives back what it logged."""

import concurrent.futures
import contextlib
import functools
import json
import multiprocessing
import os
import tempfile

import opencl
from opencl import Local, pack

ITEMS, GROUP = 64, 16
HEAD = """kernel void k(global int* out, global const int* in, global int* fresh, local int* given, int n) {
  const int g = get_global_id(0), l = get_local_id(0);
"""


@functools.cache
def device():
    return opencl.Device()


def unwritten_buffer(size, flags=opencl.READ_WRITE):
    made = opencl.Object(opencl.create("clCreateBuffer", device().context, opencl.c_uint64(flags), opencl.c_size_t(size), None),
                         "clReleaseMemObject")
    made.size = size
    return made


def launch(body, before="", options=opencl.CL3):
    """`out` starts as zeros, `in` holds its indices, `fresh` was never written, and n is 5. The body is on line 3."""
    kernel = device().kernel(f"{before} {HEAD}{body}\n}}", f"-w {options}")
    return device().ints_from(kernel, ITEMS, [ITEMS], [GROUP], device().buffer(pack("int", range(ITEMS))), unwritten_buffer(4 * ITEMS),
                              Local(4 * GROUP), pack("int", [5]))


@contextlib.contextmanager
def sanitizer(checks):
    """Gives a function that calls another in the child, and returns the findings and its result."""
    with tempfile.NamedTemporaryFile("r") as log:
        children = []

        def call(function, *arguments):
            # So that one crash does not fail the tests that follow.
            child = children.pop() if children else concurrent.futures.ProcessPoolExecutor(
                1, multiprocessing.get_context("spawn"), switch_on, (checks, log.name))
            result = child.submit(function, *arguments).result(timeout=120)
            children.append(child)
            return [json.loads(line) for line in log.readlines()], result

        yield call
        for child in children:
            child.shutdown()


def switch_on(checks, log):
    os.environ.update(POCL_SANITIZE=checks, POCL_SANITIZE_LOG=log, POCL_LLVM_VERIFY="1")
