"""Another vendor's first platform stays the first, under every loader. The GPU is the tiny driver."""

import os
import shutil

import pytest

import drivers
import tiny
from doctor import apply_fix, expect_findings
from drivers import CUDA, KHRONOS, add_conda_stand_in, add_good_driver, platforms
from kill_injection import kill_at_each_write
from machines import CACHE, PREFIX, VENDORS, allow_sudo

PLAIN = "clbootstrap-tiny.icd"


def strict(root):
    root.environment.pop("CLBOOTSTRAP_ALLOW_FIRST", None)
    tiny.add_recipe(root)
    return root


@pytest.fixture
def root(machine):
    return strict(machine(drivers.with_khronos))


def name_listed_after(folder, ours=PLAIN):
    """Of a folder on ext4: a name for another vendor's file that would come after ours."""
    tried = [folder / name for name in {ours, *(f"vendor{number}.icd" for number in range(4))} if not (folder / name).exists()]
    for file in tried:
        file.touch()
    listed = os.listdir(folder)
    for file in tried:
        file.unlink()
    return listed[listed.index(ours) + 1]


def use_ext4(root):
    root.mount_ext4("/etc/OpenCL")
    (root / VENDORS).mkdir()


def add_vendor_driver(root, device="GPU", folder=VENDORS):
    tiny.add_driver(root, "/usr/lib/libcard.so", f"{folder}/{name_listed_after(root / folder)}", platform="Card", device=device)


@pytest.mark.parametrize("device", ["GPU", "CPU"])
def test_ours_comes_after_another_vendor_through_every_change(root, device):
    use_ext4(root)
    add_vendor_driver(root, device)
    before = root.snapshot("/etc/OpenCL")
    for command in ["install tiny@8", "install tiny@9", "rollback"]:
        assert root.tool(*command.split(), "--json").json["warnings"] == []
        assert platforms(root) == platforms(root, env=KHRONOS) == ["Card", "Tiny"]
    assert root.tool("status", "--json").json["active"][0]["registration"] == f"{VENDORS}/{tiny.registration(root).name}"
    assert "Nothing to do" in root.tool("install", "tiny@8").stdout
    expect_findings(root)
    assert "another clbootstrap install" in root.tool("install", "tiny", "--prefix", "/srv/second", status=1).stderr
    root.tool("uninstall", "tiny")
    assert root.snapshot("/etc/OpenCL") == before


def test_an_install_that_comes_first_moves_on_its_next_change_or_with_doctor(root):
    use_ext4(root)
    root.tool("install", "tiny@8")
    add_vendor_driver(root)
    assert platforms(root, env=KHRONOS) == ["Tiny", "Card"]
    found = expect_findings(root, warnings=["install-comes-first"])["install-comes-first"]
    apply_fix(root, found)
    assert platforms(root, env=KHRONOS) == ["Card", "Tiny"]

    tiny.registration(root).rename(root / tiny.ICD)
    assert f"{tiny.ICD} is now clbootstrap-tiny+" in root.tool("install", "tiny@9").stderr
    assert platforms(root, env=KHRONOS) == ["Card", "Tiny"]


def test_if_ours_cannot_be_listed_last_the_install_needs_allow_first(root):
    allow_sudo(root)
    root.mount_tmpfs(VENDORS, "mode=755")
    add_good_driver(root, "card", device="GPU")
    before = root.snapshot("/etc/OpenCL")
    output = root.tool("install", "tiny@8", "--yes", status=1).stderr
    assert "with the Khronos loader or CUDA's, programs would get Tiny as their first platform, in place of Card" in output
    assert "--user" in output and "--allow-first" in output
    assert root.snapshot("/etc/OpenCL") == before and not (root / PREFIX).exists()

    root.tool("install", "tiny@8", "--allow-first", user="ordinary")
    assert platforms(root, env=KHRONOS) == ["Tiny", "Card"]
    (warning,) = root.tool("install", "tiny@9", "--json").json["warnings"]
    assert "programs get Tiny before Card" in warning


def test_ocl_icd_would_put_our_cpu_before_an_accelerator_whatever_the_name(root):
    use_ext4(root)
    add_vendor_driver(root, "ACCELERATOR")
    output = root.tool("install", "tiny", "--user", "--vendors-dir", VENDORS, env=KHRONOS, status=1).stderr
    assert "with ocl-icd, programs would get Tiny" in output and platforms(root) == ["Card"]


def test_a_platform_with_no_device_does_not_block_an_install(root):
    root.mount_tmpfs(VENDORS, "mode=755")
    add_good_driver(root, "idle", device="GPU", fault="needs:/nowhere")
    assert root.tool("install", "tiny", "--json").json["warnings"] == []


@pytest.mark.parametrize("cache", ["ext4", "tmpfs"])
def test_with_system_keeps_the_order_and_puts_ours_last(root, cache):
    root.mount_ext4("/root/.cache") if cache == "ext4" else root.mount_tmpfs("/root/.cache", "mode=755")
    root.tool("install", "tiny", "--user")
    for name in ["a", "b", "c"]:
        add_good_driver(root, name)
        assert platforms(root, "clbootstrap", "run", "--with-system", "--", env=KHRONOS) == [*platforms(root, env=KHRONOS), "Tiny"]


@pytest.mark.parametrize("scope", [[], ["--user"]], ids=["system", "user"])
def test_with_system_keeps_the_callers_own_runtimes(machine, scope):
    root = machine(drivers.with_khronos)
    tiny.add_recipe(root)
    add_good_driver(root)
    tiny.add_driver(root, "/srv/mine/libmine.so", "/srv/mine/mine.icd", platform="Mine")
    shutil.copy(root / VENDORS / "good.icd", root / "/srv/mine/again.icd")
    root.tool("install", "tiny", *scope)

    def listed_by(script, **env):
        listed = root.run("sh", "-c", script, env=env).stdout.splitlines()
        return sorted(line.split(": ")[1] for line in listed if line.startswith("Platform"))

    for variables in [{"OCL_ICD_VENDORS": "/srv/mine"}, {"OCL_ICD_VENDORS": "/srv/mine/mine.icd"},
                      {"OCL_ICD_VENDORS": "/srv/mine/libmine.so"},
                      {"OPENCL_VENDOR_PATH": "/srv/mine"}, {"OCL_ICD_FILENAMES": "/srv/mine/libmine.so", **KHRONOS}]:
        assert listed_by("clbootstrap run --with-system -- clinfo -l", **variables) == ["Good", "Mine", "Tiny"]
        assert listed_by('eval "$(clbootstrap env --with-system)"; clbootstrap run --with-system -- clinfo -l',
                         **variables) == ["Good", "Mine", "Tiny"]
    assert listed_by('eval "$(clbootstrap env)"; clbootstrap run --with-system -- clinfo -l') == ["Good", "Tiny"]
    root.tool("uninstall", "tiny", "--purge")
    assert not (root / CACHE).exists() and not (root / "/root/.cache/clbootstrap").exists()


def test_a_link_comes_after_the_environments_own_runtime_or_is_undone(root):
    root.tool("install", "tiny")
    add_conda_stand_in(root)
    run = ["env", "LD_LIBRARY_PATH=/cl/lib"]
    root.mount_tmpfs("/cl/etc/OpenCL/vendors", "mode=755")
    tiny.add_driver(root, "/usr/lib/libcard.so", "/cl/vendors/card.icd", platform="Card")
    assert "in place of Card" in root.tool("link", "/cl", status=1).stderr and platforms(root, *run) == ["Card"]

    root.mount_ext4("/cl/etc/OpenCL")
    (root / "/cl/etc/OpenCL/vendors").mkdir()
    add_vendor_driver(root, "CPU", "/cl/etc/OpenCL/vendors")
    before = root.snapshot("/cl")
    root.tool("link", "/cl")
    assert platforms(root, *run) == ["Card", "Tiny"]
    assert root.tool("status", "--json").json["links"][0]["standing"] == "linked"
    root.tool("unlink", "/cl")
    assert root.snapshot("/cl") == before


@pytest.mark.full
def test_a_kill_while_the_file_moves_leaves_no_placeholder(root):
    (root / "/etc/OpenCL").mkdir(exist_ok=True)
    root.mount_ext4("/etc/OpenCL")
    (root / "/etc/OpenCL/lost+found").rmdir()
    root.tool("install", "tiny@9")
    root.tool("install", "tiny@8")
    add_vendor_driver(root)
    kills, recoveries = kill_at_each_write(root, ["use", "tiny@9"], False)
    assert recoveries >= 3 and len(os.listdir(root / VENDORS)) == 2 and platforms(root, env=KHRONOS) == ["Card", "Tiny"]


@pytest.mark.full
def test_cudas_own_loader(machine):
    root = strict(machine(drivers.with_cudas_loader))
    use_ext4(root)
    add_vendor_driver(root)
    root.tool("install", "tiny")
    assert platforms(root, env=CUDA) == ["Card", "Tiny"]

    env = {**CUDA, "OCL_ICD_FILENAMES": "/usr/lib/libcard.so", "OCL_ICD_VENDORS": VENDORS}
    assert platforms(root, env=env) == ["Card"]
    findings = root.tool("doctor", "--json", env=env, status=None).json["findings"]
    (found,) = [finding for finding in findings if finding["id"] == "install-not-loaded"]
    assert "Card (from OCL_ICD_FILENAMES)" in found["message"] and "ends in a slash" in found["message"]
    apply_fix(root, found, env=env)
