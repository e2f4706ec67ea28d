"""Hostile and oversized archives, manifests and recipes, under a cap on memory and time."""

import gzip
import hashlib
import io
import lzma
import os
import tarfile
import zipfile
import zlib

import pytest

import tiny
from archives import MIB, bundle, file, header, listed, manifest, symlink, zeros, zstd
from machines import CACHE, PREFIX
from roots import FIXTURES

# The limit is on CPU time, so that a busy machine does not fail the test. The limit on file size shows that nothing
# large is written before the refusal.
CAPPED = ["prlimit", f"--as={400 * MIB}", "--cpu=30", f"--fsize={8 * MIB}", "clbootstrap"]

FORBIDDEN = [
    (file("../../../../../../../srv/outside"), "would leave the folder"),
    (file("/srv/outside"), "the entry /srv/outside would leave the folder"),
    (symlink("a", "/srv") + file("a/outside"), "the link a would leave the folder"),
    (symlink("a", "../source/b"), "the link a would leave the folder"),
    (symlink("d/up", "..") + symlink("a", "d/up/.."), "the link a would leave the folder"),
    (symlink("d/up", "..") + symlink("a", "d/up/..") + file("a/outside"), "through symlink"),
    (symlink("d/e/up", "../..") + header("a", kind=tarfile.LNKTYPE, link="d/e/up"), "the link a would leave the folder"),
    (symlink("a", "a"), "leads in a circle"),
    (header("a", kind=tarfile.LNKTYPE, link="/etc/passwd"), "the entry a would leave the folder"),
    *((header("a", kind=kind), "is a device, socket or pipe") for kind in [tarfile.CHRTYPE, tarfile.BLKTYPE, tarfile.FIFOTYPE]),
    *((file("a", mode=mode), "is set-uid or set-gid") for mode in [0o4755, 0o2755]),
    (file("a/" * 64 + "b"), "nests deeper than the limit of 64"),
    (file("/".join(["a" * 250] * 5)), "over the limit of 1024 bytes"),
    (header("a", 8 * 2**30 + 1), "it unpacks to over 8.0 GiB"),
]


def refusal_of_bundle(root, contents):
    root.write("/srv/made.tar.zst", contents)
    output = root.run(*CAPPED, "import", "/srv/made.tar.zst", "--yes", status=1).stderr
    assert "Nothing was changed." in output and not (root / PREFIX).exists() and not list((root / "/tmp").glob("clb*"))
    return output


def use_source(root, name, contents):
    root.write(f"/srv/{name}", contents)
    tiny.add_recipe(root, url=f"file:///srv/{name}", sha256=hashlib.sha256(contents).hexdigest())


def test_forbidden_entries_are_refused_in_a_bundle_and_in_a_source(root):
    root.write("/srv/made.tar.zst", bundle())
    root.run(*CAPPED, "import", "/srv/made.tar.zst", "--dry-run")
    for entries, words in FORBIDDEN:
        assert words in refusal_of_bundle(root, bundle(zstd(entries)))
    for entries, words in FORBIDDEN[:4] + FORBIDDEN[-4:]:
        use_source(root, "made.tar.zst", zstd(entries + bytes(1024)))
        assert words in root.run(*CAPPED, "install", "tiny", status=1).stderr
        assert not list((root / CACHE).glob("work/*/*"))
    assert not (root / "/srv/outside").exists()


def test_a_zip_is_held_to_the_same_rules(root):
    for name, mode, words in [("../outside", 0o100644, "would leave"), ("a", 0o120777, "the link a would leave"),
                              ("a", 0o104755, "set-uid")]:
        entry, buffer = zipfile.ZipInfo(name), io.BytesIO()
        entry.external_attr = mode << 16
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr(entry, "/etc")
        use_source(root, "made.zip", buffer.getvalue())
        assert words in root.run(*CAPPED, "install", "tiny", status=1).stderr


@pytest.mark.parametrize("kind", ["zip", "tar.xz"])
def test_a_source_with_names_in_other_scripts_builds(root, kind):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") if kind == "zip" else tarfile.open(fileobj=buffer, mode="w:xz") as archive:
        add = archive.write if kind == "zip" else archive.add
        for path in (FIXTURES / "tiny").iterdir():
            add(path, f"tiny/{path.name}")
        add(FIXTURES / "tiny/COPYING", "tiny/許可 é")
    use_source(root, f"made.{kind}", buffer.getvalue())
    recipe = root / tiny.RECIPES / "tiny.toml"
    recipe.write_text(recipe.read_text().replace('"COPYING"', '"許可 é"'))
    root.tool("install", "tiny")
    assert list((root / PREFIX).glob("store/*/licenses/tiny/許可 é"))


@pytest.mark.parametrize("make, words", [
    (lambda: bundle(zeros("a", 1024) + zstd(header("b", 7 * 2**30 + 1))), "it unpacks to over 8.0 GiB"),
    (lambda: bundle(zstd(file("a") * 1000) * 10_000), "it has over 200000 entries"),
    (lambda: bundle(zstd(b"".join(file(f"{n}/" + "a/" * 60 + "b") for n in range(4000)))), "it has over 200000 entries"),
    (lambda: zeros("manifest.json", 4096), "manifest.json is over the limit of 16 MiB"),
    (lambda: bundle(manifest_text=b"[" * 15 * MIB), "nests deeper than 32"),
    (lambda: bundle(manifest_text=manifest(*({**listed(f"{n}"), "size": 2**30} for n in range(9)))), "over the limit of 8.0 GiB"),
    (lambda: bundle(manifest_text=manifest().replace(b'"tools": [', b'"tools": [' + b'"a", ' * 1000 + b'"a"')), "over 1000 needs"),
], ids=["bytes", "entries", "implied-folders", "manifest-bytes", "manifest-nesting", "manifest-total", "manifest-needs"])
def test_a_bundle_past_a_limit_is_refused_before_it_is_unpacked(root, make, words):
    assert words in refusal_of_bundle(root, make())


def test_a_recipe_past_a_limit_is_refused(root):
    def patches(count):
        return 'patches = [' + "".join(f'"big{number}",\n' for number in range(count)) + "]"

    for number in range(17):
        root.write(f"{tiny.RECIPES}/big{number}", bytes(4 * MIB))
    root.write(f"{tiny.RECIPES}/huge", "")
    os.truncate(root / tiny.RECIPES / "huge", 2**40)
    dotted = "a." * 100 + "a"
    for rule, words in [
        ("#" * 256 * 1024, "tiny.toml is over the limit of 256 KiB"),
        ('patches = ["huge"]', "huge is over the limit of 4.0 MiB"),
        (patches(17), "over the limit of 64 MiB"),
        (patches(10_000), "over the limit of 10000 values"),
        ("a." * 100_000 + "a = 1", "over the limit of 100 dots"),
        ("a = " + "[" * 100_000, "exceeded maximum nested value depth"),
        ("a = " + f"[\n{{ {dotted} = " * 127 + "1" + "}]" * 127, "nests deeper than the limit of 16"),
    ]:
        tiny.add_recipe(root, rule=rule)
        assert words in root.run(*CAPPED, "list", status=1).stderr


@pytest.mark.full
def test_time_and_memory_grow_no_faster_than_the_input(root):
    """Prints the figures in docs/contributing/testing.md: each from the quickest of three runs."""
    def import_of(contents):
        root.write("/srv/made.tar.zst", contents)
        return ["import", "/srv/made.tar.zst", "--dry-run"]

    def entries(count):
        names = [f"folder-{n // 50}/inner/file-{n}" for n in range(count)]
        links = {name: f"file-{n + 1}" for n, name in enumerate(names) if n % 10 == 0}
        packed = b"".join(symlink(name, links[name]) if name in links else file(name, b"x") for name in names)
        return import_of(bundle(zstd(packed), manifest(
            *(listed(name, link=links[name]) if name in links else listed(name, b"x") for name in names))))

    def size(mebibytes):
        return import_of(bundle(zeros("a", mebibytes), manifest(listed("a", bytes(mebibytes * MIB)))))

    def download(mebibytes):
        use_source(root, "made.tar.gz", bytes(mebibytes * MIB))
        return ["fetch", "tiny"]

    def recipe(rules):
        tiny.add_recipe(root, more="".join(
            f'[[rule]]\nwhen = {{ version = "9.0" }}\ndiscard = ["a{n}", "b{n}"]\nswitches = {{ A{n} = "1" }}\n' for n in range(rules)))
        return ["install", "tiny", "--dry-run"]

    def cost(arguments):
        """The least of three runs."""
        runs = []
        for _ in range(3):
            root.run("rm", "-rf", CACHE)
            user, system, peak = root.run("/usr/bin/time", "-f", "%U %S %M", "clbootstrap", *arguments).stderr.split()[-3:]
            runs.append((float(user) + float(system), int(peak) / 1024))
        return min(runs)

    root.mount_tmpfs("/tmp", "size=2g")
    root.apt_install("time")
    for prepare, usual, unit in [(entries, 2000, "entries"), (size, 100, "MiB unpacked"), (download, 20, "MiB downloaded"),
                                 (recipe, 100, "rules")]:
        (time, memory), (long_time, long_memory) = cost(prepare(usual)), cost(prepare(10 * usual))
        print(f"\n{usual} {unit}: {time:.2f} s, {memory:.0f} MiB; ten times that: {long_time:.2f} s ({long_time / time:.1f}x), "
              f"{long_memory:.0f} MiB ({long_memory / memory:.1f}x)")
        # Quadratic growth would give up to 100; the margin is for a noisy machine.
        assert long_time / time < 20 and long_memory / memory < 10


@pytest.mark.parametrize("kind", ["xz", "zip"])
def test_an_archive_that_asks_for_gigabytes_of_memory_is_refused(root, kind):
    """A few bytes, whose header names a dictionary of 3 GiB."""
    if kind == "xz":
        packed = bytearray(lzma.compress(file("a") + bytes(1024), preset=0))
        packed[16] = 39
        packed[20:24] = zlib.crc32(packed[12:20]).to_bytes(4, "little")
    else:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_LZMA) as archive:
            archive.writestr("a", "text")
        packed = bytearray(buffer.getvalue())
        packed[36:40] = (3 * 2**30).to_bytes(4, "little")
    use_source(root, f"made.{kind}", bytes(packed))
    assert "needs more memory than the limit of 256" in root.tool("install", "tiny", status=1).stderr


def test_the_largest_usual_xz_dictionary_is_within_the_limit(root):
    use_source(root, "made.tar.xz", lzma.compress(gzip.decompress(tiny.source()), preset=9))
    root.tool("install", "tiny")
