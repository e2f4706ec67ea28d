"""What we ship to other machines: the tool's own packages, and our real PoCL as `export` writes it."""

import shutil
from pathlib import Path

import machines
from roots import CHECKOUT, TOOL_FOLDER, Root, host, layer

BUILT = [TOOL_FOLDER / "clbootstrap", TOOL_FOLDER / "clbootstrap-probe", CHECKOUT / "packaging"]
MAINTAINER = "The test suite <tests@example.org>"
BUNDLE = "/srv/pocl.tar.zst"
STANDALONE = "/opt/clbootstrap-tool"
TOOL = f"{STANDALONE}/bin/clbootstrap"


@layer(inputs=BUILT)
def tool_packages(folder: Path) -> None:
    """Only a folder, not a machine. It holds the packages of the build under test, and the tarball unpacked."""
    host(CHECKOUT / "packaging/make-packages", "--build", TOOL_FOLDER, "--output", folder, "--maintainer", MAINTAINER,
         "deb", "rpm", "tarball")
    (folder / "unpacked").mkdir()
    host("tar", "-xf", next(folder.glob("*.tar.gz")), "--strip-components=1", "-C", folder / "unpacked")


def tool_package(pattern: str) -> Path:
    return next(tool_packages.folders()[0].glob(pattern))


def add_standalone_tool(root: Root, folder: str = STANDALONE) -> None:
    shutil.copytree(tool_package("unpacked"), root / folder)


def add_user_program(root: Root) -> None:
    shutil.copy(machines.builder.folders()[0] / "usr/local/bin/user_program", root / "/usr/local/bin")


@layer(machines.bare, BUILT)
def exporter(root: Root) -> None:
    root.add_tool()
    machines.add_real_bundle(root)
    root.tool("install", "pocl", "--yes")
    root.tool("export", "pocl", "-o", BUNDLE)


def add_exported_bundle(root: Root) -> None:
    shutil.copy(exporter.folders()[0] / BUNDLE.lstrip("/"), root / BUNDLE)


def import_with_the_tarball(root: Root) -> None:
    add_standalone_tool(root)
    add_exported_bundle(root)
    add_user_program(root)
    root.run(TOOL, "import", BUNDLE, "--yes")


@layer(machines.minimal, BUILT)
def imported(root: Root) -> None:
    import_with_the_tarball(root)


def emulator(root: Root, cpu: str) -> list[str]:
    """The words to put before a command so that it runs in the root on this CPU model, under the host's qemu."""
    qemu = shutil.which("qemu-x86_64")
    assert qemu, "the package qemu-user is not installed"
    (root / "/srv/qemu").mkdir(exist_ok=True)
    for word in [qemu, *host("ldd", qemu, capture_output=True).stdout.split()]:
        if word.startswith("/"):
            shutil.copy(word, root / "/srv/qemu")
    return ["/srv/qemu/ld-linux-x86-64.so.2", "--library-path", "/srv/qemu", "/srv/qemu/qemu-x86_64", "-cpu", cpu]


def disk_use(root: Root) -> float:
    """The MiB that the root uses, without apt's lists and downloads, and without the files that the test added."""
    left_out = ["/proc", "/sys", "/dev", "/var/lib/apt/lists", "/var/cache/apt", "/srv", "/usr/local/bin", STANDALONE]
    listed = root.run("du", "--summarize", "--block-size=1K", *(f"--exclude={path}" for path in left_out), "/")
    return int(listed.stdout.split()[0]) / 1024
