"""The fixes that doctor suggests work: each test causes a fault, runs the suggested command, and then runs a kernel."""

import shutil

import pytest

import doctor
import tiny
from doctor import apply_fix
from drivers import LOADER, add_good_driver
from machines import PREFIX, VENDORS

GOOD = f"{VENDORS}/good.icd"


def beside_a_good_one(fault):
    return lambda root: add_good_driver(root, "bad", fault=fault)


def file_written(path, text):
    return lambda root: root.write(path, text)


def variables(**env):
    return lambda root: env


def command(script):
    return lambda root: root.run("sh", "-c", script) and None


def driver_that_a_variable_breaks(root):
    add_good_driver(root, fault="crash-if-set:MOOD")
    return {"MOOD": "bad"}


def broken_loader(root):
    root.write("/srv/sdk/libOpenCL.so.1", "not a library")
    return {"LD_LIBRARY_PATH": "/srv/sdk"}


def unwritable_cache(root):
    root.run("sh", "-c", "mv /usr/lib/libgood.so /usr/lib/libpocl.so.2; mkdir -p /home/ordinary/.cache/pocl/kcache/AB")
    root.run("sh", "-c", "chown -R ordinary /home/ordinary; chown root /home/ordinary/.cache/pocl/kcache/AB")
    root.write(GOOD, "/usr/lib/libpocl.so.2\n")


def reappeared_icd(root):
    tiny.add_driver(root, "/usr/lib/libpocl.so.2", f"{VENDORS}/pocl.icd")
    root.tool("install", "tiny", "--yes")
    root.write(f"{VENDORS}/pocl.icd", "/usr/lib/libpocl.so.2\n")


def with_pocl_recipe(cause):
    """For a fix that installs pocl. The recipe of that name builds the tiny driver here."""

    def cause_fault(root):
        (root / GOOD).unlink()
        tiny.add_recipe(root, "pocl")
        cause(root)

    return cause_fault


def faulty_pocl(fault):
    return with_pocl_recipe(lambda root: tiny.add_driver(root, "/usr/lib/libpocl.so.2", f"{VENDORS}/theirs.icd", fault=fault))


# Each function causes one finding on a healthy machine. It returns None, or variables to set in the user's shell.
FAULTS = {
    "loader-missing": command(f"rm {LOADER}"),
    "loader-broken": broken_loader,
    "variable-invalid": variables(OCL_ICD_VENDORS="/nowhere"),
    "variable-hides-runtimes": variables(OCL_ICD_VENDORS="/srv"),
    "variable-ignored": variables(OCL_ICD_FILENAMES="/usr/lib/libgood.so"),
    "variable-breaks-runtime": driver_that_a_variable_breaks,
    "layers-active": variables(OPENCL_LAYERS="libm.so.6"),
    "no-runtime": with_pocl_recipe(lambda root: None),
    "icd-stale": file_written(f"{VENDORS}/old.icd", "/gone.so\n"),
    "icd-duplicate": lambda root: shutil.copy(root / GOOD, root / VENDORS / "twin.icd") and None,
    "library-unloadable": command(f"echo cut >/usr/lib/libbad.so; echo /usr/lib/libbad.so >{VENDORS}/bad.icd"),
    "library-not-a-driver": file_written(f"{VENDORS}/bad.icd", "libm.so.6\n"),
    "driver-no-platform": beside_a_good_one("absent"),
    "platform-empty": beside_a_good_one("needs:/nowhere"),
    "driver-hangs": beside_a_good_one("hang:platform"),
    "driver-fails": beside_a_good_one("error:build"),
    "driver-wrong-results": beside_a_good_one("wrong"),
    "built-for-another-cpu": faulty_pocl("illegal"),
    "cpu-unknown-to-llvm": faulty_pocl("aborts:unknown target CPU"),
    "cache-unwritable": unwritable_cache,
    "link-library-missing": command("dpkg --purge ocl-icd-opencl-dev"),
    "set-aside-returned": reappeared_icd,
}

# The tests that provoke these findings also apply their fixes.
TESTED_ELSEWHERE = """cache-damaged cache-full cache-noexec cache-shared cache-unusable driver-crashes driver-unregistered
    environment-loader environment-unlinked gpu-no-access headers-missing icd-library-off-path icd-malformed icd-misnamed
    icd-misplaced icd-unreadable icd-unsafe install-comes-first install-damaged install-not-in-view install-not-loaded
    install-unfinished install-unregistered kernel-link-failed known-faults library-clash library-dependency-missing
    library-unreadable limit-too-low loader-outdated loader-shadowed loader-stub program-loader program-loader-missing
    program-variable runtimes-clash sys-missing""".split()
NEEDS_HARDWARE = "gpu-no-runtime gpu-node-missing runtime-idle runtime-not-enabled".split()
# These suggest no command, or one that only gives more detail, or one that does not affect kernels.
NO_FIX_TO_TEST = """cpu-only environment-not-examined install-untrusted library-other-architecture llvm-incomplete loader-in-front
    program-fails program-no-opencl state-damaged unexplained""".split()


def test_every_finding_has_its_fix_tested_or_is_listed_as_exempt():
    assert sorted([*FAULTS, *TESTED_ELSEWHERE, *NEEDS_HARDWARE, *NO_FIX_TO_TEST]) == sorted(doctor.finding_ids())


@pytest.mark.parametrize("name", FAULTS)
def test_after_the_suggested_fix_an_ordinary_user_can_run_a_kernel(root, name):
    root.write("/etc/sudoers.d/test", "Defaults !fqdn, env_keep += APT_CONFIG\nordinary ALL=(ALL) NOPASSWD: ALL\n", 0o440)
    add_good_driver(root)
    run_options = {"user": "ordinary", "env": FAULTS[name](root)}
    findings = root.tool("doctor", "--json", "--timeout", "2" if name == "driver-hangs" else "60", status=None,
                         **run_options).json["findings"]
    (found,) = [finding for finding in findings if finding["id"] == name]
    apply_fix(root, found, **run_options)
    assert not (root / PREFIX / ".clbootstrap/journal.json").exists()
