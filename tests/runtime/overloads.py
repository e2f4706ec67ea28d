"""Every overload that the runtime's headers declare for its extensions and features."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from opencl import CODES

ALIASES = {"size_t": "ulong", "uintptr_t": "ulong", "intptr_t": "long", "ptrdiff_t": "long"}
SPACES = ["global", "local", "private", "constant"]
QUALIFIERS = [*SPACES, "const", "volatile", "read_only", "write_only", "read_write"]
HEADERS = ["_clang_opencl.h", "opencl-c.h"]


class Type(NamedTuple):
    # Such as float, atomic_int or image2d_t.
    kind: str
    width: int = 1
    qualifiers: tuple = ()
    is_pointer: bool = False

    @property
    def name(self):
        return self.kind + (str(self.width) if self.width > 1 else "")

    @property
    def stride(self):
        return 4 if self.width == 3 else self.width

    @property
    def space(self):
        return next((word for word in self.qualifiers if word in SPACES), "generic")

    def __str__(self):
        return " ".join([*self.qualifiers, self.name]) + "*" * self.is_pointer


class Overload(NamedTuple):
    name: str
    result: Type
    parameters: tuple

    def __str__(self):
        return f"{self.name}({', '.join(map(str, self.parameters))})"


def read_type(text):
    words = [word.removeprefix("__") for word in re.findall(r"\w+", text)]
    name = next(word for word in words if word not in QUALIFIERS)
    vector = re.fullmatch(rf"({'|'.join(CODES)})(\d*)", ALIASES.get(name, name))
    kind, width = (vector[1], int(vector[2] or 1)) if vector else (name, 1)
    return Type(kind, width, tuple(word for word in words if word in QUALIFIERS), "*" in text)


def defined_macros(device, folder, version):
    """Those of the headers' switches that are on in a kernel."""
    text = "".join((folder / header).read_text() for header in HEADERS)
    names = sorted(set(re.findall(r"\b(?:cl_[a-z]+_|__opencl_)\w+", "".join(re.findall(r"(?m)^#\s*(?:el)?if(?:.*\\\n)*.*\n", text)))))
    body = "".join(f"#ifdef {name}\nout[{at}] = 1;\n#endif\n" for at, name in enumerate(names))
    flags = device.ints_from(device.kernel(f"kernel void k(global int* out) {{\n{body}}}", f"-cl-std=CL{version}"), len(names), [1])
    return [name for name, flag in zip(names, flags) if flag]


def declared_overloads(device, folder, version):
    folder = Path(folder)
    number = version.replace(".", "") + "0"
    macros = [*defined_macros(device, folder, version), f"__OPENCL_C_VERSION__={number}", "__has_attribute(x)=1",
              *(f"CL_VERSION_{major}_{minor}={major}{minor}0" for major, minor in ["10", "11", "12", "20", "30"])]
    text = subprocess.run(["cpp", "-P", "-undef", "-w", *(f"-D{macro}" for macro in macros), folder / HEADERS[0]],
                          capture_output=True, text=True, check=True).stdout
    found = {}
    for declaration in re.sub(r"#pragma.*", "", text).split(";"):
        # Clang declares the depth images for every device of OpenCL 3.0, though they are an extension there.
        if "overloadable" not in declaration or "_depth_t" in declaration:
            continue
        bare = re.sub(r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)", "", declaration)
        result, name, parameters = re.fullmatch(r"(?s)(.*?)(\w+)\s*\((.*)\)\s*", bare).groups()
        types = tuple(read_type(each) for each in parameters.split(",") if each.strip() not in ["", "void"])
        found[Overload(name, read_type(result), types)] = None
    return list(found)
