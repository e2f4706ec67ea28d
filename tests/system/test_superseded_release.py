"""What happens to our older build once our patches have moved to a newer release.

The tiny recipe's 8.0 stands for PoCL 6.0, and its 9.0 for PoCL 7.1.
"""

import shutil

import pytest

import built_runtimes
import tiny
from machines import CACHE, PREFIX

PATCHED = '[[rule]]\nwhen = {{ version = "{}", vanilla = false }}\npatches = ["ours.patch"]'


def patches_for_8(root):
    root.write(f"{tiny.RECIPES}/ours.patch", "--- /dev/null\n+++ b/ours\n@@ -0,0 +1 @@\n+ours\n")
    tiny.add_recipe(root, versions=["8.0"], rule=PATCHED.format("8.0"))


def patches_for_9(root, built=()):
    built_runtimes.add_recipe(root, built=built, rule=PATCHED.format("9.0"))
    recipe = root / tiny.RECIPES / "tiny.toml"
    recipe.write_text(recipe.read_text().replace('version = "8.0"\ntested', 'version = "8.0"\nvanilla_only = true\ntested'))


@pytest.fixture
def root(root):
    patches_for_8(root)
    return root


def active(root):
    return [(each["version"], "ours" if each["patches"] else each["from"]) for each in root.tool("status", "--json").json["active"]]


def test_upgrade_moves_to_the_new_release_and_going_back_gives_our_old_build(root):
    root.tool("install", "tiny")
    root.tool("export", "tiny", "-o", "/srv/old.tar.zst")
    patches_for_9(root)
    assert "Nothing to do" in root.tool("install", "tiny@8.0").stdout
    root.tool("upgrade")
    assert active(root) == [("9.0", "ours")]
    for way_back in [["rollback"], ["use", "tiny@8.0"], ["install", "tiny@8.0"]]:
        root.tool(*way_back)
        assert active(root) == [("8.0", "ours")]
        root.tool("use", "tiny@9.0")

    root.tool("uninstall", "tiny")
    shutil.rmtree(root / PREFIX)
    assert "Unpack Tiny 8.0 from the cache" in root.tool("install", "tiny@8.0").stderr
    assert "Tiny 8.0 stays" in root.tool("upgrade").stderr
    assert active(root) == [("8.0", "ours")]
    assert "without our patches" in root.tool("install", "tiny@8.0", "--cpu", "native", status=1).stderr

    root.tool("uninstall", "tiny", "--purge")
    root.tool("import", "/srv/old.tar.zst")
    assert "Nothing to do" in root.tool("install", "tiny@8").stdout and active(root) == [("8.0", "ours")]


def test_upstreams_release_is_built_only_on_request_and_never_mistaken_for_ours(root):
    patches_for_9(root, built=["8.0"])
    output = root.tool("install", "tiny@8.0", status=1).stderr
    assert all(f"clbootstrap install {words}\n" in output for words in ["tiny", "tiny@8.0 --vanilla", "tiny@8.0 --from conda-forge"])
    assert not (root / CACHE / "sources").exists()
    root.tool("install", "tiny@8.0", "--vanilla")
    assert active(root) == [("8.0", "source")]
    assert "up to date" in root.tool("upgrade").stdout
    root.tool("install", "tiny@8.0", status=1)


@pytest.mark.parametrize("has_ours, origin", [(True, "ours"), (False, "conda-forge")])
def test_installing_both_versions_reuses_our_old_build_if_there_is_one(root, has_ours, origin):
    if has_ours:
        root.tool("install", "tiny")
    patches_for_9(root, built=["8.0", "9.0"])
    output = root.tool("install", "tiny@8.0", "tiny@9.0").stderr
    assert ("Tiny 8.0 comes from conda-forge, without our patches" in output) != has_ours
    assert sorted(active(root)) == [("8.0", origin), ("9.0", "ours")] and active(root)[0][1] == "ours"
    assert "Nothing to do" in root.tool("install", "tiny@8.0", "tiny@9.0").stdout


def test_ours_and_conda_forges_build_of_one_version_each_have_a_name(root):
    patches_for_9(root, built=["9.0"])
    root.tool("install", "tiny@9.0", "tiny@9.0+conda-forge")
    assert active(root) == [("9.0", "ours"), ("9.0", "conda-forge")]
    assert "Nothing to do" in root.tool("install", "tiny@9.0+conda-forge", "tiny@9.0").stdout
    for name, platform in [("tiny", "Tiny"), ("tiny@9.0", "Tiny"), ("tiny@9+source", "Tiny"), ("Tiny+conda-forge", "Built 9.0")]:
        assert root.tool("run", "--runtime", name, "--", "clinfo", "-l").stdout.splitlines()[0].endswith(f": {platform}")
    assert "there are: tiny@9.0 tiny@9.0+conda-forge" in root.tool("run", "--runtime", "other", "--", "true", status=1).stderr
    root.tool("uninstall", "tiny+conda-forge", "--purge")
    assert active(root) == [("9.0", "ours")]
