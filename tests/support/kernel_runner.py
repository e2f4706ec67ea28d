"""Runs a file of kernels in a root, through fixtures/kernel_runner.c or fixtures/launch_once.c."""

import array
import re
import shutil

import machines
from roots import FIXTURES, layer

FOLDER = "/srv/kernels"
PROGRAMS = ["kernel_runner", "launch_once", "host_program", "busy_queues", "early_releases", "event_model", "event_rules",
            "process_life"]
HEADERS = [FIXTURES / "first_device.h", FIXTURES / "checks.h"]
SOURCES = [*HEADERS, *(FIXTURES / f"{program}.c" for program in PROGRAMS)]


@layer(machines.builder, SOURCES)
def compiled(root):
    for file in SOURCES:
        shutil.copy(file, root / "/tmp")
    for program in PROGRAMS:
        root.run("cc", f"/tmp/{program}.c", "-o", f"/usr/local/bin/{program}", "-lOpenCL")


def add_program(root, program):
    shutil.copy(compiled.folders()[0] / "usr/local/bin" / program, root / "/usr/local/bin")


def cases_of(program):
    cases = re.findall(r"\bCASE\((\w+)\)", (FIXTURES / f"{program}.c").read_text())
    assert cases
    return cases


def run(root, source, a, b, rounds=1, options="", variant=None):
    """Each kernel's least time in seconds. `variant` picks a portable build's kernel library."""
    add_program(root, "kernel_runner")
    root.write(f"{FOLDER}/source.cl", source)
    root.write(f"{FOLDER}/input", array.array("f", [*a, *b]).tobytes())
    said = root.run("kernel_runner", "source.cl", "input", str(rounds), options, cwd=FOLDER,
                    env={"POCL_KERNELLIB_NAME": variant}).stdout
    return {name: float(seconds) for name, seconds in map(str.split, said.splitlines())}


def output(root, kernel):
    return array.array("f", (root / f"{FOLDER}/{kernel}").read_bytes())


def launch(root, source, size, local=(0,), offset=(0,), options="", under=(), **run_options):
    """The finished process, and the ints that the kernel left in `out`. A local size of 0 is the runtime's choice."""
    add_program(root, "launch_once")
    root.write(f"{FOLDER}/source.cl", source)
    root.write(f"{FOLDER}/out", b"")
    shapes = [",".join(map(str, numbers)) for numbers in [size, local, offset]]
    finished = root.run(*under, "launch_once", "source.cl", "out", *shapes, options, cwd=FOLDER, timeout=120, **run_options)
    return finished, list(array.array("i", (root / f"{FOLDER}/out").read_bytes()))
