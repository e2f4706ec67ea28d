"""Expressions that have no side effect, and one defined value for any operands.

A float or a double is always a whole number of at most 1024, so that a product and a sum of them are exact, fused or not.
"""

import re

from scope import Rng, Place, Scope, Storage
from syntax import STATEMENT, TARGET, Node

VECTORS = {"uint2": ("uint", 2), "uint3": ("uint", 3), "uint4": ("uint", 4), "uint8": ("uint", 8),
           "uchar4": ("uchar", 4), "ushort8": ("ushort", 8), "ulong2": ("ulong", 2), "float4": ("float", 4)}
# These only hold values: the arithmetic is done in uint.
STORED_ONLY = ["char", "uchar", "short", "ushort", "int"]

ARITHMETIC = [
    *["@uint + @uint", "@uint ^ @uint", "@uint - @uint", "@uint * @uint"] * 4, "@uint & @uint", "@uint | @uint", "~@uint",
    "@uint >> 3", "@uint << 2", "@uint * 33u + @uint", "@uint >> (@uint & 31u)", "@uint << (@uint & 31u)", "@uint % 7u",
    "@uint / 3u", *["@bool ? @uint : @uint"] * 3, "(uint)@bool", "(uint)(uchar)@uint", "(uint)(short)@uint",
    "(uint)((int)@uint >> 5)", "(uint)((short)@uint * (char)@uint)", "min(@uint, @uint)", "max(@uint, @uint)",
    "(uint)@ulong", "(uint)(@ulong >> 29)", *["(uint)(int)@float", "(uint)(int)(@float * @float + @float)"] * 2,
    *["(uint)(long)@double", "(uint)(int)(@double * @double + @double)"] * 2]
DIVISIONS = ["@uint / (@uint | 1u)", "@uint % ((@uint & 63u) + 1u)", "(uint)((int)@uint / ((int)(@uint & 15u) + 1))",
             "(uint)((int)@uint % 5)", "($ & 3u) != 0u ? @uint / ($ & 3u) : @uint"]
BUILTINS = ["rotate(@uint, @uint)", "mul_hi(@uint, @uint)", "popcount(@uint)", "clz(@uint)", "abs_diff(@uint, @uint)",
            "add_sat(@uint, @uint)", "hadd(@uint, @uint)", "bitselect(@uint, @uint, @uint)"]
NEWER_BUILTINS = [
    "ctz(@uint)", "sub_sat(@uint, @uint)", "rhadd(@uint, @uint)", "mad24(@uint & 4095u, @uint & 4095u, @uint)",
    "mad_hi(@uint, @uint, @uint)", "mad_sat(@uint, @uint >> 20, @uint)", "upsample((ushort)@uint, (ushort)@uint)",
    "select(@uint, @uint, @uint & 1u)", "(uint)convert_uchar_sat((int)(short)@uint)", "(uint)(int)round((char)@uint * 0.25f)",
    "(uint)(int)rint((char)@uint * 0.25f)", "(uint)convert_int_rtp((short)@uint * 0.125f)",
    "(uint)(int)fmod((float)(short)@uint, (float)((@uint & 63u) + 1u))", "(uint)(int)ldexp((float)(char)@uint, (int)(@uint & 15u))",
    "(uint)ilogb((float)((@uint >> 9) + 1u))", "(uint)(int)(half)(short)@uint",
    "(uint)(int)(half)((half)(char)@uint * (half)(char)@uint)"]
TESTS = [*["@uint < @uint", "(@uint & 1u) != 0u", "@uint % 3u != 0u"] * 2, "(int)@uint < (int)@uint", "(@uint & 3u) == 1u",
         "(@uint & 31u) == 5u", "(@uint & 31u) != 5u", "(@uint & 7u) >= (@uint & 7u)", "@bool && @bool", "@bool || @bool",
         "!@bool", "@float < @float", "@double < @double", "@ulong > @ulong"]
LONGS = ["(ulong)@uint", "(ulong)(int)@uint", "@ulong + @ulong", "@ulong * @ulong", "@ulong ^ (@ulong >> 31)",
         "@ulong << (@uint & 63u)", "@bool ? @ulong : @ulong"]
FLOATS = ["(float)(@uint & 1023u)", "(float)(char)@uint", "-@float", "fabs(@float)", "fmin(@float, @float)",
          "floor((@float + @float) * 0.5f)", "trunc(@float * @float * 0x1p-10f)", "@bool ? @float : @float",
          "clamp(@float * @float + @float, -1024.0f, 1024.0f)", "fmax(@float - fabs(@float), -1024.0f)"]
DOUBLES = [re.sub(r"(?<=\d)f", "", form).replace("float", "double") for form in FLOATS] + ["(double)@float"]
REALS = ["float", "double"]


def vector_forms(name: str) -> list[str]:
    element, lanes = VECTORS[name]
    lane = f"({element})@uint" if element in STORED_ONLY else f"@{element}"
    forms = [f"({name})({lane})", f"@bool ? @{name} : @{name}", f"({name})({', '.join([lane] * lanes)})"]
    if element == "float":
        return [*forms, f"-@{name}", "convert_float4(@uint4 & 511u)", f"convert_float4(convert_int4(@{name} * @{name}) / 1024)"]
    forms += [f"@{name} {operator} @{name}" for operator in "+-*^"] + [f"@{name} >> 2", f"as_{name}(@{name} < @{name})"]
    alike = [other for other, (kind, count) in VECTORS.items() if count == lanes and kind not in (element, "float")]
    return forms + [f"convert_{name}(@{other})" for other in alike]


def constant(kind: str, number: int) -> Node:
    if kind in VECTORS:
        return Node(kind, f"({kind})(({VECTORS[kind][0]}){number % 128})")
    spellings = {"uint": f"{number}u", "ulong": f"{number}ul", "float": f"{number % 1024}.0f", "double": f"{number % 1024}.0",
                 "bool": str(number % 2)}
    return Node(kind, spellings.get(kind, f"({kind}){number % 128}"))


class Expressions:
    def __init__(self, rng: Rng, types: list[str], extra_forms: list[str], depth: int) -> None:
        """`types` are those that the kernel computes in, besides uint."""
        self.rng, self.depth = rng, depth
        self.types = ["uint", *types]
        vectors = [name for name in types if name in VECTORS]
        lanes = [f"(uint){'(int)' * (name == 'float4')}(@{name}).s{lane}"
                 for name in vectors for lane in [0, VECTORS[name][1] - 1]]
        forms = {"uint": ARITHMETIC + extra_forms + lanes * 2, "bool": TESTS, "ulong": LONGS, "float": FLOATS, "double": DOUBLES,
                 **{name: vector_forms(name) for name in vectors}}
        known = {"bool", *self.types}
        self.forms = {kind: [form for form in listed if set(re.findall(r"@(\w+)", form)) <= known]
                      for kind, listed in forms.items()}

    def fill(self, kind: str, template: str, scope: Scope, uniform: bool = False, depth: int | None = None) -> Node:
        """Puts an expression for each @TYPE."""
        parts = tuple(self.make(hole, scope, uniform, depth) for hole in re.findall(r"@(\w+)", template))
        return Node(kind, re.sub(r"@\w+", "@", template).replace("$", scope.own), parts)

    def statement(self, template: str, scope: Scope, uniform: bool = False) -> Node:
        return self.fill(STATEMENT, template, scope, uniform)

    def make(self, kind: str, scope: Scope, uniform: bool = False, depth: int | None = None) -> Node:
        depth = self.rng.randint(0, self.depth) if depth is None else depth
        if kind in STORED_ONLY:
            return self.fill(kind, f"({kind})@uint", scope, uniform, depth)
        if depth <= 0 or (kind == "bool" and self.rng.chance(0.3)):
            if leaf := self.leaf(kind, scope, uniform, depth):
                return leaf
        forms = [form for form in self.forms[kind] if not (uniform and "$" in form)]
        if depth <= 0:
            forms = [form for form in forms if set(re.findall(r"@(\w+)", form)) == {"uint"}]
        return self.fill(kind, self.rng.choice(forms), scope, uniform, depth - 1)

    def leaf(self, kind: str, scope: Scope, uniform: bool, depth: int) -> Node | None:
        types = ["uint", *STORED_ONLY] if kind == "uint" else [kind]
        place = self.pick(scope, types, uniform, writing=False, indexed=depth > -2)
        if kind == "bool" and (not place or self.rng.chance(0.6)):
            return None
        if not place or self.rng.chance(0.12):
            return constant(kind, self.rng.choice([0, 1, 2, 3, 5, 17, 255, 0x80000000, 0xFFFFFFFF, self.rng.getrandbits(32)]))
        text = place.text if place.type == kind else f"({kind}){place.text}"
        return self.fill(kind, text, scope, uniform, depth - 1)

    def pick(self, scope: Scope, types: list[str], uniform: bool, writing: bool, indexed: bool = True) -> Place | None:
        """A place of one of these types, with its counter chosen."""
        counters = [counter for counter in scope.counters if counter.uniform or not uniform]
        least = min((counter.limit for counter in counters), default=1 << 30)

        def fits(place: Place) -> bool:
            allowed = (place.writable and (scope.converged or not place.uniform)) if writing else place.uniform or not uniform
            return (allowed and place.type in types and (indexed or "@" not in place.text)
                    and ("#" not in place.text or least <= place.counter_limit))

        choices = [(storage.weight, places) for storage in scope.storages if (places := list(filter(fits, storage.places)))]
        if not choices:
            return None
        place = self.rng.weighted([(4 if "#" in place.text else 1, place) for place in self.rng.weighted(choices)])
        if "#" not in place.text:
            return place
        counter = self.rng.choice([counter for counter in counters if counter.limit <= place.counter_limit])
        return Place(place.text.replace("#", counter.name), place.type, place.writable, place.uniform)

    def words_of(self, storage: Storage, scope: Scope) -> list[Node]:
        """What a variable holds, as uints."""
        spellings = {"uint": "{}", "ulong": "(uint)({} % 4294967291ul)"}
        return [self.fill("uint", spellings.get(place.type, "(uint)(int){}").format(place.text), scope, depth=0)
                for place in storage.places if place.writable and place.type not in VECTORS and "#" not in place.text]

    def assignment(self, scope: Scope) -> Node:
        place = self.pick(scope, [*self.types, *STORED_ONLY], uniform=False, writing=True)
        assert place, "every scope has a variable"
        target = self.fill(TARGET, place.text, scope, place.uniform, 0)
        wraps = place.type.startswith("u")
        operator = self.rng.choice(["=", "+=", "^="]) if wraps else "="
        # Which zero fmin returns is left open; adding zero makes it the positive one.
        text = f"@ {operator} @{' + 0.0f' * (place.type in REALS)};"
        return Node(STATEMENT, text, (target, self.make(place.type, scope, place.uniform)))
