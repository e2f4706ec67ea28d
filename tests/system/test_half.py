"""The functions of half that pocl/tests/check_maths.c cannot compare with C's, against exact fractions."""

import bisect
import math
import struct

import pytest

import kernel_runner
import machines
from miscompiled_kernels import Case

FP16 = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable"
SIGN, INFINITY = 0x8000, 0x7c00


def value_of(bits):
    return struct.unpack("<e", struct.pack("<H", bits))[0]


# For rounding to the nearest, infinity counts as the next power of two.
MAGNITUDES = [*map(value_of, range(INFINITY)), 65536.0]


def bits_of(number, mode="rte"):
    size, negative = abs(number), math.copysign(1, number) < 0
    below = min(bisect.bisect_right(MAGNITUDES, size), INFINITY) - 1
    low, high = MAGNITUDES[below:below + 2]
    away = {"rte": (2 * size, below % 2) > (low + high, 0), "rtz": False, "rtp": not negative, "rtn": negative}[mode]
    return below + (away and size > low) + SIGN * negative


def sample(g):
    """Finite halves of every exponent and both signs, the least and the largest among them."""
    return g // 2 * (INFINITY - 1) // 511 + g % 2 * SIGN


SAMPLE = f"as_half((ushort)(g / 2 * {INFINITY - 1} / 511 + g % 2 * {SIGN}))"


@pytest.fixture(params=[None, "sse2"])
def results(machine, request):
    root = machine(machines.our_pocl)

    def of(*expressions):
        body = f"half h = {SAMPLE};" + "".join(f"out[{row} * 1024 + g] = {each};" for row, each in enumerate(expressions))
        case = Case(body, [], FP16)
        _, out = kernel_runner.launch(root, case.source, case.size, case.local, env={"POCL_KERNELLIB_NAME": request.param})
        return [out[row * 1024:][:1024] for row in range(len(expressions))]

    return of


MODES = ["rte", "rtz", "rtp", "rtn"]
VALUES = [value_of(sample(g)) for g in range(1024)]
SOURCES = {"float": ("h * (1 + (g % 7) * 0x1p-12f)", lambda g, h: h * (1 + g % 7 * 2**-12)),
           "double": ("h * (1 + (g % 3) * 0x1p-11 + 0x1p-40)", lambda g, h: h * (1 + g % 3 * 2**-11 + 2**-40)),
           "long": ("(g - 512L) * g * g / 999", lambda g, h: int((g - 512) * g * g / 999))}


def test_a_conversion_to_half_rounds_as_it_says(results):
    for kind, (source, exact) in SOURCES.items():
        rows = results(*(f"as_ushort(convert_half_{mode}({source}))" for mode in MODES),
                       *(f"as_ushort(convert_half3_{mode}(({kind}3)(0, 1, {source})).z)" for mode in MODES))
        assert rows == [[bits_of(exact(g, h), mode) for g, h in enumerate(VALUES)] for mode in MODES * 2], kind


def test_a_conversion_from_half_rounds_and_saturates(results):
    rows = results(*(f"convert_int_{mode}(h)" for mode in MODES), *(f"convert_char4_sat_{mode}((half4)h).w" for mode in MODES))
    whole = [list(map(rounded, VALUES)) for rounded in [round, math.trunc, math.ceil, math.floor]]
    assert rows == whole + [[max(-128, min(number, 127)) for number in row] for row in whole]


def test_fma_nextafter_and_the_classes(results):
    fused, up, down, classes, of_vector = results(
        "as_ushort(fma(h, 1.0009765625h, -h))", "as_ushort(nextafter(h, (half)INFINITY))",
        "as_ushort(nextafter((half2)h, (half2)(-INFINITY)).y)",
        "isnormal(h) + 2 * isinf(h * 2) + 4 * isnan(sqrt(h)) + 8 * isfinite(h * 2)", "isnormal((half8)h).s7")

    def above(bits):
        return 1 if bits == SIGN else bits - 1 if bits > SIGN else bits + 1

    normal = [abs(h) >= 2**-14 for h in VALUES]
    assert fused == [bits_of(h * (1 + 2**-10) - h) for h in VALUES]
    assert up == [above(sample(g)) for g in range(1024)]
    assert down == [above(sample(g) ^ SIGN) ^ SIGN for g in range(1024)]
    assert classes == [is_normal + (2 if abs(h) >= 32768 else 8) + 4 * (h < 0) for is_normal, h in zip(normal, VALUES)]
    assert of_vector == [-is_normal for is_normal in normal]


def test_vectors_are_loaded_and_stored_through_arrays_of_short(results):
    (got,) = results("({ volatile short from[33], to[33]; for (int i = 0; i < 33; ++i) from[i] = g + i;"
                     "vstore16(vload16(1, (private half*)from + 1), 1, (private half*)to); to[20]; })")
    assert got == [g + 21 for g in range(1024)]
