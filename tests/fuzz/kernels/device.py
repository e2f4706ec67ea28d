"""The process that loads OpenCL, and so the one that may crash. runtime.py starts it.

It takes pickled cases on standard input, and answers each with its buffers, or with the text of an error.
"""

import ctypes
import mmap
import os
import pickle
import re
import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p

from case import Case

DEVICE_TYPE_ALL, DEVICE_NAME, DRIVER_VERSION, MEM_USE_HOST_PTR, PROGRAM_BUILD_LOG = 0xFFFFFFFF, 0x102B, 0x102D, 1 << 3, 0x1183
# A deadlock uses no CPU time, so wall time has a limit too. It is this many times longer, to allow for a busy machine.
CLOCK_ALLOWANCE = 15


class Refused(Exception):
    """An OpenCL call returned an error code."""


def sizes(values: Sequence[int] | None) -> object:
    return (c_size_t * len(values))(*values) if values else None


def with_guard_pages(contents: bytes, alignment: int) -> ctypes.Array[ctypes.c_char]:
    """Copies a buffer next to a page that cannot be accessed, so that an overrun crashes. Most end at it, and the rest start at it."""
    page = mmap.PAGESIZE
    room = -(-len(contents) // page) * page
    memory = mmap.mmap(-1, page + room + page)
    start = page + (0 if sum(contents[:4]) % 4 == 0 else (room - len(contents)) // alignment * alignment)
    memory[start:start + len(contents)] = contents
    view = (ctypes.c_char * len(contents)).from_buffer(memory, start)
    for guard in [0, page + room]:
        if ctypes.CDLL(None).mprotect(c_void_p(ctypes.addressof(view) - start + guard), c_size_t(page), 0):
            raise OSError("mprotect failed")
    return view


class Device:
    """The first device of the first platform."""

    def __init__(self) -> None:
        # Looked up as a linked program would, so that a preloaded library, such as Oclgrind's, comes first.
        ctypes.CDLL("libOpenCL.so.1", ctypes.RTLD_GLOBAL)
        self.loader = ctypes.CDLL(None)
        platform, self.device = c_void_p(), c_void_p()
        self.call("clGetPlatformIDs", 1, byref(platform), None)
        self.call("clGetDeviceIDs", platform, c_uint64(DEVICE_TYPE_ALL), 1, byref(self.device), None)
        self.context = self.create("clCreateContext", None, 1, byref(self.device), None, None)
        self.queue = self.create("clCreateCommandQueue", self.context, self.device, c_uint64(0))

    def call(self, name: str, *arguments: object) -> None:
        if status := self.loader[name](*arguments):
            raise Refused(f"{name} gave {status}")

    def create(self, name: str, *arguments: object) -> c_void_p:
        function, status = self.loader[name], c_int()
        function.restype = c_void_p
        made = c_void_p(function(*arguments, byref(status)))
        if status.value:
            raise Refused(f"{name} gave {status.value}")
        return made

    def text(self, name: str, *arguments: object) -> str:
        answer = ctypes.create_string_buffer(1 << 20)
        self.call(name, *arguments, c_size_t(len(answer)), answer, None)
        return answer.value.decode(errors="replace").strip()

    def name(self) -> str:
        return ", ".join(self.text("clGetDeviceInfo", self.device, key) for key in [DEVICE_NAME, DRIVER_VERSION])

    def program(self, code: str | bytes) -> c_void_p:
        """Creates a program from OpenCL C, or from the bytes of a SPIR-V module."""
        if isinstance(code, bytes):
            return self.create("clCreateProgramWithIL", self.context, code, c_size_t(len(code)))
        return self.create("clCreateProgramWithSource", self.context, 1, byref(c_char_p(code.encode())), None)

    def build(self, case: Case, spirv: bytes | None, cleanup: ExitStack) -> c_void_p:
        program = self.program(spirv or case.source)
        cleanup.callback(self.call, "clReleaseProgram", program)
        try:
            self.call("clBuildProgram", program, 0, None, f"-w {case.launch.options}".encode(), None, None)
        except Refused as error:
            raise Refused(f"{error}\n{self.text('clGetProgramBuildInfo', program, self.device, PROGRAM_BUILD_LOG)}") from None
        kernel = self.create("clCreateKernel", program, b"k")
        cleanup.callback(self.call, "clReleaseKernel", kernel)
        return kernel

    def run(self, case: Case, spirv: bytes | None) -> list[bytes]:
        with ExitStack() as cleanup:
            kernel, buffers, results = self.build(case, spirv, cleanup), {}, {}
            for argument in case.buffers:
                is_read_as_vectors = re.search(rf"\d\*\){argument.name}\b", case.source)
                host = results[argument.name] = with_guard_pages(argument.contents(), 128 if is_read_as_vectors else 1)
                buffers[argument.name] = self.create(
                    "clCreateBuffer", self.context, c_uint64(MEM_USE_HOST_PTR), c_size_t(len(host)), host)
                cleanup.callback(self.call, "clReleaseMemObject", buffers[argument.name])
            for at, argument in enumerate(case.arguments):
                if argument.role in ("buffer", "alias"):
                    buffer = buffers[argument.words[0] if argument.role == "alias" else argument.name]
                    self.call("clSetKernelArg", kernel, at, c_size_t(ctypes.sizeof(buffer)), byref(buffer))
                else:
                    contents = argument.contents()
                    value = contents if argument.role == "value" else None
                    self.call("clSetKernelArg", kernel, at, c_size_t(len(contents)), value)
            launch = case.launch
            self.call("clEnqueueNDRangeKernel", self.queue, kernel, len(launch.global_size), sizes(launch.offset),
                      sizes(launch.global_size), sizes(launch.local_size), 0, None, None)
            for name, host in results.items():
                self.call("clEnqueueReadBuffer", self.queue, buffers[name], 1, c_size_t(0), c_size_t(len(host)), host,
                          0, None, None)
        return [host.raw for host in results.values()]


def main() -> None:
    # What the runtime prints goes to the log, not among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def answer(value: object) -> None:
        pickle.dump(value, answers)
        answers.flush()

    try:
        device = Device()
    except (OSError, Refused) as error:
        sys.exit(str(error))
    answer(device.name())
    while sys.stdin.buffer.peek():  # type: ignore[attr-defined]
        case, spirv, seconds = pickle.load(sys.stdin.buffer)
        # Either signal ends the process.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        signal.setitimer(signal.ITIMER_REAL, seconds * CLOCK_ALLOWANCE)
        result: list[bytes] | str
        try:
            result = device.run(case, spirv)
        except Refused as error:
            result = str(error)
        signal.setitimer(signal.ITIMER_REAL, 0)
        answer(result)


if __name__ == "__main__":
    main()
