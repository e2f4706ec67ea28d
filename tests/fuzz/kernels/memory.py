"""A kernel's arguments and its global, constant and local memory, laid out so that no two work-items race."""

import math
from dataclasses import dataclass, replace

from barriers import GLOBAL, LOCAL
from case import SIZES, Argument
from expressions import REALS
from geometry import Geometry
from scope import Rng, Place, Storage
from storages import ROWS, STRUCT_WORDS, struct_storage
from syntax import Node, statement

COMMUTING = ["add", "sub", "xor", "or", "and", "min", "max"]


@dataclass(frozen=True)
class Parameter:
    declaration: str
    argument: Argument


class Memory:
    def __init__(self, rng: Rng, geometry: Geometry, types: list[str]) -> None:
        self.rng, self.geometry, self.types = rng, geometry, types
        self.parameters: list[Parameter] = []
        self.storages: list[Storage] = []
        self.outside: list[Node] = []
        self.declarations: list[Node] = []

    def buffer(self, pointer: str, name: str, element: str, count: int) -> str:
        self.parameters.append(Parameter(f"{pointer} {name}", Argument("buffer", name, (element, str(count)))))
        return f"{pointer} {name}"

    def value(self, type_name: str, name: str, *words: int) -> None:
        self.parameters.append(Parameter(f"{type_name} {name}", Argument("value", name, (type_name, *map(str, words)))))

    def element(self) -> str:
        computed = [name for name in ["ulong", *REALS] if name in self.types]
        return self.rng.choice(["uint"] * 5 + ["int", "uchar", "short"] + computed * 3)

    def add_scalars(self) -> None:
        """n is a bound that most work-items, or all, lie under."""
        items = self.geometry.items
        self.value("int", "n", max(1, items - self.rng.choice([0, 0, 1, 3, items // 3, items // 2])))
        self.value("uint", "m", self.rng.choice([self.rng.randint(0, 9), self.rng.getrandbits(32)]))
        tests = ["i < n", "i < n", f"i {self.rng.choice(['<', '<=', '>', '>='])} (n & -{self.rng.choice([4, 8, 16, 32, 64])})"]
        places = (*[Place("n", "int", False, True)] * 2, *(Place(test, "bool", False) for test in tests))
        self.storages += [Storage("n", places, parameter="int n"), Storage("m", (Place("m", "uint", True, True),))]

    def add_struct(self) -> str:
        name = self.rng.name("s")
        self.value("S", name, *(self.rng.randrange(100) for _ in range(STRUCT_WORDS)))
        self.storages.append(struct_storage(name))
        return name

    def add_input(self, regular: bool) -> None:
        name, element, items = self.rng.name("in"), self.element(), self.geometry.items
        size = (items + 1) * ROWS
        # A constant buffer may be as small as 64 KiB.
        space = "constant" if size * SIZES[element] < 16000 and self.rng.chance(0.15) else "global const"
        parameter = self.buffer(f"{space} {element}*{' restrict' * self.rng.chance(0.2)}", name, element, size)
        varying = ["i", "i", "i + 1", "2 * i", "2 * i + 1", "3 * i + 2", f"{items} - i", "i + #",
                   f"# * {self.geometry.items_text} + i"]
        varying += [] if regular else [f"i * {ROWS} + #", "i / 2", *self.rng.sample(self.broken_strides(), 4)]
        # These reach the last element, after which the memory is not mapped.
        ends = [f"{size - items} + i", f"{size - 1} - i", f"{size - 2 * items + 1} + 2 * i", f"{size - 3 * items + 2} + 3 * i",
                f"{size - 1} - (uint)i * 7u % 5u"]
        varying += self.rng.sample(ends, 3)
        argument = name
        if self.rng.chance(0.3):
            step = self.rng.name("d")
            self.value("int", step, self.rng.choice([1, 1, 1, 0, 2, 3]))
            parameter, argument = f"{parameter}, int {step}", f"{name}, {step}"
            varying += [f"i * {step}", f"i * {step} + #", f"@bool ? i : {items} - i"]
        uniform = ["#", str(self.rng.randrange(ROWS)), *[f"@uint % {size}u"] * (1 if regular else 4)]
        places = [Place(f"{name}[{index}]", element, False, index in uniform, ROWS) for index in varying + uniform]
        if element == "uint":
            places += [Place(f"vload{lanes}(i, {name})", f"uint{lanes}", False) for lanes in [2, 3, 4, 8]]
            places += [Place(f"(({space} {vector}*){name})[{index}]", vector, False)
                       for vector in ["uchar4", "uint2", "uint4"] for index in ["i", f"@uint % {size // 4}u"]]
        channels = self.rng.randint(2, 4)
        start = self.rng.choice(["3 * i", "4 * i", f"@uint % {size - 4}u", f"{size} - {channels} * ({items} - i)"])
        pixel = " + ".join(f"(uint)(long){name}[at + {channel}] * {2 * channel + 1}u" for channel in range(channels))
        actions = () if regular else (f"{{\nconst size_t at = {start};\n$ += {pixel};\n}}",)
        self.storages.append(Storage(name, tuple(places), actions, parameter, argument, weight=2))

    def broken_strides(self) -> list[str]:
        """Indices that rise with i, but are clamped, mirrored or wrap around somewhere. None is above 35 times the items."""
        edge, last = self.rng.randint(0, self.geometry.items), self.geometry.items - 1
        wrapped = [f"(uchar)(i + {self.rng.randrange(256)})", f"(char)(i + {self.rng.randrange(256)}) + 128"] * (last >= 7)
        return [f"min((uint)i + 2u, {edge}u)", f"max((uint)i, {edge}u) - {edge}u", f"(int)i < {edge} ? {edge} - (int)i : (int)i - {edge}",
                f"(int)i + # > {last} ? {2 * last + ROWS} - (int)i - # : (int)i + #", f"(i + {edge}) & 31", f"(4 * i + {edge}) >> 2",
                f"(long)(int)((uint)i + {2**31 - edge}u) % 32 + 32",
                f"(ulong)((uint)i - {edge}u) % {2**32 - edge}ul", *wrapped]

    def add_table(self) -> None:
        name = self.rng.name("table")
        values = ", ".join(str(self.rng.randrange(99)) for _ in range(5))
        self.outside.append(statement(f"constant uint {name}[5] = {{{values}}};"))
        self.storages.append(Storage(name, (Place(f"{name}[@uint % 5u]", "uint", False, True),)))

    def add_output(self, aliased: bool, atomics: bool, volatile: bool) -> None:
        """Each work-item owns one row of the buffer, which it may reach through several pointers."""
        rng, items = self.rng, self.geometry.items
        name, element, width = rng.name("out"), self.element(), rng.choice([1, 2, 2, 2, 3, 4, 4, 8])
        stride = next(number for number in [7, 11, 13, 17] if math.gcd(number, items) == 1)
        row = rng.weighted([(8, "i"), (1, f"({self.geometry.items_text} - 1 - i)"), (1, f"(i * {stride} % {items})")])
        interleaved = rng.chance(0.7)
        columns = [*map(str, range(width)), "#", *[f"@uint % {width}u"] * rng.chance(0.4)]
        cells = [f"{width} * {row} + {column}" if interleaved else f"{row} + {column} * {items}" for column in columns]
        cells = [row] if width == 1 else cells
        # These indices are consecutive across work-items, but a compiler cannot prove it.
        if rng.chance(0.15):
            cells += [f"(@bool ? {cell} : (int)(short)({cell}))" for cell in cells[:2]]
        pointer = f"global {element}*"
        self.buffer(pointer + " restrict" * (not aliased and rng.chance(0.3)), name, element, items * width)

        def storage(through: str, shift: str = "", qualifier: str = "") -> Storage:
            places = [Place(f"{through}[{cell}{shift}]", element, counter_limit=width) for cell in cells]
            return Storage(through, tuple(places), parameter=f"{qualifier}{pointer} {through}", weight=2.5)

        direct, actions = storage(name), []
        if element not in REALS and rng.chance(0.15):
            byte = Place(f"((global uchar*){name})[{SIZES[element]} * ({cells[0]}) + {rng.randrange(SIZES[element])}]", "uchar")
            direct = replace(direct, places=(*direct.places, byte))
        if element == "uint" and interleaved and f"uint{width}" in self.types:
            direct = replace(direct, places=(*direct.places, Place(f"vload{width}({row}, {name})", f"uint{width}", False)))
            actions.append(f"vstore{width}(@uint{width}, {row}, {name});")
        if element == "uint" and atomics:
            actions += [f"$ += atomic_{operation}(&{name}[{cells[0]}], @uint);" for operation in ["xchg", "add", "max"]]
            actions.append(f"$ ^= atomic_cmpxchg(&{name}[{cells[0]}], @bool ? {name}[{cells[0]}] : 0u, @uint);")
        self.storages.append(replace(direct, actions=tuple(actions)))
        if aliased:
            alias, qualifier = rng.name("same"), "volatile " * volatile
            if rng.chance(0.5):
                self.parameters.append(Parameter(f"{qualifier}{pointer} {alias}", Argument("alias", alias, (name,))))
                self.storages.append(storage(alias, "", qualifier))
            else:
                distance, shift = rng.name("d"), rng.choice([0, 0, 1, 2])
                self.value("int", distance, shift)
                self.declarations.append(statement(f"{qualifier}{pointer} {alias} = {name} + {distance};"))
                # A negative index needs a signed type.
                places = [Place(f"{alias}[(int)({cell}) - {shift}]", element, counter_limit=width) for cell in cells]
                plain = storage(alias, "", qualifier)
                self.storages.append(replace(plain, places=tuple(places)) if shift else plain)

    def add_counters(self) -> None:
        """Each cell has one operation, whose order does not matter."""
        name = self.rng.name("sums")
        parameter = self.buffer("volatile global uint*", name, "uint", 16)
        actions = [f"atomic_{operation}(&{name}[{cell}], @uint);" for cell, operation in enumerate(COMMUTING)]
        actions += [f"atomic_inc(&{name}[8 + @uint % 4u]);", f"atomic_add(&{name}[12], atomic_inc(&{name}[13]));"]
        self.storages.append(Storage(name, (), tuple(actions), parameter))

    def add_shared(self, atomics: bool, volatile: bool) -> Node:
        """Memory that a work-group shares. Returns the statement that gives it its first values."""
        rng, size, count = self.rng, self.geometry.group, self.geometry.group_text
        name, element = rng.name("t"), rng.choice(["uint"] * 5 + ["uchar", "short"])
        fence, base, qualifier = LOCAL, "", "volatile " * volatile
        pointer = f"{element}*{' restrict' * rng.chance(0.35)}"
        parameter = f"{qualifier}local {pointer} {name}"
        if rng.chance(0.15):
            fence, base = GLOBAL, f"{self.geometry.group_index()} * {size} + "
            parameter = self.buffer(f"{qualifier}global {pointer}", name, element, self.geometry.items)
        elif rng.chance(0.25):
            self.parameters.append(Parameter(parameter, Argument("scratch", name, (str(size * SIZES[element]),))))
        else:
            self.declarations.append(statement(f"{qualifier}local {element} {name}[{size}];"))

        def phase(*places: Place, actions: tuple[str, ...] = ()) -> Storage:
            return Storage(name, places, actions, parameter, weight=2.5, fence=fence)

        anywhere, mirror = f"{name}[{base}@uint % {size}u]", f"{name}[{base}{count} - 1 - l]"
        neighbours = [f"{name}[{base}(l + 1) % {count}]", f"{name}[{base}(l + #) % {count}]", mirror]
        neighbours += [f"{name}[{base}l ^ 1]"] * (size % 2 == 0 and not base)
        owned = phase(Place(f"{name}[{base}l]", element))
        read = phase(*(Place(text, element, False, counter_limit=ROWS) for text in neighbours),
                     Place(anywhere, element, False, True), Place(f"{name}[{base}#]", element, False, True, size))
        phases = [owned, owned, read, read, read, phase(Place(mirror, element))]
        if atomics and element == "uint":
            phases.append(phase(actions=(f"atomic_{rng.choice(COMMUTING)}(&{anywhere}, @uint);",)))
        self.storages.append(replace(owned, phases=tuple(phases)))
        return statement(f"{name}[{base}l] = ({element})(i * {rng.randint(1, 99)});")

    def add_program_variables(self) -> list[Storage]:
        """A table with pointers into it, and a cell for each work-item. All functions see them."""
        rng, table, cells, pointer = self.rng, self.rng.name("g"), self.rng.name("g"), self.rng.name("g")
        numbers = ", ".join(f"{rng.getrandbits(32)}u" for _ in range(9))
        self.outside += [statement(f"global uint {table}[9] = {{{numbers}}};"), statement(f"global uint {cells}[{self.geometry.items}];"),
                         statement(f"global struct {{ char pad; global uint* to[2]; }} {pointer} = {{1, {{{table} + 4, {cells}}}}};")]
        return [Storage(table,
                        (Place(f"{table}[@uint % 9u]", "uint", False, True), Place(f"{pointer}.to[0][@uint % 5u]", "uint", False, True))),
                Storage(cells, (Place(f"{cells}[i]", "uint"), Place(f"{pointer}.to[1][i]", "uint")))]
