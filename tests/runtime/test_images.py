"""Each listed format in each kind of image, against the specification's chapter on addressing and filtering."""

import itertools
import math
import random

import pytest

import opencl
from opencl import READ_ONLY, WRITE_ONLY, pack, sizes, unpack
from scalars import most, rounded, samples, saturated

# The channels in memory, and which of them, or which constant, each of red, green, blue and alpha is.
ORDERS = {0x10B0: ("r", "r001"), 0x10B1: ("a", "000a"), 0x10B2: ("rg", "rg01"), 0x10B5: ("rgba", "rgba"), 0x10B6: ("bgra", "rgba"),
          0x10B7: ("argb", "rgba"), 0x10B8: ("r", "rrrr"), 0x10B9: ("r", "rrr1")}
INTENSITY, LUMINANCE = 0x10B8, 0x10B9
# The type in memory, and the one that a kernel sees.
TYPES = {0x10D0: ("char", "float"), 0x10D1: ("short", "float"), 0x10D2: ("uchar", "float"), 0x10D3: ("ushort", "float"),
         0x10D7: ("char", "int"), 0x10D8: ("short", "int"), 0x10D9: ("int", "int"), 0x10DA: ("uchar", "uint"),
         0x10DB: ("ushort", "uint"), 0x10DC: ("uint", "uint"), 0x10DD: ("half", "float"), 0x10DE: ("float", "float")}
SUFFIXES = {"float": "f", "int": "i", "uint": "ui"}
TO_EDGE, CLAMP, REPEAT, MIRRORED, NEAREST, LINEAR = 0x1131, 0x1132, 0x1133, 0x1134, 0x1140, 0x1141
ADDRESSINGS = [(0, TO_EDGE), (0, CLAMP), (1, TO_EDGE), (1, CLAMP), (1, REPEAT), (1, MIRRORED)]
# The shape, how many of its dimensions are filtered, and the part of an int4 that is a coordinate.
KINDS = {"1d": ((64, 1, 1), 1, "x"), "1d_buffer": ((64, 1, 1), 1, "x"), "1d_array": ((16, 4, 1), 1, "xy"),
         "2d": ((16, 4, 1), 2, "xy"), "2d_array": ((8, 4, 2), 2, "xyzw"), "3d": ((8, 4, 2), 3, "xyzw")}
PIXELS = 64


class Image:
    def __init__(self, kind, image_format, choices):
        self.kind, self.format = kind, image_format
        self.shape, self.dimensions, self.coordinate = KINDS[kind]
        self.channels, self.colours = ORDERS[image_format[0]]
        self.stored, self.seen = TYPES[image_format[1]]
        self.is_normalised = self.seen == "float" and self.stored not in ["half", "float"]
        usable = [value for value in samples(self.stored, 256) if self.stored not in ["half", "float"] or abs(value) < 1e4]
        self.memory = choices.choices(usable, k=PIXELS * len(self.channels))

    def pixel(self, place):
        """Outside the image, the border."""
        inside = all(0 <= at < size for at, size in zip(place, self.shape))
        first = (place[0] + self.shape[0] * (place[1] + self.shape[1] * place[2])) * len(self.channels)
        values = self.memory[first:][:len(self.channels)] if inside else [0] * 4
        named = dict(zip(self.channels, (max(value / most(self.stored), -1) for value in values) if self.is_normalised else values))
        return [named[name] if name.isalpha() else int(name) for name in self.colours]

    def taps(self, axis, place, normalised, addressing, filtering):
        """The indices along one axis, each with its weight."""
        size = self.shape[axis]
        if axis >= self.dimensions:
            return [(max(0, min(round(place), size - 1)), 1)]
        place = {REPEAT: place % 1, MIRRORED: abs(place - 2 * round(place / 2))}.get(addressing, place) * (size if normalised else 1)
        below = math.floor(place - 0.5)
        taps = [(math.floor(place), 1)] if filtering == NEAREST else [(below, below + 1.5 - place), (below + 1, place - 0.5 - below)]
        return [(at if addressing == CLAMP else at % size if addressing == REPEAT else max(0, min(at, size - 1)), weight)
                for at, weight in taps]

    def sampled(self, place, sampler):
        corners = [(self.pixel([at for at, _ in corner]), math.prod(weight for _, weight in corner))
                   for corner in itertools.product(*(self.taps(axis, place[axis], *sampler) for axis in range(3)))]
        return [sum(colour[channel] * weight for colour, weight in corners) for channel in range(4)]

    def encoded(self, colour):
        values = [colour["rgba".index(name)] for name in self.channels]
        if self.is_normalised:
            return [round(saturated(self.stored, rounded("float", value * most(self.stored)))) if value == value else 0
                    for value in values]
        return [rounded(self.stored, value) if self.seen == "float" else saturated(self.stored, value) for value in values]

    def make(self, device, flags):
        return device.image(self.kind, self.format, self.shape, pack(self.stored, self.memory), flags)

    def source(self):
        read, colour = f"read_image{SUFFIXES[self.seen]}", f"{self.seen}4"
        sampled = "".join(f"out[{at} * {PIXELS} + i] = {read}(in, {name}, places[i].{self.coordinate});"
                          for at, name in enumerate(["first", "second"], 1) if self.kind != "1d_buffer")
        return f"""kernel void k(global {colour}* out, read_only image{self.kind}_t in, write_only image{self.kind}_t written,
                                 global const {colour}* colours, global const float4* places, sampler_t first, sampler_t second) {{
            const int i = get_global_id(0), width = get_image_width(in);
            const int4 at = (int4)(i % width, i / width % {self.shape[1]}, i / width / {self.shape[1]}, 0);
            out[i] = {read}(in, at.{self.coordinate});
            write_image{SUFFIXES[self.seen]}(written, at.{self.coordinate}, colours[i]);
            {sampled}
        }}"""


def check(device, kind, image_format):
    choices = random.Random(f"{kind} {image_format}")
    image = Image(kind, image_format, choices)
    is_real = image.seen == "float"
    colours = choices.choices(samples(image.seen, 256), k=4 * PIXELS)
    if image_format[0] in [INTENSITY, LUMINANCE]:
        colours = [value for value in colours[::4] for _ in range(4)]
    # Sixty-fourths, so that no rounding decides which pixel is meant.
    places = [(choices.randint(-150, 150) * choices.choice([1, 1, 7]) + 0.25) / 64 for _ in range(4 * PIXELS)]
    samplers = [(*choices.choice(ADDRESSINGS), filtering) for filtering in [NEAREST, LINEAR if is_real else NEAREST]]
    out, written = device.buffer(bytes(3 * PIXELS * 16)), image.make(device, WRITE_ONLY)
    device.launch(device.kernel(image.source()), [PIXELS], None, out, image.make(device, READ_ONLY), written,
                  device.buffer(pack(image.seen, colours)), device.buffer(pack("float", places)),
                  *(device.sampler(*each) for each in samplers))

    wanted = [image.pixel(place[::-1]) for place in itertools.product(*map(range, image.shape[::-1]))]
    if kind != "1d_buffer":
        wanted += [image.sampled(places[4 * at:], sampler) for sampler in samplers for at in range(PIXELS)]
    slack = 1e-6 * max(map(abs, itertools.chain(*wanted))) if is_real else 0
    got = device.read(out, image.seen)
    assert got[:4 * PIXELS] == pytest.approx(sum(wanted[:PIXELS], []), rel=2e-7 if image.is_normalised else 0, abs=0)
    assert got[:4 * len(wanted)] == pytest.approx(sum(wanted, []), rel=0, abs=slack), samplers

    def stored():
        return pytest.approx(unpack(image.stored, device.read_image(written)), rel=0, abs=0, nan_ok=True)

    assert [value for at in range(PIXELS) for value in image.encoded(colours[4 * at:])] == stored()
    for at in range(0, 32, 4):
        opencl.call("clEnqueueFillImage", device.queue, written, pack(image.seen, colours[at:at + 4]), sizes([0] * 3),
                    sizes(image.shape), 0, None, None)
        assert image.encoded(colours[at:]) * PIXELS == stored()


def test_every_format_is_read_sampled_written_and_filled(device, subset):
    faults = []
    for image_format, kind in subset(sorted((each, kind) for kind in KINDS for each in device.image_formats(kind)), 13):
        try:
            check(device, kind, image_format)
        except AssertionError as error:
            faults.append(f"{kind} of order {image_format[0]:#x} and type {image_format[1]:#x}: {str(error)[:400]}")
    assert not faults, "\n".join(faults)


def test_the_orders_that_programs_for_gpus_use_are_listed(device):
    assert {order for order, _ in device.image_formats("2d")} == set(ORDERS)
