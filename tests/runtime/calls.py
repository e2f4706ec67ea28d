"""Kernels that call overloads with sample values, and what each call must leave in memory."""

import functools
import random
import re

import references
from opencl import CODES, FP16, IMAGE_KINDS, READ_ONLY, READ_WRITE, WRITE_ONLY, Local, pack, unpack
from overloads import Type
from references import ANY
from scalars import rounded, samples, size_of

ITEMS = 128
TABLE_BYTES = ITEMS * 16 * 8
# Each work-item's part of the memory that pointer arguments point to.
SCRATCH_BYTES = 512
SHORT_NAMES = {"read_only": ("r", READ_ONLY), "write_only": ("w", WRITE_ONLY), "read_write": ("rw", READ_WRITE)}
RGBA_FLOAT = (0x10B5, 0x10DE)
PLAIN_VALUES = {"cl_mem_fence_flags": "CLK_GLOBAL_MEM_FENCE", "memory_order": "memory_order_relaxed", "event_t": "0",
                "memory_scope": "memory_scope_work_group", "sampler_t": "sampler"}


@functools.cache
def table(kind, position):
    """The values of one argument. Each run of ITEMS values holds every sample, in another order."""
    choices = random.Random(f"{kind} {position}")
    return [value for _ in range(16) for value in choices.sample(samples(kind, ITEMS), ITEMS)]


def table_at(kind, position):
    return (list(CODES).index(kind) * 3 + position) * TABLE_BYTES


@functools.cache
def all_tables():
    return b"".join(pack(kind, table(kind, position)).ljust(TABLE_BYTES, b"\0") for kind in CODES for position in range(3))


def sample_of(parameter, position):
    return f"((global const {parameter.name}*)(tables + {table_at(parameter.kind, position)}))[i]"


def lanes_of(parameter, position, item):
    return table(parameter.kind, position)[item * parameter.stride:][:parameter.width]


def scratch(pointer):
    memory = {"local": "in_local", "private": "in_private", "constant": "constants", "global": "in_global", "generic": "in_global"}
    qualifiers = [word for word in pointer.qualifiers if word not in ["const", "volatile"]]
    return f"(({pointer._replace(qualifiers=qualifiers)}){memory[pointer.space]})"


class Call:
    """A call that only has to run: its value is not checked. `results` are the types of what each work-item stores."""

    def __init__(self, overload):
        self.overload = overload
        self.results = [overload.result] if overload.result.kind in CODES else []

    def argument(self, position, parameter):
        if parameter.kind.startswith("image"):
            return f"{parameter.kind}_{SHORT_NAMES[parameter.qualifiers[0]][0]}"
        if parameter.kind == "event_t" and parameter.is_pointer:
            return "&event"
        if parameter.is_pointer:
            # Some need the same pointer in all work-items.
            return f"({parameter}){scratch(parameter).replace('in_global', 'all_global').replace('in_local', 'all_local')}"
        return PLAIN_VALUES.get(parameter.kind, f"({parameter})zero")

    def expression(self):
        return f"{self.overload.name}({', '.join(self.argument(*each) for each in enumerate(self.overload.parameters))})"

    def code(self, *places):
        return f"{places[0]} = {self.expression()};" if places else f"(void){self.expression()};"

    def wanted(self, item):
        """A list of lanes for each result."""
        return [[ANY] for _ in self.results]

    def arguments_of(self, item):
        return []


class Arithmetic(Call):
    def __init__(self, overload):
        super().__init__(overload)
        self.values = [each for each in overload.parameters if not each.is_pointer]
        self.results += [Type(each.kind, each.width) for each in overload.parameters if each.is_pointer]

    def argument(self, position, parameter):
        return scratch(parameter) if parameter.is_pointer else sample_of(parameter, position)

    def code(self, *places):
        return super().code(places[0]) + "".join(f"{place} = *{scratch(self.overload.parameters[-1])};" for place in places[1:])

    def arguments_of(self, item):
        return [lanes_of(parameter, position, item) for position, parameter in enumerate(self.values)]


class OfWholeVectors(Arithmetic):
    def wanted(self, item):
        return [references.OF_WHOLE_VECTORS[self.overload.name](self.overload, *self.arguments_of(item))]


class OfEachLane(Arithmetic):
    def __init__(self, overload):
        super().__init__(overload)
        self.reference, self.known = references.of_each_lane(overload.name), {}

    def of_lane(self, values):
        # Zeros of either sign are equal, but not the same.
        key = repr(values)
        if key not in self.known:
            result = self.reference(self.overload, *values)
            self.known[key] = result if len(self.results) > 1 else (result,)
        return self.known[key]

    def wanted(self, item):
        width = self.overload.result.width
        return list(zip(*map(self.of_lane, zip(*(lanes * (width // len(lanes)) for lanes in self.arguments_of(item))))))


class Transfer(Call):
    """A vload or a vstore at offset 1, among elements that must stay as they are."""

    def __init__(self, overload):
        self.overload, self.pointer = overload, overload.parameters[-1]
        self.is_load = overload.name.startswith("vload")
        self.vector = overload.result if self.is_load else overload.parameters[0]
        self.is_aligned = overload.name.startswith(("vloada", "vstorea"))
        self.first = self.vector.stride if self.is_aligned else self.vector.width
        self.results = [self.vector] if self.is_load else [Type(self.pointer.kind, 16)] * 3

    def code(self, *places):
        memory = scratch(self.pointer)
        if self.pointer.space == "constant":
            memory = f"(({self.pointer})(constants + {table_at(self.pointer.kind, 1)}) + i / 4 * 16)"
        # The others need only be aligned to an element.
        start = f"({memory} + {int(not self.is_aligned)})"
        whole = f"(({self.pointer.space.replace('generic', 'global')} {self.pointer.kind}16*){memory})"
        fill = "" if self.pointer.space == "constant" else "".join(
            f"{whole}[{at}] = {sample_of(Type(self.pointer.kind, 16), 1).replace('[i]', f'[i / 4 + {at}]')};" for at in range(3))
        if self.is_load:
            return f"{fill} {places[0]} = {self.overload.name}(1, {start});"
        return (f"{fill} {self.overload.name}({sample_of(self.vector, 0)}, 1, {start});"
                + "".join(f"{place} = {whole}[{at}];" for at, place in enumerate(places)))

    def arguments_of(self, item):
        return [] if self.is_load else [lanes_of(self.vector, 0, item)]

    def wanted(self, item):
        memory, first = table(self.pointer.kind, 1)[item // 4 * 16:][:48], self.first + (not self.is_aligned)
        if self.is_load:
            return [memory[first:][:self.vector.width]]
        (values,) = self.arguments_of(item)
        if "half" in self.overload.name:
            values = [rounded("half", value, re.search("rt[eznp]|$", self.overload.name)[0] or "rte") for value in values]
        memory[first:first + len(values)] = values
        return [memory[:16], memory[16:32], memory[32:]]


def call_of(overload):
    if overload.name.startswith(("vload", "vstore")):
        return Transfer(overload)
    if overload.name in references.OF_WHOLE_VECTORS:
        return OfWholeVectors(overload)
    return OfEachLane(overload) if references.of_each_lane(overload.name) else Call(overload)


class Batch:
    def __init__(self, calls):
        self.calls, self.size, self.offsets = calls, 0, []
        for call in calls:
            self.offsets.append([])
            for result in call.results:
                self.offsets[-1].append(self.size)
                self.size += ITEMS * result.stride * size_of(result.kind)
        self.images = sorted({(each.kind, each.qualifiers[0]) for call in calls for each in call.overload.parameters
                              if each.kind.startswith("image")})

    def source(self):
        images = "".join(f", {access} {kind} {kind}_{SHORT_NAMES[access][0]}" for kind, access in self.images)
        lines = [call.code(*(f"((global {result.name}*)(out + {at}))[i]" for result, at in zip(call.results, offsets)))
                 for call, offsets in zip(self.calls, self.offsets)]
        return FP16 + f"""kernel void k(global uchar* out, global const uchar* tables, constant uchar* constants,
                global uchar* all_global, local long16* local_vectors, sampler_t sampler, int zero{images}) {{
            const size_t i = get_global_id(0);
            long16 in_private[{SCRATCH_BYTES // 128}];
            event_t event = 0;
            local uchar *all_local = (local uchar*)local_vectors, *in_local = all_local + i * {SCRATCH_BYTES};
            global uchar* in_global = all_global + i * {SCRATCH_BYTES};\n""" + "\n".join(lines) + "}"

    def faults(self, device, options):
        """The first wrong lane of each call."""
        out, tables = device.buffer(bytes(self.size + 1)), device.buffer(all_tables())
        images = [device.image(kind[5:-2], RGBA_FLOAT, (64, 1, 2 if kind == "image3d_t" else 1), bytes(2048), SHORT_NAMES[access][1])
                  for kind, access in self.images if kind[5:-2] in IMAGE_KINDS]
        device.launch(device.kernel(self.source(), options), [ITEMS], [ITEMS], out, tables, tables,
                      device.buffer(bytes(ITEMS * SCRATCH_BYTES)), Local(ITEMS * SCRATCH_BYTES),
                      device.sampler(0, 0x1131, 0x1140), pack("int", [0]), *images)
        data = device.read(out)
        return [fault for call, offsets in zip(self.calls, self.offsets) if (fault := first_fault(call, offsets, data))]


def first_fault(call, offsets, data):
    got = [unpack(result.kind, data[at:at + ITEMS * result.stride * size_of(result.kind)]) for result, at in zip(call.results, offsets)]
    for item in range(ITEMS):
        for number, (result, values, lanes) in enumerate(zip(call.results, got, call.wanted(item))):
            for lane, wanted in enumerate(lanes):
                if not references.agrees(value := values[item * result.stride + lane], wanted):
                    shown = float(wanted.value) if isinstance(wanted, references.Near) else wanted
                    return f"{call.overload} of {call.arguments_of(item)}: lane {lane} of result {number} is {value}, not {shown}"
    return None
