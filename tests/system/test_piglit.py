"""piglit's OpenCL programs, from Debian's package, on the patched PoCL."""

import collections
import json

import pytest

import machines
from roots import layer


@layer(machines.bare)
def with_piglit(root):
    root.apt_install("ocl-icd-libopencl1", "libegl1")
    root.run("sh", "-c", "cd /tmp && apt-get download piglit && dpkg --extract piglit_*.deb / && rm piglit_*.deb")


@pytest.mark.full
def test_no_program_fails(machine):
    root = machine(with_piglit)
    machines.add_real_bundle(root)
    root.tool("install", "pocl", "--yes")
    (piglit,) = (root / "/usr/lib").glob("*/piglit")
    outcomes = collections.defaultdict(list)
    for program in sorted((piglit / "tests/cl/program/execute").rglob("*")):
        if program.suffix in [".cl", ".program_test"]:
            inside = [f"/{path.relative_to(root.path)}" for path in [piglit / "bin/cl-program-tester", program]]
            said = root.run(*inside, status=None).stdout.splitlines()
            results = [json.loads(line.removeprefix("PIGLIT:")).get("result") for line in said if line.startswith("PIGLIT:")]
            outcomes[results[-1] if results else "crash"].append(program.name)
    print({outcome: len(names) for outcome, names in outcomes.items()})
    assert len(outcomes.pop("pass")) >= 80
    # These need other hardware or extensions, and skip on an unpatched PoCL too.
    assert len(outcomes.pop("skip", [])) <= 6
    assert not outcomes
