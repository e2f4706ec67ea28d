"""doctor on .icd files, variables and loaders. The loaders are real; the drivers are the tiny one."""

import re

import pytest

import doctor
import drivers
import machines
import tiny
from doctor import apply_fix, expect_findings
from drivers import KHRONOS, add_good_driver
from machines import PREFIX, VENDORS
from roots import CHECKOUT

ICD = f"{VENDORS}/good.icd"
LIBRARY = "/usr/lib/libgood.so"


@pytest.fixture
def healthy(root):
    add_good_driver(root)
    return root


@pytest.fixture
def khronos(machine):
    made = machine(drivers.with_khronos)
    add_good_driver(made)
    made.environment.update(KHRONOS)
    return made


def test_every_finding_is_documented():
    documented = set(re.findall(r"^\| `([a-z-]+)` \|", (CHECKOUT / "docs/reference/findings.md").read_text(), re.M))
    assert doctor.finding_ids() == documented


def test_a_healthy_machine_gets_a_few_lines_and_is_not_changed(healthy):
    watched = ["/etc", "/opt", "/var/cache", "/home", "/root", "/tmp"]
    before = healthy.snapshot(*watched)
    for user in [None, "ordinary"]:
        output = healthy.tool("doctor", user=user)
        assert f"Platform 0: Good, from {ICD}" in output.stdout and "OpenCL works" in output.stdout
        assert len(output.stdout.splitlines()) < 12 and not output.stderr
    assert healthy.tool("doctor", "--fix", "--json").json["changed"] is False
    assert healthy.snapshot(*watched) == before


def test_with_no_loader_it_still_reads_the_files(machine):
    root = machine(machines.bare)
    root.write(f"{VENDORS}/old.icd", "/gone/libold.so\n")
    found = expect_findings(root, errors=["loader-missing"], warnings=["icd-stale"], user="ordinary")
    assert found["loader-missing"]["fix"].startswith("sudo apt-get install")
    assert "ocl-icd-libopencl1" in found["loader-missing"]["fix"]


def test_with_no_runtime_it_says_how_to_get_one(root):
    assert expect_findings(root, errors=["no-runtime"])["no-runtime"]["fix"] == "clbootstrap install pocl"


def test_a_file_saved_by_an_editor_is_repaired_and_rollback_undoes_that(healthy):
    for text in [f"{LIBRARY}\r\n", f"{LIBRARY} \n", f"\n{LIBRARY}\n", f"\ufeff{LIBRARY}\n", f'"{LIBRARY}"\n',
                 f"# mine\n{LIBRARY}\n", f"{LIBRARY}\r\n".encode("utf-16")]:
        healthy.write(ICD, text)
        before = healthy.snapshot("/etc")
        assert healthy.run("clinfo", "-l").stdout == ""
        assert expect_findings(healthy, errors=["icd-malformed"])["icd-malformed"]["culprit"] == ICD
        healthy.tool("doctor", "--fix", "--yes")
        assert (healthy / ICD).read_bytes() == f"{LIBRARY}\n".encode()
        healthy.run("user_program")
        healthy.tool("rollback", "--yes")
        assert healthy.snapshot("/etc") == before


def test_a_blank_last_line_stops_only_the_khronos_loader(khronos):
    khronos.write(ICD, f"{LIBRARY}\n\n")
    assert khronos.run("clinfo", "-l").stdout == ""
    assert r'libgood.so\n\n"' in expect_findings(khronos, errors=["icd-malformed"])["icd-malformed"]["details"]
    expect_findings(khronos, warnings=["icd-malformed"], env={"LD_LIBRARY_PATH": None})


def test_many_faults_are_one_generation_and_need_consent(healthy):
    healthy.write(f"{VENDORS}/twin.icd", "libgood.so")
    healthy.write(f"{VENDORS}/stale.icd", "/moved/libpocl.so.2\n")
    healthy.write(f"{VENDORS}/empty.icd", "")
    (healthy / VENDORS / "link.icd").symlink_to("/gone.icd")
    before = healthy.snapshot("/etc", "/opt")
    faults = ["icd-duplicate", "icd-stale", "icd-stale", "icd-malformed"]
    expect_findings(healthy, warnings=faults)
    assert "--yes" in healthy.tool("doctor", "--fix", status=2).stderr
    assert len(healthy.tool("doctor", "--fix", "--dry-run", "--json").json["plan"]) == 4
    assert healthy.snapshot("/etc", "/opt") == before

    report = healthy.tool("doctor", "--fix", "--yes", "--json").json
    assert (report["generation"], sorted(f["id"] for f in report["repaired"])) == (1, sorted(faults))
    expect_findings(healthy)
    assert healthy.run("clinfo", "-l").stdout.count("Platform") == 1
    healthy.tool("rollback", "--yes")
    healthy.tool("gc", "--keep", "0")
    assert healthy.snapshot("/etc") == {path: entry for path, entry in before.items() if path.startswith("/etc")}


def test_an_ordinary_user_repairs_through_sudo(healthy):
    healthy.write("/etc/sudoers.d/test", "Defaults !fqdn\nordinary ALL=(ALL) NOPASSWD: ALL\n", 0o440)
    healthy.write(ICD, f"{LIBRARY}\r\n")
    apply_fix(healthy, expect_findings(healthy, errors=["icd-malformed"], user="ordinary")["icd-malformed"], user="ordinary")
    assert (healthy / ICD).stat().st_uid == 0 and (healthy / PREFIX).stat().st_uid == 0


def test_a_file_broken_again_is_repaired_again(healthy):
    for _ in range(2):
        healthy.write(ICD, f"{LIBRARY}\r\n")
        healthy.tool("doctor", "--fix", "--yes")
        healthy.run("user_program")


def test_file_permissions_that_keep_users_out(healthy):
    (healthy / ICD).chmod(0o600)
    found = expect_findings(healthy, errors=["icd-unreadable"], user="ordinary")["icd-unreadable"]
    assert "mode 600, owner root:root" in found["message"] and found["fix"] == f"sudo chmod a+rX {ICD}"
    apply_fix(healthy, expect_findings(healthy, errors=["icd-unreadable"])["icd-unreadable"])
    healthy.run("user_program", user="ordinary")

    (healthy / VENDORS).chmod(0o700)
    assert expect_findings(healthy, errors=["icd-unreadable"], user="ordinary")["icd-unreadable"]["culprit"] == VENDORS
    (healthy / VENDORS).chmod(0o755)

    (healthy / ICD).chmod(0o666)
    apply_fix(healthy, expect_findings(healthy, warnings=["icd-unsafe"])["icd-unsafe"])

    tiny.add_driver(healthy, "/srv/private/lib/libgood.so", ICD)
    (healthy / "/srv/private").chmod(0o700)
    assert expect_findings(healthy, errors=["library-unreadable"], user="ordinary")["library-unreadable"]["culprit"] == "/srv/private"
    apply_fix(healthy, expect_findings(healthy, warnings=["library-unreadable"])["library-unreadable"])


@pytest.mark.parametrize("library, icd, text, expected", [
    ("/usr/local/lib/libpocl.so.2", "/usr/local/etc/OpenCL/vendors/pocl.icd", None, "icd-misplaced"),
    ("/usr/lib/libx.so", f"{VENDORS}/x.icd.txt", None, "icd-misnamed"),
    ("/opt/x/lib/libx.so", f"{VENDORS}/x.icd", "libx.so\n", "icd-library-off-path"),
    ("/usr/lib/x86_64-linux-gnu/libnvidia-opencl.so.1", None, None, "driver-unregistered"),
    ("/opt/rocm-6.0/lib/libamdocl64.so", None, None, "driver-unregistered")])
def test_a_driver_that_the_loader_does_not_reach_is_registered(root, library, icd, text, expected):
    tiny.add_driver(root, library, icd)
    if text:
        root.write(icd, text)
    before = root.snapshot("/etc")
    apply_fix(root, expect_findings(root, errors=[expected])[expected])
    root.run("user_program", user="ordinary")
    root.tool("rollback", "--yes")
    assert root.snapshot("/etc") == before


def test_a_library_that_a_user_can_change_is_not_registered_for_all(root):
    tiny.add_driver(root, "/opt/x/lib/libx.so")
    root.write(f"{VENDORS}/x.icd", "libx.so\n")
    root.run("chown", "ordinary", "/opt/x/lib")
    assert not expect_findings(root, "--fix", "--yes", errors=["icd-library-off-path"])["icd-library-off-path"]["repairable"]


def test_libraries_that_do_not_load(healthy):
    healthy.write("/tmp/part.c", "int part(void) { return 1; }")
    healthy.run("cc", "-shared", "/tmp/part.c", "-o", "/usr/lib/libpart.so")
    healthy.run("cc", "-shared", "-fPIC", "/tmp/tiny.c", "-Wl,--no-as-needed", "-lpart", "-o", "/usr/lib/libneedy.so")
    healthy.write(f"{VENDORS}/bad.icd", "/usr/lib/libpart.so\n")
    expect_findings(healthy, errors=["library-not-a-driver"])
    healthy.write(f"{VENDORS}/bad.icd", "/usr/lib/x86_64-linux-gnu/libOpenCL.so.1\n")
    expect_findings(healthy, errors=["library-not-a-driver"], env={"OCL_ICD_VENDORS": "bad.icd"}, warnings=["variable-hides-runtimes"])

    healthy.write(f"{VENDORS}/bad.icd", "/usr/lib/libneedy.so\n")
    (healthy / "/opt/part/lib").mkdir(parents=True)
    (healthy / "/usr/lib/libpart.so").rename(healthy / "/opt/part/lib/libpart.so")
    found = expect_findings(healthy, errors=["library-dependency-missing"])["library-dependency-missing"]
    assert found["culprit"] == "libpart.so" and "cannot open shared object file" in found["details"]
    apply_fix(healthy, found)

    healthy.write("/usr/lib/libneedy.so", "cut short")
    assert "file too short" in expect_findings(healthy, errors=["library-unloadable"])["library-unloadable"]["details"]
    healthy.write("/usr/lib/libneedy.so", b"\x7fELF\x01" + (healthy / LIBRARY).read_bytes()[5:])
    assert "library-other-architecture" in expect_findings(healthy)


def test_another_vendors_file_is_never_set_aside(healthy):
    healthy.write(f"{VENDORS}/nvidia.icd", "libnvidia-opencl.so.1\n")
    tiny.add_driver(healthy, "/usr/lib/libamdocl64.so", f"{VENDORS}/amd.icd", fault="crash:load")
    before = healthy.snapshot("/etc", "/opt")
    found = expect_findings(healthy, "--fix", "--yes", errors=["driver-crashes"], warnings=["icd-stale"])
    assert healthy.snapshot("/etc", "/opt") == before
    assert "AMD's ROCm" in found["driver-crashes"]["message"]
    apply_fix(healthy, found["driver-crashes"])


def test_a_file_is_not_repaired_if_its_driver_would_crash_every_program(healthy):
    tiny.add_driver(healthy, "/usr/lib/libbad.so", fault="crash:platform")
    healthy.write(f"{VENDORS}/bad.icd", "/usr/lib/libbad.so\r\n")
    expect_findings(healthy, "--fix", "--yes", errors=["icd-malformed", "driver-crashes"])
    healthy.run("user_program")


@pytest.mark.parametrize("variables, errors, warnings", [
    ({"OCL_ICD_VENDORS": "a:b"}, ["variable-invalid"], []),
    ({"OCL_ICD_VENDORS": "/nowhere", "OPENCL_VENDOR_PATH": "/srv"}, ["variable-invalid", "variable-hides-runtimes"], []),
    ({"OCL_ICD_VENDORS": "/srv"}, ["variable-hides-runtimes"], []),
    ({"OCL_ICD_VENDORS": ""}, [], []),
    ({"OCL_ICD_VENDORS": "good.icd"}, [], []),
    ({"OCL_ICD_VENDORS": LIBRARY}, [], []),
    ({"OCL_ICD_FILENAMES": LIBRARY}, [], ["variable-ignored"]),
    ({"OCL_ICD_DEFAULT_PLATFORM": "3"}, [], ["variable-invalid"])])
def test_variables_under_ocl_icd(healthy, variables, errors, warnings):
    assert bool(healthy.run("clinfo", "-l", env=variables).stdout) == (not errors)
    found = expect_findings(healthy, errors=errors, warnings=warnings, env=variables)
    assert {found[name]["culprit"] for name in errors + warnings} <= set(variables)


@pytest.mark.parametrize("variables, errors, warnings", [
    ({"OCL_ICD_VENDORS": ICD}, ["variable-invalid"], []),
    ({"OCL_ICD_VENDORS": ""}, ["variable-invalid"], []),
    ({"OCL_ICD_VENDORS": "/srv", "OCL_ICD_FILENAMES": LIBRARY}, [], []),
    ({"OCL_ICD_FILENAMES": "/gone.so"}, [], ["variable-invalid"]),
    ({"OPENCL_VENDOR_PATH": "/srv"}, [], ["variable-ignored"])])
def test_variables_under_the_khronos_loader(khronos, variables, errors, warnings):
    assert bool(khronos.run("clinfo", "-l", env=variables).stdout) == (not errors)
    assert "LD_LIBRARY_PATH" in expect_findings(khronos, errors=errors, warnings=warnings, env=variables)["loader-in-front"]["message"]


def test_a_loader_in_front_that_reads_another_folder(healthy):
    """The real ocl-icd with its folder's name rewritten, as conda does."""
    loader = (healthy / "/usr/lib/x86_64-linux-gnu/libOpenCL.so.1.0.0").read_bytes()
    healthy.write("/srv/env/libOpenCL.so.1", loader.replace(b"/etc/OpenCL/vendors", b"/srv/env/cl/vendors"))
    found = expect_findings(healthy, errors=["loader-shadowed"], env={"LD_LIBRARY_PATH": "/srv/env"})["loader-shadowed"]
    assert "LD_LIBRARY_PATH" in found["message"] and "/srv/env/cl/vendors" in found["message"]
    apply_fix(healthy, found, env={"LD_LIBRARY_PATH": "/srv/env"})

    healthy.write("/etc/ld.so.conf.d/000-sdk.conf", "/srv/env\n")
    healthy.run("ldconfig")
    assert "000-sdk.conf" in expect_findings(healthy, errors=["loader-shadowed"])["loader-shadowed"]["message"]


def test_a_loader_in_front_that_is_old_or_broken(healthy):
    healthy.write("/srv/sdk/libOpenCL.so.1", "not a library")
    run_options = {"env": {"LD_LIBRARY_PATH": "/srv/sdk:/srv/other"}}
    found = expect_findings(healthy, errors=["loader-broken"], **run_options)["loader-broken"]
    assert found["fix"] == "export LD_LIBRARY_PATH=/srv/other"

    loader = (healthy / "/usr/lib/x86_64-linux-gnu/libOpenCL.so.1.0.0").read_bytes()
    healthy.write("/srv/sdk/libOpenCL.so.1", loader.replace(b"clCreateBufferWithProperties", b"xxCreateBufferWithProperties"))
    found = expect_findings(healthy, warnings=["loader-outdated"], **run_options)["loader-outdated"]
    assert "OpenCL 2.2" in found["message"]
    apply_fix(healthy, found, **run_options)


@pytest.mark.full
def test_condas_loader_hides_the_systems_runtime(machine):
    root = machine(drivers.with_conda_loader)
    run_options = {"env": {"LD_LIBRARY_PATH": f"{drivers.CONDA}/lib"}}
    assert root.run("clinfo", "-l", **run_options).stdout == ""
    found = expect_findings(root, errors=["loader-shadowed"], **run_options)["loader-shadowed"]
    assert f"{drivers.CONDA}/etc/OpenCL/vendors" in found["message"]
    apply_fix(root, found, **run_options)


def test_missing_development_files(healthy):
    healthy.run("dpkg", "--purge", "--force-depends", "ocl-icd-opencl-dev", "opencl-c-headers", "opencl-clhpp-headers")
    found = expect_findings(healthy, warnings=["headers-missing", "link-library-missing"])
    assert "cannot find -lOpenCL" in found["link-library-missing"]["details"]
    apply_fix(healthy, found["headers-missing"])


def test_layers_are_named_and_so_is_one_that_is_not_there(healthy):
    assert "layers-active" in expect_findings(healthy, env={"OPENCL_LAYERS": "libm.so.6"})
    found = expect_findings(healthy, warnings=["variable-invalid"], env={"OPENCL_LAYERS": "libm.so.6:/srv/gone.so"})["variable-invalid"]
    assert found["message"].endswith("is not there: /srv/gone.so.") and found["fix"] == "unset OPENCL_LAYERS"
