"""Machines with other runtimes and loaders, and a way to ask the doctor about them."""

import os

import channel
import machines
import tiny
from machines import VENDORS
from roots import FIXTURES, layer

KHRONOS = {"LD_LIBRARY_PATH": "/srv/khronos"}
CUDA = {"LD_LIBRARY_PATH": "/srv/cuda"}
CONDA = "/srv/conda"
OLD_HWLOC = "/srv/mpi"
LOADER = "/usr/lib/x86_64-linux-gnu/libOpenCL.so.1.0.0"


def add_library(root, path, source="", *options):
    root.write("/tmp/library.c", source)
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    root.run("cc", "-shared", "-fPIC", "/tmp/library.c", f"-Wl,-soname,{os.path.basename(path)}", "-o", path, *options)


def add_program(root, path, *options):
    """The user's program, linked with more."""
    root.write("/tmp/user_program.c", (FIXTURES / "user_program.c").read_text())
    root.run("cc", "/tmp/user_program.c", "-o", path, "-Wl,--no-as-needed", *options, "-lOpenCL")


def add_conda_stand_in(root, folder="/cl"):
    """The real ocl-icd with its folder's name rewritten, as conda does, and a program that takes it by its RUNPATH."""
    loader = (root / LOADER).read_bytes()
    old = b"/etc/OpenCL/vendors\0"
    (root / folder / "conda-meta").mkdir(parents=True)
    (root / folder / "etc/OpenCL/vendors").mkdir(parents=True)
    (root / folder / "vendors").symlink_to("etc/OpenCL/vendors")
    root.write(f"{folder}/lib/libOpenCL.so.1", loader.replace(old, f"{folder}/vendors".encode().ljust(len(old), b"\0")))
    add_program(root, f"{folder}/program", f"-Wl,-rpath,{folder}/lib")
    return {"CONDA_PREFIX": folder}


def add_good_driver(root, name="good", **options):
    tiny.add_driver(root, f"/usr/lib/lib{name}.so", f"{VENDORS}/{name}.icd", platform=name.title(), **options)


def platforms(root, *prefix, **how):
    """The names that a program gets, in order. `prefix` is a command that runs it."""
    listed = root.run(*prefix, "clinfo", "-l", **how).stdout.splitlines()
    return [line.split(": ")[1] for line in listed if line.startswith("Platform")]


def sorted_platforms(root, *prefix, **options):
    return sorted(platforms(root, *prefix, **options))


@layer(machines.builder)
def with_python(root):
    root.apt_install("python3")


@layer(machines.builder)
def with_cudas_loader(root):
    channel.create_environment(root / "/srv/toolkit", "cuda-opencl", "--no-deps", inside="/srv/toolkit")
    (loader,) = (root / "/srv/toolkit/targets").glob("*/lib/libOpenCL.so.1")
    root.write("/srv/cuda/libOpenCL.so.1", loader.read_bytes())


@layer(machines.debian_pocl)
def with_mesa(root):
    root.apt_install("mesa-opencl-icd")


@layer(machines.builder)
def with_khronos(root):
    """The Khronos loader, from Debian's source, in a folder that no program looks in."""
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
def with_many_runtimes(root):
    root.apt_install("oclgrind", "intel-opencl-icd")


@layer(machines.debian_pocl)
def with_conda_loader(root):
    """With PyOpenCL. Installed for the path that it has inside the root, which conda writes into the library."""
    channel.create_environment(root / CONDA, "pyopencl", inside=CONDA)


@layer(machines.debian_pocl)
def with_old_hwloc(root):
    """hwloc 1, as an MPI module offers it, and a program that links it."""
    channel.create_environment(root / OLD_HWLOC, "libhwloc<2", inside=OLD_HWLOC)
    (root / OLD_HWLOC / "module").mkdir()
    (root / OLD_HWLOC / "module/libhwloc.so.5").symlink_to("../lib/libhwloc.so.5")
    root.run("chmod", "-R", "go-w", OLD_HWLOC)
    add_program(root, "/usr/local/bin/mpi_program", f"{OLD_HWLOC}/lib/libhwloc.so.5", f"-Wl,-rpath,{OLD_HWLOC}/lib")
