"""Builds the C programs of tests/fixtures, and runs kernels in a root through kernel_runner.c or launch_once.c."""

import array
import re
import shutil
from collections.abc import Iterable, Sequence
from typing import Any

import machines
from roots import FIXTURES, Result, Root, layer

FOLDER = "/srv/kernels"
PROGRAMS = ["kernel_runner", "launch_once", "host_program", "busy_queues", "early_releases", "event_model", "event_rules",
            "process_life"]
HEADERS = [FIXTURES / "first_device.h", FIXTURES / "checks.h"]
SOURCES = [*HEADERS, *(FIXTURES / f"{program}.c" for program in PROGRAMS)]


@layer(machines.builder, SOURCES)
def compiled(root: Root) -> None:
    for file in SOURCES:
        shutil.copy(file, root / "/tmp")
    for program in PROGRAMS:
        root.run("cc", f"/tmp/{program}.c", "-o", f"/usr/local/bin/{program}", "-lOpenCL")


def add_program(root: Root, program: str) -> None:
    shutil.copy(compiled.folders()[0] / "usr/local/bin" / program, root / "/usr/local/bin")


def cases_of(program: str) -> list[str]:
    """The names of the cases that a program lists with the CASE macro of checks.h."""
    cases = re.findall(r"\bCASE\((\w+)\)", (FIXTURES / f"{program}.c").read_text())
    assert cases
    return cases


def run(root: Root, source: str, a: Iterable[float], b: Iterable[float], rounds: int = 1, options: str = "",
        variant: str | None = None) -> dict[str, float]:
    """Runs every kernel of `source`, and returns the least seconds of each. `variant` picks a portable build's kernel library."""
    add_program(root, "kernel_runner")
    root.write(f"{FOLDER}/source.cl", source)
    root.write(f"{FOLDER}/input", array.array("f", [*a, *b]).tobytes())
    printed = root.run("kernel_runner", "source.cl", "input", str(rounds), options, cwd=FOLDER,
                       env={"POCL_KERNELLIB_NAME": variant}).stdout
    return {name: float(seconds) for name, seconds in map(str.split, printed.splitlines())}


def output(root: Root, kernel: str) -> "array.array[float]":
    return array.array("f", (root / f"{FOLDER}/{kernel}").read_bytes())


def launch(root: Root, source: str, size: Sequence[int], local: Sequence[int] = (0,), offset: Sequence[int] = (0,),
           options: str = "", under: Sequence[str] = (), **run_options: Any) -> tuple[Result, list[int]]:
    """Launches `k` once. Returns the finished process, and the ints in `out`. A local size of 0 leaves it to the runtime."""
    add_program(root, "launch_once")
    root.write(f"{FOLDER}/source.cl", source)
    root.write(f"{FOLDER}/out", b"")
    shapes = [",".join(map(str, numbers)) for numbers in [size, local, offset]]
    finished = root.run(*under, "launch_once", "source.cl", "out", *shapes, options, cwd=FOLDER, timeout=120, **run_options)
    return finished, list(array.array("i", (root / f"{FOLDER}/out").read_bytes()))
