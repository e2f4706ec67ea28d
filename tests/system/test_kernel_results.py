"""What our optimisations must not change: results."""

import array
import itertools
import math
import random

import pytest

import kernel_runner
import machines
import stacks

# With OpenCL's bound on the error, in ULPs.
FUNCTIONS = {
    "exp": (math.exp, 3), "exp2": (math.exp2, 3), "exp10": (lambda x: 10.0**x, 3),
    "log": (math.log, 3), "log2": (math.log2, 3), "log10": (math.log10, 3),
    "sin": (math.sin, 4), "cos": (math.cos, 4), "sinh": (math.sinh, 4), "cosh": (math.cosh, 4),
    "tanh": (math.tanh, 5), "asinh": (math.asinh, 4), "pow": (math.pow, 16),
}
SHAPES = {
    "vectorised": "float x = a[i], y = b[i]; out[i] = {call};",
    # A volatile access is never vectorised.
    "scalar": "float x = ((volatile global const float*)a)[i], y = b[i]; out[i] = {call};",
    "float2": "float2 x = a[i], y = b[i]; out[i] = {call}.y;",
    "float4": "float4 x = a[i], y = b[i]; out[i] = {call}.w;",
    "float8": "float8 x = a[i], y = b[i]; out[i] = {call}.s7;",
}
EDGES = [0.0, -0.0, 1.0, -1.0, 2.0, 0.5, -3.0, 1e-45, 1e-39, 3e38, -3e38, math.inf, -math.inf, math.nan]
COUNT = 4096


def arguments():
    numbers = random.Random(1)
    pairs = [(x, y) for x in EDGES for y in EDGES]
    while len(pairs) < COUNT:
        scale = 2.0 ** numbers.choice([0, 3, 7, numbers.randint(-140, 127)])
        pairs.append((numbers.uniform(-1, 1) * scale, numbers.choice([numbers.uniform(-4, 4), numbers.randint(-9, 9)])))
    return [array.array("f", column) for column in zip(*pairs)]


def exact(name, x, y):
    """Python raises an error where C gives a NaN or an infinity."""
    odd_power_of_negative = math.copysign(1, x) < 0 and y % 2 == 1
    try:
        return FUNCTIONS[name][0](*((x, y) if name == "pow" else (x,)))
    except OverflowError:
        return -math.inf if {"sinh": x < 0, "pow": odd_power_of_negative}.get(name) else math.inf
    except ValueError:
        return math.nan if x != 0 else -math.inf if name != "pow" or odd_power_of_negative else math.inf


def ulps(got, wanted):
    (rounded,) = array.array("f", [wanted])
    if got == rounded or (math.isnan(got) and math.isnan(wanted)):
        return 0
    if not math.isfinite(got) or not math.isfinite(rounded):
        return math.inf
    return abs(got - wanted) / max(math.ulp(wanted) * 2**29, 2**-149)


@pytest.fixture(params=[pytest.param(machines.first_install, id="llvm16"),
                        pytest.param(stacks.with_llvm_14, id="llvm14", marks=pytest.mark.full),
                        pytest.param(stacks.with_llvm_18, id="llvm18", marks=pytest.mark.full)])
def root(machine, request):
    return machine(request.param)


def kernel(name, body, guard="i < n"):
    return (f"kernel void {name}(global const float* a, global const float* b, global float* out, int n)"
            f"{{ int i = get_global_id(0); if ({guard}) {{ {body} }} }}\n")


@pytest.mark.parametrize("options, variant", [("", None), ("", "avx2"), ("-cl-opt-disable", None)])
def test_maths_functions_keep_opencls_bounds_in_vector_and_scalar_code(root, options, variant):
    a, b = arguments()
    source = "".join(kernel(f"{name}_{shape}", body.format(call=f"{name}(x, y)" if name == "pow" else f"{name}(x)"))
                     for name in FUNCTIONS for shape, body in SHAPES.items())
    kernel_runner.run(root, source, a, b, options=options, variant=variant)
    for name, (_, bound) in FUNCTIONS.items():
        for shape in SHAPES:
            out = kernel_runner.output(root, f"{name}_{shape}")
            error, x, y = max((ulps(got, exact(name, x, y)), x, y) for x, y, got in zip(a, b, out[:-3]))
            assert error <= bound, f"{name}({x}, {y}), {shape}"
            assert list(out[-3:]) == [-1] * 3, "it wrote past n"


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
    """Integer sums, long enough to be branched around, under conditions that hold for no, some or all lanes."""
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


@pytest.mark.parametrize("count", [24, pytest.param(200, marks=pytest.mark.full)])
def test_random_conditions_give_what_they_give_on_debians_pocl(root, pocl_root, count):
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
