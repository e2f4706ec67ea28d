"""Our optimisations must not change what a kernel computes: maths functions, images, bounds checks and branches."""

import itertools
import random
import shutil

import pytest

import kernel_runner
import machines
import stacks
from miscompiled_kernels import Case
from roots import CHECKOUT, FIXTURES, layer

CHECKS = [CHECKOUT / "pocl/tests" / name for name in ["check_maths.c", "check_images.c", "maths_cases.h", "other_maths_cases.h"]]
COUNT = 4096


@layer(machines.builder, [*CHECKS, FIXTURES / "first_device.h"])
def compiled_checks(root):
    for file in [*CHECKS, FIXTURES / "first_device.h"]:
        root.write(f"/tmp/{file.relative_to(CHECKOUT)}", file.read_bytes())
    for program in ["check_maths", "check_images"]:
        root.run("cc", "-O2", f"/tmp/pocl/tests/{program}.c", "-o", f"/usr/local/bin/{program}", "-lOpenCL", "-lm")


def check(root, program, *arguments, variant=None):
    shutil.copy(compiled_checks.folders()[0] / "usr/local/bin" / program, root / "/usr/local/bin")
    return root.run(program, *arguments, env={"POCL_KERNELLIB_NAME": variant}).stdout


@pytest.fixture(params=[pytest.param(machines.our_pocl, id="llvm19"),
                        pytest.param(stacks.with_llvm_17, id="llvm17", marks=pytest.mark.full),
                        pytest.param(stacks.with_llvm_21, id="llvm21", marks=pytest.mark.full)])
def root(machine, request):
    return machine(request.param)


def kernel(name, body, guard="i < n"):
    return (f"kernel void {name}(global const float* a, global const float* b, global float* out, int n)"
            f"{{ int i = get_global_id(0); if ({guard}) {{ {body} }} }}\n")


@pytest.fixture
def last_type(request):
    """The last type that check_maths checks. With LLVM 17, PoCL does not offer cl_khr_fp16."""
    return "double" if "llvm17" in request.node.name else "half"


@pytest.mark.parametrize("rounds, options, widths, variant", [
    (1, "", [0, 1, 3], None), (1, "", [1, 4], "avx2"), (1, "-cl-opt-disable", [1], None),
    pytest.param(4, "", [1, 3, 8], "sse2", marks=pytest.mark.full),
    *(pytest.param(40, "", [0, 1, 2, 3, 4, 8, 16], variant, marks=pytest.mark.full) for variant in [None, "avx2"])])
def test_maths_functions_keep_opencls_bounds_in_vector_and_scalar_code(root, last_type, rounds, options, widths, variant):
    output = check(root, "check_maths", "common", rounds, options, *widths, variant=variant)
    assert "right pow of double" in output and f"right pow of {last_type}" in output and "WRONG" not in output


@pytest.mark.parametrize("rounds, widths, variant", [
    (1, [1, 4], None), *(pytest.param(4, [1, 3, 8], variant, marks=pytest.mark.full) for variant in [None, "avx2", "sse2"])])
def test_the_less_common_maths_functions_keep_opencls_bounds(root, last_type, rounds, widths, variant):
    output = check(root, "check_maths", "other", rounds, "", *widths, variant=variant)
    assert "right tan of float" in output and f"right trunc of {last_type}" in output and "WRONG" not in output


@pytest.mark.parametrize("variant", [None, "avx2"])
def test_one_kernel_reads_and_writes_each_format_of_image(root, variant):
    assert check(root, "check_images", variant=variant) == "8 of 8 right\n"


# `in` holds 8192 ints, each its own index, and the pages on both sides of it cannot be read.
BYTES, SHORTS = "((global uchar*)in)", "((global ushort*)in)"
AT_THE_EDGES = {
    "in[8191 - 2 * g]": lambda g: 8191 - 2 * g,
    "in[3 * g + 5122] + in[3 * (1023 - g)]": lambda g: 8191,
    f"{BYTES}[32767 - in[g] % 4] + {BYTES}[in[g] % 8]": lambda g: [0, 0, 31, 255][g % 4] + (g % 8 == 4),
    f"{SHORTS}[16383 - in[g] % 2] + {BYTES}[3 * g + 29698] * (g == 1022)": lambda g: g % 2 * 8191 + (g == 1022) * 255,
    "g < n + 1000 ? in[g + 7187] : g >= n + 1010 ? in[g - 1015] : 1": lambda g: g + 7187 if g < 1005 else g - 1015 if g >= 1015 else 1,
    "in[min(g + 7175, 8191)] + in[max(g - n, 0)]": lambda g: min(g + 7175, 8191) + max(g - 5, 0),
    f"({BYTES} + 32761 + n)[(uint)in[g] / (n + 507)] + g": lambda g: g,
    "in[g] & 1 ? in[in[g] * (g & 1 ? 1 : -n)] : 0": lambda g: g * (g % 2),
}


@pytest.mark.parametrize("variant", [None, "avx2"])
def test_vector_code_reads_no_page_that_the_work_items_do_not(root, variant):
    case = Case("".join(f"out[{row} * 1024 + g] = {value};" for row, value in enumerate(AT_THE_EDGES)), [])
    finished, out = kernel_runner.launch(root, case.source, case.size, case.local, env={
        "POCL_KERNELLIB_NAME": variant, "POCL_SKIP_PASSES": "vector-costs", "POCL_VECTORIZER_REMARKS": "1"})
    assert "work-items vectorised" in finished.stderr
    for row, (value, wanted) in enumerate(AT_THE_EDGES.items()):
        assert out[row * 1024:][:1024] == list(map(wanted, range(1024))), value


def test_relaxed_maths_leaves_the_division_of_integers_exact(root):
    # Vector code divides them as doubles, and 49 * (1.0 / 49) is less than 1.
    case = Case("const int d = n + 44; out[g] = g * 49 / d + (g + 1) * 49 % d + (uint)g * 98 / d;", [])
    _, out = kernel_runner.launch(root, case.source, case.size, case.local, options="-cl-fast-relaxed-math")
    assert out[:1024] == [3 * g for g in range(1024)]


# Bounds at, beside and between the edges of work-groups of 256, and indices that wrap around inside one.
BOUNDS = {
    "i < n": lambda i: i < COUNT - 3,
    "i < 512": lambda i: i < 512,
    "i < n - 3582": lambda i: i < 511,
    "i <= n - 3581": lambda i: i <= 512,
    "n - 3837 < i": lambda i: i > 256,
    "i > n / 40 && i < n - 1000": lambda i: 102 < i < 3093,
    "i < n / 4 || i > n / 2": lambda i: i < 1023 or i > 2046,
    "i < n && i % 3 > 0": lambda i: i < COUNT - 3 and i % 3 > 0,
    "get_global_id(0) + 1 < n": lambda i: i < COUNT - 4,
    "(uint)(i - 300) < n / 4": lambda i: 300 <= i < 1323,
    "(uint)(i - 300) > n / 400": lambda i: not 300 <= i <= 310,
    "(int)(i + 0x7ffffed4u) > n - 4000 - 0x7fffffff": lambda i: not 300 <= i <= 394,
}


@pytest.mark.parametrize("variant", [None, "avx2", "sse2"])
def test_a_bounds_check_holds_back_exactly_the_work_items_that_fail_it(root, variant):
    forms = ["if ({}) out[i] = a[i];", "if (!({})) return; out[i] = a[i];"]
    cases = {f"k{number}": case for number, case in enumerate(itertools.product(BOUNDS, forms))}
    source = "".join(kernel(name, form.format(bound), guard="1") for name, (bound, form) in cases.items())
    kernel_runner.run(root, source, range(COUNT), range(COUNT), variant=variant)
    for name, (bound, form) in cases.items():
        assert list(kernel_runner.output(root, name)) == [i if BOUNDS[bound](i) else -1 for i in range(COUNT)], form.format(bound)


def random_statements(choices, depth):
    """Integer arithmetic that is long enough to be worth a branch, under conditions that hold for no, some or all lanes."""
    def variable():
        return choices.choice("uvw")

    def statement():
        kind = choices.choice(["sums", "sums", "store", "if", "if", "if"] if depth else ["sums", "sums", "store"])
        if kind == "store":
            return f"out[i] = {variable()} >> 8;"
        if kind == "sums":
            x = variable()
            return "".join(f"{x} = ({x} ^ {x} >> {choices.randint(1, 31)}) * {choices.getrandbits(31) | 1}u + {variable()};"
                           for _ in range(choices.choice([1, 8])))
        test = choices.choice([f"({variable()} & 63) == 0", f"({variable()} & 63) != 0", f"{variable()} & 4", "i & 64", "i < 0"])
        other = f" else {{ {random_statements(choices, depth - 1)} }}" if choices.random() < 0.4 else ""
        return f"if ({test}) {{ {random_statements(choices, depth - 1)} }}{other}"

    return " ".join(statement() for _ in range(choices.randint(1, 3)))


@pytest.mark.full
def test_random_conditions_give_what_they_give_on_debians_pocl(root, pocl_root):
    count = 200
    choices = random.Random(count)
    a, b = ([choices.getrandbits(24) for _ in range(COUNT)] for _ in range(2))
    for _ in range(count // 8):
        source = "".join(kernel(f"k{number}", f"uint u = a[i], v = b[i], w = i; {random_statements(choices, 3)}"
                                              "if (u & 1023) out[i] += (u ^ v ^ w) >> 8;") for number in range(8))
        names = kernel_runner.run(pocl_root, source, a, b)
        assert len(names) == 8
        for variant in [None, "avx2", "sse2"]:
            kernel_runner.run(root, source, a, b, variant=variant)
            for name in names:
                assert kernel_runner.output(root, name) == kernel_runner.output(pocl_root, name), (name, variant, source)
