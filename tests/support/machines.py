"""The layers that most tests start from, and the paths and users that they have."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import channel
from roots import CHECKOUT, FIXTURES, TOOL_FOLDER, Root, host, layer

TOOL_LIBRARIES = ["libcurl4", "libarchive13", "libfmt9", "libtomlplusplus3", "libboost-filesystem1.74.0"]
CACHE = "/var/cache/clbootstrap"
PREFIX = "/opt/clbootstrap"
VENDORS = "/etc/OpenCL/vendors"
HOME = "/home/ordinary"
USERS_TOOL = f"{HOME}/clbootstrap/build/clbootstrap"


def debian_mirror() -> str:
    listed = host("apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian",
                  capture_output=True).stdout
    assert listed, "the system tests need a host whose apt has a Debian mirror"
    return listed.split()[0]


def bootstrap_debian(suite: str, folder: Path) -> None:
    """Makes a Debian as small as a container image: apt and nothing else, with no package lists."""
    host("mmdebstrap", "--quiet", "--variant=apt", "--mode=root", "--skip=check/empty",
         "--dpkgopt=force-unsafe-io", '--aptopt=Acquire::Check-Valid-Until "false"', '--aptopt=Acquire::Languages "none"',
         suite, folder, f"deb {debian_mirror()} {suite} main")
    for name in ["resolv.conf", "hosts"]:
        shutil.copy(Path("/etc") / name, folder / "etc")


def copy_checkout(root: Root, destination: str = "/src/clbootstrap") -> str:
    shutil.copytree(CHECKOUT, root / destination, ignore=lambda at, _: ["build", ".git"] if Path(at) == CHECKOUT else [])
    return destination


def readme_first_command() -> list[str]:
    found = re.search(r"^(?:\$ )?(\./bootstrap .*)$", (CHECKOUT / "README.md").read_text(), re.M)
    assert found, "README.md shows no ./bootstrap command"
    return found[1].split()


def run_first_command(root: Root) -> None:
    result = root.run(*readme_first_command(), cwd=copy_checkout(root))
    root.write("/src/first-command.log", result.text)


def build_user_program(root: Root) -> None:
    shutil.copy(FIXTURES / "user_program.c", root / "/tmp")
    root.run("cc", "/tmp/user_program.c", "-o", "/usr/local/bin/user_program", "-lOpenCL")


def allow_sudo(root: Root, with_password: bool = False) -> None:
    """Lets the user `ordinary` run anything through sudo. That user's password is "word"."""
    root.write("/etc/sudoers.d/test", "Defaults timestamp_type=global, !fqdn, !lecture, logfile=/var/log/sudo.log, loglinelen=0\n"
               f"ordinary ALL=(ALL) {'' if with_password else 'NOPASSWD:'} ALL\n", 0o440)
    root.run("sh", "-c", "echo ordinary:word | chpasswd")


@layer()
def minimal(folder: Path) -> None:
    bootstrap_debian("bookworm", folder)


@layer()
def bullseye(folder: Path) -> None:
    bootstrap_debian("bullseye", folder)


# While working on the tool, CLBOOTSTRAP_TEST_REUSE=1 saves building PoCL again after every edit of src/.
REUSE = os.environ.get("CLBOOTSTRAP_TEST_REUSE") and not os.environ.get("CI")
FIRST_COMMAND_INPUTS = [] if REUSE else [
    CHECKOUT / name for name in ["bootstrap", "CMakeLists.txt", "cmake", "src", "recipes", "pocl", "kernels", "templates",
                                 "packaging"]]


@layer(minimal, FIRST_COMMAND_INPUTS)
def first_install(root: Root) -> None:
    """Root has run the README's first command, which builds with Debian's packages. Only the --full tests use this."""
    run_first_command(root)


@layer(minimal)
def bare(root: Root) -> None:
    """It can start the tool, and has package lists and the user `ordinary`. It has no compiler and no OpenCL."""
    root.run("apt-get", "update")
    root.apt_install(*TOOL_LIBRARIES, "sudo", "strace")
    root.run("useradd", "--create-home", "ordinary")


@layer(bare, [FIXTURES / "user_program.c"])
def builder(root: Root) -> None:
    """It can build the tiny recipe. It has the OpenCL loader, but no runtime."""
    root.apt_install("gcc", "libc6-dev", "cmake", "ninja-build", "patch", "ocl-icd-opencl-dev", "clinfo")
    build_user_program(root)


@layer(builder)
def debian_pocl(root: Root) -> None:
    root.apt_install("pocl-opencl-icd")


@layer(bare)
def sources(root: Root) -> None:
    root.add_tool()
    root.tool("fetch", "pocl", "sdk", "--toolchain", "host")


@contextlib.contextmanager
def online(root: Root) -> Iterator[None]:
    """Lets the root reach the real conda-forge. A mirror on loopback stands in for GitHub, which the tests never contact."""
    files = [channel.micromamba(), *(sources.folders()[0] / CACHE.lstrip("/")).glob("sources/*/*")]
    with channel.serving({f"/{file.name}": file for file in files}) as mirror:
        channel.open_real_channel(root)
        root.environment["CLBOOTSTRAP_MIRROR"] = mirror.url
        yield


@layer(minimal, FIRST_COMMAND_INPUTS)
def users_install(root: Root) -> None:
    """An ordinary user has built the tool and PoCL with the pinned tool chains, as most hosts do. Other tests reuse this build."""
    root.run("useradd", "--create-home", "ordinary")
    copy_checkout(root, f"{HOME}/clbootstrap")
    root.run("chown", "-R", "ordinary:", HOME)
    with online(root):
        output = root.run("./bootstrap", "install", "pocl", "--user", user="ordinary", cwd=f"{HOME}/clbootstrap").text
    root.write("/srv/said.log", output + (root / HOME / "clbootstrap/build/bootstrap.log").read_text())
    root.run(USERS_TOOL, "export", "pocl", "-o", f"{HOME}/pocl.tar.zst", user="ordinary")
    root.run(USERS_TOOL, "gc", user="ordinary")


def real_cache() -> Path:
    """The cache folder of users_install, which holds our real PoCL."""
    return users_install.folders()[0] / HOME.lstrip("/") / ".cache/clbootstrap"


def add_real_bundle(root: Root, cache: str = CACHE) -> None:
    """Gives the root a cache with the real PoCL's source and bundle."""
    for part in ["sources/pocl", "bundles/pocl"]:
        shutil.copytree(real_cache() / part, root / cache / part, dirs_exist_ok=True)


@layer(builder, [TOOL_FOLDER / "clbootstrap", *FIRST_COMMAND_INPUTS])
def our_pocl(root: Root) -> None:
    """Our real PoCL is installed for the whole machine."""
    root.add_tool()
    add_real_bundle(root)
    root.tool("install", "pocl", "--yes")
