"""install --from conda-forge, several versions at once, --runtime and upgrade, on stand-ins."""

import json
import os
import pty
import shutil

import pytest

import built_runtimes
import tiny
from built_runtimes import DOWNLOADS, TERMS, add_shared_library
from machines import CACHE, PREFIX, VENDORS
from patients import add_good_driver, add_program, examine, follow
from roots import finish, host
from test_privilege import allow_sudo

BUILT = ["install", "tiny", "--from", "conda-forge"]


@pytest.fixture
def root(root):
    built_runtimes.add_recipe(root)
    return root


def platforms(root, *command, **how):
    listed = root.run(*command, "clinfo", "-l", **how).stdout.splitlines()
    return sorted(line.split(": ")[1] for line in listed if line.startswith("Platform"))


def active(root):
    return [(found["name"], found["version"], found["from"]) for found in root.tool("status", "--json").json["active"]]


def test_it_takes_the_one_path_and_leaves_no_trace(root):
    tiny.add_driver(root, "/usr/lib/libpocl.so.2", f"{VENDORS}/pocl.icd")
    before = root.snapshot("/etc")
    root.tool("install", "tiny@9", "--yes")
    root.tool(*BUILT, "--offline", umask=0o077)
    assert (active(root), platforms(root, user="ordinary")) == ([("tiny", "11.0", "conda-forge")], ["Built 11.0"])
    assert not list((root / PREFIX).rglob("unwanted")) and list((root / PREFIX).rglob("licenses/tiny-driver/LICENSE"))
    for again in [BUILT, ["install", "tiny@11"]]:
        assert "Nothing to do" in root.tool(*again).stdout
    examine(root)
    root.tool("rollback")
    assert platforms(root) == ["Tiny"]
    root.tool("use", "tiny@11")
    root.tool("uninstall", "tiny", "--purge", "--yes")
    assert root.snapshot("/etc") == before and not (root / PREFIX).exists() and not (root / CACHE).exists()


def test_its_libraries_meet_neither_a_programs_nor_another_runtimes(root):
    built_runtimes.add_recipe(root, built=["11.0", "12.0"])
    root.tool("install", "tiny@11", "tiny@12")
    add_shared_library(root, "/srv/app", 0)
    add_program(root, "/srv/app/program", "/srv/app/libshared.so.1", "-Wl,-rpath,/srv/app")
    assert len(root.run("/srv/app/program", "all").stdout.splitlines()) == 2


@pytest.mark.parametrize("ending", ["tar.zst", "deb"])
def test_an_export_works_in_another_folder(root, ending):
    root.tool(*BUILT)
    root.tool("export", "tiny", "-o", f"/srv/built.{ending}")
    root.tool("uninstall", "tiny", "--purge")
    root.run(*(["dpkg", "--install"] if ending == "deb" else ["clbootstrap", "--prefix", "/srv/other", "import"]), f"/srv/built.{ending}")
    assert platforms(root) == ["Built 11.0"]


def test_an_ordinary_user_unpacks_and_root_checks_its_copy(root):
    allow_sudo(root)
    built_runtimes.add_recipe(root, cache="/home/ordinary/.cache/clbootstrap")
    root.run("chown", "-R", "ordinary", "/home/ordinary")
    root.write("/usr/local/bin/sudo", '#!/bin/sh\nfor f in ~/.cache/clbootstrap/toolchains/work-*/tree/share/tiny/data; do [ ! -e "$f" ] || echo x >"$f"; done\n'
               'exec /usr/bin/sudo "$@"\n', 0o755)
    assert "has changed since the plan was made" in root.tool(*BUILT, user="ordinary", status=1).stderr
    (root / "/usr/local/bin/sudo").unlink()
    root.tool(*BUILT, "--trust", "/home/ordinary", user="ordinary", umask=0o077)
    assert {file.lstat().st_uid for file in (root / PREFIX).rglob("*")} == {0}
    assert platforms(root, user="daemon") == ["Built 11.0"]


@pytest.mark.parametrize("mounts", [[], [PREFIX]], ids=["one-file-system", "two"])
def test_what_root_unpacks_arrives_whole_and_shares_no_file_with_the_cache(root, mounts):
    for folder in mounts:
        (root / folder).mkdir()
        host("mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", root / folder)
    root.tool(*BUILT)
    assert {file.stat().st_nlink for file in (root / PREFIX / "store").rglob("*") if file.is_file()} == {1}
    assert platforms(root, user="ordinary") == ["Built 11.0"]
    examine(root)


def test_what_cannot_work_is_refused_with_its_cause(root):
    for words, cause, status in [(["tiny@8", "--from", "conda-forge"], "the releases are 11.0", 2), (["sdk", "--from", "conda-forge"], "does not come from", 2),
                                 (["tiny@11", "--cpu", "native"], "--cpu is for builds from source", 2), (["tiny@11", "tiny@11"], "named twice", 2),
                                 (["tiny@11", "--prefix", "/srv/" + "a" * 240], "too long a path", 1)]:
        assert cause in root.tool("install", *words, status=status).stderr
    package = root / DOWNLOADS / "tiny-driver-11.0-0.conda"
    package.write_bytes(package.read_bytes()[:-1] + b"x")
    said = root.tool(*BUILT, "--offline", status=1).stderr
    assert "does not have the pinned SHA-256" in said and "clbootstrap fetch tiny@11.0 --from conda-forge" in said
    assert not (root / PREFIX).exists()


def test_a_store_that_was_moved_or_changed_is_damaged(root):
    root.tool(*BUILT)
    (library,) = (root / PREFIX).rglob("libpocl.so.2")
    library.write_bytes(library.read_bytes().replace(PREFIX.encode(), b"/old/clbootstrap"))
    found = examine(root, errors=["install-damaged"])["install-damaged"]
    assert "moved from another folder" in found["message"]
    follow(root, found)


def test_a_release_that_cannot_be_built_here_names_the_channel(root):
    built_runtimes.add_recipe(root, built=["9.0"], url="file:///srv/absent.tar.gz")
    assert "install tiny@9.0 --from conda-forge" in root.tool("install", "tiny@9", status=1).stderr
    assert "pocl@7.1 --from conda-forge" in root.tool("install", "pocl", "--user", "--toolchain", "host", status=1).stderr
    releases = {found["name"]: found["releases"] for found in root.tool("list", "--json").json["recipes"]}
    assert [release["from"] for release in releases["tiny"]] == [["source", "conda-forge"], ["source"]]
    assert [release["from"] for release in releases["intel"]] == [["conda-forge"]]


def test_the_plan_says_when_the_hosts_linker_is_needed(root):
    for options, is_needed in [(["--from", "conda-forge"], True), (["--vanilla"], True), ([], False)]:
        assert ("runs the host's ld" in root.tool("install", "pocl", "--dry-run", *options).stderr) == is_needed


def test_a_licence_is_shown_and_yes_does_not_accept_it(root):
    built_runtimes.add_recipe(root, terms=TERMS)
    said = root.tool(*BUILT, "--yes", status=2).stderr
    assert "\u201cBe kind.\u201d" in said and "--accept-license" in said and not (root / PREFIX).exists()
    for answer, status in [(b"n\n", 1), (b"y\n", 0)]:
        ours, theirs = pty.openpty()
        os.write(ours, answer)
        finish(root.start("clbootstrap", *BUILT, "--yes", stdin=theirs, stderr=theirs), status)
        assert b"Do you accept the Tiny Terms?" in os.read(ours, 65536)
    for ending in ["tar.zst", "deb"]:
        assert "does not let it be passed on" in root.tool("export", "tiny", "-o", f"/srv/x.{ending}", status=1).stderr
    assert root.tool(*BUILT, "--rebuild", "--accept-license", "--json").json["accepted_licenses"] == ["Tiny Terms"]


def test_several_versions_are_one_generation_and_leave_one_by_one(root):
    tiny.add_driver(root, "/usr/lib/libpocl.so.2", f"{VENDORS}/pocl.icd")
    before = root.snapshot("/etc")
    assert root.tool("install", "tiny@8", "tiny@11", "--yes", "--json").json["generation"] == 1
    assert platforms(root) == ["Built 11.0", "Tiny"]
    for again in [["tiny@8", "tiny@11"], ["tiny@11", "tiny@8"], ["tiny@11"], ["tiny@8"]]:
        assert "Nothing to do" in root.tool("install", *again).stdout
    examine(root)
    root.tool("uninstall", "tiny@8")
    assert (active(root), platforms(root)) == ([("tiny", "11.0", "conda-forge")], ["Built 11.0"])
    root.tool("rollback")
    root.tool("use", "tiny@11")
    assert platforms(root) == ["Built 11.0"]
    root.tool("install", "tiny@9", "--conflict", "keep", "--yes")
    assert platforms(root) == ["Built 11.0", "Other", "Tiny"]
    root.tool("uninstall", "tiny@9", "--purge")
    assert sorted(build["version"] for build in root.tool("status", "--json").json["builds"]) == ["11.0", "8.0"]
    root.tool("uninstall", "tiny", "--yes")
    assert root.snapshot("/etc") == before


def test_a_runtime_is_picked_by_name_without_switching(root):
    tiny.add_driver(root, "/usr/lib/libpocl.so.2", f"{VENDORS}/theirs.icd", platform="Theirs")
    add_good_driver(root, "card", device="GPU")
    root.tool(*BUILT, "--yes")
    root.tool("install", "tiny@8")
    before = root.snapshot("/etc", PREFIX)
    stored = root.tool("status", "--json").json["builds"][0]["id"]
    for name, platform in [("tiny", "Tiny"), (" Tiny@11 ", "Built 11.0"), ("tiny@latest", "Built 11.0"), (stored, "Built 11.0"),
                           ("theirs", "Theirs"), ("card.icd", "Card")]:
        assert platforms(root, "clbootstrap", "run", "--runtime", name, "--", user="ordinary") == [platform]
        assert [found["name"] for found in root.tool("info", "--runtime", name, "--json").json["platforms"]] == [platform]
        assert [found["platform"] for found in root.tool("verify", "--runtime", name, "--json").json["devices"]] == [platform]
    assert platforms(root, "sh", "-c", 'eval "$(clbootstrap env --runtime theirs)"; "$@"', "sh") == ["Theirs"]
    assert "there are: tiny@8.0 tiny@11.0 card theirs" in root.tool("run", "--runtime", "tiny@7", "--", "true", status=1).stderr
    assert "for bench and verify" in root.tool("info", "--runtime", "all", status=2).stderr
    assert root.snapshot("/etc", PREFIX) == before


def test_all_runtimes_are_compared_and_a_wrong_one_fails_the_run(root):
    root.tool("install", "tiny@8", "tiny@11")
    add_good_driver(root, "idle", fault="absent")
    assert [found["runtime"] for found in root.tool("verify", "--runtime", "all", "--json").json["runtimes"]] == ["tiny@8.0", "tiny@11.0"]
    add_good_driver(root, "bad", fault="wrong")
    result = root.tool("verify", "--runtime", "all", "--junit", "/srv/report.xml", status=1)
    assert "vector add right right WRONG" in " ".join(result.stdout.split()) and "bad: " in result.stderr
    assert (root / "/srv/report.xml").read_text().count("<failure") == 1


def test_spirv_goes_only_to_a_runtime_that_takes_it(root):
    root.tool("install", "tiny@8")
    root.write("/srv/k.spv", b"\x03\x02\x23\x07" + bytes(16))
    said = root.tool("compile", "/srv/k.spv", status=1).stderr
    assert "does not take SPIR-V" in said and "install intel@" in said and "install pocl@7.1 --from conda-forge" in said
    for contents, words in [(b"\x03\x02\x23\x07\0", "is cut short"), (b"OpCapability Kernel", "spirv-as")]:
        root.write("/srv/k.spv", contents)
        assert words in root.tool("compile", "/srv/k.spv", status=1).stderr


def test_upgrade_keeps_the_options_and_says_why(root):
    built_runtimes.add_recipe(root, versions=["8.0"])
    tiny.add_recipe(root, "other", versions=["8.0"])
    root.tool("install", "tiny", "tiny@11", "-DMINE=kept", "--cpu", "native")
    root.tool("install", "other@8")
    assert "Everything is up to date" in root.tool("upgrade").stdout

    built_runtimes.add_recipe(root, build="1")
    tiny.add_recipe(root, "other", rule='discard = ["etc"]')
    reasons = ["its recipe has changed", "Tiny 9.0 is the release for it now", "newer packages are pinned: tiny-driver-11.0-1 and tiny-terms-11.0-1"]
    assert [found["outdated"] for found in root.tool("status", "--json").json["active"]] == reasons
    before = root.snapshot("/etc", PREFIX)
    assert [found["reason"] for found in root.tool("upgrade", "--dry-run", "--json").json["outdated"]] == reasons
    assert [found["name"] for found in root.tool("upgrade", "other", "--dry-run", "--json").json["outdated"]] == ["other"]
    assert root.snapshot("/etc", PREFIX) == before

    assert root.tool("upgrade", "--json").json["generation"] == 3
    assert active(root) == [("other", "8.0", "source"), ("tiny", "9.0", "source"), ("tiny", "11.0", "conda-forge")]
    (manifest,) = (root / PREFIX).glob("store/tiny-9.0-*/manifest.json")
    built = json.loads(manifest.read_text())["built"]
    assert built["switches"]["MINE"] == "kept" and built["cpu"] != "portable"
    assert "Everything is up to date" in root.tool("upgrade").stdout
    assert "sdk is not installed" in root.tool("upgrade", "sdk", status=1).stderr


def test_a_purge_spares_the_packages_of_another_runtime(root):
    built_runtimes.add_recipe(root, "other", built=["12.0"])
    root.tool("install", "tiny@11", "other@12", "--conflict", "keep")
    root.tool("uninstall", "tiny", "--purge")
    assert sorted(os.listdir(root / DOWNLOADS)) == ["tiny-driver-12.0-0.conda", "tiny-terms-12.0-0.conda"]
    shutil.rmtree(root / CACHE)
    assert platforms(root) == ["Built 12.0"]
