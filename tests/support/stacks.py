"""Layers that each hold one OpenCL stack: ours built in various ways, upstream's built by hand, or a packaged one.

The benchmarks and the --full tests use them.
"""

import json
import resource
import shutil
import time
from collections.abc import Callable
from pathlib import Path

import channel
import machines
from machines import CACHE, VENDORS
from roots import CHECKOUT, WORK, Layer, Root, layer

COST = "/srv/cost.json"
CONDA = "/opt/conda"
RECIPE = [CHECKOUT / "recipes/pocl.toml", CHECKOUT / "pocl"]


def cost_of(action: Callable[[], object]) -> list[float]:
    """The wall seconds that `action` takes, and the CPU seconds of the programs that it starts."""
    def clocks() -> tuple[float, float]:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), used.ru_utime + used.ru_stime

    before = clocks()
    action()
    return [end - start for start, end in zip(before, clocks())]


@layer(machines.bare)
def ready_to_build(root: Root) -> None:
    """It has PoCL's sources, and the packages that our build or a build by hand needs."""
    root.apt_install("g++", "make", "cmake", "ninja-build", "patch", "pkg-config", "libhwloc-dev", "ocl-icd-opencl-dev",
                     "clang-19", "lld-19", "llvm-19-dev", "libclang-19-dev", "libclang-cpp19-dev", "python3",
                     "libxml2-dev", "libzstd-dev", "zlib1g-dev")
    root.add_tool()
    root.tool("fetch", "pocl")


@layer(ready_to_build, [CHECKOUT / "pocl/patches"])
def patched_source(root: Root) -> None:
    root.apt_install("git", "libclang-rt-19-dev")
    root.run(f"{machines.copy_checkout(root, '/tmp/checkout')}/pocl/tools/patches", "unpack",
             f"{CACHE}/sources/pocl/pocl-7.1.tar.gz", "/srv/pocl")


def build_by_hand(root: Root, *switches: str) -> None:
    """Builds upstream's PoCL without the tool, with the SPIR-V translator as a static library. Records the time."""
    script = """
        unpack() { mkdir -p "/tmp/pocl/$1/build" && tar -xf "$0/$2.tar.gz" -C "/tmp/pocl/$1" --strip-components=1; }
        unpack headers pocl-7.1-spirv-headers
        unpack translator pocl-7.1-spirv-translator
        unpack pocl pocl-7.1
        cd /tmp/pocl/translator/build
        cmake -DCMAKE_BUILD_TYPE=Release -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DLLVM_DIR=/usr/lib/llvm-19/lib/cmake/llvm \\
          -DLLVM_EXTERNAL_SPIRV_HEADERS_SOURCE_DIR=/tmp/pocl/headers -DLLVM_SPIRV_INCLUDE_TESTS=OFF ..
        make -j"$(nproc)" LLVMSPIRVLib
        cd /tmp/pocl/pocl/build
        cmake -DCMAKE_BUILD_TYPE=Release -DENABLE_ICD=ON -DWITH_LLVM_CONFIG=/usr/bin/llvm-config-19 \\
          -DLLVM_SPIRV_INCLUDEDIR=/tmp/pocl/translator/include -DLLVM_SPIRV_LIB=/tmp/pocl/translator/build/lib/SPIRV/libLLVMSPIRVLib.a \\
          -DENABLE_TESTS=OFF -DENABLE_EXAMPLES=OFF "$@" ..
        grep -q '^#define HAVE_LLVM_SPIRV_LIB' config.h
        make -j"$(nproc)"
        make install"""
    cost = cost_of(lambda: root.run("sh", "-ec", script, f"{CACHE}/sources/pocl", *switches))
    root.write(COST, json.dumps(cost))
    root.write(f"{VENDORS}/pocl.icd", (root / "/usr/local/etc/OpenCL/vendors/pocl.icd").read_bytes())
    shutil.rmtree(root / "/tmp/pocl")


@layer(ready_to_build)
def by_hand(root: Root) -> None:
    build_by_hand(root)


@layer(ready_to_build)
def by_hand_distro(root: Root) -> None:
    build_by_hand(root, "-DKERNELLIB_HOST_CPU_VARIANTS=distro")


def build_ours(root: Root, cpu: str, *options: str) -> None:
    root.add_tool()
    packages = root.packages()
    root.write(COST, json.dumps(cost_of(lambda: root.tool("install", "pocl", "--cpu", cpu, "--yes", "--offline", *options))))
    assert root.packages() == packages, "the time would include installing packages"


@layer(ready_to_build, RECIPE + machines.FIRST_COMMAND_INPUTS)
def native(root: Root) -> None:
    build_ours(root, "native")


@layer(ready_to_build, RECIPE + machines.FIRST_COMMAND_INPUTS)
def portable(root: Root) -> None:
    build_ours(root, "portable")


@layer(ready_to_build, [CHECKOUT / "recipes/toolchains"])
def pinned_packages(root: Root) -> None:
    root.add_tool()
    shutil.copy(channel.micromamba(), root / "/usr/local/bin/micromamba")
    channel.open_real_channel(root)
    channel.add_certificates(root)
    root.tool("fetch", "pocl", "--toolchain", "pinned")


@layer(pinned_packages, RECIPE + machines.FIRST_COMMAND_INPUTS)
def pinned(root: Root) -> None:
    """The recorded time includes unpacking the tool chain."""
    build_ours(root, "portable", "--toolchain", "pinned")
    root.tool("gc")


@layer(pinned_packages, RECIPE + machines.FIRST_COMMAND_INPUTS)
def pinned_native(root: Root) -> None:
    build_ours(root, "native", "--toolchain", "pinned")
    root.tool("gc")


def bundle_of(stack: Layer) -> Path:
    (packed,) = (stack.folders()[0] / CACHE.lstrip("/") / "bundles").rglob("pocl-*.tar.zst")
    return packed


def forget(*builds: Layer) -> None:
    """Deletes these layers, so that their next use builds and times them again."""
    for stack in builds:
        shutil.rmtree(WORK / "layers" / stack.key(), ignore_errors=True)


def cost_of_building(stack: Layer) -> list[float]:
    cost: list[float] = json.loads((stack.folders()[0] / COST.lstrip("/")).read_text())
    return cost


@layer()
def trixie(folder: Path) -> None:
    machines.bootstrap_debian("trixie", folder)


@layer()
def forky(folder: Path) -> None:
    machines.bootstrap_debian("forky", folder)


def add_tool_libraries(root: Root) -> None:
    """Lets a later Debian start the tool under test, and gives it the loader."""
    root.run("apt-get", "update")
    root.apt_install("libcurl4t64", "libarchive13t64", "libtomlplusplus3t64", "ocl-icd-libopencl1")
    # The tool was built on Debian 12, and later releases no longer have these versions of its libraries.
    below = machines.bare.folders()[0]
    for library in [*below.glob("usr/lib/*/libfmt.so.9"), *below.glob("usr/lib/*/libboost_filesystem.so.*")]:
        shutil.copy(library, root / library.relative_to(below))


@layer(trixie)
def bare_trixie(root: Root) -> None:
    add_tool_libraries(root)


@layer(forky)
def bare_forky(root: Root) -> None:
    add_tool_libraries(root)


@layer(bare_trixie)
def trixie_pocl(root: Root) -> None:
    root.apt_install("pocl-opencl-icd")


def build_with_llvm(root: Root, major: str) -> None:
    root.add_tool()
    output = root.tool("install", "pocl", "--llvm", major, "--yes").text
    assert f"LLVM {major}." in output and "takes no SPIR-V" in output


@layer(bare_trixie, RECIPE)
def with_llvm_17(root: Root) -> None:
    build_with_llvm(root, "17")


@layer(bare_forky, RECIPE)
def with_llvm_21(root: Root) -> None:
    build_with_llvm(root, "21")


def install_from_conda(root: Root, package: str) -> None:
    """Installs a runtime with micromamba, without the tool, and registers it with Debian's loader."""
    channel.create_environment(root / CONDA, package, inside=CONDA)
    (registration,) = [file for file in (root / CONDA / VENDORS.lstrip("/")).glob("*.icd") if not file.is_symlink()]
    root.write(f"{VENDORS}/{registration.name}", registration.read_bytes())


@layer(machines.builder)
def conda_pocl(root: Root) -> None:
    install_from_conda(root, "pocl-cpu")


@layer(machines.builder)
def conda_intel(root: Root) -> None:
    install_from_conda(root, "intel-opencl-rt")
