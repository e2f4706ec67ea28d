"""Plans that have gone stale, installs that only root could use, full disks, and what an uninstall leaves."""

import os
import pty
import shutil

import pytest

import machines
import tiny
from machines import CACHE, PREFIX, VENDORS
from patients import KHRONOS, add_good_driver, with_khronos
from roots import finish
from test_privilege import allow_sudo


def stop_at_question(root, *command):
    """An ordinary user's run. Returns a function that says yes, and gives its result."""
    ours, theirs = pty.openpty()
    child = root.start("clbootstrap", *command, "--json", user="ordinary", stdin=theirs, stderr=theirs)
    shown = b""
    while b"Go ahead?" not in shown:
        shown += os.read(ours, 4096)

    def agree(status):
        os.write(ours, b"y\n")
        return finish(child, status)

    return agree


@pytest.mark.parametrize("waiting", [["rollback", "--to", "1"], ["use", "tiny@8", "--conflict", "keep"], ["uninstall", "tiny", "--purge"]],
                         ids=lambda command: command[0])
def test_a_plan_is_refused_if_another_user_has_collected_garbage_since(root, waiting):
    allow_sudo(root)
    tiny.add_driver(root, "/usr/lib/libpocl.so.2", f"{VENDORS}/pocl.icd")
    root.tool("install", "tiny@8", "--conflict", "keep")
    root.tool("install", "tiny@9", "--conflict", "disable", "--yes")
    agree = stop_at_question(root, *waiting)
    root.tool("gc", "--keep", "0")
    before = root.snapshot("/etc", PREFIX)
    assert "another run has changed the install" in agree(1).json["error"]["message"]
    assert root.snapshot("/etc", PREFIX) == before
    assert root.tool("status", "--json").json["generation"] == 2


@pytest.mark.parametrize("closed, options", [("/root", ["--prefix", "/root/cl"]), ("/srv/a", ["--prefix", "/srv/a/b/cl"]),
                                             (PREFIX, []), ("/etc/OpenCL", [])])
def test_an_install_that_ordinary_users_could_not_reach_is_refused_before_the_build(root, closed, options):
    tiny.add_driver(root, "/usr/lib/libpocl.so.2", f"{VENDORS}/pocl.icd")
    (root / closed).mkdir(exist_ok=True)
    (root / closed).chmod(0o700)
    before = root.snapshot("/etc", closed)
    refused = root.tool("install", "tiny", "--yes", "--json", *options, status=1)
    assert f"{closed} has mode 700" in refused.stderr and "Configuring" not in refused.stderr
    assert root.snapshot("/etc", closed) == before
    root.run("sh", "-c", refused.json["error"]["hints"][-1].removeprefix("to open it: "))
    root.tool("install", "tiny", "--yes", *options)
    assert "tiny" in root.run("user_program", user="ordinary").stdout


def test_a_rollback_into_a_prefix_that_has_been_closed_is_refused(root):
    root.tool("install", "tiny")
    root.tool("uninstall", "tiny")
    (root / PREFIX).chmod(0o700)
    assert "has mode 700" in root.tool("rollback", status=1).stderr


def test_a_runtime_that_works_only_for_root_is_not_installed(pocl_root):
    before = pocl_root.snapshot("/etc")
    said = pocl_root.tool("install", "tiny", "--yes", "-DTINY_FAULT=needs:/etc/shadow", status=1).stderr
    assert "for an ordinary user" in said and pocl_root.snapshot("/etc") == before
    assert not list((pocl_root / "/tmp").glob("clbootstrap*"))


def test_roots_own_private_install_is_not_held_to_that(root):
    root.tool("install", "tiny", "--prefix", "/root/cl", "--vendors-dir", "/root/vendors", "-DTINY_FAULT=needs:/etc/shadow")


@pytest.mark.parametrize("user, options", [(None, []), ("ordinary", []), ("ordinary", ["--user"])], ids=["root", "sudo", "user"])
def test_the_commands_that_free_space_need_none(machine, user, options):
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


def add_package(root, name, relation, install=True):
    root.write(f"/srv/repo/{name}/DEBIAN/control", f"Package: {name}\nVersion: 1\nArchitecture: all\nMaintainer: none\n{relation}\nDescription: x\n")
    root.run("dpkg-deb", "--build", f"/srv/repo/{name}")
    if install:
        root.run("dpkg", "--install", f"/srv/repo/{name}.deb")


@pytest.fixture
def packaged(root):
    """With a packaged runtime that clbootstrap has installed."""
    tiny.add_driver(root, "/srv/repo/tiny-icd/usr/lib/libpocl-tiny.so", platform="Tiny")
    root.write(f"/srv/repo/tiny-icd{VENDORS}/tiny.icd", "/usr/lib/libpocl-tiny.so\n")
    add_package(root, "tiny-icd", "Provides: opencl-icd", install=False)
    root.run("sh", "-c", """{ dpkg-deb --field tiny-icd.deb; echo "Filename: ./tiny-icd.deb\nSize: $(stat -c %s tiny-icd.deb)"
        echo "SHA256: $(sha256sum <tiny-icd.deb | cut -c -64)"; } >Packages &&
        echo 'deb [trusted=yes] file:/srv/repo ./' >/etc/apt/sources.list && apt-get update""", cwd="/srv/repo")
    tiny.add_recipe(root, more='[distro.debian]\npackage = "tiny-icd"\nicd = "tiny.icd"')
    root.tool("install", "tiny", "--from", "distro", "--yes")
    return root


def test_a_packaged_runtime_goes_unless_a_package_cannot_do_without_it(packaged):
    add_package(packaged, "fan", "Recommends: tiny-icd")
    add_package(packaged, "other-icd", "Provides: opencl-icd")
    add_package(packaged, "easy", "Depends: tiny-icd | opencl-icd")
    assert "Uninstalled tiny" in packaged.tool("uninstall", "tiny", "--yes").stdout
    assert "tiny-icd" not in packaged.packages() and {"fan", "easy"} <= set(packaged.packages())
    assert not (packaged / VENDORS / "tiny.icd").exists()


def test_a_packaged_runtime_that_has_to_stay_is_not_called_uninstalled(packaged):
    allow_sudo(packaged)
    add_package(packaged, "needy", "Depends: tiny-icd | opencl-icd")
    report = packaged.tool("uninstall", "tiny", "--yes", "--json", user="ordinary").json
    assert report["still_registered"] == ["tiny-icd"]
    assert report["warnings"] == ["tiny-icd stays, since removing it would also remove needy"]
    packaged.tool("install", "tiny", "--from", "distro")
    said = packaged.tool("uninstall", "tiny").text
    assert "clbootstrap did not install it" in said and "programs still find tiny-icd" in said and "Uninstalled" not in said


@pytest.mark.parametrize("scope", [[], ["--user"]], ids=["system", "user"])
def test_with_system_keeps_the_callers_own_runtimes(machine, scope):
    root = machine(with_khronos)
    tiny.add_recipe(root)
    add_good_driver(root)
    tiny.add_driver(root, "/srv/mine/libmine.so", "/srv/mine/mine.icd", platform="Mine")
    shutil.copy(root / VENDORS / "good.icd", root / "/srv/mine/again.icd")
    root.tool("install", "tiny", *scope)

    def platforms(script, **env):
        listed = root.run("sh", "-c", script, env=env).stdout.splitlines()
        return sorted(line.split(": ")[1] for line in listed if line.startswith("Platform"))

    for variables in [{"OCL_ICD_VENDORS": "/srv/mine"}, {"OCL_ICD_VENDORS": "/srv/mine/mine.icd"}, {"OCL_ICD_VENDORS": "/srv/mine/libmine.so"},
                      {"OPENCL_VENDOR_PATH": "/srv/mine"}, {"OCL_ICD_FILENAMES": "/srv/mine/libmine.so", **KHRONOS}]:
        assert platforms("clbootstrap run --with-system -- clinfo -l", **variables) == ["Good", "Mine", "Tiny"]
        assert platforms('eval "$(clbootstrap env --with-system)"; clbootstrap run --with-system -- clinfo -l', **variables) == ["Good", "Mine", "Tiny"]
    assert platforms('eval "$(clbootstrap env)"; clbootstrap run --with-system -- clinfo -l') == ["Good", "Tiny"]
    root.tool("uninstall", "tiny", "--purge")
    assert not (root / CACHE).exists() and not (root / "/root/.cache/clbootstrap").exists()
