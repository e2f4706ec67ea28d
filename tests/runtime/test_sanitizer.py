"""Our sanitizer reports each kind of fault, with its place, and nothing in kernels that are right."""

import struct
from ctypes import byref, c_size_t, c_uint64, c_void_p

import pytest

import opencl
from opencl import call, pack
from sanitized import GROUP, ITEMS, device, launch, sanitizer, unwritten_buffer

LOCAL, GLOBAL = "barrier(CLK_LOCAL_MEM_FENCE);", "barrier(CLK_GLOBAL_MEM_FENCE);"
TYPES = ("typedef struct { char c; int x; } Padded; typedef struct { global int* p; local int* q; int* r; } Pointers;"
         "constant int table[4] = {1, 2, 3, 4}; global int shared[2]; void put(global int* p, int v) { p[1] = v; }"
         f"void wait(void) {{ {LOCAL} }}")
EIGHT = "__attribute__((intel_reqd_sub_group_size(8)))"

# The body, a part of the first line, and the count.
FAULTS = {
    "memory": [
        ("out[g + 1] = 1;", "write of 4 bytes past the end of argument 'out' (offset 256, size 256)", 1),
        ("out[g] = in[g - 2];", "read of 4 bytes before the start of argument 'in' (offset -8, size 256)", 2),
        ("out[g] = in[g + n * 100000000L];", "past the end of argument 'in'", ITEMS),
        ("out[g] = in[out - in + g];", "of argument 'in'", ITEMS),
        ("put(out + g, 1);", "past the end of argument 'out'", 1),
        ("given[l + 1] = 1;", "past the end of argument 'given' (offset 64, size 64)", 4),
        ("local int a[16], b[16]; b[l] = 1; a[l + 16] = 1;", "past the end of local variable 'a'", ITEMS),
        ("int a[5] = {0}; a[n] = 1; out[g] = a[g % 5];", "past the end of private variable 'a' (offset 20, size 20)", ITEMS),
        ("int a[5] = {0}; out[g] = a[7];", "read of 4 bytes past the end of private variable 'a'", ITEMS),
        ("int a[2] = {0}, b[9] = {0}, *p = g == 3 ? a : b; out[g] = p[n];", "private variable 'a'", 1),
        ("out[g] = table[g % 5];", "past the end of constant 'table'", 12),
        ("if (g == 0) shared[n] = 1;", "past the end of the program's variables", 1),
        ("for (global const int* p = in; p <= in + 64; p++) out[g] += *p;", "past the end of argument 'in'", ITEMS),
        ("*(global int*)((size_t)out + 4 * g + 4) = 1;", "past the end of argument 'out'", 1),
        ("Pointers s[2] = {{out, given}, {out, given}}; s[n & 1].p[g + 1] = 1;", "past the end of a buffer", 1),
        ("Pointers s[2] = {{out, given}, {out, given}}; s[n & 1].q[l + 1] = 1;", "past the end of argument 'given'", 4),
        ("global int* p = g == 9 ? 0 : out; p[g] = 1;", "write of 4 bytes through a null pointer", 1),
        ("out[g] = vload4(0, in + g).w;", "past the end of argument 'in'", None),
        ("if (g == 0) vstore_half(1.0f, 128, (global half*)out);", "write of 2 bytes past the end", 1),
        ("atomic_inc(out + g + 1);", "atomic write of 4 bytes past the end", 1),
        ("Padded p = {1, 2}; if (g == 0) ((global Padded*)out)[32] = p;", "write of 8 bytes past the end of argument 'out'", 1),
        ("event_t e = async_work_group_copy(given, in, 17, 0); wait_group_events(1, &e);", "past the end of argument 'given'", 4),
    ],
    "races": [
        ("given[l] = g; out[g] = given[l ^ 1] & 0;", "another work-item on argument 'given'", None),
        (f"local int t[16]; t[l] = g; {LOCAL} t[l] = t[(l + 1) % 16];", "on local variable 't'", None),
        (f"given[l] = g; {GLOBAL} out[g] = given[0];", "on argument 'given'", None),
        (f"out[g] = g; {LOCAL} fresh[g] = out[g ^ 1];", "read races with another work-item on argument 'out'", ITEMS),
        ("if (l == 0) out[0] = g;", "write races with another work-group on argument 'out' (offset 0)", None),
        (f"out[g] = g; {GLOBAL} fresh[g] = out[63 - g];", "another work-group", None),
        ("int a = out[g], b = out[g | 1]; out[g] = a + b;", "on argument 'out'", None),
        ("((global char*)out)[g / 2] = g;", "write races", None),
        ("atomic_inc(out); if (g == 1) out[0] = 7;", "on argument 'out'", None),
        ("atomic_inc(out); if (g == 63) fresh[0] = out[0];", "on argument 'out'", None),
        ("Padded p = {1, g}; *(global Padded*)out = p;", "write races", None),
        ("given[l] = g; sub_group_barrier(CLK_LOCAL_MEM_FENCE); out[g] = given[l ^ 8] & 0;", "on argument 'given'", None),
    ],
    "barriers": [
        (f"if (l < 5) {LOCAL}", "barrier reached by only some work-items of the work-group", 4),
        (f"if (g >= 60) return; {LOCAL}", "barrier reached by only some", 1),
        (f"for (int i = 0; i < n + (l == 3); i++) {LOCAL}", "barrier reached by only some", 4),
        ("if (l & 1) { out[g] = 1; wait(); } else wait();", "barrier reached by only some", 4),
        ("if (l) out[g] = work_group_any(g);", "collective function reached by only some work-items of the work-group", 4),
        ("if (l != 9) out[g] = sub_group_reduce_add(g);", "of the sub-group", 4),
    ],
    "uninitialised": [
        ("int x; if (g > 1) x = 1; out[g] = x;", "uninitialised value from private variable 'x' is stored as a result", 2),
        ("int a[8]; a[0] = 1; if (a[g % 2]) out[g] = 1;", "from private variable 'a' decides a branch", ITEMS // 2),
        ("out[g] = in[fresh[g] & 7];", "from argument 'fresh' decides an address", ITEMS),
        ("fresh[g] += 1;", "from argument 'fresh' is stored as a result", ITEMS),
        (f"if (l) given[l] = 1; {LOCAL} out[g] = given[15 - l];", "from argument 'given'", 4),
        ("float sum; for (int i = 0; i < n; i++) sum += in[i]; out[g] = sqrt(sum);", "from private variable 'sum'", ITEMS),
        ("int4 v; v.xy = 1; out[g] = v.z;", "from private variable 'v'", ITEMS),
        ("Padded p, q; p.c = 1; q = p; out[g] = q.x;", "from private variable 'q'", ITEMS),
        ("for (int i = 0; i < 2; i++) { int x; if (i == 0) x = 1; out[g] = x; }", "from private variable 'x'", ITEMS),
        (f"local int count; atomic_inc(&count); {LOCAL} out[g] = count;", "from local variable 'count'", ITEMS),
    ],
}

# The body, and what each work-item leaves in `out`.
RIGHT = [
    (f"given[l] = g; {LOCAL} out[g] = given[15 - l];", lambda g: g ^ 15),
    (f"fresh[g] = g; {GLOBAL} out[g] = fresh[g ^ 1];", lambda g: g ^ 1),
    ("given[l] = g; sub_group_barrier(CLK_LOCAL_MEM_FENCE); out[g] = given[l ^ 7];", lambda g: g ^ 7),
    ("out[g / 64] = n;", lambda g: 5 * (g == 0)),
    ("((global char*)out)[g] = 1; ((global char*)out)[g + 64] = ((global char*)out)[g];", lambda g: 0x01010101 * (g < 32)),
    ("atomic_add(out, 2); atomic_max(out + 1, g);", lambda g: {0: 128, 1: 63}.get(g, 0)),
    ("for (int old = *out; atomic_cmpxchg(out, old, old + 1) != old;) old = *out;", lambda g: 64 * (g == 0)),
    ("global atomic_flag* lock = (global atomic_flag*)out; while (atomic_flag_test_and_set(lock)) {} out[1] += 1; atomic_flag_clear(lock);",
     lambda g: 64 * (g == 1)),
    ("if (l == 0) { fresh[g] = g; mem_fence(CLK_GLOBAL_MEM_FENCE); if (atomic_inc(out) == 3) out[1] = fresh[16] + fresh[32] + fresh[48]; }",
     lambda g: {0: 4, 1: 96}.get(g, 0)),
    ("event_t e = async_work_group_copy(given, in + g - l, 16, 0); wait_group_events(1, &e); out[g] = given[l];", lambda g: g),
    (f"if (get_group_id(0) == 1) return; for (int i = 0; i < get_group_id(0); i++) {LOCAL} out[g] = 1;", lambda g: g // GROUP != 1),
    ("if (l < 8) out[g] = sub_group_reduce_add(1); if (l & 1) sub_group_ballot(1);", lambda g: 8 * (g % GROUP < 8)),
    ("int x; if (l == 0) x = g; out[g] = work_group_broadcast(x, 0);", lambda g: g - g % GROUP),
    ("Padded p; p.c = 1; p.x = g; if (g < 32) ((global Padded*)fresh)[g] = p; out[g] = p.x;", lambda g: g),
    ("int unused = fresh[g], x; given[l] = x * unused; out[g] = select(x, g, n) | (unused & 0);", lambda g: g),
    ("int3 v = (int3)(g, 1, 2); if (g < 16) { ((global int3*)fresh)[g] = v; out[g] = ((global int3*)fresh)[g].x; }",
     lambda g: g * (g < 16)),
    ("if (g < 16) { ((global int4*)fresh)[g].y = g; ((global int4*)fresh)[g].zw = 1; out[g] = fresh[4 * g + 1]; }", lambda g: g * (g < 16)),
    ("if (g < 16) { ((global int3*)fresh)[g].y = g; out[g] = fresh[4 * g + 1]; }", lambda g: g * (g < 16)),
    ("float16 v; v.lo = 4; out[g] = sqrt(v.lo).s7 + fabs(v).s0;", lambda g: 6),
    ("int a[2]; Pointers s[2] = {{out + 64, given + 16, a}, {out + 64, given + 16, a}}; s[n & 1].r[1] = s[n & 1].q[-1 - l] = g;"
     "s[n & 1].p[g - 64] = a[1];", lambda g: g),
    ("float whole; int e; out[g] = fract(g + 0.5f, &whole) * 2 + whole + frexp(8.0f, &e) * e;", lambda g: g + 3),
    ('int x; if (g == 99) printf("%d %s", x, "a"); out[g] = to_global(out) != 0;', lambda g: 1),
]


@pytest.fixture(scope="module")
def checked():
    with sanitizer("all") as made:
        yield made


def assert_found(findings, check, message, count):
    assert findings and all(each["check"] == check for each in findings), findings
    assert any(message in each["message"] for each in findings), findings
    assert count in [None, sum(each["count"] for each in findings)], findings


@pytest.mark.parametrize("check, body, message, count", [(check, *fault) for check, faults in FAULTS.items() for fault in faults])
def test_a_fault_is_reported(checked, check, body, message, count):
    findings, _ = checked(launch, body, TYPES + EIGHT)
    # What a racing read sees may well be unwritten.
    assert_found([each for each in findings if check != "races" or each["check"] != "uninitialised"], check, message, count)
    assert findings[0]["at"]["file"] == "program.cl" and findings[0]["at"]["line"] in [1, 3]


@pytest.mark.parametrize("body, wanted", RIGHT, ids=[body for body, _ in RIGHT])
def test_a_right_kernel_gets_no_report_and_keeps_its_result(checked, body, wanted):
    assert checked(launch, body, TYPES + EIGHT) == ([], [int(wanted(g)) for g in range(ITEMS)])


def test_a_race_names_both_sides(checked):
    (finding,), _ = checked(launch, "if (g == 37) out[3] = 1;\nif (g == 5) fresh[0] = out[3];")
    sides = {side["line"]: (side["work_item"], side["group"], side["text"]) for side in [finding["at"], finding["other"]]}
    assert sides == {3: ([37, 0, 0], [2, 0, 0], "if (g == 37) out[3] = 1;"), 4: ([5, 0, 0], [0, 0, 0], "if (g == 5) fresh[0] = out[3];")}
    assert (finding["kernel"], finding["name"]) == ("k", "out")


def test_a_comment_that_moves_the_lines_is_not_hidden_by_the_cache(checked):
    for lines in range(2):
        (finding,), _ = checked(launch, "// A comment.\n" * lines + "out[g + 1] = 2;")
        assert finding["at"]["line"] == 3 + lines


def test_a_line_directive_may_name_a_file_that_is_not_there(checked):
    (finding,), _ = checked(launch, '#line 40 "gone.cl"\n\nout[g + 1] = 3;')
    assert [finding["at"][key] for key in ["file", "line", "text"]] == ["gone.cl", 41, "out[g + 1] = 3;"]


def test_only_the_kinds_asked_for_are_reported():
    body = f"int x; out[g + 1] = x; fresh[0] = g; given[0] = n; if (l) {LOCAL}"
    for checks, wanted in [("memory", {"out"}), ("barriers", {""}), ("races,uninitialised", {"fresh", "x"}),
                           ("same-writes", {"fresh", "given"})]:
        with sanitizer(checks) as checked:
            assert {finding["name"] for finding in checked(launch, body)[0]} == wanted


STORE = "kernel void k(global int* p) { p[get_global_id(0)] = 7; }"


def store_past_a_sub_buffer():
    whole = device().buffer(bytes(512))
    part = opencl.Object(opencl.create("clCreateSubBuffer", whole, c_uint64(0), 0x1220, struct.pack("2N", 128, 128)), "clReleaseMemObject")
    device().launch(device().kernel(STORE), [40], None, part)
    return device().read(whole, "int")


def test_a_bad_write_is_not_carried_out(checked):
    findings, values = checked(store_past_a_sub_buffer)
    assert_found(findings, "memory", "(offset 128, size 128)", 8)
    assert values == [0] * 32 + [7] * 32 + [0] * 64


def store_through(what):
    kernel = device().kernel(STORE)
    opencl.LOADER.clSVMAlloc.restype = c_void_p
    if "SVM" in what:
        block = opencl.LOADER.clSVMAlloc(device().context, c_uint64(1), c_size_t(64), 0)
        call("clSetKernelArgSVMPointer", kernel, 0, c_void_p(block + 60))
        if "freed" in what:
            opencl.LOADER.clSVMFree(device().context, c_void_p(block))
        return device().launch(kernel, [2], None)
    buffer = unwritten_buffer(8, opencl.READ_ONLY if what == "read-only" else opencl.READ_WRITE)
    call("clSetKernelArg", kernel, 0, c_size_t(8), None if what == "null" else byref(buffer._as_parameter_))
    if what == "released":
        del buffer
    return device().launch(kernel, [2], None)


@pytest.mark.parametrize("what, message, count", [
    ("SVM", "past the end of argument 'p' (offset 64, size 64)", 1), ("freed SVM", "which has been released", 2),
    ("released", "to argument 'p', which has been released", 2), ("null", "through a null pointer, argument 'p'", 2),
    ("read-only", "to argument 'p', which is read-only", 2)])
def test_what_the_host_did_to_an_argument_counts(checked, what, message, count):
    assert_found(checked(store_through, what)[0], "memory", message, count)


def write_parts_and_use_all():
    queue, first, second, ones = device().queue, unwritten_buffer(256), unwritten_buffer(256), pack("int", [1] * 8)
    size = c_size_t
    call("clEnqueueWriteBuffer", queue, first, 1, size(32), size(32), ones, 0, None, None)
    call("clEnqueueFillBuffer", queue, first, ones, size(4), size(128), size(16), 0, None, None)
    call("clEnqueueWriteBufferRect", queue, first, 1, *map(opencl.sizes, [[0, 12, 0], [0, 0, 0], [4, 3, 1]]), size(16), *[size(0)] * 3,
         ones, 0, None, None)
    call("clEnqueueCopyBuffer", queue, first, second, size(0), size(0), size(256), 0, None, None)
    mapped = opencl.create("clEnqueueMapBuffer", queue, second, 1, c_uint64(2), size(0), size(8), 0, None, None)
    call("clEnqueueUnmapMemObject", queue, second, mapped, 0, None, None)
    device().launch(device().kernel("kernel void k(global int* p) { p[get_global_id(0)]++; }"), [64], None, second)


def test_each_command_that_writes_a_buffer_counts(checked):
    assert_found(checked(write_parts_and_use_all)[0], "uninitialised", "argument 'p'", 64 - 8 - 4 - 3 - 2)


def shift_in_place():
    buffer = device().buffer(bytes(260))
    device().launch(device().kernel("kernel void k(global int* a, global const int* b) { int g = get_global_id(0); a[g] = b[g + 1]; }"),
                    [64], None, buffer, buffer)


def test_two_arguments_that_are_one_buffer_race(checked):
    assert_found(checked(shift_in_place)[0], "races", "races with another", None)
