"""Our PoCL's queues, events and command buffers, as programs use them."""

import shutil

import pytest

import kernel_runner
import machines
import sdk
from roots import FIXTURES, host

# glibc then overwrites all that is freed.
POISON_FREED_MEMORY = {"MALLOC_PERTURB_": "165", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}


@pytest.fixture
def root():
    with machines.our_pocl.root() as made:
        yield made


def run_cases(root, program):
    """What each of the program's cases printed."""
    return {case: root.run(program, case, env=POISON_FREED_MEMORY, timeout=120).stdout for case in kernel_runner.cases_of(program)}


def test_an_object_lives_while_another_needs_it(root):
    kernel_runner.add_program(root, "early_releases")
    run_cases(root, "early_releases")


def test_each_command_and_call_waits_for_what_it_should_and_no_more(root):
    kernel_runner.add_program(root, "event_rules")
    run_cases(root, "event_rules")


@pytest.mark.parametrize("seeds", [8, pytest.param(300, marks=pytest.mark.full)])
def test_random_commands_from_several_threads_keep_opencls_rules(root, seeds):
    kernel_runner.add_program(root, "event_model")
    for seed in range(seeds):
        output = root.run("event_model", seed, 1500, env=POISON_FREED_MEMORY, timeout=120).stdout
        assert not output.startswith("0 failed"), "the model should reach the paths of failure"


@pytest.mark.parametrize("units, under, parts", [(1, [], 0), (2, [], 0), (7, [], 3), (7, ["prlimit", f"--as={1 << 30}"], 3)])
def test_busy_queues_run_each_work_group_once_and_in_order(root, units, under, parts):
    kernel_runner.add_program(root, "busy_queues")
    env = {"POCL_CPU_MAX_CU_COUNT": str(units), "MALLOC_ARENA_MAX": "2"}
    assert root.run(*under, "busy_queues", "300", env=env, timeout=120).stdout == f"{parts} sub-devices\n"


def test_command_buffers_work_as_the_sdks_headers_define_them(root):
    with machines.builder.root() as builder:
        host("tar", "-xf", sdk.sdk_built.folders()[0] / sdk.BUNDLE.lstrip("/"), "-C", builder / "/tmp")
        (header,) = (builder / "/tmp").rglob("include/CL/cl_ext.h")
        shutil.copytree(header.parent, builder / "/srv/include/CL")
        for file in [*kernel_runner.HEADERS, FIXTURES / "command_buffers.c"]:
            shutil.copy(file, builder / "/srv")
        builder.run("cc", "-I/srv/include", "/srv/command_buffers.c", "-o", "/srv/command_buffers", "-lOpenCL")
        shutil.copy(builder / "/srv/command_buffers", root / "/usr/local/bin")
    assert run_cases(root, "command_buffers")["printing"].split() == ["1", "2", "1", "2"]
