"""Signals, full disks, odd mounts, crowds and damaged state."""

import json
import signal

import pytest

import tiny
from machines import CACHE, PREFIX, VENDORS
from roots import finish, wait_until

STATE = f"{PREFIX}/.clbootstrap/state.json"
JOURNAL = f"{PREFIX}/.clbootstrap/journal.json"


def start_stuck_build(root, *options):
    """An install whose build waits for /tmp/go."""
    root.write("/srv/stuck", "#!/bin/sh\ntouch /tmp/building\nuntil [ -e /tmp/go ]; do sleep 0.05; done\n", 0o755)
    child = root.start("clbootstrap", "install", "tiny", "-DTINY_BUILD_COMMAND=/srv/stuck", *options)
    wait_until((root / "/tmp/building").exists)
    return child


def start_stuck_dpkg(root):
    """An install whose package waits for /tmp/go in its postinst."""
    root.write("/tmp/slow/DEBIAN/control", "Package: slow\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: waits\n")
    root.write("/tmp/slow/DEBIAN/postinst", "#!/bin/sh\necho $PPID > /tmp/dpkg\nuntil [ -e /tmp/go ]; do sleep 0.05; done\necho done\n", 0o755)
    root.run("sh", "-c", """mkdir /srv/repo && cd /srv/repo && dpkg-deb --build /tmp/slow slow.deb &&
        { dpkg-deb --field slow.deb; echo "Filename: ./slow.deb\nSize: $(stat -c %s slow.deb)\nSHA256: $(sha256sum <slow.deb | cut -c -64)"; } >Packages &&
        echo 'deb [trusted=yes] file:/srv/repo ./' >/etc/apt/sources.list && apt-get update""")
    tiny.add_recipe(root, rule='build_packages = ["slow"]')
    child = root.start("clbootstrap", "install", "tiny", "--yes")
    wait_until(lambda: (root / "/tmp/dpkg").exists() and (root / "/tmp/dpkg").read_text())
    return child


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
def test_a_signal_stops_the_whole_build_and_cleans_up(root, number):
    child = start_stuck_build(root)
    child.send_signal(number)
    said = finish(child, 130).stderr
    assert f"interrupted by {number.name}" in said and "Nothing was changed." in said
    wait_until(lambda: not root.processes())
    assert not (root / PREFIX).exists() and not list((root / CACHE).glob("work/*/*"))


def test_after_sigkill_the_build_stops_and_the_next_run_clears_its_folder(root):
    child = start_stuck_build(root)
    child.kill()
    wait_until(lambda: not root.processes())
    assert list((root / CACHE).glob("work/tiny/build-*"))
    root.tool("install", "tiny")
    assert not list((root / CACHE).glob("work/*/*"))


def test_an_interrupt_lets_dpkg_finish(root):
    child = start_stuck_dpkg(root)
    root.run("sh", "-c", f"kill -INT -{child.pid}")
    root.write("/tmp/go", "")
    assert "1 package was added" in finish(child, 130).stderr
    assert root.packages()["slow"] == "installed"


@pytest.mark.parametrize("dpkg_too", [False, True], ids=["dpkg-lives", "dpkg-dies"])
def test_a_kill_during_a_package_transaction_is_recovered(root, dpkg_too):
    child = start_stuck_dpkg(root)
    child.kill()
    if dpkg_too:
        root.run("sh", "-c", "kill -KILL $(cat /tmp/dpkg)")
    root.write("/tmp/go", "")
    assert "its package transaction is now complete" in root.tool("install", "tiny", "--yes").stderr
    assert root.packages()["slow"] == "installed"
    root.tool("uninstall", "tiny", "--purge", "--yes")
    assert "slow" not in root.packages()


def test_a_second_run_waits_and_names_the_holder(root):
    first = start_stuck_build(root)
    second = root.start("clbootstrap", "uninstall", "tiny")
    assert f"Waiting for process {first.pid} (clbootstrap install)" in second.stderr.readline()
    root.write("/tmp/go", "")
    finish(first)
    assert "Uninstalled tiny" in finish(second).stdout


def test_eight_runs_at_once_build_once(pocl_root):
    children = [pocl_root.start("clbootstrap", "install", "tiny", "--yes", "--json") for _ in range(8)]
    assert sorted(finish(child).json["changed"] for child in children) == [False] * 7 + [True]
    children = [pocl_root.start("clbootstrap", "uninstall", "tiny", "--purge", "--yes", "--json") for _ in range(8)]
    assert sorted(finish(child).json["changed"] for child in children) == [False] * 7 + [True]
    assert "PoCL 3.1" in pocl_root.run("user_program").stdout
    assert not (pocl_root / PREFIX).exists()


@pytest.mark.parametrize("folder, options, words", [
    (CACHE, "size=1m", "has too little space"),
    (CACHE, "noexec", "mounted noexec"),
    ("/opt", "size=64k", "has too little space"),
    ("/opt", "noexec", "mounted noexec"),
    ("/opt", "ro", "Read-only file system"),
])
def test_an_unsuitable_folder_is_refused_before_the_build(root, folder, options, words):
    root.mount_tmpfs(folder, f"{options},mode=755")
    said = root.tool("install", "tiny", status=1).stderr
    assert words in said and "Nothing was changed." in said and "Configuring" not in said


def test_a_noexec_tmp_is_no_obstacle(root):
    root.mount_tmpfs("/tmp", "noexec")
    root.tool("install", "tiny")


def test_a_read_only_etc_is_refused_before_the_build(pocl_root):
    pocl_root.make_read_only("/etc")
    said = pocl_root.tool("install", "tiny", "--yes", status=1).stderr
    assert f"cannot write to {VENDORS}: Read-only file system" in said and "Configuring" not in said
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
    child = start_stuck_build(root, "--yes")
    root.run("cp", "/dev/zero", f"{folder}/filler", status=1)
    root.write("/tmp/go", "")
    said = finish(child, 1).stderr
    assert ("No space left" in said or "the disk is full" in said) and "Nothing was changed." in said
    (root / folder / "filler").unlink()
    assert root.snapshot(VENDORS, PREFIX) == before
    root.tool("install", "tiny", "--yes")


def test_a_compiler_killed_for_memory_is_explained(root):
    # What the kernel's out-of-memory killer does, to the compiler proper.
    root.write("/srv/wrapper", '#!/bin/sh\ncase "$*" in *cc1*tiny.c*) kill -KILL $$ ;; esac\nexec "$@"\n', 0o755)
    said = root.tool("install", "tiny", "-DCMAKE_C_FLAGS=-wrapper /srv/wrapper", status=1).stderr
    assert "lack of memory" in said and "--jobs 1" in said and "Nothing was changed." in said


@pytest.mark.parametrize("file, damage, words", [
    (STATE, lambda text: text[: len(text) // 2], "is damaged"),
    (STATE, lambda text: "", "is damaged"),
    (STATE, lambda text: json.dumps({**json.loads(text), "current": 9}), "is damaged"),
    (STATE, lambda text: json.dumps({**json.loads(text), "format": 3}), "a newer clbootstrap"),
    (JOURNAL, lambda text: "{", "is damaged"),
    (JOURNAL, lambda text: '{"format": 3}', "a newer clbootstrap"),
], ids=["cut", "empty", "inconsistent", "newer", "journal-cut", "journal-newer"])
def test_damaged_or_newer_records_are_reported_and_never_overwritten(root, file, damage, words):
    root.tool("install", "tiny")
    root.write(file, damage((root / STATE).read_text()))
    before = root.snapshot("/etc", PREFIX)
    for command in [["status"], ["install", "tiny@8"], ["rollback"], ["gc"], ["uninstall", "tiny", "--purge"]]:
        said = root.tool(*command, status=1).stderr
        assert file in said and words in said
    assert root.snapshot("/etc", PREFIX) == before
