"""doctor on runtimes that load but do not work, and on our own install."""

import os
import shutil
import stat

import pytest

import drivers
import fedora
import machines
import shipped
import tiny
from doctor import apply_fix, expect_findings
from drivers import add_good_driver
from machines import CACHE, PREFIX, VENDORS

LIBRARIES = "/usr/lib/x86_64-linux-gnu"


@pytest.fixture
def real(machine):
    """Our real PoCL, on a machine with no compiler."""
    made = machine(machines.bare)
    machines.add_real_bundle(made)
    made.tool("install", "pocl", "--yes")
    return made


def test_debians_pocl_is_healthy_and_its_users_cache_is_left_alone(pocl_root):
    before = pocl_root.snapshot("/home", "/tmp")
    found = expect_findings(pocl_root, user="ordinary")
    assert "CL_DEVICE_NOT_FOUND" in found["cpu-only"]["message"]
    assert pocl_root.snapshot("/home", "/tmp") == before


@pytest.mark.full
def test_either_pocl_is_healthy_beside_mesa(machine):
    root = machine(drivers.with_mesa)
    found = expect_findings(root)
    assert found["runtime-not-enabled"]["culprit"] == "RUSTICL_ENABLE"
    assert "Clover" in found["runtime-idle"]["message"]
    machines.add_real_bundle(root)
    root.tool("install", "pocl", "--yes")
    report = root.tool("doctor", "--json").json
    assert {finding["severity"] for finding in report["findings"]} == {"note"}
    listed = [line.split(": ")[1] for line in root.run("clinfo", "-l").stdout.splitlines() if line.startswith("Platform")]
    assert [platform["name"] for platform in report["platforms"]] == listed


def test_our_pocl_is_healthy(real):
    expect_findings(real)


def test_the_package_of_a_library_that_an_install_has_lost_is_named(root):
    tiny.add_linked_recipe(root)
    root.tool("install", "tiny", "--yes")
    root.run("dpkg", "--purge", "--force-all", "libtinfo6")
    found = expect_findings(root, errors=["library-dependency-missing"])["library-dependency-missing"]
    assert found["culprit"] == "libtinfo.so.6" and found["fix"].endswith(" libtinfo6")


@pytest.mark.full
def test_debians_pocl_without_ld(pocl_root):
    for linker in [pocl_root / "/usr/bin/ld", *(pocl_root / "/usr/bin").glob("*-ld")]:
        linker.unlink()
    found = expect_findings(pocl_root, errors=["kernel-link-failed"])["kernel-link-failed"]
    assert found["culprit"] == "ld" and found["fix"].startswith("apt-get install --reinstall binutils")
    apply_fix(pocl_root, found)


def test_debians_pocl_without_its_llvm_or_the_c_librarys_files(pocl_root):
    pocl_root.run("dpkg", "--purge", "--force-depends", "libc6-dev")
    assert "libc6-dev" in expect_findings(pocl_root, errors=["kernel-link-failed"])["kernel-link-failed"]["fix"]
    (pocl_root / LIBRARIES / "libLLVM-15.so.1").unlink()
    found = expect_findings(pocl_root, errors=["library-dependency-missing"])["library-dependency-missing"]
    assert (found["culprit"], found["fix"]) == ("libLLVM-15.so.1", "apt-get install --reinstall libllvm15")


def test_a_removed_package_leaves_its_file_behind(pocl_root):
    pocl_root.run("dpkg", "--remove", "pocl-opencl-icd", "libpocl2")
    assert "pocl-opencl-icd left it behind" in expect_findings(pocl_root, errors=["icd-stale"])["icd-stale"]["message"]


def test_a_kernel_cache_that_cannot_be_used(pocl_root):
    found = expect_findings(pocl_root, errors=["cache-unwritable"], env={"HOME": "/dev/null"})["cache-unwritable"]
    assert "HOME=/dev/null" in found["message"]
    apply_fix(pocl_root, found, env={"HOME": "/dev/null"})
    pocl_root.mount_tmpfs("/srv/cache", "noexec")
    found = expect_findings(pocl_root, errors=["cache-noexec"], env={"XDG_CACHE_HOME": "/srv/cache", "TMPDIR": "/srv/cache"})
    assert found["cache-noexec"]["culprit"] == "/srv/cache/pocl/kcache"
    apply_fix(pocl_root, found["cache-noexec"], env={"XDG_CACHE_HOME": "/srv/cache"})
    pocl_root.mount_tmpfs("/srv/small", "size=8k")
    run_options = {"env": {"XDG_CACHE_HOME": "/srv/small"}}
    apply_fix(pocl_root, expect_findings(pocl_root, errors=["cache-unusable"], **run_options)["cache-unusable"], **run_options)


def test_a_kernel_cache_that_will_fail_later(root):
    tiny.add_driver(root, "/usr/lib/libpocl.so.2", f"{VENDORS}/pocl.icd")
    run_options = {"user": "ordinary", "env": {"POCL_CACHE_DIR": "/home/ordinary"}}
    (root / "/home/ordinary/AB/CDEF").mkdir(parents=True)
    assert "owner root:root" in expect_findings(root, warnings=["cache-unwritable"], **run_options)["cache-unwritable"]["message"]
    root.write("/home/ordinary/AB/CDEF/program.bc", "")
    root.run("chown", "-R", "ordinary", "/home/ordinary")
    apply_fix(root, expect_findings(root, errors=["cache-damaged"], **run_options)["cache-damaged"], **run_options)

    # A stand-in for a network mount: statfs gives NFS's number.
    root.write("/tmp/nfs.c",
               "#include <sys/vfs.h>\nint statfs(const char* p, struct statfs* s) { s->f_type = p[1] == 'h' ? 0x6969 : 0; return 0; }")
    root.run("cc", "-shared", "-fPIC", "/tmp/nfs.c", "-o", "/usr/lib/libnfs-shim.so")
    run_options = {"user": "ordinary", "env": {"LD_PRELOAD": "libnfs-shim.so"}}
    found = expect_findings(root, warnings=["cache-shared"], **run_options)["cache-shared"]
    assert "NFS" in found["message"]
    apply_fix(root, found, **run_options)


def test_a_machine_with_no_sys_mounted(pocl_root):
    shutil.copy(shutil.which("mount"), pocl_root / "/usr/bin")
    pocl_root.mount_tmpfs("/sys", "ro")
    apply_fix(pocl_root, expect_findings(pocl_root, errors=["sys-missing"])["sys-missing"])


def test_the_variables_to_blame_are_found_among_many(pocl_root):
    noise = {f"NOISE_{number}": "1" for number in range(20)}
    found = expect_findings(pocl_root, errors=["variable-breaks-runtime"], env={**noise, "POCL_DEVICES": "none"})
    assert found["variable-breaks-runtime"]["fix"] == "unset POCL_DEVICES"


def test_variables_that_no_table_lists(root):
    add_good_driver(root, "fussy", fault="crash-if-set:MOOD")
    found = expect_findings(root, errors=["variable-breaks-runtime"], env={"ALPHA": "1", "MOOD": "bad", "ZULU": "1"})
    assert found["variable-breaks-runtime"]["culprit"] == "MOOD"


@pytest.mark.parametrize("fault, expected, words", [
    ("crash:load", "driver-crashes", "at the load stage"),
    ("crash:device", "driver-crashes", "at the device stage"),
    ("crash:run", "driver-crashes", "SIGSEGV"),
    ("hang:platform", "driver-hangs", "at the platform stage"),
    ("hang:run", "driver-hangs", "at the run stage"),
    ("error:build", "driver-fails", "CL_BUILD_PROGRAM_FAILURE"),
    ("wrong", "driver-wrong-results", "element 65535"),
    ("illegal", "built-for-another-cpu", "SIGILL"),
    ("aborts:error: unknown target CPU 'generic'", "cpu-unknown-to-llvm", "does not know this CPU")])
def test_a_faulty_driver_is_named_beside_a_good_one(root, fault, expected, words):
    add_good_driver(root)
    add_good_driver(root, "bad", fault=fault)
    found = expect_findings(root, "--timeout", "3" if "hang" in fault else "60", errors=[expected])[expected]
    assert found["culprit"] == "/usr/lib/libbad.so" and words in found["message"] and "bad.icd" in found["message"]
    assert not root.processes()


@pytest.mark.parametrize("fault, expected", [("absent", "driver-no-platform"), ("needs:/nowhere", "platform-empty")])
def test_a_driver_that_offers_nothing_is_an_error_only_alone(root, fault, expected):
    add_good_driver(root, "bad", fault=fault)
    expect_findings(root, errors=[expected])
    add_good_driver(root)
    expect_findings(root, warnings=[expected])


@pytest.mark.parametrize("fault", ["no-device-if-loaded:libsecond", "crash-if-loaded:libsecond"])
def test_a_clash_is_narrowed_to_its_pair(root, fault):
    add_good_driver(root, "first", fault=fault)
    for name in ["bystander", "second", "third"]:
        add_good_driver(root, name)
    found = expect_findings(root, "--fix", "--yes", errors=["runtimes-clash"])["runtimes-clash"]
    assert [name in found["message"] for name in ["first", "second", "bystander", "third"]] == [True, True, False, False]
    assert not found["repairable"]
    apply_fix(root, found)


def test_a_second_pocl_clashes_with_debians_and_is_set_aside(pocl_root):
    """A copy of Debian's stands in for one built by hand: it has the same SONAME, and loads the same LLVM."""
    root = pocl_root
    copy = "/srv/pocl/lib/x86_64-linux-gnu/libpocl.so.2.10.0"
    root.write(copy, (root / LIBRARIES / "libpocl.so.2.10.0").read_bytes())
    shutil.copytree(root / LIBRARIES / "pocl", (root / copy).parent / "pocl")
    (root / "/srv/pocl/share").symlink_to("/usr/share")
    root.write(f"{VENDORS}/by-hand.icd", copy)
    assert root.run("user_program", "all", status=None).stdout.count("PoCL") < 2
    report = root.tool("doctor", "--fix", "--yes", "--json").json
    assert [(f["id"], f["culprit"]) for f in report["repaired"]] == [("runtimes-clash", f"{VENDORS}/by-hand.icd")]
    assert {finding["severity"] for finding in report["findings"]} == {"note"}
    assert "PoCL" in root.run("user_program", "all").stdout


def test_a_misplaced_runtime_that_would_clash_is_not_registered(root):
    add_good_driver(root, fault="no-device-if-loaded:libnew")
    tiny.add_driver(root, "/usr/local/lib/libnew.so", "/usr/local/etc/OpenCL/vendors/new.icd")
    found = expect_findings(root, "--fix", "--yes")["icd-misplaced"]
    assert "clashes" in found["message"] and os.listdir(root / VENDORS) == ["good.icd"]


def add_gpu(root, vendor, *nodes):
    """Stand-ins: a card in /sys, and plain files for its nodes in a /dev of the root's own."""
    root.mount_tmpfs("/sys/bus", "mode=755")
    root.write("/sys/bus/pci/devices/0000:01:00.0/class", "0x030200\n")
    root.write("/sys/bus/pci/devices/0000:01:00.0/vendor", f"{vendor}\n")
    root.mount_tmpfs("/dev", "mode=755")
    os.mknod(root / "/dev/null", stat.S_IFCHR, os.makedev(1, 3))
    (root / "/dev/null").chmod(0o666)
    for node in nodes:
        root.write(node, "", 0o660)


def test_a_gpu_with_no_runtime(root):
    add_good_driver(root)
    add_gpu(root, "0x8086")
    assert expect_findings(root)["gpu-no-runtime"]["fix"].endswith(" intel-opencl-icd")


def test_a_gpu_that_only_a_group_may_use(root):
    node = "/dev/dri/renderD128"
    tiny.add_driver(root, "/usr/lib/libigdrcl.so", f"{VENDORS}/intel.icd", fault=f"needs:{node}", device="GPU")
    add_gpu(root, "0x8086", node)
    root.run("chgrp", "video", node)
    assert "cpu-only" not in expect_findings(root)
    found = expect_findings(root, errors=["gpu-no-access"], user="ordinary")["gpu-no-access"]
    assert found["fix"] == "sudo usermod -aG video ordinary"
    root.run(*found["fix"].split()[1:])
    expect_findings(root, user="ordinary")
    root.run("user_program", user="ordinary")


def test_nvidias_driver_without_its_node_or_its_card(root):
    add_good_driver(root)
    tiny.add_driver(root, "/usr/lib/libnvidia-opencl.so.1", f"{VENDORS}/nvidia.icd", fault="absent")
    add_gpu(root, "0x10de")
    assert "nvidia-modprobe" in expect_findings(root, warnings=["gpu-node-missing"])["gpu-node-missing"]["fix"]
    root.write("/dev/nvidia-uvm", "")
    expect_findings(root, warnings=["runtime-idle"])
    root.write("/sys/bus/pci/devices/0000:01:00.0/vendor", "0x1234\n")
    assert "no harm" in expect_findings(root)["runtime-idle"]["message"]


def test_a_variable_that_hides_the_only_gpu_is_the_error(root):
    tiny.add_driver(root, "/usr/lib/libnvidia-opencl.so.1", f"{VENDORS}/nvidia.icd", fault="no-device-if-loaded:libhider", device="GPU")
    root.run("cc", "-shared", "-x", "c", "/dev/null", "-o", "/usr/lib/libhider.so")
    expect_findings(root, errors=["variable-breaks-runtime"], env={"LD_PRELOAD": "libhider.so"})


def test_each_listed_runtime_is_known_by_its_library(root):
    titles = {"libintelocl.so": "Intel's CPU", "libigdrcl.so": "Intel's GPU", "libRusticlOpenCL.so.1": "rusticl",
              "libMesaOpenCL.so.1": "Clover", "libnvidia-opencl.so.1": "NVIDIA", "libamdocl64.so": "ROCm",
              "libmali.so": "Mali", "libxilinxopencl.so.2": "Xilinx", "libalteracl.so": "FPGA runtime",
              "libintelocl_emu.so": "FPGA emulator", "liboclgrind-rt-icd.so": "Oclgrind"}
    for number, library in enumerate(titles):
        root.write(f"{VENDORS}/{number}.icd", f"/gone/{library}\n")
    output = {f["culprit"]: f["message"] for f in root.tool("doctor", "--json", status=1).json["findings"]}
    for number, title in enumerate(titles.values()):
        assert title in output[f"{VENDORS}/{number}.icd"]


def test_changes_to_our_install_are_found_and_repaired(root):
    tiny.add_driver(root, "/usr/lib/libpocl.so.2", f"{VENDORS}/pocl.icd")
    root.tool("install", "tiny", "--yes")
    expect_findings(root)
    library = root / root.tool("status", "--json").json["active"][0]["library"]
    good = library.read_bytes()
    library.write_bytes(good[:-1] + bytes([good[-1] ^ 1]))
    root.write(f"{VENDORS}/pocl.icd", "/usr/lib/libpocl.so.2\n")
    (root / tiny.ICD).unlink()
    expect_findings(root, errors=["install-damaged", "install-unregistered"], warnings=["set-aside-returned"])
    expect_findings(root, "--fix", "--yes")
    assert library.read_bytes() == good
    assert root.run("clinfo", "-l").stdout.count("Platform") == 1

    root.write(tiny.ICD, "/somewhere/else.so\n")
    apply_fix(root, expect_findings(root, errors=["install-unregistered"])["install-unregistered"])

    library.unlink()
    shutil.rmtree(root / CACHE / "bundles")
    found = expect_findings(root, "--fix", "--yes", errors=["install-damaged"])["install-damaged"]
    assert not found["repairable"] and "is missing" in found["message"]
    apply_fix(root, found)


def test_damaged_state_is_a_finding_and_the_rest_is_still_examined(root):
    root.tool("install", "tiny", "--yes")
    root.write(f"{PREFIX}/.clbootstrap/state.json", "{ cut")
    root.write(f"{VENDORS}/old.icd", "/gone.so\n")
    before = root.snapshot("/etc", PREFIX)
    found = expect_findings(root, "--fix", "--yes", errors=["state-damaged"], warnings=["icd-stale"])
    assert f"{PREFIX}/.clbootstrap/state.json" in found["state-damaged"]["message"]
    assert root.snapshot("/etc", PREFIX) == before


def test_an_interrupted_run_is_found_and_recovered(root):
    root.tool("install", "tiny", "--yes")
    root.write(f"{PREFIX}/.clbootstrap/journal.json", '{"format": 1, "from": 1, "target": null, "packages": []}')
    apply_fix(root, expect_findings(root, warnings=["install-unfinished"])["install-unfinished"])


def test_a_users_install_is_examined_as_run_shows_it(root):
    add_good_driver(root)
    root.tool("install", "tiny", "--user", user="ordinary")
    apply_fix(root, expect_findings(root, user="ordinary")["install-not-in-view"], user="ordinary")
    both = root.tool("run", "--with-system", "--", "clbootstrap", "doctor", "--json", user="ordinary").json
    assert sorted(platform["name"] for platform in both["platforms"]) == ["Good", "Tiny"]


@pytest.mark.parametrize("loader", ["ocl-icd", "OpenCL-ICD-Loader"])
def test_on_fedora_the_development_package_is_the_installed_loaders(machine, loader):
    root = machine(fedora.fedora)
    add_good_driver(root)
    fedora.dnf(root, "install", loader)
    (root / LIBRARIES / "libOpenCL.so").unlink()
    fix = expect_findings(root, warnings=["link-library-missing"])["link-library-missing"]["fix"]
    assert f"{loader}-devel" in fix.split()
    root.run(*fix.split(), "--assumeyes")
    assert loader in fedora.installed(root)


def test_an_incomplete_llvm_is_reported_only_where_there_is_no_runtime(root):
    """A stand-in: an llvm-config, and headers with no Clang."""
    root.write("/usr/lib/llvm-16/include/llvm/IR/Module.h", "")
    answers = " ".join(f"/usr/lib/llvm-16/{name}" for name in ["bin", "lib", "include"])
    root.write("/usr/lib/llvm-16/bin/llvm-config", f"#!/bin/sh\nprintf '%s\\n' 16.0.6 {answers} X86\n", 0o755)
    found = expect_findings(root, errors=["no-runtime"])["llvm-incomplete"]
    assert "no Clang headers" in found["message"] and "libclang-16-dev" in found["fix"]
    add_good_driver(root)
    assert "llvm-incomplete" not in expect_findings(root)


@pytest.mark.full
def test_a_real_llvm_without_its_clang_library():
    with machines.first_install.root() as root:
        root.add_tool()
        root.run("dpkg", "--purge", "libclang-cpp19-dev")
        assert "llvm-incomplete" not in expect_findings(root)
        root.tool("uninstall", "pocl")
        assert expect_findings(root, errors=["no-runtime"])["llvm-incomplete"]["fix"].endswith(" libclang-cpp19-dev")


def emulate_probe(root, cpu):
    """Runs the probe under qemu. Emulating the tool is not enough: the drivers run in the probe, and qemu's children are native."""
    (root / "/usr/local/bin/clbootstrap-probe").rename(root / "/srv/probe")
    root.write("/usr/local/bin/clbootstrap-probe", f'#!/bin/sh\nexec {" ".join(shipped.emulator(root, cpu))} /srv/probe "$@"\n', 0o755)


def test_a_driver_for_a_newer_cpu_under_an_older_one(root):
    add_good_driver(root, fault="avx2")
    emulate_probe(root, "Nehalem")
    expect_findings(root, errors=["built-for-another-cpu"])


def test_our_native_build_under_an_older_cpu(root):
    root.tool("install", "tiny", "--cpu", "native", "--yes")
    report = root.run(*shipped.emulator(root, "qemu64"), "/usr/local/bin/clbootstrap", "doctor", "--json", status=1).json
    assert [f["id"] for f in report["findings"] if f["severity"] != "note"] == ["built-for-another-cpu"]


@pytest.mark.full
def test_intels_gpu_runtime_and_oclgrind_raise_no_error(machine):
    root = machine(drivers.with_many_runtimes)
    root.write(f"{VENDORS}/oclgrind.icd", "/usr/lib/oclgrind/liboclgrind-rt-icd.so\n")
    report = root.tool("doctor", "--json").json
    assert any("Intel's GPU runtime" in finding["message"] for finding in report["findings"])
    assert len(root.tool("verify", "--all", "--deep", "--json").json["devices"]) == 2
