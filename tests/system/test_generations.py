"""use, rollback, gc, and what a purge may delete."""

import shutil
import subprocess

import pytest

import tiny
from machines import CACHE, PREFIX, builder


def status(root):
    return root.tool("status", "--json").json


def active_version(root):
    versions = [entry["version"] for entry in status(root)["active"]]
    assert (root / tiny.ICD).exists() == bool(versions)
    assert not versions or f"/tiny-{versions[0]}-" in (root / tiny.ICD).read_text()
    return versions[0] if versions else None


def test_rollback_keeps_going_back_and_use_needs_no_build(root):
    root.tool("install", "tiny@8")
    root.tool("install", "tiny@9")
    assert "Building" not in root.tool("use", "tiny@8.0").stderr
    seen = [active_version(root)]
    for _ in range(3):
        root.tool("rollback")
        seen.append(active_version(root))
    assert seen == ["8.0", "9.0", "8.0", None]
    assert not (root / "/etc/OpenCL").exists()
    assert "nothing to roll back" in root.tool("rollback", status=1).stderr

    root.tool("rollback", "--to", "2")
    assert active_version(root) == "9.0"
    assert "the generations are 0, 1, 2 and 3" in root.tool("rollback", "--to", "7", status=1).stderr
    root.tool("uninstall", "tiny")
    root.tool("rollback")
    assert active_version(root) == "9.0"


def test_builds_of_one_version_are_told_apart_by_id(root):
    first = root.tool("install", "tiny", "--json").json["components"][0]["id"]
    second = root.tool("install", "tiny", "--cpu", "native", "--json").json["components"][0]["id"]
    output = root.tool("use", "tiny@9.0", status=2).stderr
    assert f"use {first}" in output and f"use {second}" in output
    root.tool("use", first[:6])
    assert status(root)["active"][0]["id"] == first
    assert "has no build tiny@8" in root.tool("use", "tiny@8", status=1).stderr


def test_gc_keeps_three_and_the_active_one(root):
    tiny.add_recipe(root, versions=["1", "2", "3", "4", "5"])
    for version in "12345":
        root.tool("install", f"tiny@{version}")
    root.tool("rollback", "--to", "1")
    root.tool("gc")
    after = status(root)
    assert [generation["number"] for generation in after["generations"]] == [0, 1, 3, 4, 5]
    assert [build["version"] for build in after["builds"]] == ["1", "3", "4", "5"]

    root.tool("rollback", "--to", "3")
    root.tool("rollback")
    assert active_version(root) == "1"
    root.tool("gc", "--keep", "0")
    assert [build["version"] for build in status(root)["builds"]] == ["1"]
    root.tool("rollback")
    assert active_version(root) is None, "generation 1 was made from the original set-up"


@pytest.mark.parametrize("commands", [
    ["install tiny@8", "install tiny@9", "gc --keep 0"],
    ["install tiny@8", "uninstall tiny", "install tiny@8", "install tiny@9", "rollback --to 2", "gc --keep 1", "rollback --to 4"],
    ["install tiny second", "uninstall second --purge"]], ids=["gc", "empty ancestor", "purge"])
def test_a_rollback_to_a_deleted_generation_is_refused_and_uninstalls_nothing(root, commands):
    tiny.add_recipe(root, "second")
    for command in commands:
        root.tool(*command.split())
    output = root.tool("rollback", status=1).stderr
    assert "there is nothing to go back to" in output and "rollback --to 0" in output and active_version(root) == "9.0"
    root.tool("rollback", "--to", "0")
    root.tool("gc", "--keep", "0")
    root.tool("install", "tiny")
    root.tool("rollback")
    assert active_version(root) is None


def test_a_rollback_to_a_damaged_build_is_refused_and_install_repairs_it(root):
    root.tool("install", "tiny@8")
    root.tool("install", "tiny@9")
    next((root / PREFIX).glob("store/tiny-8.0-*/lib/*.so")).unlink()
    assert "is damaged" in root.tool("rollback", status=1).stderr
    assert active_version(root) == "9.0"
    assert "Building" not in root.tool("install", "tiny@8").stderr
    root.run("user_program")


def test_two_runtimes_are_one_generation_and_go_separately(root):
    tiny.add_recipe(root, "second")
    assert root.tool("install", "tiny", "second", "--json").json["generation"] == 1
    root.tool("uninstall", "second", "--purge")
    assert [build["name"] for build in status(root)["builds"]] == ["tiny"]
    assert active_version(root) == "9.0"
    root.run("user_program")


def test_a_purge_deletes_only_what_is_ours_in_a_shared_prefix_and_cache(root):
    for path in ["/usr/local/store/theirs/file", "/usr/local/vendors/theirs.icd", f"{CACHE}/sources/tiny/notes"]:
        root.write(path, "not ours")
    before = root.snapshot("/usr/local", CACHE)
    root.tool("install", "tiny", "--prefix", "/usr/local")
    (entry,) = (root / "/usr/local/store").glob("tiny-*")
    (entry / "lib" / "added by the user").write_text("keep")

    assert "holds files that are not ours" in root.tool("uninstall", "tiny", "--purge", "--prefix", "/usr/local").stderr
    after = root.snapshot("/usr/local", CACHE)
    assert sorted(path.split("/")[-1] for path in after.keys() - before.keys()) == ["added by the user", "lib", entry.name]
    assert before.items() <= after.items()


def test_a_build_is_in_use_only_where_its_own_files_are_loaded(root, machine):
    neighbour = machine(builder)
    tiny.add_recipe(neighbour)
    for each in [root, neighbour]:
        each.tool("install", "tiny")
    library = status(neighbour)["active"][0]["library"]
    assert (root / library).exists()
    running = neighbour.start("sh", "-c", "echo loaded; read line", env={"LD_PRELOAD": library}, stdin=subprocess.PIPE)
    assert running.stdout.readline() == "loaded\n"

    assert "is using it" not in root.tool("uninstall", "tiny", "--purge").stderr
    assert not (root / PREFIX).exists()
    assert "is using it" in neighbour.tool("uninstall", "tiny", "--purge").stderr
    assert (neighbour / library).exists()


def test_a_build_can_be_exported_and_uninstalled_after_its_recipe_is_gone(root):
    root.tool("install", "tiny")
    shutil.rmtree(root / tiny.RECIPES)
    root.tool("export", "tiny", "-o", "/srv/tiny.tar.zst")
    root.tool("uninstall", "tiny", "--purge")
    assert not (root / PREFIX).exists()
