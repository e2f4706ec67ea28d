"""The tiny runtime: a stand-in for PoCL that builds in a second and misbehaves on request.

Its source is tests/fixtures/tiny. Its library's name starts with libpocl, so the tool treats a real PoCL as another
copy of the same runtime.
"""

import functools
import gzip
import hashlib
import io
import shutil
import tarfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from roots import FIXTURES, Root

RECIPES = "/srv/recipes"
ICD = "/etc/OpenCL/vendors/clbootstrap-tiny.icd"


def registration(root: Root, folder: str = "/etc/OpenCL/vendors") -> Path:
    """The path on the host to our .icd file. Its name may have a number in it, to place it after another vendor's."""
    (file,) = (root / folder).glob("clbootstrap-tiny*.icd")
    return file


@functools.cache
def source() -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.add(FIXTURES / "tiny", "tiny")
    return gzip.compress(buffer.getvalue(), mtime=0)


def recipe(name: str = "tiny", url: str = "file:///srv/tiny.tar.gz", sha256: str | None = None,
           versions: Iterable[str] = ("8.0", "9.0"), rule: str = "", more: str = "", format: int = 1) -> str:
    """The text of a recipe. `rule` is added to its first rule, and `more` to its end."""
    releases = "".join(f"""
[[release]]
version = "{version}"
tested = true
[[release.source]]
url = "{url}"
sha256 = "{sha256 or hashlib.sha256(source()).hexdigest()}"
""" for version in versions)
    stem = "pocl-tiny" if name == "tiny" else name
    return f"""format = {format}
name = "{name}"
title = "{name.title()}"
[runtime]
platform = "Tiny"
library_prefix = "lib{stem.split('-')[0]}"
{releases}
[[rule]]
library = "lib/lib{stem}-{{id}}.so"
switches = {{ TINY_NAME = "{stem}-{{id}}" }}
licenses = ["COPYING"]
tools = ["cc"]
{rule}
{more}
"""


def add_recipe(root: Root, name: str = "tiny", **options: Any) -> None:
    root.write("/srv/tiny.tar.gz", source())
    root.write(f"{RECIPES}/{name}.toml", recipe(name, **options))
    root.environment["CLBOOTSTRAP_RECIPES"] = RECIPES


def add_driver(root: Root, library: str, icd: str | None = None, platform: str = "Other", fault: str = "", device: str = "CPU") -> None:
    """Builds the tiny driver to play another vendor's, and registers it if `icd` is given. tiny.c lists the faults."""
    shutil.copy(FIXTURES / "tiny" / "tiny.c", root / "/tmp")
    (root / library).parent.mkdir(parents=True, exist_ok=True)
    root.run("cc", "-shared", "-fPIC", "/tmp/tiny.c", "-o", library, f'-DTINY_PLATFORM="{platform}"',
             f'-DTINY_FAULT="{fault}"', f"-DTINY_DEVICE_TYPE=CL_DEVICE_TYPE_{device}")
    if icd:
        root.write(icd, f"{library}\n")


def add_linked_recipe(root: Root) -> None:
    """Adds a recipe whose driver links libtinfo. The tool itself does not, so a test can remove that library."""
    add_recipe(root, rule='run_packages = ["libtinfo6"]',
               more='[[rule]]\nswitches = { CMAKE_C_STANDARD_LIBRARIES = "-Wl,--no-as-needed -l:libtinfo.so.6" }')
