"""As much of OpenCL's API as these tests need."""

import ctypes
import struct
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p

LOADER = ctypes.CDLL("libOpenCL.so.1")
CL3 = "-cl-std=CL3.0"
FP16 = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
READ_WRITE, WRITE_ONLY, READ_ONLY, COPY_HOST_PTR = 1, 2, 4, 32
IMAGE_KINDS = {"2d": 0x10F1, "3d": 0x10F2, "2d_array": 0x10F3, "1d": 0x10F4, "1d_array": 0x10F5, "1d_buffer": 0x10F6}
BUILD_LOG = 0x1183
CODES = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "long": "q", "ulong": "Q",
         "half": "e", "float": "f", "double": "d"}


class Refused(Exception):
    def __init__(self, name, status, log=""):
        super().__init__(f"{name} gave {status}\n{log}")
        self.status, self.log = status, log


def call(name, *arguments):
    if status := LOADER[name](*arguments):
        raise Refused(name, status)


def create(name, *arguments):
    function, status = LOADER[name], c_int()
    function.restype = c_void_p
    made = c_void_p(function(*arguments, byref(status)))
    if status.value:
        raise Refused(name, status.value)
    return made


def ask(name, *arguments):
    """The bytes that one of the clGet…Info functions answers."""
    size = c_size_t()
    call(name, *arguments, c_size_t(0), None, byref(size))
    answer = ctypes.create_string_buffer(size.value)
    call(name, *arguments, size, answer, None)
    return answer.raw


def sizes(values):
    return (c_size_t * len(values))(*values) if values else None


def pack(kind, values):
    return struct.pack(f"{len(values)}{CODES[kind]}", *values)


def unpack(kind, data):
    return list(struct.unpack(f"{len(data) // struct.calcsize(CODES[kind])}{CODES[kind]}", data))


class Object:
    def __init__(self, handle, release):
        self._as_parameter_ = handle
        self.release = LOADER[release]

    def __del__(self):
        self.release(self)


class Local(int):
    """An argument of so many bytes of local memory."""


class Device:
    def __init__(self):
        platform, self.id = c_void_p(), c_void_p()
        call("clGetPlatformIDs", 1, byref(platform), None)
        call("clGetDeviceIDs", platform, c_uint64(0xFFFFFFFF), 1, byref(self.id), None)
        self.context = create("clCreateContext", None, 1, byref(self.id), None, None)
        self.queue = create("clCreateCommandQueue", self.context, self.id, c_uint64(0))

    def info(self, key):
        return ask("clGetDeviceInfo", self.id, key)

    def log_of(self, program):
        return ask("clGetProgramBuildInfo", program, self.id, BUILD_LOG).rstrip(b"\0").decode()

    def source(self, text):
        return Object(create("clCreateProgramWithSource", self.context, 1, byref(c_char_p(text.encode())), None), "clReleaseProgram")

    def build(self, program, options=CL3):
        program = self.source(program) if isinstance(program, str) else program
        if status := LOADER.clBuildProgram(program, 0, None, options.encode(), None, None):
            raise Refused("clBuildProgram", status, self.log_of(program))
        return program

    def kernel(self, program, options=CL3, name="k"):
        program = self.build(program, options) if isinstance(program, str) else program
        return Object(create("clCreateKernel", program, name.encode()), "clReleaseKernel")

    def buffer(self, data):
        made = Object(create("clCreateBuffer", self.context, c_uint64(COPY_HOST_PTR), c_size_t(len(data)), bytes(data)),
                      "clReleaseMemObject")
        made.size = len(data)
        return made

    def read(self, buffer, kind=None):
        data = ctypes.create_string_buffer(buffer.size)
        call("clEnqueueReadBuffer", self.queue, buffer, 1, c_size_t(0), c_size_t(buffer.size), data, 0, None, None)
        return unpack(kind, data.raw) if kind else data.raw

    def image(self, kind, image_format, shape, data, flags=READ_WRITE):
        """`shape` is the region that covers it: an array's layers are its last dimension."""
        width, height, depth = shape
        layers = {"1d_array": height, "2d_array": depth}.get(kind, 0)
        backing = self.buffer(data) if kind == "1d_buffer" else None
        description = struct.pack("I6N2IP", IMAGE_KINDS[kind], width, height, depth, layers, 0, 0, 0, 0,
                                  backing._as_parameter_.value if backing else 0)
        made = Object(create("clCreateImage", self.context, c_uint64(flags | (0 if backing else COPY_HOST_PTR)),
                             struct.pack("2I", *image_format), description, None if backing else bytes(data)), "clReleaseMemObject")
        made.shape, made.size = shape, len(data)
        return made

    def read_image(self, image):
        data = ctypes.create_string_buffer(image.size)
        call("clEnqueueReadImage", self.queue, image, 1, sizes([0] * 3), sizes(image.shape), c_size_t(0), c_size_t(0), data,
             0, None, None)
        return data.raw

    def image_formats(self, kind, flags=READ_WRITE):
        count, listed = c_int(), ctypes.create_string_buffer(4096)
        call("clGetSupportedImageFormats", self.context, c_uint64(flags), IMAGE_KINDS[kind], 512, listed, byref(count))
        return list(struct.iter_unpack("2I", listed.raw))[:count.value]

    def sampler(self, normalised, addressing, filtering):
        return Object(create("clCreateSampler", self.context, normalised, addressing, filtering), "clReleaseSampler")

    def launch(self, kernel, size, local, *arguments, offset=None):
        """An argument is an object, the bytes of a value, or a Local."""
        for at, argument in enumerate(arguments):
            if isinstance(argument, Object):
                call("clSetKernelArg", kernel, at, c_size_t(8), byref(argument._as_parameter_))
            elif isinstance(argument, Local):
                call("clSetKernelArg", kernel, at, c_size_t(argument), None)
            else:
                call("clSetKernelArg", kernel, at, c_size_t(len(argument)), argument)
        done = c_void_p()
        call("clEnqueueNDRangeKernel", self.queue, kernel, len(size), sizes(offset), sizes(size), sizes(local), 0, None, byref(done))
        call("clWaitForEvents", 1, byref(done))
        call("clReleaseEvent", done)

    def ints_from(self, kernel, count, size, local=None, *arguments, offset=None):
        """What the kernel, or the source of one, leaves in its first argument: `count` ints that start as zeros."""
        out = self.buffer(bytes(4 * count))
        self.launch(self.kernel(kernel) if isinstance(kernel, str) else kernel, size, local, out, *arguments, offset=offset)
        return self.read(out, "int")
