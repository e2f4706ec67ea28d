"""Other vendors' drivers and loaders, real or stand-in, and programs that use them."""

import os
from typing import Any

import channel
import machines
import tiny
from machines import VENDORS
from roots import FIXTURES, Root, layer

KHRONOS = {"LD_LIBRARY_PATH": "/srv/khronos"}
CUDA = {"LD_LIBRARY_PATH": "/srv/cuda"}
CONDA = "/srv/conda"
OLD_HWLOC = "/srv/mpi"
LOADER = "/usr/lib/x86_64-linux-gnu/libOpenCL.so.1.0.0"


def add_library(root: Root, path: str, source: str = "", *options: str) -> None:
    root.write("/tmp/library.c", source)
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    root.run("cc", "-shared", "-fPIC", "/tmp/library.c", f"-Wl,-soname,{os.path.basename(path)}", "-o", path, *options)


def add_program(root: Root, path: str, *options: str) -> None:
    """Builds user_program.c with further linker options."""
    root.write("/tmp/user_program.c", (FIXTURES / "user_program.c").read_text())
    root.run("cc", "/tmp/user_program.c", "-o", path, "-Wl,--no-as-needed", *options, "-lOpenCL")


def add_conda_stand_in(root: Root, folder: str = "/cl") -> dict[str, str]:
    """Makes a stand-in for a conda environment, and returns the variables that activate it.

    It has the real ocl-icd with its vendors folder rewritten, as conda does, and a program whose RUNPATH leads to that.
    """
    loader = (root / LOADER).read_bytes()
    old = b"/etc/OpenCL/vendors\0"
    (root / folder / "conda-meta").mkdir(parents=True)
    (root / folder / "etc/OpenCL/vendors").mkdir(parents=True)
    (root / folder / "vendors").symlink_to("etc/OpenCL/vendors")
    root.write(f"{folder}/lib/libOpenCL.so.1", loader.replace(old, f"{folder}/vendors".encode().ljust(len(old), b"\0")))
    add_program(root, f"{folder}/program", f"-Wl,-rpath,{folder}/lib")
    return {"CONDA_PREFIX": folder}


def add_good_driver(root: Root, name: str = "good", **options: str) -> None:
    tiny.add_driver(root, f"/usr/lib/lib{name}.so", f"{VENDORS}/{name}.icd", platform=name.title(), **options)


def platforms(root: Root, *prefix: str, **run_options: Any) -> list[str]:
    """The names of the platforms, in the order that a program gets them. `prefix` is a command to run clinfo under."""
    listed = root.run(*prefix, "clinfo", "-l", **run_options).stdout.splitlines()
    return [line.split(": ")[1] for line in listed if line.startswith("Platform")]


def sorted_platforms(root: Root, *prefix: str, **run_options: Any) -> list[str]:
    return sorted(platforms(root, *prefix, **run_options))


@layer(machines.builder)
def with_python(root: Root) -> None:
    root.apt_install("python3")


@layer(machines.builder)
def with_cudas_loader(root: Root) -> None:
    channel.create_environment(root / "/srv/toolkit", "cuda-opencl", "--no-deps", inside="/srv/toolkit")
    (loader,) = (root / "/srv/toolkit/targets").glob("*/lib/libOpenCL.so.1")
    root.write("/srv/cuda/libOpenCL.so.1", loader.read_bytes())


@layer(machines.debian_pocl)
def with_mesa(root: Root) -> None:
    root.apt_install("mesa-opencl-icd")


@layer(machines.builder)
def with_khronos(root: Root) -> None:
    """It has the Khronos loader, built from Debian's source, in a folder that is not searched by default."""
    root.write("/etc/apt/sources.list", f"deb-src [trusted=yes] {machines.debian_mirror()} forky main\n")
    root.run("sh", "-ec", """
        apt-get update -qq
        apt-get source -qq --download-only --tar-only khronos-opencl-icd-loader khronos-opencl-headers
        for name in icd-loader headers; do
          mkdir $name && tar -xf khronos-opencl-${name}_*.orig.tar.* -C $name --strip-components=1
        done
        cmake -S icd-loader -B built -G Ninja -DOPENCL_ICD_LOADER_HEADERS_DIR=/tmp/headers -DBUILD_TESTING=OFF
        ninja -C built OpenCL
        mkdir /srv/khronos && cp -P built/libOpenCL.so.1* /srv/khronos""", cwd="/tmp")


@layer(with_mesa)
def with_many_runtimes(root: Root) -> None:
    root.apt_install("oclgrind", "intel-opencl-icd")


@layer(machines.debian_pocl)
def with_conda_loader(root: Root) -> None:
    """It has a conda environment with PyOpenCL. conda writes the environment's path inside the root into its loader."""
    channel.create_environment(root / CONDA, "pyopencl", inside=CONDA)


@layer(machines.debian_pocl)
def with_old_hwloc(root: Root) -> None:
    """It has hwloc 1, as a cluster's MPI module provides it, and a program that links that."""
    channel.create_environment(root / OLD_HWLOC, "libhwloc<2", inside=OLD_HWLOC)
    (root / OLD_HWLOC / "module").mkdir()
    (root / OLD_HWLOC / "module/libhwloc.so.5").symlink_to("../lib/libhwloc.so.5")
    root.run("chmod", "-R", "go-w", OLD_HWLOC)
    add_program(root, "/usr/local/bin/mpi_program", f"{OLD_HWLOC}/lib/libhwloc.so.5", f"-Wl,-rpath,{OLD_HWLOC}/lib")
