#!/usr/bin/python3
"""Compiles OpenCL C to SPIR-V with Clang and llvm-spirv. As a program: spirv.py [OPTIONS] <SOURCE >MODULE"""

import functools
import shutil
import subprocess
import sys

LLVM_VERSIONS = range(21, 14, -1)
EXTENSIONS = "+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max"


class NoSpirv(ValueError):
    """The tools are missing, or could not compile the source."""


@functools.cache
def llvm_version() -> int:
    for version in LLVM_VERSIONS:
        if shutil.which(f"clang-{version}") and shutil.which(f"llvm-spirv-{version}"):
            return version
    raise NoSpirv("PATH has no clang-N and llvm-spirv-N of the same N, from 15 on")


def output_of(command: list[str], given: bytes) -> bytes:
    finished = subprocess.run(command, input=given, capture_output=True, check=False)
    if finished.returncode:
        raise NoSpirv(f"{command[0]} failed: {finished.stderr.decode(errors='replace').strip()}")
    return finished.stdout


def compile_to_spirv(source: str, options: str = "") -> bytes:
    """Clang optimises nothing unless `options` says so, which leaves all of the work to the runtime."""
    version = llvm_version()
    # The translator reads opaque pointers well only from LLVM 17 on.
    pointers = ["-Xclang", "-no-opaque-pointers"] * (version < 17)
    bitcode = output_of([f"clang-{version}", "--target=spir64", "-x", "cl", "-cl-std=CL3.0", "-O0", "-w", *pointers,
                         *options.split(), "-emit-llvm", "-c", "-", "-o", "-"], source.encode())
    return output_of([f"llvm-spirv-{version}", "--spirv-max-version=1.4", f"--spirv-ext={EXTENSIONS}", "-", "-o", "-"], bitcode)


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(compile_to_spirv(sys.stdin.read(), " ".join(sys.argv[1:])))
    except NoSpirv as error:
        sys.exit(f"error: {error}")
