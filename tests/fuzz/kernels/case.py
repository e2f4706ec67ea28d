"""One launch of one kernel, and the file that holds it: OpenCL C under comments that say how to launch `k`.

    // global: 24 2
    // local: 8 2                  "any" leaves it to the runtime
    // offset: 0 0
    // options: -cl-opt-disable
    // buffer a: uint 96           its contents follow from its name
    // alias b: a                  the same buffer again
    // scratch t: 64               bytes of local memory
    // value s: S 1 2 3            a type, and its 32-bit words
"""

import hashlib
import re
import struct
from dataclasses import dataclass

SIZES = {"char": 1, "uchar": 1, "short": 2, "ushort": 2, "int": 4, "uint": 4, "float": 4, "long": 8, "ulong": 8, "double": 8}


@dataclass(frozen=True)
class Argument:
    role: str
    name: str
    words: tuple[str, ...]

    def contents(self) -> bytes:
        """What it holds before the launch."""
        if self.role == "value":
            return b"".join(struct.pack("I", int(word)) for word in self.words[1:])
        if self.role == "scratch":
            return bytes(int(self.words[0]))
        if self.role == "alias":
            return b""
        element, count = self.words[0], int(self.words[1])
        noise = hashlib.shake_128(self.name.encode())
        if element in ["float", "double"]:
            return struct.pack(f"{count}{element[0]}", *(byte - 128 for byte in noise.digest(count)))
        return noise.digest(count * SIZES[element])


@dataclass(frozen=True)
class Launch:
    global_size: tuple[int, ...]
    local_size: tuple[int, ...] | None
    offset: tuple[int, ...]
    options: str = ""


@dataclass(frozen=True)
class Case:
    launch: Launch
    arguments: tuple[Argument, ...]
    source: str

    @property
    def buffers(self) -> list[Argument]:
        return [argument for argument in self.arguments if argument.role == "buffer"]

    def text(self) -> str:
        launch = self.launch
        fields = [("global", launch.global_size), ("local", launch.local_size or ["any"]),
                  ("offset", launch.offset if any(launch.offset) else []), ("options", launch.options.split()),
                  *((f"{argument.role} {argument.name}", argument.words) for argument in self.arguments)]
        return "".join(f"// {key}: {' '.join(map(str, words))}\n" for key, words in fields if words) + self.source


def parse(text: str) -> Case:
    """Raises ValueError for a file that does not say how to launch it."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    fields = dict(re.findall(r"^// (global|local|offset|options): *(.*?) *$", text, re.M))
    if not {"global", "local"} <= fields.keys():
        raise ValueError('the lines "// global: SIZES" and "// local: SIZES" are needed')
    global_size, offset = (tuple(map(int, fields.get(key, "").split())) for key in ["global", "offset"])
    local_size = None if fields["local"] == "any" else tuple(map(int, fields["local"].split()))
    launch = Launch(global_size, local_size, offset or (0,) * len(global_size), fields.get("options", ""))
    if not 1 <= len(global_size) <= 3 or not len(global_size) == len(launch.offset) == len(local_size or global_size):
        raise ValueError("global, local and offset need the same one to three dimensions")
    found = re.findall(r"^// (buffer|alias|scratch|value) (\w+): (.*)$", text, re.M)
    arguments = tuple(Argument(role, name, tuple(words.split())) for role, name, words in found)
    for argument in arguments:
        try:
            argument.contents()
        except (KeyError, IndexError, ValueError, struct.error):
            raise ValueError(f'the line "// {argument.role} {argument.name}:" cannot be read') from None
    return Case(launch, arguments, re.sub(r"\A(//.*\n)*", "", text))
