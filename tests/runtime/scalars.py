"""OpenCL's scalar types: their ranges, exact rounding, and values that are worth trying."""

import functools
import math
import random
import struct
from fractions import Fraction

from opencl import CODES, pack, unpack

# The digits, and the least and the greatest exponent.
FLOATS = {"half": (11, -14, 15), "float": (24, -126, 127), "double": (53, -1022, 1023)}
INTEGERS = [kind for kind in CODES if kind not in FLOATS]
ROUNDINGS = {"rte": round, "rtz": math.trunc, "rtp": math.ceil, "rtn": math.floor}


@functools.cache
def size_of(kind):
    return struct.calcsize(CODES[kind])


def bits_in(kind):
    return 8 * size_of(kind)


def unsigned_like(kind):
    return {1: "uchar", 2: "ushort", 4: "uint", 8: "ulong"}[size_of(kind)]


def least(kind):
    return 0 if kind.startswith("u") else -(1 << bits_in(kind) - 1)


def most(kind):
    if kind in FLOATS:
        return math.ldexp(2 - epsilon(kind), FLOATS[kind][2])
    return least(kind) + (1 << bits_in(kind)) - 1


def epsilon(kind):
    return 2.0 ** (1 - FLOATS[kind][0])


def wrapped(kind, number):
    return (number - least(kind)) % (1 << bits_in(kind)) + least(kind)


def saturated(kind, number):
    return max(least(kind), min(number, most(kind)))


def to_bits(kind, value):
    return int.from_bytes(pack(kind, [value]), "little")


def from_bits(kind, bits):
    return unpack(kind, (bits % (1 << bits_in(kind))).to_bytes(size_of(kind), "little"))[0]


def last_place(kind, number):
    """The unit in the last place of this type at any exact number, as a Fraction."""
    digits, lowest, _ = FLOATS[kind]
    size = abs(Fraction(number))
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= size < Fraction(2) ** exponent
    return Fraction(2) ** (max(exponent if size else lowest, lowest) + 1 - digits)


def rounded(kind, number, mode="rte"):
    if number == 0 or isinstance(number, float) and not math.isfinite(number):
        return float(number)
    step, sign = last_place(kind, number), -1 if number < 0 else 1
    result = abs(ROUNDINGS[mode](Fraction(number) / step)) * step
    if result > most(kind):
        return sign * (math.inf if mode in ["rte", "rtn" if number < 0 else "rtp"] else most(kind))
    return math.copysign(result, sign)


@functools.cache
def samples(kind, count):
    """The boundary values of this type and of all the others, followed by random values of every size."""
    choices = random.Random(kind)
    if kind in FLOATS:
        _, lowest, _ = FLOATS[kind]
        edges = [0.0, from_bits(kind, 1), 2.0**lowest, most(kind), math.inf, math.nan, 0.5, 0.5 - epsilon(kind) / 4, 1, 1.5, 2.5,
                 127.5, 128.5, 255.5, 32767.5, 65519, 65535.5, 2**23 + 1, 2**31 - 64, 2**31 - 0.5, 2**32 - 0.5, 2**63 - 512,
                 2**63, 2**64, 2**-25, 1 + 2**-11 + 2**-40, 1 + 2**-24 + 2**-50]
        values = [sign * rounded(kind, edge) for edge in edges for sign in [1, -1]]
        others = [lambda: from_bits(kind, choices.getrandbits(64)), lambda: rounded(kind, choices.uniform(-9, 9)),
                  lambda: rounded(kind, choices.random())]
    else:
        edges = [(1 << bits) + step for bits in [0, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63] for step in [-1, 0, 1]]
        edges += [65520, 2**60 + 2**36 + 1]
        values = sorted({wrapped(kind, sign * edge) for edge in edges for sign in [1, -1]})
        others = [lambda: wrapped(kind, choices.getrandbits(64)), lambda: wrapped(kind, choices.randint(-40, 40)),
                  lambda: wrapped(kind, choices.getrandbits(64)) >> choices.randrange(bits_in(kind))]
    return values + [others[at % 3]() for at in range(count - len(values))]
