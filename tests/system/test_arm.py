"""Our PoCL for aarch64, cross-built and run under qemu. That shows neither its speed nor Arm's weaker order of memory."""

import json
import os
import re

import pytest

import kernel_runner
import machines
import stacks
from roots import CHECKOUT, TOOL_FOLDER, layer

pytestmark = pytest.mark.full
SYSROOT = "/srv/arm64"
SOURCE = "/src/clbootstrap"
PACKAGES = ["llvm-19-dev", "libclang-19-dev", "libclang-common-19-dev", "libstdc++-12-dev", "libzstd-dev", "zlib1g-dev", "libxml2-dev",
            "ocl-icd-opencl-dev", "libfmt-dev", "nlohmann-json3-dev", "python3-pytest"]
CROSS = ["--target=aarch64-linux-gnu", f"--sysroot={SYSROOT}", "-fuse-ld=lld", "-O1", "-w"]
SETTINGS = {"ARM_SYSROOT": SYSROOT, "OCL_ICD_VENDORS": f"{SYSROOT}/opt/pocl/lib/libpocl-cross.so"}
PYTHON = f"{SOURCE}/tests/arm/python"
HOURS = 3600
# gdb and perf would see only the emulator.
RUNTIME_TESTS = sorted(file.name for file in (CHECKOUT / "tests/runtime").glob("test_*.py") if file.name != "test_tools.py")
KINDS = re.findall(r'^ +\{"(\w+)", "', (CHECKOUT / "src/verify/conformance.cpp").read_text(), re.M)


@layer(stacks.patched_source)
def arm_packages(root):
    root.apt_install("qemu-user", "mmdebstrap", "llvm-spirv-15", "clang-15")
    root.run("mmdebstrap", "--quiet", "--variant=extract", "--mode=root", "--skip=check/qemu,setup/mknod", "--arch=arm64",
             '--aptopt=Acquire::Check-Valid-Until "false"', f"--include={','.join(PACKAGES)}", "bookworm", SYSROOT,
             f"deb {machines.debian_mirror()} bookworm main")
    for link in (root / SYSROOT).rglob("*"):
        if link.is_symlink() and (target := os.readlink(link)).startswith("/"):
            link.unlink()
            link.symlink_to(os.path.relpath(root / f"{SYSROOT}{target}", link.parent))


@layer(arm_packages, [*stacks.RECIPE, CHECKOUT / "tests/arm"])
def cross_built(root):
    checkout = machines.copy_checkout(root, "/tmp/cross")
    options = []
    for part in ["translator", "headers"]:
        (root / f"/srv/{part}").mkdir()
        root.run("tar", "-xf", f"{machines.CACHE}/sources/pocl/pocl-7.1-spirv-{part}.tar.gz", "-C", f"/srv/{part}", "--strip-components=1")
        options.append(f"-DCLBOOTSTRAP_SPIRV_{part.upper()}=/srv/{part}")
    root.run(f"{checkout}/tests/arm/cross-build", SYSROOT, "/srv/pocl", "/srv/pocl/build", *options)


@pytest.fixture
def root(machine):
    made = machine(cross_built)
    machines.copy_checkout(made, SOURCE)
    return made


def compile_c(root, source):
    root.run("clang-19", *CROSS, f"{SOURCE}/{source}", "-o", "/srv/program", "-lOpenCL", "-lm")


def run_program(root, *arguments):
    return root.run("qemu-aarch64", "-L", SYSROOT, "-cpu", "neoverse-n1", "/srv/program", *arguments, env=SETTINGS, timeout=HOURS).stdout


@pytest.mark.parametrize("page_size", [4096, 16384, 65536])
def test_the_known_answers_are_right(root, page_size):
    """qemu reports the page size to the program, and aligns and protects its mappings by it."""
    root.environment["QEMU_PAGESIZE"] = str(page_size)
    root.write("/srv/embedded_data.cpp", (TOOL_FOLDER / "embedded_data.cpp").read_bytes())
    sources = [*(CHECKOUT / "src/probe").glob("*.cpp"), CHECKOUT / "src/base/text.cpp"]
    root.write("/srv/probe.cpp", "".join(f'#include "{file.relative_to(CHECKOUT / "src")}"\n' for file in sorted(sources)))
    root.run("clang++-19", *CROSS, "-O0", "-std=c++20", "-DFMT_HEADER_ONLY", f"-I{SOURCE}/src", "/srv/probe.cpp", "/srv/embedded_data.cpp",
             "-o", "/srv/program", "-lOpenCL")
    events = [json.loads(line) for line in run_program(root, "answers", 0, 0, "all", *KINDS).splitlines()]
    assert [event["kind"] for event in events if "kind" in event and not event.get("unsupported")] == KINDS
    assert len(KINDS) > 15 and events[-1] == {"done": True}


@pytest.mark.parametrize("file", RUNTIME_TESTS)
def test_a_share_of_the_runtimes_tests_is_right(root, file):
    said = root.run(PYTHON, "-B", "-m", "pytest", f"--headers={SYSROOT}/opt/pocl/share/pocl/include", file,
                    cwd=f"{SOURCE}/tests/runtime", env=SETTINGS, timeout=HOURS).stdout
    assert " passed" in said and " skipped" not in said


@pytest.mark.parametrize("functions, last", [("common", "pow of half"), ("other", "trunc of half")])
def test_maths_functions_keep_opencls_bounds(root, functions, last):
    compile_c(root, "pocl/tests/check_maths.c")
    said = run_program(root, functions, 1, "", 1, 4)
    assert f"right {last}" in said and "WRONG" not in said


@pytest.mark.parametrize("program", ["event_rules", "early_releases", "process_life"])
def test_events_objects_and_the_process_live_as_they_should(root, program):
    compile_c(root, f"tests/fixtures/{program}.c")
    for case in kernel_runner.cases_of(program):
        # qemu has no PR_SET_MDWE.
        if case != "no_memory_may_become_executable":
            run_program(root, case)


def test_the_program_keeps_its_signals_and_modes_and_may_fork(root):
    """qemu 7.2 itself fails when a child of a program with threads starts one, so fork-after-use is left out."""
    compile_c(root, "tests/fixtures/host_program.c")
    for case in ["handlers", "sigwait", "sigchld", "float-traps", "lone-groups", "fork-after-listing", "fork-during-a-command"]:
        run_program(root, case)


def test_random_commands_from_several_threads_keep_opencls_rules(root):
    compile_c(root, "tests/fixtures/event_model.c")
    for seed in range(8):
        assert not run_program(root, seed, 1500).startswith("0 failed")


@pytest.mark.parametrize("seed, count, options, env", [
    (800_000, 600, [], {}), (810_000, 300, [], {"POCL_SKIP_PASSES": "vector-costs"}), (820_000, 100, ["--spirv"], {}),
], ids=["default", "at-any-cost", "spirv"])
def test_the_fuzzers_kernels_are_right(root, seed, count, options, env):
    said = root.run("python3", f"{SOURCE}/tests/fuzz/kernels/fuzz.py", "--python", PYTHON, "--timeout", 300, "--seed", seed, "--count", count,
                    *options, env={**SETTINGS, **env}, timeout=4 * HOURS).stdout
    assert f"{count} kernels: {count} right" in said
