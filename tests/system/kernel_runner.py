"""Runs a file of kernels in a root, through fixtures/kernel_runner.c."""

import array
import shutil

import machines
from roots import FIXTURES, layer

FOLDER = "/srv/kernels"
SOURCES = [FIXTURES / "kernel_runner.c", FIXTURES / "first_device.h"]


@layer(machines.builder, SOURCES)
def compiled(root):
    for file in SOURCES:
        shutil.copy(file, root / "/tmp")
    root.run("cc", "/tmp/kernel_runner.c", "-o", "/usr/local/bin/kernel_runner", "-lOpenCL")


def run(root, source, a, b, rounds=1, options="", variant=None):
    """Each kernel's least time in seconds. `variant` picks a portable build's kernel library."""
    shutil.copy(compiled.folders()[0] / "usr/local/bin/kernel_runner", root / "/usr/local/bin")
    root.write(f"{FOLDER}/source.cl", source)
    root.write(f"{FOLDER}/input", array.array("f", [*a, *b]).tobytes())
    said = root.run("kernel_runner", "source.cl", "input", str(rounds), options, cwd=FOLDER,
                    env={"POCL_KERNELLIB_NAME": variant}).stdout
    return {name: float(seconds) for name, seconds in map(str.split, said.splitlines())}


def output(root, kernel):
    return array.array("f", (root / f"{FOLDER}/{kernel}").read_bytes())
