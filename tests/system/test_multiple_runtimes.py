"""Several runtimes and versions at once, --runtime, and `upgrade`. The runtimes are stand-ins."""

import json
import os
import shutil

import pytest

import built_runtimes
import tiny
from built_runtimes import DOWNLOADS, active_runtimes
from doctor import expect_findings
from drivers import add_good_driver, sorted_platforms
from machines import CACHE, PREFIX, VENDORS

INSTALL_FROM_CONDA = ["install", "tiny", "--from", "conda-forge"]


@pytest.fixture
def root(root):
    built_runtimes.add_recipe(root)
    return root


def test_several_versions_are_one_generation_and_can_be_uninstalled_singly(root):
    tiny.add_driver(root, "/usr/lib/libpocl.so.2", f"{VENDORS}/pocl.icd")
    before = root.snapshot("/etc")
    assert root.tool("install", "tiny@8", "tiny@11", "--yes", "--json").json["generation"] == 1
    assert sorted_platforms(root) == ["Built 11.0", "Tiny"]
    for again in [["tiny@8", "tiny@11"], ["tiny@11", "tiny@8"], ["tiny@11"], ["tiny@8"]]:
        assert "Nothing to do" in root.tool("install", *again).stdout
    expect_findings(root)
    root.tool("uninstall", "tiny@8")
    assert (active_runtimes(root), sorted_platforms(root)) == ([("tiny", "11.0", "conda-forge")], ["Built 11.0"])
    root.tool("rollback")
    root.tool("use", "tiny@11")
    assert sorted_platforms(root) == ["Built 11.0"]
    root.tool("install", "tiny@9", "--conflict", "keep", "--yes")
    assert sorted_platforms(root) == ["Built 11.0", "Other", "Tiny"]
    root.tool("uninstall", "tiny@9", "--purge")
    assert sorted(build["version"] for build in root.tool("status", "--json").json["builds"]) == ["11.0", "8.0"]
    root.tool("uninstall", "tiny", "--yes")
    assert root.snapshot("/etc") == before


def test_a_runtime_is_picked_by_name_without_switching(root):
    tiny.add_driver(root, "/usr/lib/libpocl.so.2", f"{VENDORS}/theirs.icd", platform="Theirs")
    add_good_driver(root, "card", device="GPU")
    root.tool(*INSTALL_FROM_CONDA, "--yes")
    root.tool("install", "tiny@8")
    before = root.snapshot("/etc", PREFIX)
    stored = root.tool("status", "--json").json["builds"][0]["id"]
    for name, platform in [("tiny", "Tiny"), (" Tiny@11 ", "Built 11.0"), ("tiny@latest", "Built 11.0"), (stored, "Built 11.0"),
                           ("theirs", "Theirs"), ("card.icd", "Card")]:
        assert sorted_platforms(root, "clbootstrap", "run", "--runtime", name, "--", user="ordinary") == [platform]
        assert [found["name"] for found in root.tool("info", "--runtime", name, "--json").json["platforms"]] == [platform]
        assert [found["platform"] for found in root.tool("verify", "--runtime", name, "--json").json["devices"]] == [platform]
    assert sorted_platforms(root, "sh", "-c", 'eval "$(clbootstrap env --runtime theirs)"; "$@"', "sh") == ["Theirs"]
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
    output = root.tool("compile", "/srv/k.spv", status=1).stderr
    assert "does not take SPIR-V" in output and "install intel@" in output and "install pocl@7.1 --from conda-forge" in output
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
    reasons = ["its recipe has changed", "Tiny 9.0 is the release for it now",
               "newer packages are pinned: tiny-driver-11.0-1 and tiny-terms-11.0-1"]
    assert [found["outdated"] for found in root.tool("status", "--json").json["active"]] == reasons
    before = root.snapshot("/etc", PREFIX)
    assert [found["reason"] for found in root.tool("upgrade", "--dry-run", "--json").json["outdated"]] == reasons
    assert [found["name"] for found in root.tool("upgrade", "other", "--dry-run", "--json").json["outdated"]] == ["other"]
    assert root.snapshot("/etc", PREFIX) == before

    assert root.tool("upgrade", "--json").json["generation"] == 3
    assert active_runtimes(root) == [("other", "8.0", "source"), ("tiny", "9.0", "source"), ("tiny", "11.0", "conda-forge")]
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
    assert sorted_platforms(root) == ["Built 12.0"]
