"""What a build is made of: alternative and extra sources, folders of patches, and Debian's binary package of a source."""

import hashlib
import json

import pytest

import tiny
from built_runtimes import tar_of
from machines import CACHE, PREFIX
from roots import FIXTURES, host

FILES = {f"tiny/{file.name}": file.read_bytes() for file in (FIXTURES / "tiny").iterdir()}
MIRROR = "/srv/mirror/debian"
CACHED = f"{CACHE}/sources/tiny/tiny-9.0.tar.gz"


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def diff(name, old, new):
    return f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-{old}\n+{new}\n"


def source_at(root, name, files, table="source"):
    root.write(f"/srv/{name}.tar", tar_of(files))
    return f'[[release.{table}]]\nurl = "file:///srv/{name}.tar"\nsha256 = "{sha256(tar_of(files))}"\n'


def add_recipe(root, sources, rule=""):
    tiny.add_recipe(root, format=2, versions=(), rule=rule, more=f'[[release]]\nversion = "9.0"\ntested = true\n{sources}')


def installed(root, path):
    (entry,) = (root / PREFIX).glob("store/tiny-*")
    return (entry / path).read_text()


def test_a_folder_of_patches_applies_in_order_to_the_first_source_that_takes_it(root):
    for name, old, new in [("10-second", "b", "c"), ("02-first", "a", "b")]:
        root.write(f"{tiny.RECIPES}/patches/{name}.patch", diff("COPYING", old, new))
    root.write(f"{tiny.RECIPES}/patches/README", "Not a patch.")
    unfit = source_at(root, "unfit", {**FILES, "tiny/COPYING": b"other\n"})
    add_recipe(root, unfit, 'patches = ["patches/"]')
    assert "applying patches/02-first.patch to Tiny 9.0 failed" in root.tool("install", "tiny", status=1).stderr

    add_recipe(root, unfit + source_at(root, "fit", {**FILES, "tiny/COPYING": b"a\n"}), 'patches = ["patches/"]')
    assert "02-first.patch to Tiny 9.0 failed" in root.tool("install", "tiny", "--offline", status=1).stderr
    assert "trying the next source" in root.tool("install", "tiny").stderr
    assert installed(root, "licenses/tiny/COPYING") == "c\n"
    assert "next source" not in root.tool("install", "tiny", "--rebuild", "--offline").stderr


def test_an_extra_source_is_fetched_and_unpacked_only_for_a_build_that_asks(root):
    extra = source_at(root, "extra",
                      {"top/LICENSE": b"Free.\n", "top/hook.cmake": b'install(FILES "${CMAKE_CURRENT_LIST_FILE}" DESTINATION share)\n'},
                      "extra_source") + 'name = "helper"\n'
    add_recipe(root, source_at(root, "tiny", FILES) + extra, """
[[rule]]
when = { vanilla = false }
extra_sources = ["helper"]
extra_licenses = ["helper/LICENSE"]
switches = { CMAKE_PROJECT_INCLUDE = "{extra}/helper/hook.cmake" }
features = ["spirv"]""")
    root.tool("install", "tiny", "--vanilla")
    assert [file.name for file in (root / CACHE / "sources/tiny").iterdir()] == ["tiny-9.0.tar.gz"]
    assert root.tool("status", "--json").json["active"][0]["features"] == []
    root.tool("uninstall", "tiny", "--purge")

    root.tool("fetch", "tiny")
    root.tool("install", "tiny", "--offline")
    assert installed(root, "licenses/helper/LICENSE") == "Free.\n" and "install(" in installed(root, "share/hook.cmake")
    assert json.loads(installed(root, "manifest.json"))["features"] == ["spirv"]


def publish_revision(root, revision, changes, patches):
    """Makes the root's only apt source a Debian with one package, tiny-source, whose files have these changes."""
    version = f"9.0-{revision}"
    root.write("/tmp/deb/usr/src/tiny.tar", tar_of(FILES | changes))
    root.write("/tmp/deb/DEBIAN/control",
               control := f"Package: tiny-source\nVersion: {version}\nArchitecture: all\nMaintainer: -\nDescription: -\n")
    host("dpkg-deb", "--build", root / "/tmp/deb", root / "/tmp/built.deb", capture_output=True)
    deb = (root / "/tmp/built.deb").read_bytes()
    packaging = tar_of({f"debian/patches/{name}": text.encode() for name, text in {**patches, "series": "\n".join(patches)}.items()})
    indexes = {
        "main/binary-all/Packages": f"{control}Filename: pool/tiny-source_{version}_all.deb\nSize: {len(deb)}\nSHA256: {sha256(deb)}\n",
        "main/source/Sources": (f"Package: tiny\nBinary: tiny-source\nVersion: {version}\nDirectory: pool\n"
                                f"Checksums-Sha256:\n {sha256(packaging)} {len(packaging)} tiny_{version}.debian.tar.xz\n")}
    root.write(f"{MIRROR}/pool/tiny-source_{version}_all.deb", deb)
    root.write(f"{MIRROR}/pool/tiny_{version}.debian.tar.xz", packaging)
    for path, text in indexes.items():
        root.write(f"{MIRROR}/dists/forky/{path}", text)
    root.write(f"{MIRROR}/dists/forky/Release",
               "Codename: forky\nDate: Thu, 01 Jan 2026 00:00:00 UTC\nComponents: main\nArchitectures: all amd64\nSHA256:\n"
               + "".join(f" {sha256(text.encode())} {len(text)} {path}\n" for path, text in indexes.items()))
    root.write("/etc/apt/sources.list", f"deb [trusted=yes] copy:{MIRROR} forky main\n")
    (root / CACHED).unlink(missing_ok=True)


@pytest.fixture
def debians_source():
    listing = "".join(f"{sha256(FILES[name])}  {name}\n" for name in sorted(FILES))
    return ('[[release.source]]\ndebian = { package = "tiny", suite = "forky", binary = "tiny-source", archive = "usr/src/tiny.tar" }\n'
            f'files_sha256 = "{sha256(listing.encode())}"\n')


def test_one_pin_holds_for_each_of_debians_revisions_and_its_patches_are_not_built(root, debians_source):
    add_recipe(root, debians_source)
    terms = FILES["tiny/COPYING"].decode().strip()
    publish_revision(root, 1, {"tiny/COPYING": b"one\n"}, {"a.patch": diff("COPYING", terms, "one")})
    assert "from Debian's package tiny-source (forky)" in root.tool("fetch", "tiny").stderr
    publish_revision(root, 2, {"tiny/COPYING": b"two\n", "tiny/new": b"added\n"},
                     {"b.patch": diff("COPYING", terms, "one"), "a.patch": diff("COPYING", "one", "two"),
                      "c.patch": "--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+added\n"})
    root.tool("install", "tiny")
    assert installed(root, "licenses/tiny/COPYING").strip() == terms

    (root / CACHED).rename(root / "/srv/tiny-9.0.tar.gz")
    root.tool("fetch", "tiny", "--mirror", "file:///srv")
    root.write(CACHED, tar_of(FILES | {"tiny/new": b""}))
    assert "does not have the pinned SHA-256" in root.tool("fetch", "tiny", "--offline", status=1).stderr


def test_a_change_that_no_patch_of_debians_explains_is_refused_for_the_next_source(root, debians_source):
    add_recipe(root, debians_source)
    publish_revision(root, 1, {"tiny/tiny.c": b"changed\n"}, {})
    assert "holds other files than the pinned ones" in root.tool("install", "tiny", status=1).stderr
    assert not (root / CACHED).exists()
    add_recipe(root, debians_source + source_at(root, "tiny", FILES))
    assert root.tool("fetch", "tiny", "--json").json["sources"][0]["sha256"] == sha256(tar_of(FILES))
