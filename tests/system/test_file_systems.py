"""Full disks, and folders that are mounted read-only or noexec."""

import pytest

import machines
import tiny
from machines import CACHE, PREFIX, VENDORS, allow_sudo
from paused_runs import start_paused_build
from roots import finish


@pytest.mark.parametrize("folder, options, words", [
    (CACHE, "size=1m", "has too little space"),
    (CACHE, "noexec", "mounted noexec"),
    ("/opt", "size=64k", "has too little space"),
    ("/opt", "noexec", "mounted noexec"),
    ("/opt", "ro", "Read-only file system"),
])
def test_an_unsuitable_folder_is_refused_before_the_build(root, folder, options, words):
    root.mount_tmpfs(folder, f"{options},mode=755")
    output = root.tool("install", "tiny", status=1).stderr
    assert words in output and "Nothing was changed." in output and "Configuring" not in output


def test_a_noexec_tmp_is_no_obstacle(root):
    root.mount_tmpfs("/tmp", "noexec")
    root.tool("install", "tiny")


def test_a_read_only_etc_is_refused_before_the_build(pocl_root):
    pocl_root.make_read_only("/etc")
    output = pocl_root.tool("install", "tiny", "--yes", status=1).stderr
    assert f"cannot write to {VENDORS}: Read-only file system" in output and "Configuring" not in output
    assert not (pocl_root / PREFIX).exists()


@pytest.mark.parametrize("folder", [CACHE, "/opt", VENDORS])
def test_a_disk_that_fills_during_the_build_loses_nothing(pocl_root, folder):
    root = pocl_root
    root.mount_tmpfs(folder, "size=24m,mode=755")
    root.write(f"{VENDORS}/pocl.icd", "libpocl.so.2")
    # An .icd that is already there can be rewritten with no room.
    if folder != VENDORS:
        root.tool("install", "tiny@8", "--yes")
    before = root.snapshot(VENDORS, PREFIX)
    child = start_paused_build(root, "--yes")
    root.run("cp", "/dev/zero", f"{folder}/filler", status=1)
    root.write("/tmp/go", "")
    output = finish(child, 1).stderr
    assert ("No space left" in output or "the disk is full" in output) and "Nothing was changed." in output
    (root / folder / "filler").unlink()
    assert root.snapshot(VENDORS, PREFIX) == before
    root.tool("install", "tiny", "--yes")


@pytest.mark.parametrize("user, options", [(None, []), ("ordinary", []), ("ordinary", ["--user"])], ids=["root", "sudo", "user"])
def test_the_commands_that_free_space_work_on_a_full_disk(machine, user, options):
    root = machine(machines.builder, disk="size=96m,nr_inodes=3000")
    root.environment["CLBOOTSTRAP_YES"] = "1"
    allow_sudo(root)
    # With no room for its log or its time stamp, sudo itself would refuse.
    root.mount_tmpfs("/run", "mode=755")
    root.mount_tmpfs("/var/log", "mode=755")
    tiny.add_recipe(root, versions=("7.0", "8.0", "9.0"))
    tiny.add_driver(root, "/usr/lib/libpocl.so.2", f"{VENDORS}/pocl.icd", platform="Theirs")
    before = root.snapshot("/etc/OpenCL")
    for version in "789":
        root.tool("install", f"tiny@{version}", *options, user=user)
    for command, active in [("rollback", ["8.0"]), ("gc --keep 1", ["8.0"]), ("use tiny@9", ["9.0"]), ("uninstall tiny", []),
                            ("rollback", ["9.0"]), ("uninstall tiny --purge", [])]:
        root.fill_disk()
        root.tool(*command.split(), *options, user=user)
        assert [found["version"] for found in root.tool("status", "--json", *options, user=user).json["active"]] == active
        root.tool("run", *options, "--", "user_program", user=user)
    assert root.snapshot("/etc/OpenCL") == before
    assert not [*(root / "/home").rglob("clbootstrap"), *(root / "/opt").iterdir()] and not (root / CACHE).exists()


def test_a_rollback_needs_no_room_beside_the_icd(root):
    root.mount_tmpfs("/etc/OpenCL", "size=1m,mode=755")
    root.tool("install", "tiny@8")
    root.tool("install", "tiny@9")
    root.fill_disk("/etc/OpenCL")
    root.tool("rollback")
    assert "tiny-8.0" in (root / tiny.ICD).read_text()


@pytest.mark.full
def test_a_purge_on_a_full_disk_makes_room_for_apt(machine):
    root = machine(machines.bare, disk="size=900m")
    machines.add_real_bundle(root)
    before = root.packages()
    root.tool("install", "pocl", "--yes")
    root.tool("install", "pocl", "--conflict", "keep", "--yes")
    for command in [["rollback"], ["uninstall", "pocl", "--purge"]]:
        root.fill_disk()
        root.tool(*command, "--yes")
    assert root.packages() == before and not (root / PREFIX).exists()
