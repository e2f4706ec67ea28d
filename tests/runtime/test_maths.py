"""What our maths functions promise beyond OpenCL's error bounds. pocl/tests/check_maths.c checks the bounds themselves."""

import math
import random
from fractions import Fraction

import pytest

from opencl import unpack
from scalars import pack

COUNT = 96


def computed(device, element, call, numbers, loop=False, local=None, width=""):
    """The bytes of the results."""
    values = device.buffer(pack(element, numbers))
    each = int(width or 1)
    read, write = (f"vload{width}(i, a)", f"vstore{width}({call}, i, a)") if width else ("a[i]", f"a[i] = {call}")
    source = f"""kernel void k(global {element}* a, int n) {{
      {"for (int i = 0; i < n; i++)" if loop else "int i = get_global_id(0);"} {{ {element}{width} x = {read}; {write}; }} }}"""
    device.launch(device.kernel(source), [1 if loop else len(numbers) // each], local, values, len(numbers).to_bytes(4, "little"))
    return device.read(values)


@pytest.mark.parametrize("element, most_power, most_factorial", [("float", 10, 10), ("double", 22, 17)])
def test_whole_results_are_exact(device, element, most_power, most_factorial):
    powers, roots = range(most_power + 1), range(-200, 200)
    cases = {"exp10(x)": {n: 10**n for n in powers}, "log10(x)": {10**n: n for n in powers}, "pow(10, x)": {n: 10**n for n in powers},
             "log2(x)": {2.0**n: n for n in range(-140, 128)}, "exp2(x)": {n: 2.0**n for n in range(-140, 128)},
             "cbrt(x)": {n**3: n for n in roots}, "rootn(x, 3)": {n**3: n for n in roots},
             "hypot(3 * x, 4 * x)": {n: abs(5 * n) for n in roots},
             "tgamma(x)": {n + 1: math.factorial(n) for n in range(most_factorial + 1)}, "lgamma(x)": {1: 0, 2: 0},
             "erfc(x)": {0: 1, -30: 2, 30: 0}, "atan2pi(x, -fabs(x))": {1: 0.75, -math.inf: -0.75}, "asinpi(x)": {1: 0.5}}
    for call, wanted in cases.items():
        assert computed(device, element, call, list(wanted)) == pack(element, list(wanted.values())), call


@pytest.mark.parametrize("width", ["", "3"])
@pytest.mark.parametrize("element, lowest, smallest, epsilon", [("float", -42, 2.0**-149, 2.0**-23), ("double", -184, 2.0**-1074, 2.0**-52)])
def test_tgamma_keeps_its_bound_where_it_underflows(device, element, lowest, smallest, epsilon, width):
    numbers = [lowest + whole + part for whole in range(16) for part in [2.0**-14, 0.5, 1 - 2.0**-14]]
    for number, got in zip(numbers, unpack(element, computed(device, element, "tgamma(x)", numbers, width=width))):
        wanted = Fraction(math.gamma(number - lowest)) / math.prod(Fraction(number + step) for step in range(-lowest))
        assert abs(Fraction(got) - wanted) <= 16 * max(Fraction(smallest), Fraction(epsilon) * abs(wanted)), number


@pytest.mark.parametrize("element", ["float", "double"])
def test_a_function_gives_the_same_bits_however_it_is_vectorised(device, subset, element):
    draw = random.Random(1)
    # Some are huge, so that a few lanes take the rare path.
    numbers = [draw.uniform(0, 15) * (1e15 if at % 29 == 7 else 1) for at in range(COUNT)]
    calls = ["sin(x)", "fmod(x, 7)", "tan(x)", "tgamma(x)", "remainder(x, 3)", "lgamma(x)", "erfc(x)", "erf(x)", "pow(x, x / 3)", "cos(x)",
             "asinh(x)", "atan(x)", "cbrt(x)", "expm1(x)", "log1p(x)", "tanh(x)", "sinpi(x)"]
    for call in subset(calls, 9):
        alone = computed(device, element, call, numbers, local=[1])
        for variation in [{"local": [32]}, {"loop": True}, {"width": "3"}, {"width": "8"}]:
            assert computed(device, element, call, numbers, **variation) == alone, (call, variation)
