"""A program that gives SPIR-V to the first device. test_spirv.py runs it in a root, beside the kernel fuzzer's files.

    spirv_host.py SCENARIO [NUMBER...]
"""

import array
import ctypes
import os
import random
import signal
import struct
import sys
import threading
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p

from device import PROGRAM_BUILD_LOG, Device, Refused, sizes
from spirv import compile_to_spirv, output_of

MEM_COPY_HOST_PTR = 1 << 5
INVALID_VALUE, INVALID_SPEC_ID, BUILD_FAILURE, LINK_FAILURE = -30, -71, -11, -17
EXTENSIONS, PLATFORM, IL_VERSION, BINARY_SIZES, BINARIES, PROGRAM_IL = 0x1030, 0x1031, 0x105B, 0x1165, 0x1166, 0x1169
ITEMS, GROUP = 64, 16
DOUBLING = "kernel void k(global int* data) { data[get_global_id(0)] *= 2; }"
SCENARIOS = {}


def scenario(function):
    SCENARIOS[function.__name__] = function
    return function


def assemble(declarations="", body="", annotations="", head="", model="Physical64 OpenCL", kernels=("k",), version="1.2"):
    """Each kernel has `body`, in which @ stands for its name, and one argument, %data@."""
    entries = "".join(f'OpEntryPoint Kernel %{name} "{name}"\n' for name in kernels)
    functions = "".join(f"""%@ = OpFunction %void None %signature
        %data@ = OpFunctionParameter %pointer
        %start@ = OpLabel
        {body}
        OpReturn
        OpFunctionEnd
        """.replace("@", name) for name in kernels)
    capabilities = "".join(f"OpCapability {name}\n" for name in "Addresses Kernel Linkage Int64 Float64".split())
    return output_of(["spirv-as", "--target-env", f"spv{version}", "-", "-o", "-"], f"""{capabilities}{head}
        OpMemoryModel {model}
        {entries}{annotations}
        %void = OpTypeVoid
        %int = OpTypeInt 32 0
        %long = OpTypeInt 64 0
        %one = OpConstant %int 1
        %pointer = OpTypePointer CrossWorkgroup %int
        %signature = OpTypeFunction %void %pointer
        {declarations}
        {functions}""".encode())


def importing(name):
    return assemble(annotations=f'OpDecorate %f LinkageAttributes "{name}" Import', body="%r = OpFunctionCall %void %f %datak",
                    declarations="%f = OpFunction %void None %signature\n%p = OpFunctionParameter %pointer\nOpFunctionEnd")


def status_of(action, *arguments):
    try:
        action(*arguments)
    except Refused as error:
        return int(str(error).split()[2])
    return 0


class Host(Device):
    def log(self, program):
        return self.text("clGetProgramBuildInfo", program, self.device, PROGRAM_BUILD_LOG)

    def rebuild(self, program, options=""):
        try:
            self.call("clBuildProgram", program, 0, None, options.encode(), None, None)
        except Refused as error:
            raise Refused(f"{error}\n{self.log(program)}") from None
        return program

    def built(self, code, options=""):
        return self.rebuild(self.program(code), options)

    def refusal(self, module):
        program = self.program(module)
        assert status_of(self.rebuild, program) == BUILD_FAILURE
        return self.log(program)

    def linked(self, *codes):
        parts = [self.program(code) for code in codes]
        for part in parts:
            self.call("clCompileProgram", part, 0, None, None, 0, None, None, None, None)
        return self.create("clLinkProgram", self.context, 0, None, None, len(parts), (c_void_p * len(parts))(*parts), None, None)

    def binary(self, program):
        size = c_size_t()
        self.call("clGetProgramInfo", program, BINARY_SIZES, c_size_t(8), byref(size), None)
        binary = ctypes.create_string_buffer(size.value)
        self.call("clGetProgramInfo", program, BINARIES, c_size_t(8), byref(c_void_p(ctypes.addressof(binary))), None)
        return binary.raw

    def launch(self, program, data=range(ITEMS), name="k", items=ITEMS, more=()):
        """The ints that the kernel leaves in its first argument."""
        kernel, contents = self.create("clCreateKernel", program, name.encode()), array.array("i", data)
        address, size = c_void_p(contents.buffer_info()[0]), c_size_t(4 * len(contents))
        buffer = self.create("clCreateBuffer", self.context, c_uint64(MEM_COPY_HOST_PTR), size, address)
        for at, value in enumerate([buffer, *more]):
            self.call("clSetKernelArg", kernel, at, c_size_t(ctypes.sizeof(value)), byref(value))
        self.call("clEnqueueNDRangeKernel", self.queue, kernel, 1, None, sizes([items]), sizes([min(items, GROUP)]), 0, None, None)
        self.call("clEnqueueReadBuffer", self.queue, buffer, 1, c_size_t(0), size, address, 0, None, None)
        self.call("clReleaseKernel", kernel)
        self.call("clReleaseMemObject", buffer)
        return list(contents)

    def assert_doubles(self, program):
        assert self.launch(program) == [2 * i for i in range(ITEMS)]

    def assert_computes(self, source, wanted, **launch):
        module = compile_to_spirv(source)
        for options in ["", "-cl-opt-disable"]:
            got = self.launch(self.built(module, options), **launch)
            assert got == wanted, (options, got)


@scenario
def entry_points(host):
    assert "cl_khr_il_program" in host.text("clGetDeviceInfo", host.device, EXTENSIONS).split()
    versions = host.text("clGetDeviceInfo", host.device, IL_VERSION).split()
    assert len(versions) == 5
    for version in versions:
        module = assemble(body="OpStore %datak %one", version=version.removeprefix("SPIR-V_"))
        assert host.launch(host.built(module), [0], items=1) == [1]

    module, platform, status = compile_to_spirv(DOUBLING), c_void_p(), c_int(1)
    host.call("clGetDeviceInfo", host.device, PLATFORM, c_size_t(8), byref(platform), None)
    look_up = host.loader.clGetExtensionFunctionAddressForPlatform
    look_up.restype = ctypes.CFUNCTYPE(c_void_p, c_void_p, ctypes.c_char_p, c_size_t, c_void_p)
    program = c_void_p(look_up(platform, b"clCreateProgramWithILKHR")(host.context, module, len(module), byref(status)))
    assert status.value == 0
    host.assert_doubles(host.rebuild(program))
    kept = ctypes.create_string_buffer(len(module))
    host.call("clGetProgramInfo", program, PROGRAM_IL, c_size_t(len(kept)), kept, None)
    assert kept.raw == module
    for other in [b"", module[:3], module[:19], DOUBLING.encode()]:
        assert status_of(host.program, other) == INVALID_VALUE


@scenario
def specialisation_constants(host):
    program = host.program(assemble(
        annotations="OpDecorate %number SpecId 7\nOpDecorate %negate SpecId 8\nOpDecorate %real SpecId 9",
        declarations="""%bool = OpTypeBool
            %double = OpTypeFloat 64
            %number = OpSpecConstant %int 10
            %negate = OpSpecConstantFalse %bool
            %real = OpSpecConstant %double 100
            %next = OpSpecConstantOp %int IAdd %number %one""",
        body="""%whole = OpConvertFToS %int %real
            %sum = OpIAdd %int %next %whole
            %negated = OpSNegate %int %sum
            %result = OpSelect %int %negate %negated %sum
            OpStore %datak %result"""))

    def specialise(identifier, value):
        host.call("clSetProgramSpecializationConstant", program, identifier, c_size_t(len(value)), value)

    assert host.launch(host.rebuild(program), [0], items=1) == [111]
    for identifier, value, wanted in [(7, struct.pack("i", 20), 121), (9, struct.pack("d", 300), 321), (8, b"\1", -321),
                                      (7, struct.pack("i", -1), -300)]:
        # A binary that was asked for must not outlive the next build.
        before = host.binary(program)
        specialise(identifier, value)
        assert host.launch(host.rebuild(program), [0], items=1) == [wanted]
        assert host.binary(program) != before
    assert status_of(specialise, 6, bytes(4)) == INVALID_SPEC_ID
    assert status_of(specialise, 7, bytes(8)) == INVALID_VALUE
    assert status_of(host.call, "clSetProgramSpecializationConstant", program, 7, c_size_t(4), None) == INVALID_VALUE


@scenario
def compile_and_link(host):
    caller = "void twice(global int*); kernel void k(global int* data) { twice(data + get_global_id(0)); }"
    callee = "void twice(global int* place) { *place = abs(*place) * 2; }"
    for first, second in [(compile_to_spirv, compile_to_spirv), (compile_to_spirv, str), (str, compile_to_spirv)]:
        host.assert_doubles(host.linked(first(caller), second(callee)))
    assert "twice" in host.refusal(compile_to_spirv(caller))
    assert "no kernel" in host.refusal(compile_to_spirv(callee))

    caller = "int sum(short2); kernel void k(global int* data) { int i = get_global_id(0); data[i] = sum((short2)i); }"
    callee = "int sum(short2 pair) { return pair.x + pair.y; }"
    host.assert_doubles(host.linked(compile_to_spirv(caller), compile_to_spirv(callee)))
    # Clang passes the vector as an int.
    assert status_of(host.linked, compile_to_spirv(caller), callee) == LINK_FAILURE


@scenario
def save_binary(host):
    with open("binary", "wb") as file:
        file.write(host.binary(host.built(compile_to_spirv(DOUBLING))))


@scenario
def load_binary(host):
    with open("binary", "rb") as file:
        binary = file.read()
    host.assert_doubles(host.rebuild(host.create("clCreateProgramWithBinary", host.context, 1, byref(host.device),
                                                 byref(c_size_t(len(binary))), byref(ctypes.c_char_p(binary)), None)))


@scenario
def division_by_zero(host):
    module = compile_to_spirv("""kernel void k(global int4* data) {
        global int4* own = data + get_global_id(0);
        int a = own->x, b = own->y;
        *own = (int4)(a / b, a % b, (uint)a / (uint)b, ((long2)a % (long2)b).y); }""")
    pairs = [(7, 0), (-2**31, -1), (7, 2), (9, -1)] * (ITEMS // 4)
    for options in ["", "-cl-opt-disable"]:
        got = host.launch(host.built(module, options), [n for pair in pairs for n in [*pair, 0, 0]])
        assert got[8:16] == got[-8:] == [3, 1, 3, 1, -9, 0, 0, 0]


@scenario
def memory_across_barriers(host):
    exchange = f"""int i = get_global_id(0), next = i / {GROUP} * {GROUP} + (i + 1) % {GROUP};
        int before = data[next];
        barrier(CLK_GLOBAL_MEM_FENCE);
        own[i] += 100;
        barrier(CLK_GLOBAL_MEM_FENCE);
        int after = data[next];
        barrier(CLK_GLOBAL_MEM_FENCE);
        own[i] = after - before;"""
    # The first work-item reads one place twice, and writes nothing between.
    watch = """int i = get_local_id(0);
        data += get_group_id(0) * get_local_size(0);
        int before = data[0];
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (i == 1) data[0] += 100;
        barrier(CLK_GLOBAL_MEM_FENCE);
        int after = data[0];
        barrier(CLK_GLOBAL_MEM_FENCE);
        data[i] = after - before;"""
    for body in [exchange.replace("own", "data"), watch]:
        host.assert_computes(f"kernel void k(global int* restrict data) {{ {body} }}", [100] * ITEMS)
    host.assert_computes(f"void f(global int* restrict data) {{ {watch} }} kernel void k(global int* data) {{ f(data); }}",
                         [100] * ITEMS)
    host.assert_computes("""kernel void k(global int* data) {
        local int shared;
        shared = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 3) shared = get_group_id(0) + 5;
        barrier(CLK_LOCAL_MEM_FENCE);
        data[get_global_id(0)] = shared; }""", [i // GROUP + 5 for i in range(ITEMS)])


@scenario
def variables(host):
    # Two kernels count in one local variable that starts at zero, by way of a function.
    program = host.built(assemble(
        kernels=("k", "other"), body="%r@ = OpFunctionCall %void %count %data@",
        declarations="""%local = OpTypePointer Workgroup %int
            %zero = OpConstantNull %int
            %group = OpConstant %int 2
            %counter = OpVariable %local Workgroup %zero
            %count = OpFunction %void None %signature
            %data = OpFunctionParameter %pointer
            %label = OpLabel
            %turn = OpAtomicIAdd %int %counter %group %zero %one
            %place = OpInBoundsPtrAccessChain %pointer %data %turn
            %old = OpAtomicIAdd %int %place %one %zero %one
            OpReturn
            OpFunctionEnd"""))
    for name in ["k", "other", "k"]:
        assert host.launch(program, [0] * 4 * ITEMS, name) == [ITEMS // GROUP] * GROUP + [0] * (4 * ITEMS - GROUP)

    program = host.built(compile_to_spirv("""global int total = 5, unset;
        constant int table[] = {10, 20};
        global int* global where = &total;
        kernel void k(global int* data) { static global int calls; data[0] = (*where += table[calls++]) + unset; }"""))
    assert [host.launch(program, [0], items=1) for _ in range(2)] == [[15], [35]]


@scenario
def builtins_as_in_opencl_c(host):
    """Every way in which the CPU passes a vector, and each family of builtins that the translator rewrites."""
    image = host.create("clCreateImage2D", host.context, c_uint64(MEM_COPY_HOST_PTR), struct.pack("II", 0x10B5, 0x10D9),
                        c_size_t(8), c_size_t(8), c_size_t(0), array.array("i", range(1000, 1256)).tobytes())
    sampler = host.create("clCreateSampler", host.context, 0, 0x1131, 0x1140)
    bodies = [f"vstore{n}(convert_int{n}(max(convert_{kind}{n}(vload{n}(i, in)), ({kind}{n})30)), i, out);"
              for kind, n in [("char", 2), ("uchar", 3), ("short", 3), ("ushort", 4), ("float", 2), ("float", 3), ("int", 8),
                              ("double", 3), ("float", 16), ("long", 16)]]
    bodies += ["float2 whole; out[i] = 100 * fract((float2)in[i] / 7, &whole).y + whole.x + 1000 * exp(in[i] / 64.f);",
               "out[i] = any(isnan(sqrt((double4)in[i] - 9))) + 2 * signbit(in[i] - 5.f) + convert_char_sat_rte(in[i] * 2.5f);",
               "out[i] = work_group_scan_inclusive_add(in[i]) + sub_group_reduce_max(in[i]) + 99 * work_group_any(i == 3);",
               "out[i] = 9; atomic_cmpxchg(out + i, i % 10, -4); atomic_min(out + i, 3); atomic_max((global uint*)out + i, 5);",
               "event_t e = async_work_group_strided_copy(tile, in, 16, 2, 0); wait_group_events(1, &e); out[i] = tile[i % 16];",
               "out[i] = read_imagei(image, sampler, (int2)(i, 2)).y + read_imagei(image, fixed, (int2)(3, i)).z"
               " + get_image_dim(image).y + get_image_channel_order(image);"]
    source = "constant sampler_t fixed = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;" + "".join(
        f"""kernel void k{at}(global int* in, read_only image2d_t image, sampler_t sampler) {{
            local int tile[16]; int i = get_global_id(0); global int* out = in + {16 * ITEMS}; {body} }}"""
        for at, body in enumerate(bodies))
    programs = [host.built(code, "-cl-std=CL3.0") for code in [source, compile_to_spirv(source)]]
    data = [i % 101 for i in range(16 * ITEMS)] + [0] * 16 * ITEMS
    for at, body in enumerate(bodies):
        wanted, got = (host.launch(program, data, f"k{at}", more=[image, sampler]) for program in programs)
        assert got == wanted != data, body


@scenario
def vectorised(host):
    host.launch(host.built(compile_to_spirv("""kernel void k(global float* data) {
        local float tile[16];
        tile[get_local_id(0)] = exp(data[get_global_id(0)]);
        barrier(CLK_LOCAL_MEM_FENCE);
        data[get_global_id(0)] = sqrt(tile[15 - get_local_id(0)]); }""")))


@scenario
def nonsense(host):
    store = {"body": "OpStore %datak %one"}
    for module, words in [
        (assemble(model="Physical32 OpenCL", **store), "Physical64"),
        (assemble(model="Physical64 GLSL450", **store), "memory model"),
        (assemble(version="1.6", **store), "version is 1.6"),
        (assemble(kernels=()), "no kernel"),
        (assemble(**store).replace(b"k\0\0\0", b"/\0\0\0"), "name"),
        (assemble(head='OpExtension "SPV_INTEL_inline_assembly"', **store), "SPV_INTEL_inline_assembly"),
        (assemble(body="OpStore %datak %nowhere"), "SPIR-V"),
        (assemble(body="%a = OpIAdd %int %b %one\n%b = OpIAdd %int %a %one\nOpStore %datak %b"), "SPIR-V"),
        (importing("_Z9no_such_fPU3AS1i"), "no_such_f"),
        (importing("_Z13get_global_idj"), "another type"),
        (compile_to_spirv("extern constant int _absent; kernel void k(global int* p) { *p = _absent; }"), "_absent"),
        (importing("pocl.barrier"), "belongs to the device"),
        (importing("llvm.amdgcn.s.sleep"), "SPIR-V"),
        (compile_to_spirv("int f(int n) { return n ? n * f(n - 1) : 1; } kernel void k(global int* p) { *p = f(*p); }"),
         "recursive"),
    ]:
        print(words, flush=True)
        log = host.refusal(module)
        assert words in log, (words, log)
    host.assert_doubles(host.built(compile_to_spirv(DOUBLING)))


@scenario
def endless_translation(host):
    """Inlined, it would be 2**40 calls."""
    calls = "".join(f"void f{n + 1}(global int* p) {{ f{n}(p); f{n}(p); }}" for n in range(40))
    source = f"kernel void f0(global int* p) {{ local int x; x = *p; }} {calls} kernel void k(global int* p) {{ f40(p); }}"
    assert "the translator was stopped" in host.refusal(compile_to_spirv(source))


def mutated(module, seed):
    choices, words = random.Random(seed), array.array("I", module)
    for _ in range(choices.choice([1, 1, 2, 5])):
        at = choices.randrange(1, len(words))
        words[at] = choices.choice([words[at] ^ 1 << choices.randrange(32), words[at] + 1, words[at] - 1, 0, -1,
                                    choices.choice(words), choices.randrange(64)]) % 2**32
    return words.tobytes()


@scenario
def damaged(host, first_seed=0, count=150):
    """A mutation may leave a valid module. That is compiled to machine code, but may do anything, so it is not run."""
    module = compile_to_spirv("""typedef struct { int a; float2 b; } Pair;
        constant int table[] = {1, 2, 3};
        float part(Pair pair, int i) { return i % 3 ? sin(pair.b).x : table[i % 3] / pair.a; }
        kernel __attribute__((reqd_work_group_size(16, 1, 1))) void k(global int* data, Pair pair, read_only image2d_t image) {
          local float tile[16];
          for (int i = 0; i < pair.a; ++i) tile[get_local_id(0)] += part(pair, i);
          barrier(CLK_LOCAL_MEM_FENCE);
          if (atomic_inc(data) == 3) printf("%f %d", tile[1], read_imagei(image, (int2)1).x); }""")
    host.built(module)
    for length in [*range(20, len(module), 4), len(module) - 1]:
        assert "error: cannot build the SPIR-V module: " in host.refusal(module[:length]), length
    os.environ["POCL_BINARY_SPECIALIZE_WG"] = ""
    refused = 0
    for seed in range(first_seed, first_seed + count):
        print("seed", seed, flush=True)
        program = host.program(mutated(module, seed))
        if status := status_of(host.rebuild, program):
            assert status == BUILD_FAILURE and len(host.log(program).splitlines()) > 1, host.log(program)
            refused += 1
        else:
            status_of(host.binary, program)
        host.call("clReleaseProgram", program)
    print(refused, "refused")
    assert refused > count // 2
    host.assert_doubles(host.built(compile_to_spirv(DOUBLING)))


@scenario
def unnoticed(host):
    """The program's handlers never run, in it or in a copy of it, and it finds no child."""
    modules = [compile_to_spirv(DOUBLING + f"constant int unused = {n};") for n in range(6)]
    broken = assemble(body="OpStore %datak %nowhere")
    notes, note = os.pipe()
    handler = ctypes.CFUNCTYPE(None)(lambda: os.write(note, b"handler") and None)
    libc = ctypes.CDLL(None)
    assert libc.__register_atfork(handler, handler, handler, None) == libc.__cxa_atexit(handler, None, None) == 0
    for number in [signal.SIGCHLD, signal.SIGABRT, signal.SIGSEGV, signal.SIGALRM]:
        assert libc.signal(number, handler) != -1
    os.environ["PATH"] = "/nowhere"

    def hold_mallocs_lock():
        while not done.is_set():
            libc.malloc_trim(0)

    done = threading.Event()
    thread = threading.Thread(target=hold_mallocs_lock, daemon=True)
    thread.start()
    programs = [host.built(module) for module in modules]
    host.refusal(broken)
    done.set()
    thread.join()
    host.assert_doubles(programs[-1])
    every_kind_of_child = 0x40000000
    assert libc.waitpid(-1, None, os.WNOHANG | every_kind_of_child) == -1
    os.write(note, b"end")
    assert os.read(notes, 100) == b"end"
    # Python would be gone before the handler ran at exit.
    os._exit(0)


if __name__ == "__main__":
    SCENARIOS[sys.argv[1]](Host(), *map(int, sys.argv[2:]))
