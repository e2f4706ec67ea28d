"""The prepared machines that tests start from."""

import os
import re
import shutil
from pathlib import Path

from roots import CHECKOUT, FIXTURES, host, layer

TOOL_LIBRARIES = ["libcurl4", "libarchive13", "libfmt9", "libtomlplusplus3", "libboost-filesystem1.74.0"]
CACHE = "/var/cache/clbootstrap"
PREFIX = "/opt/clbootstrap"
VENDORS = "/etc/OpenCL/vendors"


def debian_mirror():
    listed = host("apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian",
                  capture_output=True).stdout
    assert listed, "the system tests need a host whose apt has a Debian mirror"
    return listed.split()[0]


def bootstrap_debian(suite, folder):
    """As bare as a container image: apt and nothing else, with no package lists."""
    host("mmdebstrap", "--quiet", "--variant=apt", "--mode=root", "--skip=check/empty",
         "--dpkgopt=force-unsafe-io", '--aptopt=Acquire::Check-Valid-Until "false"', '--aptopt=Acquire::Languages "none"',
         suite, folder, f"deb {debian_mirror()} {suite} main")
    for name in ["resolv.conf", "hosts"]:
        shutil.copy(Path("/etc") / name, folder / "etc")


def copy_checkout(root, destination="/src/clbootstrap"):
    shutil.copytree(CHECKOUT, root / destination, ignore=lambda at, _: ["build", ".git"] if Path(at) == CHECKOUT else [])
    return destination


def readme_first_command():
    return re.search(r"^(?:\$ )?(\./bootstrap .*)$", (CHECKOUT / "README.md").read_text(), re.M)[1].split()


def run_first_command(root):
    result = root.run(*readme_first_command(), cwd=copy_checkout(root))
    root.write("/src/first-command.log", result.text)


def build_user_program(root):
    shutil.copy(FIXTURES / "user_program.c", root / "/tmp")
    root.run("cc", "/tmp/user_program.c", "-o", "/usr/local/bin/user_program", "-lOpenCL")


@layer()
def minimal(folder):
    bootstrap_debian("bookworm", folder)


@layer()
def bullseye(folder):
    bootstrap_debian("bullseye", folder)


# While working on the tool, CLBOOTSTRAP_TEST_REUSE=1 saves building PoCL again after every edit of src/.
REUSE = os.environ.get("CLBOOTSTRAP_TEST_REUSE") and not os.environ.get("CI")
FIRST_COMMAND_INPUTS = [] if REUSE else [
    CHECKOUT / name for name in ["bootstrap", "CMakeLists.txt", "cmake", "src", "recipes", "pocl", "kernels", "templates",
                                 "packaging"]]


@layer(minimal, FIRST_COMMAND_INPUTS)
def first_install(root):
    """The README's first command, run for real. Every test of the real PoCL shares this one build."""
    run_first_command(root)


@layer(minimal)
def bare(root):
    """Can start the tool. It has package lists and an ordinary user, but no compiler and no OpenCL."""
    root.run("apt-get", "update")
    root.apt_install(*TOOL_LIBRARIES, "sudo", "strace")
    root.run("useradd", "--create-home", "ordinary")


@layer(bare, [FIXTURES / "user_program.c"])
def builder(root):
    """Can build the tiny recipe. It has the loader, and no runtime."""
    root.apt_install("gcc", "libc6-dev", "cmake", "ninja-build", "patch", "ocl-icd-opencl-dev", "clinfo")
    build_user_program(root)


@layer(builder)
def debian_pocl(root):
    root.apt_install("pocl-opencl-icd")


def add_real_bundle(root, cache=CACHE):
    """Gives the root a cache with the real PoCL's source and bundle."""
    shutil.copytree(first_install.folders()[0] / CACHE.lstrip("/"), root / cache, dirs_exist_ok=True)
