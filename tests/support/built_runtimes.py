"""Runtimes that come ready-built from conda-forge: the real packages, and stand-ins made from the tiny driver."""

import hashlib
import io
import json
import shutil
import tarfile
import zipfile
from collections.abc import Mapping, Sequence
from typing import Any

import channel
import machines
import tiny
from archives import zstd
from machines import CACHE
from roots import CHECKOUT, FIXTURES, Root, layer

DOWNLOADS = f"{CACHE}/toolchains/downloads"
PLACEHOLDER = "/build/placehold".ljust(255, "_")
# With this code the driver aborts on loading unless it gets its own copy of libshared, and the placeholder in its path
# has been replaced by the folder that it is installed in.
EXTRAS = f"""
#include <stdlib.h>
#include <unistd.h>
int shared_answer(void);
static volatile const char own_file[] = "{PLACEHOLDER}/share/tiny/data";
__attribute__((constructor)) static void check(void) {{
  if (shared_answer() != ANSWER || access((const char*)own_file, R_OK) != 0) abort();
}}
"""
TERMS = '[channel.license]\ntitle = "Tiny Terms"\npackage = "tiny-terms"\nfile = "terms.txt"\nencoding = "CP1252"\n'


def add_shared_library(root: Root, folder: str, answer: int | str) -> None:
    """Builds libshared. Every copy has the same SONAME and symbol version whatever it answers, as copies of libstdc++ do."""
    root.write("/tmp/shared.c", f"int shared_answer(void) {{ return {answer}; }}")
    root.write("/tmp/shared.map", "SHARED_1 { shared_answer; };")
    (root / folder).mkdir(parents=True, exist_ok=True)
    root.run("cc", "-shared", "-fPIC", "/tmp/shared.c", "-Wl,-soname,libshared.so.1,--version-script=/tmp/shared.map",
             "-o", f"{folder}/libshared.so.1")


def tar_of(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, contents in files.items():
            member = tarfile.TarInfo(path)
            member.size, member.mode = len(contents), 0o775
            archive.addfile(member, io.BytesIO(contents))
    return buffer.getvalue()


def conda_file(files: Mapping[str, bytes]) -> bytes:
    paths = [{"_path": path, **({"file_mode": "binary", "prefix_placeholder": PLACEHOLDER} if PLACEHOLDER.encode() in contents else {})}
             for path, contents in files.items()]
    info = {"info/paths.json": json.dumps({"paths": paths}).encode(), "info/licenses/LICENSE": b"Free.\n"}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("info-x.tar.zst", zstd(tar_of(info)))
        archive.writestr("pkg-x.tar.zst", zstd(tar_of(files)))
    return buffer.getvalue()


def add_release(root: Root, name: str, version: str, cache: str, build: str = "0") -> str:
    """Puts a release's packages in the cache, and returns its part of the recipe."""
    answer = version.split(".")[0]
    add_shared_library(root, "/tmp/lib", answer)
    root.write("/tmp/extras.c", EXTRAS)
    shutil.copy(FIXTURES / "tiny/tiny.c", root / "/tmp")
    root.run("cc", "-shared", "-fPIC", "/tmp/tiny.c", "/tmp/extras.c", f"-DANSWER={answer}", f'-DTINY_PLATFORM="Built {version}"',
             "/tmp/lib/libshared.so.1", "-Wl,-rpath,$ORIGIN,-soname,libpocl.so.2", "-o", "/tmp/lib/libpocl.so.2")
    libraries = {f"lib/{file}": (root / "/tmp/lib" / file).read_bytes() for file in ["libpocl.so.2", "libshared.so.1"]}
    packages = {"tiny-driver": {**libraries, "share/tiny/data": b"", "bin/unwanted": b""},
                "tiny-terms": {"terms.txt": b"\x93Be kind.\x94\r\n"}}
    lines = ""
    for package, files in packages.items():
        body = conda_file(files)
        root.write(f"{cache}/toolchains/downloads/{package}-{version}-{build}.conda", body)
        lines += (f'{{ name = "{package}", version = "{version}", build = "{build}", ending = ".conda", size = {len(body)}, '
                  f'sha256 = "{hashlib.sha256(body).hexdigest()}" }},\n')
    root.write(f"{tiny.RECIPES}/pins/{name}-{version}.toml",
               f'format = 2\nglibc = "2.28"\nunpacked_mib = 1\n[packages]\nx86_64 = [\n{lines}]\n')
    return f'[[channel.release]]\nversion = "{version}"\npins = "pins/{name}-{version}.toml"\nlibrary = "lib/libpocl.so.2"\n'


def add_recipe(root: Root, name: str = "tiny", built: Sequence[str] = ("11.0",), terms: str = "", cache: str = CACHE, build: str = "0",
               **options: Any) -> None:
    releases = "".join(add_release(root, name, version, cache, build) for version in built)
    tiny.add_recipe(root, name, format=2, more=f'[channel]\nkeep = ["lib/*", "share/*"]\n{terms}{releases}', **options)


def active_runtimes(root: Root) -> list[tuple[str, str, str]]:
    """The name, version and origin of each runtime in use."""
    return [(found["name"], found["version"], found["from"]) for found in root.tool("status", "--json").json["active"]]


@layer(machines.debian_pocl, [CHECKOUT / "recipes/channel"])
def real_packages(root: Root) -> None:
    """It has Debian's PoCL and PyOpenCL, and its cache has the packages of every pinned runtime."""
    root.apt_install("python3-pyopencl", "python3-venv", "spirv-tools")
    root.add_tool()
    shutil.copy(channel.micromamba(), root / "/usr/local/bin/micromamba")
    channel.open_real_channel(root)
    channel.add_certificates(root)
    root.tool("fetch", "pocl@5.0", "pocl@6.0", "pocl@7.1", "intel", "--from", "conda-forge")
    channel.create_environment(root / "/srv/conda", "pyopencl", inside="/srv/conda")
    root.run("chmod", "-R", "go-w", "/srv/conda")
