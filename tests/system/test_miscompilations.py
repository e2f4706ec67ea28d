"""Our PoCL gives right results for kernels that upstream's miscompiles or cannot run."""

import pytest

import kernel_runner
import machines
import stacks
from miscompiled_kernels import CASES, Case, private_array, read_from_private_array

OUT_OF_RESOURCES = "clEnqueueNDRangeKernel gave -5"


@pytest.fixture(params=[pytest.param(machines.our_pocl, id="llvm19"),
                        pytest.param(stacks.native, id="native", marks=pytest.mark.full),
                        pytest.param(machines.first_install, id="host", marks=pytest.mark.full),
                        pytest.param(stacks.with_llvm_17, id="llvm17", marks=pytest.mark.full),
                        pytest.param(stacks.with_llvm_21, id="llvm21", marks=pytest.mark.full)])
def root(machine, request):
    return machine(request.param)


def launch(root, case, options="", **run_options):
    return kernel_runner.launch(root, case.source, case.size, case.local, case.offset, f"{case.options} {options}",
                                **run_options)


def is_right(root, case, **run_options):
    finished, out = launch(root, case, status=None, **run_options)
    return finished.returncode == 0 and out[:len(case.wanted)] == case.wanted


@pytest.mark.parametrize("options, env", [
    pytest.param("", {}, id="default"),
    pytest.param("-g", {"POCL_WORK_GROUP_SPECIALIZATION": "0", "POCL_KERNELLIB_NAME": "sse2"}, id="any-size-sse2-debug"),
    pytest.param("-cl-opt-disable", {}, id="unoptimised", marks=pytest.mark.full),
    pytest.param("", {"POCL_SKIP_PASSES": "uniform-barriers"}, id="no-uniform-barriers", marks=pytest.mark.full),
    pytest.param("", {"POCL_DEVICES": "basic"}, id="one-thread", marks=pytest.mark.full),
])
def test_each_kernel_that_upstream_miscompiles_is_right(root, options, env):
    env = {**env, "POCL_LLVM_VERIFY": "1"}
    assert [name for name, case in CASES.items() if not is_right(root, case, options=options, env=env)] == []


@pytest.mark.parametrize("switch, name", [("copy-struct-arguments", "struct argument, changed"),
                                          ("protect-shared-memory", "a restrict pointer across a barrier")])
def test_a_skipped_pass_is_part_of_the_kernel_caches_key(machine, switch, name):
    """This uses only one LLVM, because another might get these kernels right even without the pass."""
    root = machine(machines.our_pocl)
    assert is_right(root, CASES[name])
    assert not is_right(root, CASES[name], env={"POCL_SKIP_PASSES": switch})
    assert is_right(root, CASES[name])


def test_loops_that_wait_are_not_vectorised(root):
    def vectorised(body):
        finished, _ = launch(root, Case(body, [], options="-cl-std=CL3.0"), env={"POCL_VECTORIZER_REMARKS": "1"})
        return "work-items vectorised" in finished.stderr

    assert vectorised("out[g] = in[g] * n;")
    assert not vectorised("while (((volatile global int*)in)[g] < 0) {} out[g] = n;")
    assert not vectorised("while (atomic_xchg(out, 1)) {} out[1] += in[g] * n; atomic_xchg(out, 0);")


def test_a_work_group_shrinks_to_fit_its_private_memory_or_is_refused(root):
    # A MiB for each work-item, of which little is touched.
    body = "int a[1 << 18]; a[in[g]] = g; BARRIER out[g] = a[g] + (get_local_size(0) << 16);"
    _, out = launch(root, Case(body, [], size=(8192,), local=(0,)))
    assert out == [g + (256 << 16) for g in range(8192)]
    assert OUT_OF_RESOURCES in launch(root, Case(body, [], local=(512,)), status=1)[0].stderr
    assert OUT_OF_RESOURCES in launch(root, Case(private_array(1 << 29), []), status=1)[0].stderr


@pytest.mark.parametrize("device", ["pthread", "basic"])
def test_a_small_stack_is_no_obstacle_and_lack_of_memory_is_an_error(root, device):
    env = {"POCL_DEVICES": device, "POCL_CPU_MAX_CU_COUNT": "1"}
    case = Case(private_array(1 << 19), read_from_private_array(1 << 19, 4), size=(4,), local=(4,))
    assert is_right(root, case, env=env, under=["prlimit", f"--stack={1 << 20}"])

    large = Case("int a[60 << 20]; a[in[g]] = g; out[g] = a[g];", list(range(4)), size=(4,), local=(4,))
    assert is_right(root, large, env=env)
    finished, _ = launch(root, large, status=1, env=env, under=["prlimit", f"--data={200 << 20}"])
    assert "needs 240 MiB of private memory" in finished.stderr and "clWaitForEvents gave -14" in finished.stderr


FORMATS = {"uchar": "hhu", "short": "hd", "int": "hld", "ulong": "lu", "float": "hlg", "double": "lg"}


@pytest.mark.parametrize("variant", [None, "sse2"])
def test_printf_gets_its_arguments(root, variant):
    lines = {'printf("%.12f\\n", 0.1);': "0.100000000000", "show(s, (long16)7);": "3 7"}
    for kind, form in FORMATS.items():
        for width in [2, 3, 4, 8, 16]:
            values = ",".join(map(str, range(1, width + 1)))
            lines[f'printf("{kind} %v{width}{form} %d\\n", ({kind}{width})({values}), 77);'] = f"{kind} {values} 77"
    helper = ('typedef struct { int a[64]; } S;'
              '__attribute__((noinline)) void show(S s, long16 v) { printf("%d %ld\\n", s.a[s.a[0]], v.sf); }')
    case = Case("S s = {{n - 3, 2, 3}};" + "\n".join(lines), [], helper, size=(1,), local=(1,))
    for options in ["-w", "-w -cl-opt-disable"]:
        assert launch(root, case, options, env={"POCL_KERNELLIB_NAME": variant})[0].stdout.splitlines() == list(lines.values())


@pytest.mark.parametrize("version", ["1.1", "1.2", "3.0"])
def test_every_version_of_opencl_c_has_the_image_functions(root, version):
    root.write("/tmp/images.cl", """kernel void k(read_only image2d_t from, write_only image2d_t to, sampler_t sampler) {
        write_imagef(to, get_image_dim(from) - 1, read_imagef(from, sampler, (int2)0)); }""")
    assert root.tool("compile", "/tmp/images.cl", f"--options=-cl-std=CL{version}", "--json").json["kernels"] == ["k"]
