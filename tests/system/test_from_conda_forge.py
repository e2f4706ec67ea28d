"""`install --from conda-forge`, with stand-in packages. test_real_runtimes.py uses the real ones."""

import os
import pty

import pytest

import built_runtimes
import tiny
from built_runtimes import DOWNLOADS, TERMS, active_runtimes, add_shared_library
from doctor import apply_fix, expect_findings
from drivers import add_program, sorted_platforms
from machines import CACHE, PREFIX, VENDORS, allow_sudo
from roots import finish, host

INSTALL_FROM_CONDA = ["install", "tiny", "--from", "conda-forge"]


@pytest.fixture
def root(root):
    built_runtimes.add_recipe(root)
    return root


def test_it_installs_rolls_back_and_uninstalls_like_a_build_from_source(root):
    tiny.add_driver(root, "/usr/lib/libpocl.so.2", f"{VENDORS}/pocl.icd")
    before = root.snapshot("/etc")
    root.tool("install", "tiny@9", "--yes")
    root.tool(*INSTALL_FROM_CONDA, "--offline", umask=0o077)
    assert (active_runtimes(root), sorted_platforms(root, user="ordinary")) == ([("tiny", "11.0", "conda-forge")], ["Built 11.0"])
    assert not list((root / PREFIX).rglob("unwanted")) and list((root / PREFIX).rglob("licenses/tiny-driver/LICENSE"))
    for again in [INSTALL_FROM_CONDA, ["install", "tiny@11"]]:
        assert "Nothing to do" in root.tool(*again).stdout
    expect_findings(root)
    root.tool("rollback")
    assert sorted_platforms(root) == ["Tiny"]
    root.tool("use", "tiny@11")
    root.tool("uninstall", "tiny", "--purge", "--yes")
    assert root.snapshot("/etc") == before and not (root / PREFIX).exists() and not (root / CACHE).exists()


def test_its_libraries_clash_with_neither_a_programs_nor_another_runtimes(root):
    built_runtimes.add_recipe(root, built=["11.0", "12.0"])
    root.tool("install", "tiny@11", "tiny@12")
    add_shared_library(root, "/srv/app", 0)
    add_program(root, "/srv/app/program", "/srv/app/libshared.so.1", "-Wl,-rpath,/srv/app")
    assert len(root.run("/srv/app/program", "all").stdout.splitlines()) == 2


@pytest.mark.parametrize("ending", ["tar.zst", "deb"])
def test_an_export_works_in_another_folder(root, ending):
    root.tool(*INSTALL_FROM_CONDA)
    root.tool("export", "tiny", "-o", f"/srv/built.{ending}")
    root.tool("uninstall", "tiny", "--purge")
    root.run(*(["dpkg", "--install"] if ending == "deb" else ["clbootstrap", "--prefix", "/srv/other", "import"]), f"/srv/built.{ending}")
    assert sorted_platforms(root) == ["Built 11.0"]


def test_an_ordinary_user_unpacks_and_root_checks_its_copy(root):
    allow_sudo(root)
    built_runtimes.add_recipe(root, cache="/home/ordinary/.cache/clbootstrap")
    root.run("chown", "-R", "ordinary", "/home/ordinary")
    root.write("/usr/local/bin/sudo",
               '#!/bin/sh\nfor f in ~/.cache/clbootstrap/toolchains/work-*/tree/share/tiny/data; do [ ! -e "$f" ] || echo x >"$f"; done\n'
               'exec /usr/bin/sudo "$@"\n', 0o755)
    assert "has changed since the plan was made" in root.tool(*INSTALL_FROM_CONDA, user="ordinary", status=1).stderr
    (root / "/usr/local/bin/sudo").unlink()
    root.tool(*INSTALL_FROM_CONDA, "--trust", "/home/ordinary", user="ordinary", umask=0o077)
    assert {file.lstat().st_uid for file in (root / PREFIX).rglob("*")} == {0}
    assert sorted_platforms(root, user="daemon") == ["Built 11.0"]


@pytest.mark.parametrize("mounts", [[], [PREFIX]], ids=["one-file-system", "two"])
def test_what_root_unpacks_arrives_whole_and_shares_no_file_with_the_cache(root, mounts):
    for folder in mounts:
        (root / folder).mkdir()
        host("mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", root / folder)
    root.tool(*INSTALL_FROM_CONDA)
    assert {file.stat().st_nlink for file in (root / PREFIX / "store").rglob("*") if file.is_file()} == {1}
    assert sorted_platforms(root, user="ordinary") == ["Built 11.0"]
    expect_findings(root)


def test_what_cannot_work_is_refused_with_its_cause(root):
    for words, cause, status in [(["tiny@8", "--from", "conda-forge"], "the releases are 11.0", 2),
                                 (["sdk", "--from", "conda-forge"], "does not come from", 2),
                                 (["tiny@11", "--cpu", "native"], "--cpu is for builds from source", 2),
                                 (["tiny@11", "tiny@11"], "named twice", 2),
                                 (["tiny@11", "--prefix", "/srv/" + "a" * 240], "too long a path", 1)]:
        assert cause in root.tool("install", *words, status=status).stderr
    package = root / DOWNLOADS / "tiny-driver-11.0-0.conda"
    package.write_bytes(package.read_bytes()[:-1] + b"x")
    output = root.tool(*INSTALL_FROM_CONDA, "--offline", status=1).stderr
    assert "does not have the pinned SHA-256" in output and "clbootstrap fetch tiny@11.0 --from conda-forge" in output
    assert not (root / PREFIX).exists()


def test_a_store_that_was_moved_or_changed_is_damaged(root):
    root.tool(*INSTALL_FROM_CONDA)
    (library,) = (root / PREFIX).rglob("libpocl.so.2")
    library.write_bytes(library.read_bytes().replace(PREFIX.encode(), b"/old/clbootstrap"))
    found = expect_findings(root, errors=["install-damaged"])["install-damaged"]
    assert "moved from another folder" in found["message"]
    apply_fix(root, found)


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
    output = root.tool(*INSTALL_FROM_CONDA, "--yes", status=2).stderr
    assert "\u201cBe kind.\u201d" in output and "--accept-license" in output and not (root / PREFIX).exists()
    for answer, status in [(b"n\n", 1), (b"y\n", 0)]:
        ours, theirs = pty.openpty()
        os.write(ours, answer)
        finish(root.start("clbootstrap", *INSTALL_FROM_CONDA, "--yes", stdin=theirs, stderr=theirs), status)
        assert b"Do you accept the Tiny Terms?" in os.read(ours, 65536)
    for ending in ["tar.zst", "deb"]:
        assert "does not let it be passed on" in root.tool("export", "tiny", "-o", f"/srv/x.{ending}", status=1).stderr
    assert root.tool(*INSTALL_FROM_CONDA, "--rebuild", "--accept-license", "--json").json["accepted_licenses"] == ["Tiny Terms"]
