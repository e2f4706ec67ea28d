"""Untidy input: recipes saved on Windows, typos, names in any case, odd characters in paths, and other locales."""

import os
import shutil

import pytest

import machines
import tiny
from machines import CACHE, PREFIX
from roots import host, layer

ODD = "a b 'c' $HOME;`id` & (d) [e] *? #%!, é 路径 путь"
# PoCL's build gives the cache's path to a shell, with only its spaces quoted.
ODD_CACHE = "a b é 路径 @=,%+~:!^"
PATCH = """--- a/CMakeLists.txt
+++ b/CMakeLists.txt
@@ -19,2 +19,3 @@
 install(TARGETS tiny)
+install(FILES COPYING DESTINATION patched)
 install(FILES tiny.c DESTINATION share/tiny)
"""


def fish_value(script, name):
    return host("fish", "--no-config", "-c", f"{script}\nprintf %s ${name}", capture_output=True).stdout


def test_a_recipe_and_its_patch_as_windows_saves_them(root):
    def as_on_windows(text):
        return "\ufeff" + text.replace("\n", "\r\n")

    text = tiny.recipe(rule='patches = ["fix.patch"]')
    digest = text.split('sha256 = "')[1][:64]
    root.write(f"{tiny.RECIPES}/tiny.toml", as_on_windows(text.replace(digest, digest.upper())))
    root.write(f"{tiny.RECIPES}/fix.patch", as_on_windows(PATCH))
    root.tool("install", "tiny")
    assert list((root / PREFIX).glob("store/*/patched/COPYING"))


def test_a_typo_in_a_recipe_gives_the_file_the_line_and_the_fix(root):
    for right, wrong, words in [
        ("tested", "tetsed", ":10: unknown key `tetsed`\n hint: did you mean `tested`?"),
        ("version", "Version", ":9: unknown key `Version`\n hint: did you mean `version`?"),
        ('"8.0"', "6.0", ':9: `version` must be text in quotes\n hint: write version = "6.0"'),
    ]:
        root.write(f"{tiny.RECIPES}/tiny.toml", tiny.recipe().replace(right, wrong, 1).replace("\n", "\r\n"))
        assert f"{tiny.RECIPES}/tiny.toml{words}" in root.tool("install", "tiny", status=1).stderr


def test_every_command_takes_a_name_however_it_is_spelt(root):
    root.tool("install", "tiny@8")
    for name in ["PoCL", "pocl@v7.1", "pocl@7", " PoCL@7+Source"]:
        assert root.tool("fetch", name, "--dry-run", "--json").json["sources"][0]["version"] == "7.1"
    checked = [root.tool("check", name, "--offline", status=None).stdout for name in ["pocl@6.0", "PoCL@v6"]]
    assert "6.0" in checked[0] and checked[0] == checked[1]
    for name in ["TinY", "tiny@v8.0", " TINY@8 "]:
        for command in [["install"], ["fetch"], ["use"], ["export", "-o", "/srv/x.tar.zst"], ["uninstall"]]:
            newest = name == "TinY" and command[0] in ["install", "fetch"]
            assert ("9.0" if newest else "8.0") in root.tool(*command, name, "--dry-run").stdout


def test_odd_paths_work_from_the_build_to_env(root):
    prefix, vendors, recipes = f"/opt/{ODD}", f'/srv/v {ODD} " \\', f'/srv/r {ODD} " \\'
    shutil.move(root / tiny.RECIPES, root / recipes)
    root.write(f"{recipes}/fix.patch", PATCH)
    root.write(f"{recipes}/tiny.toml", tiny.recipe(rule='patches = ["fix.patch"]'))
    (root / f"/tmp/{ODD}").mkdir()
    root.environment.update(CLBOOTSTRAP_RECIPES=recipes, CLBOOTSTRAP_CACHE_DIR=f"/var/cache/{ODD_CACHE}", TMPDIR=f"/tmp/{ODD}")
    output = root.tool("install", "tiny", "--prefix", prefix, "--vendors-dir", vendors).stderr
    advice = output.split("for a whole shell:")[1].strip()
    assert "tiny" in root.run("sh", "-c", f"{advice}; user_program").stdout
    assert fish_value(root.tool("env", "--prefix", prefix, "--shell", "fish").stdout, "OCL_ICD_VENDORS") == f"{prefix}/vendors/"
    for command in [["run", "--with-system", "--", "user_program"], ["verify"], ["doctor"],
                    ["export", "tiny", "-o", f"{recipes}/t.tar.zst"],
                    ["uninstall", "tiny", "--purge"]]:
        root.tool("--prefix", prefix, *command)
    assert not any((root / folder).exists() for folder in [prefix, vendors, f"/var/cache/{ODD_CACHE}"])


def test_a_tilde_that_no_shell_expanded_means_the_home_folder(root):
    assert root.tool("status", "--prefix=~/opencl", "--json").json["prefix"] == "/root/opencl"


def test_paths_that_cannot_work_are_refused_before_anything_is_done(root):
    not_utf8 = os.fsdecode(b"caf\xe9")
    for option, names in [("--cache-dir", ["it's", 'a"b', "a;b", "$a", "a\nb", "a (1)", "a&b", "`a`"]),
                          ("--prefix", ['a"b', "a\nb", "$ORIGIN", "a${LIB}b", "$PLATFORM/a", not_utf8]), ("--vendors-dir", [not_utf8])]:
        for name in names:
            output = root.tool("install", "tiny", option, f"/opt/{name}", status=1).stderr
            assert f"choose another folder with {option}" in output and "Fetching" not in output
    assert not list((root / "/opt").iterdir()) and not (root / CACHE).exists()


def test_the_real_pocl_works_from_an_odd_prefix(machine):
    root = machine(machines.builder)
    machines.add_real_bundle(root)
    root.tool("install", "pocl", "--yes", "--prefix", f"/opt/{ODD}")
    assert "PoCL 7.1" in root.run("sh", "-c", 'eval "$(clbootstrap env --prefix "$0")"; user_program', f"/opt/{ODD}").stdout


@pytest.mark.full
def test_the_real_pocl_builds_in_an_odd_cache(machine):
    root = machine(machines.first_install)
    shutil.copytree(root / CACHE / "sources", root / f"/var/cache/{ODD_CACHE}/sources")
    root.tool("install", "pocl", "--yes", "--rebuild", "--offline", "--cache-dir", f"/var/cache/{ODD_CACHE}")
    root.tool("verify", "--deep")


def test_a_locale_that_is_not_installed_works_and_adds_no_complaint(root):
    for command in [["install", "tiny"], ["verify"]]:
        assert "locale" not in root.tool(*command, env={"LC_ALL": "xx_YY.UTF-8", "LANG": "xx_YY"}).text


@layer(machines.builder)
def with_locales(root):
    root.apt_install("locales")
    for name, charset in [("tr_TR", "ISO-8859-9"), ("de_DE", "UTF-8")]:
        root.run("localedef", "-i", name, "-f", charset, f"{name}.{charset}")


@pytest.mark.full
@pytest.mark.parametrize("locale, apts_word", [
    ("tr_TR.ISO-8859-9", "Kurulu"),
    pytest.param("de_DE.UTF-8", "Installiert", marks=pytest.mark.full),
])
def test_a_locale_in_which_apt_is_translated_works(machine, locale, apts_word):
    root = machine(with_locales)
    tiny.add_recipe(root, rule='build_packages = ["bc"]')
    root.environment.update(LC_ALL=locale, LANG=locale, LANGUAGE=locale[:2])
    assert apts_word in root.run("apt-cache", "policy", "bc").stdout
    before = root.packages()
    # In Turkish, the small letter for I is not i.
    root.tool("install", "TINY", "--yes", "--prefix", "/opt/İı", "--conflict", "DISABLE")
    assert root.packages()["bc"] == "installed"
    root.tool("doctor", "--prefix", "/opt/İı")
    root.tool("uninstall", "TINY", "--purge", "--yes", "--prefix", "/opt/İı")
    assert root.packages() == before
