"""Builds of our PoCL that the installer does not make: with sanitizers, and with upstream's own tests."""

import re

import pytest

import kernel_runner
import machines
import stacks
from roots import FIXTURES, layer

pytestmark = pytest.mark.full
BUILD = "/srv/pocl/build"


def build(root, *switches):
    checkout = machines.copy_checkout(root)
    root.run("cmake", "-S", "/srv/pocl", "-B", BUILD, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_C_COMPILER=clang-19",
             "-DCMAKE_CXX_COMPILER=clang++-19", "-DWITH_LLVM_CONFIG=/usr/bin/llvm-config-19", "-DENABLE_ICD=ON",
             "-DENABLE_LOADABLE_DRIVERS=OFF", "-DENABLE_EXAMPLES=OFF", "-DENABLE_POCLCC=OFF", "-DCLBOOTSTRAP_PATCHED=ON",
             "-DCLBOOTSTRAP_ID=tests", f"-DCMAKE_PROJECT_pocl_INCLUDE={checkout}/pocl/cmake/tune.cmake", *switches)
    root.run("ninja", "-C", BUILD, "install")
    root.write(f"{machines.VENDORS}/pocl.icd", (root / "/usr/local/etc/OpenCL/vendors/pocl.icd").read_bytes())


def build_with_sanitizer(root, name):
    # The test program links the sanitizer's run-time library, so PoCL may leave its symbols undefined.
    build(root, "-DENABLE_TESTS=OFF", *(f"-DCMAKE_{language}_{setting}" for language in ["C", "CXX"]
                                        for setting in [f"FLAGS=-g1 -fsanitize={name}", "STANDARD_LIBRARIES=-Wl,-z,undefs"]))


@layer(stacks.patched_source, stacks.RECIPE)
def with_thread_sanitizer(root):
    build_with_sanitizer(root, "thread")


@layer(stacks.patched_source, stacks.RECIPE)
def with_address_sanitizer(root):
    build_with_sanitizer(root, "address")


@pytest.mark.parametrize("name, stack", [("thread", with_thread_sanitizer), ("address", with_address_sanitizer)], ids=["thread", "address"])
def test_a_sanitizer_finds_nothing_in_the_events_and_queues(machine, name, stack):
    root = machine(stack)
    for file in kernel_runner.SOURCES:
        root.write(f"/tmp/{file.name}", file.read_bytes())
    # LLVM's headers poison memory under ASan, but its libraries are built without ASan and would never unpoison it.
    env = {"ASAN_OPTIONS": "allow_user_poisoning=0:detect_leaks=0", "TSAN_OPTIONS": "halt_on_error=1"}
    runs = {"event_model": [[seed, 1500] for seed in range(20)],
            **{program: [[case] for case in kernel_runner.cases_of(program)] for program in ["event_rules", "early_releases"]}}
    for program, argument_lists in runs.items():
        root.run("clang-19", "-g", "-O1", "-w", f"-fsanitize={name}", "-fsanitize-link-c++-runtime", f"/tmp/{program}.c",
                 "-o", f"/tmp/{program}", "-lOpenCL", "-lstdc++")
        for arguments in argument_lists:
            root.run("setarch", "--addr-no-randomize", f"/tmp/{program}", *arguments, env=env, timeout=600)


@layer(stacks.patched_source, stacks.RECIPE)
def with_upstreams_tests(root):
    build(root, "-DENABLE_TESTS=ON")


def test_upstreams_own_tests_pass(machine):
    output = machine(with_upstreams_tests).run("ctest", "--test-dir", BUILD, "--parallel", 2, "--timeout", 300,
                                               "--label-exclude", "cpu_fail",
                                               "--output-on-failure", status=None).stdout
    print(output)
    reasons = dict(line.split(maxsplit=1) for line in (FIXTURES / "upstream_failures.txt").read_text().splitlines() if line[:1].isalpha())
    assert int(re.search(r"tests failed out of (\d+)", output)[1]) > 100
    assert set(re.findall(r"^\s+\d+ - (\S+) \((?!Skipped|Disabled)", output, re.M)) == set(reasons)
