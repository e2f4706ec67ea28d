"""Our PoCL inside another program's process: signals, fork, exit, traps, link errors, and the versions of extensions."""

import re

import pytest

import kernel_runner
import machines
import sdk
from roots import host


@pytest.fixture
def root():
    with machines.our_pocl.root() as made:
        kernel_runner.add_program(made, "host_program")
        yield made


@pytest.mark.parametrize("case", ["handlers", "sigwait", "sigchld", "float-traps", "lone-groups", "fork-after-listing",
                                  "fork-after-use", "fork-during-a-command"])
def test_the_program_keeps_its_signals_and_modes_and_may_fork(root, case):
    root.run("host_program", case, timeout=60)


def test_the_process_neither_crashes_nor_hangs_nor_leaks(root):
    kernel_runner.add_program(root, "process_life")
    for case in kernel_runner.cases_of("process_life"):
        root.run("process_life", case, timeout=120)


@pytest.mark.parametrize("options", ["-w", "-w -cl-opt-disable"])
def test_a_division_that_would_trap_gives_a_value_and_affects_no_other(root, options):
    lines = ["int d = in[g] % 5 - 2, x = in[g] - 37, least = INT_MIN + n - 5; volatile long any = 0; out += 8 * g;"]
    for kind in ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"]:
        lines.append(f"any = ({kind})x / ({kind})d; any = ({kind})x % ({kind})d; any = (({kind}4)(x) / ({kind}4)(1, d, 0, -1)).y;")
    lines += ["any = least / d; any = least % d; any = (LONG_MIN + n - 5) / d; any = x / 0; any = x / (n - 5);",
              "int q = x / d, r = x % d; uint u = (uint)x / d, v = (uint)x % d; int4 w = (int4)(x) / (int4)(d, 0, -1, 7);",
              "if (d) { out[0] = q; out[1] = r; out[2] = u; out[3] = v; out[4] = w.x; } out[5] = w.z; out[6] = w.w; out[7] = x / -1;"]
    source = f"kernel void k(global int* out, global int* in, int n) {{ int g = get_global_id(0); {' '.join(lines)} }}"

    def wanted(x, d):
        signed = [int(x / d), x - int(x / d) * d, *divmod(x % 2**32, d % 2**32), int(x / d)] if d else [0] * 5
        return [value % 2**32 for value in [*signed, -x, int(x / 7), -x]]

    _, out = kernel_runner.launch(root, source, (128,), (64,), options=options)
    assert [value % 2**32 for value in out[:1024]] == [value for g in range(128) for value in wanted(g - 37, g % 5 - 2)]


@pytest.mark.parametrize("sources", [["int gone(int); kernel void k(global int* o) { *o = gone(1); }"],
                                     ["extern constant int gone; kernel void k(global int* o) { *o = gone; }"],
                                     ["int gone(void) { return 1; }", "int gone(void) { return 2; } kernel void k(void) {}"]],
                         ids=["function", "variable", "defined-twice"])
def test_a_failed_link_gives_a_program_whose_log_names_the_symbol(root, sources):
    assert "gone" in root.run("host_program", "link", *sources).stdout


def test_each_extension_is_of_the_version_that_the_sdks_headers_call(root):
    bundle = sdk.sdk_built.folders()[0] / sdk.BUNDLE.lstrip("/")
    headers = host("tar", "-xOf", bundle, "--wildcards", "*include/CL/*.h", capture_output=True).stdout
    declared = {name.lower(): version for name, *version in
                re.findall(r"(CL_\w+)_EXTENSION_VERSION CL_MAKE_VERSION\((\d+), (\d+), (\d+)\)", headers) if version != ["0"] * 3}
    offered = [line.split() for line in root.run("host_program", "extensions").stdout.splitlines()]
    pairs = {name: (version, declared[name]) for name, *version in offered if name in declared}
    assert {"cl_khr_subgroups", "cl_khr_command_buffer", "cl_ext_buffer_device_address"} <= set(pairs)
    # A draft, below 1.0, may change anything from one version to the next.
    assert [name for name, (ours, theirs) in pairs.items() if ours != theirs and "0" in [ours[0], theirs[0]]] == []
