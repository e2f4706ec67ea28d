"""pocl/tools/patches, on a source of two files."""

import subprocess

import pytest

from roots import CHECKOUT

LINES = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def work(tmp_path):
    for release, top in [("old", ""), ("new", "a new first line\n")]:
        (tmp_path / release).mkdir()
        (tmp_path / release / "a.c").write_text(top + LINES)
        (tmp_path / release / f"only-{release}.c").write_text(LINES)
    (tmp_path / "patches").mkdir()
    (tmp_path / "patches/50-ten.patch").write_text(
        "Spell ten out.\n\n# Even this line stays.\n\n--- a/a.c\n+++ b/a.c\n@@ -8,7 +8,7 @@\n"
        " line 7\n line 8\n line 9\n-line 10\n+line ten\n line 11\n line 12\n line 13\n")
    return tmp_path


def tool(work, *words):
    return subprocess.run([CHECKOUT / "pocl/tools/patches", "--patches", "patches", *words], cwd=work, capture_output=True, text=True)


def patches_in(work):
    return {patch.name: patch.read_text() for patch in (work / "patches").iterdir()}


def commit_a_change(work, message):
    (work / "tree/only-old.c").write_text("changed\n")
    subprocess.run(["git", "-C", work / "tree", "commit", "--quiet", "--all", "--message", message], check=True)


def test_patches_come_back_as_they_were_and_a_new_commit_becomes_one(work):
    before = patches_in(work)["50-ten.patch"]
    assert tool(work, "unpack", "old", "tree").returncode == 0
    assert "line ten" in (work / "tree/a.c").read_text()
    commit_a_change(work, "Shorten it.\n\nName: shorter")
    assert tool(work, "save", "tree").returncode == 0
    assert patches_in(work)["01-ten.patch"] == before
    assert patches_in(work)["02-shorter.patch"].startswith("Shorten it.\n\n--- a/only-old.c\n")
    assert tool(work, "count").stdout == "2 patches, 2 hunks, 2 upstream files\n"


def test_the_patches_move_to_another_release(work):
    subprocess.run(["tar", "-czf", "new.tar.gz", "new"], cwd=work, check=True)
    for words in [["unpack", "old", "tree"], ["rebase", "new.tar.gz", "tree"], ["save", "tree"]]:
        assert tool(work, *words).returncode == 0
    assert sorted(file.name for file in (work / "tree").glob("*.c")) == ["a.c", "only-new.c"]
    assert "@@ -9,7 +9,7 @@" in patches_in(work)["01-ten.patch"]


def test_no_work_is_lost(work):
    before = patches_in(work)
    assert "is not empty" in tool(work, "unpack", "old", "new").stderr
    tool(work, "unpack", "old", "tree")
    (work / "tree/a.c").write_text("half done\n")
    assert "not committed" in tool(work, "save", "tree").stderr and "not committed" in tool(work, "rebase", "new", "tree").stderr
    commit_a_change(work, "Forget the name.")
    assert "Forget the name." in tool(work, "save", "tree").stderr
    assert patches_in(work) == before
