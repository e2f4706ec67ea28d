"""--sanitize, --debug and --profile of `run` and `env`. tests/runtime/ tests the checks themselves."""

import json
import signal
import time

import pytest

import kernel_runner
import machines
import tiny
from roots import finish

OVERRUN = "kernel void k(global int* out, global int* in, int n) { out[get_global_id(0)] = in[-1]; }"
LAUNCH = "launch_once /srv/k.cl /tmp/out 64 64 0 ''"


@pytest.fixture
def ours(machine):
    root = machine(machines.our_pocl)
    for program in ["launch_once", "host_program"]:
        kernel_runner.add_program(root, program)
    root.write("/srv/k.cl", OVERRUN)
    return root


def test_a_finding_fails_the_run_though_a_script_hides_it(ours):
    ours.tool("run", "--sanitize", "--", "user_program")
    output = ours.tool("run", "--sanitize", "--sanitize-log", "it's.json", "--", "sh", "-c", f"cd /; {LAUNCH}; {LAUNCH}; true",
                       cwd="/tmp", status=66)
    assert output.stderr.count("error: read of 4 bytes before the start of argument 'in'") == 2
    assert [json.loads(line)["count"] for line in (ours / "/tmp/it's.json").read_text().splitlines()] == [64, 64]
    ours.tool("run", "--sanitize", "--", "sh", "-c", f"{LAUNCH}; true", status=66)
    ours.tool("run", "--sanitize", "--", "sh", "-c", f"{LAUNCH}; exit 3", status=3)
    # The earlier lines in the log must not count as findings of this run.
    ours.tool("run", "--sanitize=Races, barriers", "--sanitize-log", "/tmp/it's.json", "--", "sh", "-c", LAUNCH)
    ours.run("sh", "-c", f'eval "$(clbootstrap env --sanitize=memory)" && {LAUNCH}', status=66)


def test_run_passes_on_a_signal_and_leaves_nothing(ours):
    before = ours.snapshot("/tmp")
    child = ours.start("clbootstrap", "run", "--sanitize", "--", "sleep", "60")
    while "sleep 60" not in ours.processes():
        time.sleep(0.01)
    child.send_signal(signal.SIGTERM)
    finish(child, 128 + signal.SIGTERM, timeout=30)
    assert ours.snapshot("/tmp") == before


def test_a_plain_binary_is_refused_under_the_sanitizer(ours):
    ours.run("host_program", "save-binary")
    assert "clCreateProgramWithBinary gave -42" in ours.tool("run", "--sanitize", "--", "host_program", "load-binary", status=1).stderr


def test_debug_and_profile_reach_the_runtime(ours):
    assert "work-items at a time" in ours.tool("run", "--profile", "--", "user_program").stderr
    assert ours.tool("run", "--debug", "--", "host_program", "limits").stdout.split()[0] == "1"


def test_wrong_usage_is_named(ours):
    for words, message in [(["--sanitize=memroy"], "takes memory, races"), (["--sanitize-log", "x"], "needs --sanitize"),
                           (["--profile", "--with-system"], "does not go with --with-system")]:
        assert message in ours.tool("run", *words, "--", "true", status=2).stderr
    assert "cannot be written" in ours.tool("run", "--sanitize", "--sanitize-log", "/none/x", "--", "true", status=1).stderr


def test_a_runtime_that_would_ignore_them_is_refused(root, ours):
    assert "no runtime of ours is installed" in root.tool("env", "--sanitize", status=1).stderr
    root.tool("install", "tiny")
    for option in ["--sanitize", "--debug", "--profile"]:
        assert f"{option} needs our build of PoCL 7.1, and Tiny 9.0" in root.tool("run", option, "--", "true", status=1).stderr
    tiny.add_driver(ours, "/usr/lib/libother.so", f"{machines.VENDORS}/other.icd")
    assert "is another" in ours.tool("run", "--sanitize", "--runtime", "other", "--", "true", status=1).stderr
    ours.tool("run", "--sanitize", "--runtime", "pocl", "--", "user_program")
