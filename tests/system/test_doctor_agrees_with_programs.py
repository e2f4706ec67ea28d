"""`verify` and `doctor` say that OpenCL works only where this user's programs do."""

import os
import re

import pytest

import channel
import drivers
import machines
import tiny
from doctor import apply_fix, expect_findings
from drivers import CONDA, KHRONOS, LOADER, OLD_HWLOC, add_conda_stand_in, add_good_driver, add_library, add_program
from machines import VENDORS
from roots import FIXTURES


def all_fail(root, finding, program="user_program", **run_options):
    """Asserts that the program, `verify` and `doctor` all fail. Returns doctor's finding."""
    assert root.run(*program.split(), status=None, **run_options).returncode != 0
    assert "Every result is right" not in root.tool("verify", status=1, **run_options).stdout
    return expect_findings(root, errors=[finding], **run_options)[finding]


def register_in_order(root, *libraries):
    """Makes these the only drivers, in this order. Names do not decide a folder's order, so the files are filled as listed."""
    for file in (root / VENDORS).iterdir():
        file.unlink()
    for number in range(len(libraries)):
        root.write(f"{VENDORS}/{number}.icd", "")
    for name, library in zip(os.listdir(root / VENDORS), libraries):
        root.write(f"{VENDORS}/{name}", f"{library}\n")


@pytest.mark.parametrize("options, finding", [("ro", "cache-unwritable"), ("noexec", "cache-noexec")])
def test_a_home_folder_that_is_read_only_or_noexec(pocl_root, options, finding):
    pocl_root.mount_tmpfs("/home/ordinary", options)
    all_fail(pocl_root, finding, user="ordinary")


def test_a_home_that_is_too_small_for_kernels(pocl_root):
    pocl_root.mount_tmpfs("/home/ordinary", "size=64k")
    assert "too little for programs" in pocl_root.tool("verify", status=1, user="ordinary").stderr
    found = expect_findings(pocl_root, errors=["cache-unusable"], user="ordinary")["cache-unusable"]
    assert pocl_root.run("user_program", "maths", status=None, user="ordinary").returncode != 0
    apply_fix(pocl_root, found, program="user_program maths", user="ordinary")


def test_a_home_that_is_too_small_only_costs_ours_time(machine):
    root = machine(machines.builder)
    machines.add_real_bundle(root)
    root.tool("install", "pocl", "--yes")
    for size in "16k", "64k":
        root.mount_tmpfs("/home/ordinary", f"size={size}")
        verified = root.tool("verify", user="ordinary")
        assert "the kernel cache /home/ordinary/.cache/pocl/kcache" in verified.stderr and "again on every run" in verified.stderr
        found = expect_findings(root, warnings=["cache-full"], user="ordinary")["cache-full"]
        root.run("user_program", "maths", user="ordinary")
    apply_fix(root, found, program="user_program maths", user="ordinary")


@pytest.mark.parametrize("pattern", ["*.so", pytest.param("program.bc", marks=pytest.mark.full)])
def test_a_cached_kernel_that_is_cut_short(pocl_root, pattern):
    pocl_root.run("user_program")
    (file,) = (pocl_root / "/root/.cache/pocl").rglob(pattern)
    os.truncate(file, 2000)
    found = all_fail(pocl_root, "cache-damaged")
    assert found["culprit"].endswith(file.name)
    apply_fix(pocl_root, found)


def test_an_active_environment_with_its_own_loader(root):
    add_good_driver(root)
    run_options = {"env": add_conda_stand_in(root)}
    expect_findings(root)
    found = all_fail(root, "environment-loader", "/cl/program", **run_options)
    assert "/cl/vendors" in found["message"]
    apply_fix(root, found, program="/cl/program", **run_options)


def test_root_does_not_run_another_users_loader(root):
    add_good_driver(root)
    run_options = {"env": add_conda_stand_in(root)}
    root.run("chown", "-R", "ordinary", "/cl")
    assert "environment-not-examined" in expect_findings(root, **run_options)
    expect_findings(root, errors=["environment-loader"], user="ordinary", **run_options)


@pytest.mark.full
def test_condas_pyopencl(machine):
    root = machine(drivers.with_conda_loader)
    root.write("/srv/program.py", (FIXTURES / "user_program.py").read_text())
    run_options = {"env": {"CONDA_PREFIX": CONDA}}
    program = f"{CONDA}/bin/python /srv/program.py"
    apply_fix(root, all_fail(root, "environment-loader", program, **run_options), program=program, **run_options)
    report = root.tool("doctor", "--json", "--", *program.split(), status=1).json
    assert report["program"]["vendors_dir"] == f"{CONDA}/etc/OpenCL/vendors" and "RPATH" in report["program"]["loader_found_by"]
    apply_fix(root, report["findings"][0], program=program)


def test_a_clashing_library_from_an_environment_module(root):
    """A quick stand-in for test_hwloc_1_beside_debians_pocl."""
    add_good_driver(root, fault="crash-if-loaded:libhwloc.so.5")
    add_library(root, "/srv/mpi/libhwloc.so.5")
    add_program(root, "/srv/mpi/program", "/srv/mpi/libhwloc.so.5")
    found = all_fail(root, "library-clash", "/srv/mpi/program", env={"LD_LIBRARY_PATH": "/srv/mpi"})
    assert found["culprit"] == "/srv/mpi/libhwloc.so.5"


@pytest.mark.full
def test_hwloc_1_beside_debians_pocl(machine):
    root = machine(drivers.with_old_hwloc)
    machines.add_real_bundle(root)
    run_options = {"env": {"LD_LIBRARY_PATH": f"{OLD_HWLOC}/module"}}
    found = all_fail(root, "library-clash", "mpi_program", **run_options)
    assert "libhwloc.so.15" in found["message"]
    assert root.tool("doctor", "--json", "--", "mpi_program", status=1).json["findings"][0]["culprit"].endswith("libhwloc.so.5")
    apply_fix(root, found, program="mpi_program", **run_options)


def test_the_probe_brings_no_cxx_library_into_a_runtimes_process(root):
    """A quick stand-in for Intel's runtime: a driver whose libstdc++ has a function that the host's lacks."""
    add_library(root, "/srv/new/libstdc++.so.6", "int newer(void) { return 1; }")
    add_good_driver(root)
    root.write("/tmp/needs.c", "int newer(void); int (*used)(void) = newer;")
    root.run("cc", "-shared", "-fPIC", "/tmp/tiny.c", "/tmp/needs.c", "/srv/new/libstdc++.so.6", "-Wl,-rpath,/srv/new",
             "-o", "/usr/lib/libgood.so")
    root.run("user_program")
    root.tool("verify")
    expect_findings(root)


@pytest.mark.full
def test_conda_forges_intel_runtime_named_by_a_variable(root):
    channel.create_environment(root / "/srv/intel", "intel-opencl-rt", inside="/srv/intel")
    run_options = {"env": {"OCL_ICD_VENDORS": "/srv/intel/etc/OpenCL/vendors"}}
    root.write("/srv/k.cl", "kernel void k(global int* a) { a[0] = 1; }")
    root.run("user_program", **run_options)
    for command in [["verify"], ["info"], ["compile", "/srv/k.cl"], ["doctor"]]:
        assert "Intel" in root.tool(*command, **run_options).text


@pytest.mark.parametrize("stub, with_other", [("/usr/local/cuda/stubs/libOpenCL.so.1", True), ("/usr/lib/vendor/libOpenCL.so.1", False)])
def test_a_stub_in_the_loaders_place_through_alternatives(root, stub, with_other):
    add_good_driver(root)
    functions = re.findall(r" T (\w+)@@(\S+)", root.run("nm", "-D", LOADER).stdout)
    root.write("/tmp/versions", "".join(f"{wanted} {{ {' '.join(f'{name};' for name, version in functions if version == wanted)} }};"
                                        for wanted in {version for _, version in functions}))
    add_library(root, stub, "".join(f"int {name}() {{ return -1001; }}\n" for name, _ in functions),
                "-Wl,--version-script=/tmp/versions")
    link = LOADER.removesuffix(".0.0")
    root.write("/etc/ld.so.conf.d/vendor.conf", "/usr/local/cuda/lib\n")
    if with_other:
        root.run("update-alternatives", "--force", "--install", link, "opencl", LOADER, "10")
    root.run("update-alternatives", "--force", "--install", link, "opencl", stub, "90")
    found = all_fail(root, "loader-stub")
    assert "the alternative opencl" in found["message"] and "rm " not in found["fix"]
    assert found["fix"].startswith("update-alternatives --set opencl") == with_other
    apply_fix(root, found)


@pytest.mark.parametrize("limit, fix", [
    ("ulimit -S -v 400000", "prlimit"),
    ("ulimit -s 2000000; ulimit -v 3500000", "export POCL_MAX_PTHREAD_COUNT="),
    ("ulimit -v 400000", "sudo prlimit"),
], ids=["soft", "threads", "hard"])
def test_too_little_address_space(pocl_root, limit, fix):
    assert pocl_root.run("sh", "-c", f"{limit}; user_program", user="ordinary", status=None).returncode != 0
    findings = pocl_root.run("sh", "-c", f"{limit}; clbootstrap doctor --json", user="ordinary", status=1).json["findings"]
    (found,) = [finding for finding in findings if finding["severity"] != "note"]
    assert (found["id"], found["culprit"]) == ("limit-too-low", "ulimit -v") and found["fix"].startswith(fix)
    # In a container, not even root may raise a hard limit.
    if not fix.startswith("sudo"):
        apply_fix(pocl_root, found, user="ordinary", first=limit)


def test_a_limit_is_not_blamed_for_a_drivers_own_fault(root):
    add_good_driver(root, fault="crash:run")
    findings = root.run("sh", "-c", "ulimit -S -v 900000; clbootstrap doctor --json", status=1).json["findings"]
    assert findings[0]["id"] == "driver-crashes"


def test_an_install_that_this_shell_does_not_see_is_not_simply_said_to_work(root):
    root.tool("install", "tiny", "--user")
    assert "not yet in this shell" in root.tool("doctor").stdout and "only through" in root.tool("verify").stderr
    assert "not yet" not in root.tool("run", "--", "clbootstrap", "doctor").stdout
    add_good_driver(root)
    assert f"get Good (from {VENDORS}/good.icd)" in expect_findings(root)["install-not-in-view"]["message"]


def test_a_runtime_of_ours_that_variables_keep_from_programs(machine):
    root = machine(drivers.with_khronos)
    tiny.add_recipe(root)
    root.tool("install", "tiny")
    tiny.add_driver(root, "/srv/card/libcard.so", platform="Card", device="GPU")
    env = {**KHRONOS, "OCL_ICD_FILENAMES": "/srv/card/libcard.so", "OCL_ICD_VENDORS": "/srv/card"}
    found = expect_findings(root, warnings=["install-not-loaded", "variable-hides-runtimes"], env=env)["install-not-loaded"]
    assert "get Card (from OCL_ICD_FILENAMES). Tiny 9.0 is not among them: OCL_ICD_VENDORS=/srv/card points" in found["message"]
    assert "OpenCL works" not in root.tool("doctor", env=env).stdout
    apply_fix(root, found, env=env)


def test_a_runtime_that_gets_anothers_cxx_library_in_place_of_its_own(root):
    """A quick stand-in for test_conda_forges_intel_runtime_after_debians_pocl."""
    add_good_driver(root)
    for name, source in [("old", "int older(void) { return 1; }"), ("new", "int older(void) { return 1; } int newer(void) { return 1; }")]:
        add_library(root, f"/srv/{name}/libcxx.so.6", source)
        root.write("/tmp/needs.c", f"int {name}er(void); int (*used)(void) = {name}er;")
        root.run("cc", "-shared", "-fPIC", "/tmp/tiny.c", "/tmp/needs.c", f"/srv/{name}/libcxx.so.6", f"-Wl,-rpath,/srv/{name}",
                 "-o", f"/srv/{name}/lib{name}.so")
    register_in_order(root, "/srv/old/libold.so", "/srv/new/libnew.so")
    found = expect_findings(root, errors=["runtimes-clash"])["runtimes-clash"]
    assert found["culprit"] == "/srv/old/libcxx.so.6" and "needs its own, /srv/new/libcxx.so.6" in found["message"]
    assert "newer" in found["details"]
    apply_fix(root, found)


@pytest.mark.full
def test_conda_forges_intel_runtime_after_debians_pocl(pocl_root):
    root = pocl_root
    channel.create_environment(root / "/srv/intel", "intel-opencl-rt", inside="/srv/intel")
    (intel,) = [file for file in (root / "/srv/intel/etc/OpenCL/vendors").glob("*.icd") if not file.is_symlink()]
    register_in_order(root, (root / VENDORS / "pocl.icd").read_text().strip(), intel.read_text().strip())
    assert len(drivers.platforms(root)) == 1
    found = expect_findings(root, errors=["runtimes-clash"])["runtimes-clash"]
    assert found["culprit"].endswith("/libstdc++.so.6") and re.search("GLIBCXX|CXXABI", found["details"])
    apply_fix(root, found)
