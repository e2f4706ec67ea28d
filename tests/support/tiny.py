"""The tiny recipe and driver: a stand-in for PoCL that builds in a second.

Its library's name starts with libpocl, so real PoCLs count as other copies of it.
"""

import functools
import gzip
import hashlib
import io
import shutil
import tarfile

from roots import FIXTURES

RECIPES = "/srv/recipes"
ICD = "/etc/OpenCL/vendors/clbootstrap-tiny.icd"


def registration(root, folder="/etc/OpenCL/vendors"):
    """The host's path to our one .icd. Beside another vendor's it may have a number in its name."""
    (file,) = (root / folder).glob("clbootstrap-tiny*.icd")
    return file


@functools.cache
def source():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.add(FIXTURES / "tiny", "tiny")
    return gzip.compress(buffer.getvalue(), mtime=0)


def recipe(name="tiny", url="file:///srv/tiny.tar.gz", sha256=None, versions=("8.0", "9.0"), rule="", more="", format=1):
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


def add_recipe(root, name="tiny", **options):
    root.write("/srv/tiny.tar.gz", source())
    root.write(f"{RECIPES}/{name}.toml", recipe(name, **options))
    root.environment["CLBOOTSTRAP_RECIPES"] = RECIPES


def add_driver(root, library, icd=None, platform="Other", fault="", device="CPU"):
    """Someone else's driver, registered if `icd` is given. tiny.c lists the faults."""
    shutil.copy(FIXTURES / "tiny" / "tiny.c", root / "/tmp")
    (root / library).parent.mkdir(parents=True, exist_ok=True)
    root.run("cc", "-shared", "-fPIC", "/tmp/tiny.c", "-o", library, f'-DTINY_PLATFORM="{platform}"',
             f'-DTINY_FAULT="{fault}"', f"-DTINY_DEVICE_TYPE=CL_DEVICE_TYPE_{device}")
    if icd:
        root.write(icd, f"{library}\n")


def add_linked_recipe(root):
    """Its driver needs libtinfo, which the tool does not."""
    add_recipe(root, rule='run_packages = ["libtinfo6"]',
               more='[[rule]]\nswitches = { CMAKE_C_STANDARD_LIBRARIES = "-Wl,--no-as-needed -l:libtinfo.so.6" }')
