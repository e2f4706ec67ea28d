"""An invalid or too large program gets the specification's error code, and a log of its own."""

import struct
from ctypes import byref, c_char_p, c_size_t, create_string_buffer, pointer

import pytest

import opencl
from opencl import Local, Refused, pack

OUT_OF_RESOURCES, BUILD_FAILURE, INVALID_MEM_OBJECT, INVALID_SAMPLER, INVALID_BINARY = -5, -11, -38, -41, -42
INVALID_ARG_VALUE, INVALID_ARG_SIZE, INVALID_KERNEL_ARGS = -50, -51, -52
LOCAL_MEM_SIZE, BINARY_SIZES, BINARIES = 0x1023, 0x1165, 0x1166
SEVEN = "kernel void k(global int* out) { *out = 7; }"


def refusal(function, *arguments):
    with pytest.raises(Refused) as caught:
        function(*arguments)
    return caught.value


@pytest.mark.parametrize("options", ["", "-cl-opt-disable"])
@pytest.mark.parametrize("source, named", [
    ("int again(int n) { return n < 2 ? n : again(n - 1) * again(n - 2) + 1; } kernel void k(global int* o) { *o = again(*o); }", "again"),
    ("int ping(int); int pong(int n) { return n ? ping(n - 1) * ping(n / 2) : 1; } int ping(int n) { return pong(n) ^ pong(n / 3); }"
     "kernel void k(global int* o) { *o = ping(*o); }", "ng"),
    ("int missing(int); kernel void k(global int* o) { *o = missing(1); }", "missing"),
    ("extern constant int absent; kernel void k(global int* o) { *o = absent; }", "absent"),
    ("float __attribute__((overloadable)) sin(float, int); kernel void k(global float* o) { *o = sin(*o, 1); }", "sin"),
    ("int f0(int x) { return x + get_local_id(0); }"
     + "".join(f"int f{at + 1}(int x) {{ return f{at}(f{at}(x) * x) ^ f{at}(x / 3); }}" for at in range(70))
     + "kernel void k(global int* o) { *o = f70(*o); }", "too large"),
], ids=["recursion", "mutual-recursion", "function", "variable", "overload", "exponential-calls"])
def test_what_cannot_run_fails_to_build(device, source, named, options):
    error = refusal(device.build, source, options)
    assert error.status == BUILD_FAILURE and named in error.log


def test_a_log_holds_nothing_of_another_build(device):
    noisy = ("kernel void k(global int* o) { int first_program; first_program == 1;\n#pragma unroll 7\n"
             "for (int i = 0; o[i] != i; i += o[i + 1]) barrier(CLK_GLOBAL_MEM_FENCE);\n#pragma clang loop vectorize(enable)\n"
             "for (int i = 0; o[i]; i = o[i]) o[i] *= 3; }")
    program = device.build(noisy)
    device.ints_from(device.kernel(program), 4, [1])
    assert "warning" in device.log_of(program)
    refusal(device.build, "int gone(void); kernel void k(global int* o) { *o = gone(); }")
    assert device.log_of(device.build(SEVEN + "// Not in the cache.")).strip() == ""


def test_too_much_local_memory_is_refused_at_the_launch(device):
    (most,) = struct.unpack("Q", device.info(LOCAL_MEM_SIZE))
    source = "kernel void k(global int* o, local char* given) {{ local char own[{}]; own[*o] = given[*o] = 1; barrier(1); *o = own[*o]; }}"
    assert device.ints_from(source.format(most // 2), 1, [1], [1], Local(most // 2)) == [1]
    for own, given in [(most // 2, most // 2 + 1), (4 * most, 1), (1, 2**63)]:
        assert refusal(device.ints_from, source.format(own), 1, [1], [1], Local(given)).status == OUT_OF_RESOURCES


def test_a_wrong_argument_is_refused(device):
    kernel = device.kernel("kernel void k(global int* out, read_only image2d_t image, sampler_t sampler, local int* cells, int3 v) {}")
    buffer, sampler = device.buffer(bytes(4)), device.sampler(0, 0x1131, 0x1140)

    def image(kind, flags):
        return device.image(kind, (0x10B5, 0x10DE), (1, 1, 1), bytes(16), flags)

    right = [buffer, image("2d", opencl.READ_ONLY), sampler, Local(4), bytes(16)]
    assert refusal(device.launch, kernel, [1], [1], *right[:4]).status == INVALID_KERNEL_ARGS
    for at, wrong, status in [(0, pack("int", [1]), INVALID_ARG_SIZE), (0, sampler, INVALID_MEM_OBJECT), (1, buffer, INVALID_MEM_OBJECT),
                              (1, image("2d", opencl.WRITE_ONLY), INVALID_ARG_VALUE), (2, buffer, INVALID_SAMPLER),
                              (3, bytes(4), INVALID_ARG_VALUE), (3, Local(0), INVALID_ARG_SIZE), (4, bytes(8), INVALID_ARG_SIZE)]:
        assert refusal(device.launch, kernel, [1], [1], *right[:at], wrong).status == status, at
    device.launch(kernel, [1], [1], *right)


def test_a_damaged_binary_is_refused(device):
    program = device.build(SEVEN)
    (size,) = struct.unpack("N", opencl.ask("clGetProgramInfo", program, BINARY_SIZES))
    binary = create_string_buffer(size)
    opencl.call("clGetProgramInfo", program, BINARIES, c_size_t(8), byref(pointer(binary)), None)

    def load(data):
        return opencl.Object(opencl.create("clCreateProgramWithBinary", device.context, 1, byref(device.id), byref(c_size_t(len(data))),
                                           byref(c_char_p(data)), None), "clReleaseProgram")

    whole = binary.raw
    assert device.ints_from(device.kernel(device.build(load(whole))), 1, [1]) == [7]
    for at in range(1, size, size // 50):
        for data in [whole[:at], whole[:at] + bytes([whole[at] ^ 16]) + whole[at + 1:]]:
            assert refusal(load, data).status == INVALID_BINARY
