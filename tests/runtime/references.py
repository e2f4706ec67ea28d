"""What the specification says of each built-in function, in exact arithmetic.

A reference takes the overload and its arguments. It gives a value, a Near, a OneOf, or ANY where the result is undefined.
With a second result through a pointer, it gives a tuple of two.
"""

import math
import re
from fractions import Fraction
from typing import NamedTuple

from scalars import (FLOATS, ROUNDINGS, bits_in, epsilon, from_bits, last_place, least, most, rounded, saturated, to_bits,
                     wrapped)

ANY = None
INF, NAN = math.inf, math.nan


class Near(NamedTuple):
    value: object
    distance: object


class OneOf(list):
    pass


def agrees(got, wanted):
    if wanted is ANY:
        return True
    if isinstance(wanted, OneOf):
        return any(agrees(got, each) for each in wanted)
    if isinstance(wanted, Near):
        return math.isfinite(got) and abs(Fraction(got) - Fraction(wanted.value)) <= wanted.distance
    if wanted != wanted:
        return got != got
    return got == wanted and math.copysign(1, got) == math.copysign(1, wanted)


def kind_of(call):
    return call.parameters[0].kind


def finite(*values):
    return all(map(math.isfinite, values))


def within_ulps(call, exact, ulps):
    """The result may round to infinity where the error reaches that far."""
    kind = call.result.kind
    near = Near(exact, Fraction(ulps) * last_place(kind, exact))
    return near if abs(Fraction(exact)) + near.distance <= most(kind) else OneOf([near, INF if exact > 0 else -INF])


def converted(call, x):
    kind, mode = call.result.kind, re.search("rt[eznp]|$", call.name)[0]
    if kind in FLOATS:
        return rounded(kind, x, mode or "rte")
    if "_sat" in call.name:
        return 0 if x != x else saturated(kind, ROUNDINGS[mode or "rtz"](x) if finite(x) else x)
    if isinstance(x, int):
        return wrapped(kind, x)
    whole = ROUNDINGS[mode or "rtz"](x) if finite(x) else INF
    return whole if least(kind) <= whole <= most(kind) else ANY


def product_of_24_bits(call, x, y, z=0):
    fits = all(least(kind_of(call)) >> 8 <= each <= most(kind_of(call)) >> 8 for each in [x, y])
    return wrapped(kind_of(call), x * y + z) if fits else ANY


def rotated(call, x, count):
    bits = bits_in(kind_of(call))
    return wrapped(kind_of(call), (to_bits(kind_of(call), x) * (1 + (1 << bits)) << count % bits) >> bits)


INTEGER = {
    "abs": lambda call, x: abs(x),
    "abs_diff": lambda call, x, y: abs(x - y),
    "add_sat": lambda call, x, y: saturated(kind_of(call), x + y),
    "sub_sat": lambda call, x, y: saturated(kind_of(call), x - y),
    "hadd": lambda call, x, y: x + y >> 1,
    "rhadd": lambda call, x, y: x + y + 1 >> 1,
    "clz": lambda call, x: bits_in(kind_of(call)) - to_bits(kind_of(call), x).bit_length(),
    "ctz": lambda call, x: (x & -x).bit_length() - 1 if x else bits_in(kind_of(call)),
    "popcount": lambda call, x: to_bits(kind_of(call), x).bit_count(),
    "mul_hi": lambda call, x, y: x * y >> bits_in(kind_of(call)),
    "mad_hi": lambda call, x, y, z: wrapped(kind_of(call), (x * y >> bits_in(kind_of(call))) + z),
    "mad_sat": lambda call, x, y, z: saturated(kind_of(call), x * y + z),
    "mul24": product_of_24_bits,
    "mad24": product_of_24_bits,
    "rotate": rotated,
    "upsample": lambda call, high, low: high << bits_in(kind_of(call)) | low,
}


def extreme(choose, x, y):
    """Chooses as fmin and fmax do: a NaN is ignored, and either sign of zero is right."""
    return y if x != x else x if y != y else OneOf([x, y]) if x == y else choose(x, y)


def clamped(call, x, low, high):
    if not low <= high:
        return ANY
    result = low if x != x else max(low, min(x, high))
    return OneOf([result, -result]) if result == 0 else result


def mixed(call, x, y, part):
    if not (finite(x, y) and 0 <= part <= 1) or abs(x) + abs(y) > most(kind_of(call)):
        return ANY
    exact = Fraction(x) + (Fraction(y) - Fraction(x)) * Fraction(part)
    return Near(exact, 4 * last_place(kind_of(call), max(abs(x), abs(y))))


def smooth_step(call, low, high, x):
    if not (finite(low, high, x) and low < high) or abs(low) + max(abs(high), abs(x)) > most(kind_of(call)):
        return ANY
    part = max(0, min((Fraction(x) - Fraction(low)) / (Fraction(high) - Fraction(low)), 1))
    return Near(part * part * (3 - 2 * part), max(1e-5, 4 * epsilon(kind_of(call))))


PI = Fraction("3.14159265358979323846264338327950288")
COMMON = {
    "min": lambda call, x, y: extreme(min, x, y) if finite(x, y) else ANY,
    "max": lambda call, x, y: extreme(max, x, y) if finite(x, y) else ANY,
    "clamp": clamped,
    "degrees": lambda call, x: within_ulps(call, Fraction(x) * 180 / PI, 2) if finite(x) else x,
    "radians": lambda call, x: within_ulps(call, Fraction(x) * PI / 180, 2) if finite(x) else x,
    "mix": mixed,
    "step": lambda call, edge, x: 0.0 if x < edge else 1.0,
    "smoothstep": smooth_step,
    "sign": lambda call, x: 0.0 if x != x else x and math.copysign(1, x),
}


def truth(test):
    return lambda call, *values: int(test(*values)) * (1 if call.result.width == 1 else -1)


def bits_selected(call, *values):
    x, y, mask = (to_bits(kind_of(call), value) for value in values)
    # Python keeps no NaN's payload.
    return ANY if any(value != value for value in values) else from_bits(kind_of(call), x & ~mask | y & mask)


def top_bit(kind, value):
    return to_bits(kind, value) >> bits_in(kind) - 1


RELATIONAL = {
    "isequal": truth(lambda x, y: x == y),
    "isnotequal": truth(lambda x, y: x != y),
    "isgreater": truth(lambda x, y: x > y),
    "isgreaterequal": truth(lambda x, y: x >= y),
    "isless": truth(lambda x, y: x < y),
    "islessequal": truth(lambda x, y: x <= y),
    "islessgreater": truth(lambda x, y: x < y or x > y),
    "isordered": truth(lambda x, y: x == x and y == y),
    "isunordered": truth(lambda x, y: x != x or y != y),
    "isfinite": truth(math.isfinite),
    "isinf": truth(math.isinf),
    "isnan": truth(math.isnan),
    "isnormal": lambda call, x: truth(bool)(call, 2.0 ** FLOATS[kind_of(call)][1] <= abs(x) < INF),
    "signbit": truth(lambda x: math.copysign(1, x) < 0),
    "bitselect": bits_selected,
    "select": lambda call, x, y, mask: y if (mask if call.result.width == 1 else top_bit(call.parameters[2].kind, mask)) else x,
}


def fused(call, x, y, z):
    if not finite(x, y, z):
        return z if finite(x, y) else x * y + z
    exact = Fraction(x) * Fraction(y) + Fraction(z)
    return rounded(kind_of(call), exact) if exact else x * y + z


def next_after(call, x, y):
    if x != x or y != y or x == y:
        return x + y if x != y else y
    if x == 0:
        return math.copysign(from_bits(kind_of(call), 1), y)
    return from_bits(kind_of(call), to_bits(kind_of(call), x) + (1 if (x < y) == (x > 0) else -1))


def fraction_and_floor(call, x):
    if x == 0 or not finite(x):
        return x if x != x else math.copysign(0, x), x
    kind = kind_of(call)
    return min(rounded(kind, Fraction(x) - math.floor(x)), 1 - epsilon(kind) / 2), float(math.floor(x))


def remainder_and_quotient(call, x, y):
    if not finite(x) or y == 0 or y != y:
        return NAN, 0
    quotient = round(Fraction(x) / Fraction(y)) if finite(y) else 0
    # At least seven of its bits are promised.
    sign = -1 if quotient < 0 else 1
    return math.remainder(x, y), OneOf({sign * (abs(quotient) % (1 << bits)) for bits in range(7, 32)})


def by_magnitude(choose):
    return lambda call, x, y: choose(x, y, key=abs) if abs(x) < abs(y) or abs(x) > abs(y) else extreme(choose, x, y)


def roughly(function, ulps=8192):
    """A reference for ordinary arguments only. pocl/tests/check_maths.c checks the whole range against the exact bounds."""
    def reference(call, *values):
        try:
            exact = function(*values) if all(0.01 < abs(value) < 9 for value in values) else NAN
        except ValueError:
            return ANY
        return within_ulps(call, exact, min(ulps, 0.004 / epsilon(kind_of(call)))) if finite(exact) else ANY
    return reference


def with_gammas_sign(call, x):
    sign = (-1 if x < 0 and math.floor(x) % 2 else 1) if finite(x) and (x > 0 or x % 1) else ANY
    # lgamma has no bound near its zeros.
    return MATHS["lgamma"](call, x), sign


QUICK = {"cos": math.cos, "sin": math.sin, "tan": math.tan, "exp": math.exp, "exp2": lambda x: 2**x, "exp10": lambda x: 10**x,
         "log": math.log, "log2": math.log2, "log10": math.log10, "sqrt": math.sqrt, "rsqrt": lambda x: 1 / math.sqrt(x),
         "recip": lambda x: 1 / x, "divide": lambda x, y: x / y, "powr": lambda x, y: math.exp(y * math.log(x))}
OTHERS = {name: getattr(math, name) for name in ["acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cosh", "erf",
                                                 "erfc", "expm1", "fabs", "fmod", "hypot", "log1p", "pow", "remainder", "sinh", "tanh"]}
OTHERS |= {"acospi": lambda x: math.acos(x) / math.pi, "asinpi": lambda x: math.asin(x) / math.pi, "tgamma": math.gamma,
           "atanpi": lambda x: math.atan(x) / math.pi, "atan2pi": lambda y, x: math.atan2(y, x) / math.pi, "pown": math.pow,
           "rootn": lambda x, n: math.exp(math.log(x) / n), "logb": lambda x: math.frexp(x)[1] - 1,
           "sinpi": lambda x: (-1)**round(x) * math.sin(math.pi * (x - round(x))) if x % 1 else NAN,
           "cospi": lambda x: math.sin(math.pi * (0.5 - abs(math.remainder(x, 2)))),
           "tanpi": lambda x: OTHERS["sinpi"](x) / OTHERS["cospi"](x) if x % 0.5 else NAN}


def to_whole(function):
    return lambda call, x: math.copysign(function(x), x) if finite(x) else x


MATHS = {
    **{prefix + name: roughly(function) for name, function in QUICK.items() for prefix in ["", "half_", "native_"]},
    **{name: roughly(function) for name, function in OTHERS.items()},
    "ceil": to_whole(math.ceil),
    "floor": to_whole(math.floor),
    "trunc": to_whole(math.trunc),
    "rint": to_whole(round),
    "round": to_whole(lambda x: math.floor(abs(Fraction(x)) + Fraction(1, 2))),
    "copysign": lambda call, x, y: math.copysign(x, y),
    "fdim": lambda call, x, y: 0.0 if x <= y else rounded(kind_of(call), Fraction(x) - Fraction(y)) if finite(x, y) else x - y,
    "fmin": lambda call, x, y: extreme(min, x, y),
    "fmax": lambda call, x, y: extreme(max, x, y),
    "minmag": by_magnitude(min),
    "maxmag": by_magnitude(max),
    "fma": fused,
    "mad": lambda call, x, y, z: OneOf([fused(call, x, y, z), fused(call, fused(call, x, y, -0.0), 1.0, z)]),
    "ldexp": lambda call, x, n: rounded(kind_of(call), Fraction(x) * Fraction(2)**max(-3000, min(n, 3000))) if x and finite(x) else x,
    # The values of FP_ILOGB0 and FP_ILOGBNAN are among those that the specification allows.
    "ilogb": lambda call, x: math.frexp(x)[1] - 1 if x and finite(x) else least("int") if x == 0 else most("int"),
    "nan": lambda call, code: NAN,
    "nextafter": next_after,
    "lgamma": lambda call, x: Near(math.lgamma(x), 32 * epsilon(kind_of(call)) * (1 + abs(math.lgamma(x))))
    if 0.01 < abs(x) < 99 and (x > 0 or x % 1) else ANY,
    "lgamma_r": with_gammas_sign,
    "fract": fraction_and_floor,
    "frexp": lambda call, x: math.frexp(x),
    "modf": lambda call, x: math.modf(x),
    "remquo": remainder_and_quotient,
    "sincos": lambda call, x: (MATHS["sin"](call, x), MATHS["cos"](call, x)),
}


def of_each_lane(name):
    """The reference for a function that treats each lane by itself, or None."""
    return converted if name.startswith("convert_") else {**INTEGER, **COMMON, **RELATIONAL, **MATHS}.get(name)


def square_root(number):
    return Fraction(math.isqrt(int(number * 4**1200)), 2**1200)


def sum_of_products(call, pairs):
    """The specification's bound on dot and cross. A product may overflow, or lose its last bit to underflow."""
    kind, values = kind_of(call), [value for pair in pairs for value in pair]
    if not finite(*values) or sum(abs(x * y) for x, y in pairs) > most(kind):
        return ANY
    slack = Fraction(max(map(abs, values)))**2 * (2 * len(pairs) - 1) * Fraction(epsilon(kind)) + len(pairs) * last_place(kind, 0)
    return Near(sum(Fraction(x) * Fraction(y) for x, y in pairs), slack)


def crossed(call, p, q):
    return [sum_of_products(call, [(p[(at + 1) % 3], q[(at + 2) % 3]), (-p[(at + 2) % 3], q[(at + 1) % 3])])
            for at in range(3)] + [0.0] * (len(p) - 3)


def geometric_bound(call, squares, ulps):
    """The fast functions may square their arguments as they are."""
    if not call.name.startswith("fast_"):
        return ulps
    kind = kind_of(call)
    return 8192 + ulps if 2.0 ** FLOATS[kind][1] < squares < most(kind) / 2 else ANY


def distance(call, p, q=None):
    if not finite(*p, *q or []):
        return [ANY]
    squares = sum((Fraction(x) - Fraction(y))**2 for x, y in zip(p, q or [0] * len(p)))
    ulps = geometric_bound(call, squares, 2.5 + 2 * len(p) if q else 3 + len(p) / 2)
    return [ulps and within_ulps(call, square_root(squares), ulps)]


def normalised(call, p):
    if any(x != x for x in p) or not any(p):
        return [ANY if call.name.startswith("fast_") and any(p) else NAN if any(p) else x for x in p]
    if not finite(*p):
        if call.name.startswith("fast_"):
            return [ANY] * len(p)
        p = [math.copysign(math.isinf(x), x) for x in p]
    squares = sum(Fraction(x)**2 for x in p)
    ulps = geometric_bound(call, squares, 2 + len(p))
    return [ulps and within_ulps(call, Fraction(x) / square_root(squares), ulps) for x in p]


# These take and give lists.
OF_WHOLE_VECTORS = {
    "any": lambda call, p: [int(any(x < 0 for x in p))],
    "all": lambda call, p: [int(all(x < 0 for x in p))],
    "shuffle": lambda call, p, mask: [p[at % len(p)] for at in mask],
    "shuffle2": lambda call, p, q, mask: [(p + q)[at % (2 * len(p))] for at in mask],
    "dot": lambda call, p, q: [sum_of_products(call, list(zip(p, q)))],
    "cross": crossed,
    **{prefix + name: function for prefix in ["", "fast_"]
       for name, function in [("length", distance), ("distance", distance), ("normalize", normalised)]},
}
