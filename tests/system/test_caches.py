"""The limit on cached bundles, and what `gc` frees outside the prefix."""

import contextlib
import fcntl
import os
import subprocess
import time

import pytest

import tiny
from drivers import add_library
from machines import CACHE, PREFIX, allow_sudo
from paused_runs import pause_at_prompt, start_paused_build
from roots import wait_until

KERNELS = "/root/.cache/pocl/kcache"
# A cache entry, and the byte of the lock file that the runtime locks for it. tests/unit/cache_limit_test.cpp checks that byte.
ENTRY, ITS_BYTE = "AA/" + "A" * 37, 682266785


def cached_versions(root, cache=CACHE):
    keys = [file.with_name(file.name.replace(".tar.zst", ".key")) for file in (root / cache).rglob("*.tar.zst")]
    assert sorted(keys) == sorted((root / cache).rglob("*.key"))
    return "".join(sorted(key.read_text().split("\nversion=")[1][0] for key in keys))


def freed(root, *options, **run_options):
    return {kind: amount["count"]
            for kind, amount in root.tool("gc", "--json", *options, **run_options).json["freed"].items() if amount["bytes"]}


def set_age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


def test_the_least_recently_used_bundle_goes_when_the_cache_is_over_its_limit(root):
    tiny.add_recipe(root, versions="1234")
    for version in "12":
        root.tool("install", f"tiny@{version}")
    limit = str(sum(file.stat().st_blocks * 512 for file in (root / CACHE).rglob("*.tar.zst")))
    assert "from the cache" in root.tool("install", "tiny@1", "--prefix", "/srv/other", "--vendors-dir", "/srv/vendors").stderr
    assert "Deleted 1 old bundle" in root.tool("install", "tiny@3", "--cache-limit", limit).stderr
    assert cached_versions(root) == "13"
    root.tool("install", "tiny@4", env={"CLBOOTSTRAP_CACHE_LIMIT": "1K"})
    assert cached_versions(root) == "4"
    assert "takes a size" in root.tool("install", "tiny@4", "--cache-limit", "lots", status=2).stderr


def test_the_default_limit_is_one_gib_for_all_recipes_and_spares_the_users_files(root):
    old, users = root / CACHE / f"bundles/other/other-{'0' * 64}.tar.zst", root / CACHE / "bundles/other/other-copy.tar.zst"
    root.write(users.relative_to(root.path), "mine")
    with open(old, "wb") as file:
        os.posix_fallocate(file.fileno(), 0, 2**30)
    root.tool("install", "tiny@8", "--cache-limit", "0")
    assert old.exists()
    root.tool("install", "tiny@9")
    assert not old.exists() and users.exists()


def test_a_bundle_that_another_run_has_planned_with_is_not_deleted(root):
    allow_sudo(root)
    cache = "/home/ordinary/.cache/clbootstrap"
    for version in "89":
        root.tool("install", f"tiny@{version}", "--user", user="ordinary")
    tiny.add_driver(root, "/usr/lib/libpocl.so.2", "/etc/OpenCL/vendors/pocl.icd")
    agree = pause_at_prompt(root, "install", "tiny@8", "--system")
    root.tool("install", "tiny@9", "--user", "--rebuild", "--cache-limit", "1", user="ordinary")
    assert freed(root, "--user", "--keep", "0", user="ordinary") == {} and cached_versions(root, cache) == "89"
    assert not agree(0).json["components"][0]["builds"]
    assert freed(root, "--user", user="ordinary") == {"bundles": 1} and cached_versions(root, cache) == "9"


def test_gc_reports_and_frees_the_bundles_of_dropped_generations_and_unfinished_ones(root):
    for version in "89":
        root.tool("install", f"tiny@{version}")
    assert "nothing to drop" in root.tool("gc").stdout
    for bundle in list((root / CACHE).rglob("*.tar.zst")):
        bundle.with_name(bundle.name + ".clbootstrap-new").write_text("cut off")
    assert "Delete 3 cached bundles (" in root.tool("gc", "--keep", "0", "--dry-run").stdout and cached_versions(root) == "89"
    assert "Freed 3 cached bundles (" in root.tool("gc", "--keep", "0").stdout and cached_versions(root) == "9"
    next((root / PREFIX).rglob("*.so")).unlink()
    root.tool("doctor", "--fix", "--yes")


@contextlib.contextmanager
def program_with_pocl(root):
    add_library(root, "/srv/libpocl.so.2")
    child = root.start("sh", "-c", "echo loaded; read line", env={"LD_PRELOAD": "/srv/libpocl.so.2"}, stdin=subprocess.PIPE)
    assert child.stdout.readline() == "loaded\n"
    yield
    child.communicate("\n")


@pytest.mark.parametrize("folder, env",
                         [(KERNELS, {}), ("/srv/kernels", {"POCL_CACHE_DIR": "/srv/kernels"}), ("/var/tmp/pocl-cache-0", {})])
def test_gc_frees_the_kernels_that_our_runtime_does_not_hold(root, folder, env):
    users = [f"{folder}/{name}" for name in ["notes", "AB/notes", "tempfile_of_mine.txt"]]
    for file in [*users, f"{folder}/clbootstrap-0.lock"]:
        root.write(file, "kept")
    for entry in [ENTRY, "AB/" + "C" * 37, "_UNCACHED_x1y2z3"]:
        root.write(f"{folder}/{entry}/clbootstrap.size", "ours")
    with open(root / folder / "clbootstrap-0.lock") as lock, program_with_pocl(root):
        fcntl.lockf(lock, fcntl.LOCK_SH, 1, ITS_BYTE)
        assert freed(root, env=env) == {"kernel_cache": 2} and (root / folder / ENTRY).exists()
    assert freed(root, env=env) == {"kernel_cache": 1}
    assert {f"/{file.relative_to(root.path)}"
            for file in (root / folder).rglob("*") if file.is_file()} == {*users, f"{folder}/clbootstrap-0.lock"}


def test_gc_frees_another_pocls_kernels_unless_a_running_program_may_have_built_them(pocl_root):
    root = pocl_root
    root.run("user_program")
    for path in (root / KERNELS).rglob("*"):
        set_age(path, 10**8)
    (old,) = (root / KERNELS).glob("??/*")
    assert freed(root)["kernel_cache"] >= 1 and not old.exists()

    running = root.start("user_program", "wait", stdin=subprocess.PIPE)
    assert "PoCL" in running.stdout.readline()
    assert freed(root) == {} and old.exists()
    running.communicate("go on\n")
    assert running.returncode == 0


def test_gc_frees_the_folders_of_killed_runs_and_no_others(root):
    tiny.add_driver(root, "/usr/lib/libstuck.so", "/etc/OpenCL/vendors/stuck.icd", fault="hang:run")
    for name in ["clbootstrap-master", "clbootstrap-kernels-backup"]:
        (root / "/tmp" / name).mkdir(0o700)

    def scratch():
        return {path for top in ["/tmp", "/root"] for path in (root / top).rglob("clbootstrap-*") if path.is_dir()}

    users = scratch()
    stuck = root.start("clbootstrap", "verify")
    wait_until(lambda: any("probe check" in line for line in root.processes()))
    live = scratch()
    assert freed(root) == {} and scratch() == live != users
    stuck.kill()
    wait_until(lambda: not root.processes())
    (root / "/etc/OpenCL/vendors/stuck.icd").unlink()
    start_paused_build(root).kill()
    wait_until(lambda: not root.processes())

    assert freed(root, user="ordinary") == {}
    assert freed(root) == {"temporary_folders": len(live - users) + 1}
    assert scratch() == users and not list((root / CACHE).glob("work/*/build-*"))


def test_an_export_removes_what_a_killed_one_left_beside_its_file(root):
    root.tool("install", "tiny")
    (root / "/srv/out").mkdir()
    export = ["export", "tiny", "-o", "/srv/out/tiny.tar.zst"]
    root.run("strace", "-o", "/dev/null", "-e", "inject=rename:signal=KILL", "clbootstrap", *export, status=-9)
    assert os.listdir(root / "/srv/out")
    root.tool(*export)
    assert os.listdir(root / "/srv/out") == ["tiny.tar.zst"]
