"""The kernel fuzzer on our PoCL, and that the fuzzer itself would notice a fault."""

import re
import shutil

import pytest

import machines
import shipped
import stacks
from roots import CHECKOUT, host, layer

SOURCE = CHECKOUT / "tests/fuzz/kernels"
FOLDER = "/srv/fuzzer"
# This seed's kernel is short, and contains the "^=" that fault_injector.c looks for.
FAULTY_SEED = 418


@layer(machines.builder, shipped.BUILT)
def our_pocl_with_python(root):
    root.apt_install("python3")
    root.add_tool()
    machines.add_real_bundle(root)
    root.tool("install", "pocl", "--yes")


def add_fuzzer(root):
    shutil.copytree(SOURCE, root / FOLDER)
    return root


@pytest.fixture
def root(machine):
    return add_fuzzer(machine(our_pocl_with_python))


def other_root(machine, stack, *packages):
    made = machine(stack)
    made.run("apt-get", "update")
    made.apt_install("python3", "gcc", "libc6-dev", *packages)
    return add_fuzzer(made)


def fuzz(root, *arguments, under=(), **options):
    return root.run(*under, f"{FOLDER}/fuzz.py", *arguments, cwd=FOLDER, **options)


def assert_all_right(root, seed, count, *arguments, **options):
    output = fuzz(root, "--seed", seed, "--count", count, *arguments, **options).stdout
    assert f"{count} kernels: {count} right" in output
    return output


def test_every_regression_kernel_is_right(root):
    count = len(list(SOURCE.glob("finds/*.cl")))
    assert f"{count} kernels: {count} right" in fuzz(root, "finds").stdout
    assert f"{count} kernels: {count} right" in fuzz(root, "finds", env={"POCL_SKIP_PASSES": "vector-costs"}).stdout


@pytest.mark.parametrize("seed, env", [(0, {}), (24, {"POCL_KERNELLIB_NAME": "avx2", "POCL_SKIP_PASSES": "vector-costs"})],
                         ids=["default", "avx2-no-cost-model"])
def test_a_few_seeds_are_right_and_reach_the_vectoriser(root, seed, env):
    output = assert_all_right(root, seed, 24, env={**env, "POCL_VECTORIZER_REMARKS": "1"})
    assert int(re.search(r"(\d+) had work-items vectorised", output)[1]) >= 8


def test_a_wrong_runtime_is_noticed_and_the_find_is_shrunk(root):
    root.run("cc", "-shared", "-fPIC", "fault_injector.c", "-o", "fault_injector.so", cwd=FOLDER)

    def fuzz_with_fault(fault, *arguments):
        return fuzz(root, *arguments, status=1, env={"LD_PRELOAD": f"{FOLDER}/fault_injector.so", "INJECTED_FAULT": fault}).stdout

    assert "0 right, 1 wrong" in fuzz_with_fault("wrong", "--seed", FAULTY_SEED, "--count", 1, "--finds", "found")
    find = f"found/wrong-{FAULTY_SEED}.cl"
    body = (root / FOLDER / find).read_text().partition("kernel void")[2]
    whole = fuzz(root, "--show", "--seed", FAULTY_SEED).stdout.partition("kernel void")[2]
    assert "^=" in body and body.count(";") <= 4 < whole.count(";"), body

    fuzz(root, find)
    for fault in ["wrong", "crash", "error"]:
        assert f"{find}: {fault}: " in fuzz_with_fault(fault, find)
    assert f"{find}: hang: " in fuzz_with_fault("hang", find, "--timeout", 1)


FENCE = "barrier(CLK_LOCAL_MEM_FENCE);"


def test_the_oracle_refuses_a_kernel_that_has_no_one_right_result(root):
    for body, reason in [
        ("out[0] = l;", "a data race"),
        ("if (l == 0) out[0] = get_group_id(0);", "a data race"),
        ("t[l] = 1; out[i] = t[0];", "a data race"),
        (f"out[i] = 1; {FENCE} t[l] = out[i ^ 1];", "a data race"),
        ("atomic_inc(out); t[l] = out[0];", "a data race"),
        (f"if (l > 0) {FENCE}", "a barrier that only some work-items reach"),
        ("if (l > 0) sub_group_barrier(1); // intel_reqd_sub_group_size(4)", "only some of its work-items"),
        ("out[i] = t[l];", "local memory is read before it is written"),
        ("out[i + 1] = 1;", "an access outside its buffer"),
        ("out[i] = 0x7fffffff + l;", "undefined arithmetic"),
    ]:
        root.write("/tmp/case.cl", "// global: 8\n// local: 4\n// buffer out: uint 8\nkernel void k(global uint* out) {\n"
                                   f"local uint t[4];\nint i = get_global_id(0), l = get_local_id(0);\n{body}\n}}\n")
        assert reason in fuzz(root, "/tmp/case.cl", status=2).stderr, body


def test_a_seed_gives_the_same_kernel_in_every_process_and_odd_ones_have_barriers():
    script = "import generator\nfor seed in range(300): print(generator.generate(seed).case().text(), end='\\0')"
    first, second = (host("/usr/bin/python3", "-B", "-c", script, cwd=SOURCE, env={"PYTHONHASHSEED": salt},
                          capture_output=True).stdout for salt in "12")
    assert first == second
    assert ["barrier(" in kernel for kernel in first.split("\0")[:-1]] == [False, True] * 150


@pytest.mark.parametrize("option, seed, left_out", [("--opencl-1", 1, "// early"), ("--no-half", 400_070, "(half)")])
def test_an_option_leaves_out_what_other_devices_need_not_run(option, seed, left_out):
    def show(*arguments):
        return host("/usr/bin/python3", "-B", "fuzz.py", "--show", "--seed", str(seed), *arguments, cwd=SOURCE,
                    capture_output=True).stdout

    assert left_out in show()
    assert "kernel void" in show(option) and left_out not in show(option)


@pytest.mark.full
@pytest.mark.parametrize("seed, count, env", [
    (100_000, 5000, {}), (200_000, 500, {"POCL_KERNELLIB_NAME": "sse2"}), (300_000, 500, {"POCL_WORK_GROUP_SPECIALIZATION": "0"}),
    (500_000, 2000, {"POCL_SKIP_PASSES": "vector-costs"}), (600_000, 2000, {"POCL_KERNELLIB_NAME": "avx2"}),
], ids=["default", "sse2", "any-local-size", "no-cost-model", "avx2"])
def test_a_long_run_is_right(root, seed, count, env):
    assert_all_right(root, seed, count, env=env, timeout=3 * 3600)


@pytest.mark.full
@pytest.mark.parametrize("stack, arguments", [(stacks.native, []), (stacks.pinned, []), (stacks.with_llvm_17, ["--no-half"])],
                         ids=["native", "pinned", "llvm17"])
def test_other_builds_are_right(machine, stack, arguments):
    root = other_root(machine, stack)
    fuzz(root, "finds")
    assert_all_right(root, 400_000, 500, *arguments)


@pytest.mark.full
def test_intels_runtime_agrees_with_the_oracle_or_else_oclgrind_does(machine):
    root = other_root(machine, stacks.conda_intel, "oclgrind")
    output = fuzz(root, "--count", 200, "--opencl-1", status=None).stdout
    assert int(re.search(r"200 kernels: (\d+) right", output)[1]) >= 195, output
    for seed in re.findall(r"^(\d+): ", output, re.M):
        assert "Oclgrind" in fuzz(root, "--seed", seed, "--count", 1, "--opencl-1", "--build-options=", under=["oclgrind"]).stdout


@pytest.mark.full
def test_oclgrind_agrees_with_the_oracle_and_finds_no_race(machine):
    # The kernels are not optimised, since Oclgrind takes a speculated load for a race.
    output = fuzz(other_root(machine, machines.builder, "oclgrind"), "--silent", "--opencl-1", "--count", 200,
                  "--build-options=-cl-opt-disable", under=["oclgrind", "--data-races", "--uniform-writes"]).stdout
    assert "Oclgrind" in output and "200 kernels: 200 right" in output
