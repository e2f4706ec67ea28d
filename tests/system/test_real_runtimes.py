"""conda-forge's PoCLs and Intel's runtime for real, beside ours and Debian's."""

import itertools
import re

import pytest

import built_runtimes
import channel
import machines
from doctor import expect_findings
from machines import CACHE, PREFIX, VENDORS
from roots import FIXTURES

pytestmark = [pytest.mark.full, channel.needs_micromamba]

VERSIONS = {"pocl@6.0": "PoCL 6.0", "pocl@7.1": "PoCL 7.1", "intel": "OpenCL 3.1 LINUX", "pocl@3.1": "PoCL 3.1+debian"}
CONDAS_PYTHON = "/srv/conda/bin/python"
SPIRV = """OpCapability Addresses
OpCapability Kernel
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %main "put_one"
%void = OpTypeVoid
%int = OpTypeInt 32 0
%one = OpConstant %int 1
%pointer = OpTypePointer CrossWorkgroup %int
%signature = OpTypeFunction %void %pointer
%main = OpFunction %void None %signature
%place = OpFunctionParameter %pointer
%start = OpLabel
OpStore %place %one
OpReturn
OpFunctionEnd
"""


@pytest.fixture
def root(machine):
    made = machine(built_runtimes.real_packages)
    made.write("/srv/program.py", (FIXTURES / "user_program.py").read_text())
    return made


def test_four_runtimes_together(root):
    machines.add_real_bundle(root)
    before = root.snapshot("/etc", "/srv/conda/etc"), root.packages()
    root.tool("install", "pocl@6.0", "pocl@7.1", "intel", "--conflict", "keep", "--accept-license", "--yes")
    assert len(root.run("user_program", "all", user="ordinary").stdout.splitlines()) == 4
    expect_findings(root)
    for name, version in VERSIONS.items():
        run = ["run", "--runtime", name, "--"]
        assert version in root.tool(*run, "clinfo", user="ordinary").stdout
        for program in [["user_program", "maths"], ["/usr/bin/python3", "/srv/program.py"], [CONDAS_PYTHON, "/srv/program.py"]]:
            (output,) = root.tool(*run, *program, user="ordinary").stdout.splitlines()
            assert version in output
    root.tool("link", "/srv/conda")
    assert len(root.run(CONDAS_PYTHON, "/srv/program.py", user="ordinary").stdout.splitlines()) == 3

    table = root.tool("bench", "--runtime", "all").stdout
    print(table)
    assert re.search(r"^Time, against the fastest( +\d+\.\d\d){4}$", table, re.M) and re.search(r"^Right answers( +\d of 8){4}$",
                                                                                                table, re.M)

    root.tool("uninstall", "pocl", "intel", "--purge", "--yes")
    assert (root.snapshot("/etc", "/srv/conda/etc"), root.packages()) == before
    assert not (root / PREFIX).exists() and not (root / CACHE).exists()


def test_every_pair_works_in_either_order_in_a_cxx_program(root):
    machines.add_real_bundle(root)
    root.tool("install", "pocl", "--yes")
    root.tool("install", "pocl@5.0", "pocl@6.0", "pocl@7.1", "intel", "--from", "conda-forge", "--accept-license", "--yes")
    store = root / PREFIX / "store"
    libraries = [f"/{file.relative_to(root.path)}" for pattern in ["lib/libpocl.so.2.*", "lib/libpocl-*.so", "lib/*/libintelocl.so"]
                 for file in store.glob(f"*/{pattern}")]
    assert len(libraries) == 5
    for name in "ab":
        root.write(f"/srv/pair/{name}.icd", "")
    for pair in itertools.permutations([*libraries, "libpocl.so.2"], 2):
        for name, library in zip("ab", pair):
            root.write(f"/srv/pair/{name}.icd", library + "\n")
        output = root.run("user_program", "all", env={"OCL_ICD_VENDORS": "/srv/pair", "LD_PRELOAD": "libstdc++.so.6"}).stdout
        assert len(set(output.splitlines())) == 2, pair


def test_its_cached_kernels_do_not_break_a_conda_environments_own_pocl(root):
    root.tool("install", "pocl@7.1", "--from", "conda-forge", "--yes")
    channel.create_environment(root / "/srv/theirs", "pocl-cpu=7.1", inside="/srv/theirs")
    for variables in [{}, {"OCL_ICD_VENDORS": "/srv/theirs/etc/OpenCL/vendors"}, {}]:
        assert "PoCL 7.1" in root.run("user_program", env=variables).stdout


def test_another_copy_of_intels_runtime_is_a_conflict_that_cannot_be_kept(root):
    channel.create_environment(root / "/srv/theirs", "intel-opencl-rt", inside="/srv/theirs")
    root.write(f"{VENDORS}/intel64.icd", "/srv/theirs/lib/intel-ocl-cpu/libintelocl.so\n")
    install = ["install", "intel", "--accept-license", "--yes"]
    assert "cannot work beside" in root.tool(*install, "--conflict", "keep", "--dry-run", status=1).stderr
    assert f"Set {VENDORS}/intel64.icd aside" in root.tool(*install).stderr
    root.tool("verify", "--runtime", "intel64")
    assert "does not let it be passed on" in root.tool("export", "intel", "-o", "/srv/intel.tar.zst", status=1).stderr


def test_spirv_and_a_bundle_of_the_newest_pocl(root):
    root.write("/srv/k.spvasm", SPIRV)
    root.run("spirv-as", "--target-env", "spv1.0", "/srv/k.spvasm", "-o", "/srv/k.spv")
    root.tool("install", "pocl@7.1", "--from", "conda-forge", "--yes")
    root.tool("export", "pocl", "-o", "/srv/pocl.tar.zst")
    root.tool("uninstall", "pocl", "--yes")
    assert "this one does: --runtime pocl@7.1" in root.tool("compile", "/srv/k.spv", status=1).stderr
    root.tool("install", "intel", "--accept-license", "--yes")
    for options in [[], ["--runtime", "pocl@7.1"]]:
        assert root.tool("compile", "/srv/k.spv", "--json", *options).json["kernels"] == ["put_one"]

    root.tool("uninstall", "pocl", "intel", "--purge", "--yes")
    root.tool("import", "/srv/pocl.tar.zst", "--user", user="ordinary")
    assert root.tool("compile", "/srv/k.spv", "--json", user="ordinary").json["kernels"] == ["put_one"]

    root.run("/usr/bin/python3", "-m", "venv", "--system-site-packages", "--without-pip", "/home/ordinary/venv", user="ordinary")
    root.tool("link", "/home/ordinary/venv", user="ordinary")
    assert "PoCL 7.1" in root.run("/home/ordinary/venv/bin/python", "/srv/program.py", user="ordinary").stdout


def test_doctor_sees_a_variable_that_python_sets(root):
    script = "import os; os.environ['OCL_ICD_VENDORS'] = '/srv/nowhere'; import pyopencl; pyopencl.get_platforms()"
    report = root.tool("doctor", "--json", "--", "/usr/bin/python3", "-c", script, status=1).json
    assert (report["findings"][0]["id"], report["findings"][0]["culprit"]) == ("program-variable", "OCL_ICD_VENDORS")
