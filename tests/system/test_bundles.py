"""The binary cache, `export` and `import`, with the tiny recipe."""

import functools
import hashlib
import http.server
import json
import re
import shutil
import threading

import pytest

import fedora
import machines
import shipped
import tiny
from machines import CACHE, PREFIX, VENDORS
from roots import host, layer

BUNDLE = "/srv/tiny.tar.zst"
NEEDS_HELLO = 'run_packages = ["hello"]\nrun_tools = ["hello"]'


@layer(machines.builder, shipped.BUILT)
def tiny_exporter(root):
    root.add_tool()
    tiny.add_recipe(root)
    root.tool("install", "tiny")
    root.tool("export", "tiny", "-o", BUNDLE)


@pytest.fixture
def importer(machine):
    """A machine with the bundle, but without its recipe or a loader. An accepted import therefore installs a package."""
    root = machine(machines.bare)
    shutil.copy(tiny_exporter.folders()[0] / BUNDLE.lstrip("/"), root / BUNDLE)
    return root


def machine_state(root):
    return root.snapshot("/etc", "/opt", CACHE, "/tmp", "/var/lib/dpkg/status")


def repack(root, change, with_checksum=True):
    """Rewrites the bundle after `change(folder, manifest)`. With its checksum, it looks as if another machine had exported it."""
    folder = root / "/srv/unpacked"
    folder.mkdir()
    host("tar", "-xf", root / BUNDLE, "-C", folder)
    manifest = json.loads((folder / "manifest.json").read_text())
    change(folder, manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    others = [path.name for path in folder.iterdir() if path.name != "manifest.json"]
    host("tar", "--zstd", "-cf", root / BUNDLE, "-C", folder, "manifest.json", *others)
    if with_checksum:
        packed = (root / BUNDLE).read_bytes()
        root.write(BUNDLE, packed + b"\x50\x2a\x4d\x18\x40\0\0\0" + hashlib.sha256(packed).hexdigest().encode())
    shutil.rmtree(folder)


def builds(root, *options):
    return root.tool("install", "tiny", "--json", *options).json["components"][0]["builds"]


def forget_the_install(root):
    root.tool("uninstall", "tiny")
    shutil.rmtree(root / PREFIX)


def test_a_cache_hit_needs_no_source_and_rebuild_ignores_the_cache(root):
    assert builds(root)
    forget_the_install(root)
    shutil.rmtree(root / CACHE / "sources")
    assert not builds(root, "--offline")
    assert "is not in the cache" in root.tool("install", "tiny", "--rebuild", "--offline", status=1).stderr
    assert builds(root, "--rebuild")


def test_a_damaged_cache_entry_is_noticed_and_rebuilt(root):
    root.tool("install", "tiny")
    forget_the_install(root)
    entry = next((root / CACHE).glob("bundles/tiny/*.tar.zst"))
    entry.write_bytes(entry.read_bytes()[:-200])
    result = root.tool("install", "tiny", "--json").json
    assert result["components"][0]["builds"] and "is damaged" in result["warnings"][0]
    forget_the_install(root)
    assert not builds(root)


def test_the_cache_key_changes_with_every_input_of_the_build(root):
    def key(*arguments):
        return root.tool("install", *arguments, "--dry-run", "--json").json["cache_key"]

    keys = [key("tiny"), key("tiny@8"), key("tiny", "-D", "A=1"), key("tiny", "--cpu", "native"), key("tiny", "--vanilla")]
    assert key("tiny", "--jobs", "1", "--prefix", "/srv/elsewhere") == keys[0]
    for patch in ["one", "another"]:
        root.write(f"{tiny.RECIPES}/fix.patch", patch)
        tiny.add_recipe(root, rule='patches = ["fix.patch"]')
        keys.append(key("tiny"))
    root.write("/etc/os-release", 'ID=debian\nVERSION_ID="13"\n')
    keys.append(key("tiny"))
    assert len(set(keys)) == len(keys)


def test_a_bare_machine_knows_the_key_that_the_real_build_has(machine):
    root = machine(machines.bare)
    key = root.tool("install", "pocl", "--toolchain", "pinned", "--dry-run", "--json").json["cache_key"]
    assert (machines.real_cache() / f"bundles/pocl/pocl-{key}.tar.zst").exists()


def test_a_user_import_names_a_missing_library_and_its_package(root):
    tiny.add_linked_recipe(root)
    root.tool("install", "tiny", "--yes")
    root.tool("export", "tiny", "-o", BUNDLE)
    root.run("dpkg", "--purge", "--force-all", "libtinfo6")
    output = root.tool("import", BUNDLE, "--user", user="ordinary", status=1).stderr
    assert "needs what this machine lacks: libtinfo.so.6" in output and "--no-install-recommends libtinfo6" in output


@pytest.mark.full
def test_remove_build_deps_is_planned_and_spares_what_the_runtime_needs(root):
    tiny.add_recipe(root, rule=f'{NEEDS_HELLO}\nbuild_packages = ["ed"]')
    plan = root.tool("install", "tiny", "--remove-build-deps", "--dry-run", "--json").json["plan"]
    assert plan[-1]["action"] == "remove_packages" and plan[-1]["needs_consent"]
    assert root.tool("install", "tiny", "--remove-build-deps", "--yes", "--json").json["removed_packages"] == ["ed"]
    assert "ed" not in root.packages() and {"hello", "gcc"} <= set(root.packages())

    root.tool("install", "tiny@8", "--yes")
    assert "pass --yes" in root.tool("install", "tiny@8", "--remove-build-deps", status=2).stderr
    assert root.packages()["ed"] == "installed"
    root.tool("install", "tiny@8", "--remove-build-deps", "--yes")
    assert "ed" not in root.packages()
    root.tool("verify")


def test_an_import_activates_as_an_install_does_and_exports_to_the_same_bytes(importer):
    root = importer
    before = machine_state(root)
    plan = root.tool("import", BUNDLE, "--dry-run", "--json").json["plan"]
    assert [step["action"] for step in plan] == ["install_packages", "unpack", "activate"]
    assert "pass --yes" in root.tool("import", BUNDLE, status=2).stderr
    assert machine_state(root) == before

    root.write("/etc/sudoers.d/test", "Defaults !fqdn\nordinary ALL=(ALL) NOPASSWD: ALL\n", 0o440)
    assert "Tiny 9.0 is installed and verified" in root.tool("import", BUNDLE, "--yes", user="ordinary").stdout
    root.tool("verify")
    assert root.tool("import", BUNDLE, "--json").json["changed"] is False

    exported = root.tool("export", "Tiny", "-o", "again.TAR.ZST", "--json", user="ordinary", cwd="/home/ordinary").json
    assert (root / exported["file"]).read_bytes() == (root / BUNDLE).read_bytes()
    assert exported["sha256"] == hashlib.sha256((root / BUNDLE).read_bytes()).hexdigest()

    next((root / PREFIX).glob("store/*/lib/*.so")).write_text("damaged")
    assert "is damaged" in root.tool("export", "tiny", "-o", "/srv/no.deb", status=1).stderr
    root.tool("import", BUNDLE)
    root.tool("verify")
    root.tool("uninstall", "tiny", "--purge", "--yes")
    assert not (root / VENDORS).exists() and not (root / PREFIX).exists()


def test_a_bundle_cut_or_changed_anywhere_is_refused(importer):
    whole = (importer / BUNDLE).read_bytes()
    places = [*range(0, len(whole), len(whole) // 12), len(whole) - 73, len(whole) - 72, len(whole) - 1]
    before = machine_state(importer)
    for bad in [whole + b"\n", b"<html>", *(whole[:at] for at in places),
                *(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:] for at in places)]:
        importer.write(BUNDLE, bad)
        assert "Nothing was changed" in importer.tool("import", BUNDLE, "--yes", status=1).stderr
    assert machine_state(importer) == before


@pytest.mark.parametrize("change, with_checksum, words", [
    (lambda folder, _: (folder / "share/tiny/tiny.c").write_text("x"), True, "share/tiny/tiny.c was changed"),
    (lambda folder, _: (folder / "share/tiny/tiny.c").unlink(), True, "share/tiny/tiny.c is missing"),
    (lambda folder, _: (folder / "lib/more.so").touch(), True, "lib/more.so is not in its manifest"),
    (lambda _, manifest: manifest["needs"].update(packages={}), False, "was cut short or altered"),
    (lambda _, manifest: manifest["needs"].update(architecture="s390x"), True, "is for s390x, but this machine is"),
    (lambda _, manifest: manifest["needs"].update(glibc="2.99"), True, "needs glibc 2.99, but this machine has 2.36"),
    (lambda _, manifest: manifest.update(format=3), True, "written by a newer clbootstrap"),
    (lambda _, manifest: manifest.pop("files"), True, "is damaged"),
])
def test_an_altered_or_foreign_bundle_is_refused(importer, change, with_checksum, words):
    repack(importer, change, with_checksum)
    before = machine_state(importer)
    assert words in importer.tool("import", BUNDLE, "--yes", status=1).stderr
    assert machine_state(importer) == before


def test_a_build_for_another_architecture_is_exported_only_as_a_bundle(root):
    root.tool("install", "tiny")
    # This stands for another machine that shares the prefix.
    export_elsewhere = ["setarch", "i686", "clbootstrap", "export", "tiny", "-o"]
    for file in ["/srv/tiny.deb", "/srv/tiny.rpm"]:
        assert "is for x86_64, but this machine is i686" in root.run(*export_elsewhere, file, status=1).stderr
        assert not (root / file).exists()
    root.run(*export_elsewhere, BUNDLE)


def test_a_native_bundle_is_refused_on_an_older_cpu(root):
    root.tool("install", "tiny", "--cpu", "native")
    root.tool("export", "tiny", "-o", BUNDLE)
    assert "crash on one with fewer features" in root.tool("export", "tiny", "-o", "/srv/tiny.deb").stderr
    forget_the_install(root)
    before = machine_state(root)
    output = root.run(*shipped.emulator(root, "Nehalem"), "/usr/local/bin/clbootstrap", "import", BUNDLE, status=1).stderr
    assert re.search(r"this one lacks .*\bavx\b", output)
    assert machine_state(root) == before
    root.tool("import", BUNDLE)


def test_a_url_needs_the_right_hash(importer):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=importer / "/srv")
    digest = hashlib.sha256((importer / BUNDLE).read_bytes()).hexdigest()
    before = machine_state(importer)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        url = f"http://name:secret@127.0.0.1:{server.server_port}/tiny.tar.zst"
        for arguments, status, words in [
            ([url], 2, "needs --sha256"),
            ([url, "--sha256", "abc"], 2, "64 hex digits"),
            ([url, "--sha256", "0" * 64], 1, "wrong SHA-256"),
            ([BUNDLE, "--sha256", "0" * 64], 1, "wrong SHA-256"),
            ([url + ".gone", "--sha256", digest], 1, "the server answered 404"),
            ([url, "--sha256", digest, "--offline"], 1, "--offline forbids"),
            (["/srv/gone.tar.zst"], 1, "does not exist"),
            (["/srv"], 1, "is not a regular file"),
        ]:
            output = importer.tool("import", *arguments, "--yes", status=status).stderr
            assert words in output and "secret" not in output
        assert machine_state(importer) == before
        output = importer.tool("import", url, "--sha256", digest.upper(), "--yes").text
        server.shutdown()
    assert "secret" not in output + (importer / PREFIX / ".clbootstrap/state.json").read_text()
    importer.tool("verify")


def test_a_user_import_names_what_is_missing_and_accepts_the_users_own_copies(importer):
    root = importer
    repack(root, lambda _, manifest: manifest["needs"].update(tools=["hello"], packages={"debian": ["hello"]}))
    before = machine_state(root)
    output = root.tool("import", BUNDLE, "--user", user="ordinary", status=1).stderr
    assert "lacks: the program hello" in output and "hello ocl-icd-libopencl1" in output
    assert not (root / "/home/ordinary/.local").exists()

    root.write("/srv/own/hello", "#!/bin/sh\n", 0o755)
    shutil.copy(next(machines.builder.folders()[0].glob("usr/lib/*/libOpenCL.so.1")), root / "/srv/own")
    own = {"LD_LIBRARY_PATH": "/srv/own", "PATH": "/srv/own:" + root.environment["PATH"]}
    root.tool("import", BUNDLE, "--user", user="ordinary", env=own)
    root.tool("verify", user="ordinary", env=own)
    assert machine_state(root) == before


def test_export_refuses_what_it_cannot_do_and_leaves_no_file(machine):
    root = machine(tiny_exporter)
    root.mount_tmpfs("/srv/small", "size=4k")
    before = root.snapshot("/srv", "/tmp")
    for arguments, status, words in [
        (["tiny"], 2, "needs -o FILE"),
        (["tiny", "-o", "/srv/x.zip"], 2, "must end in .tar.zst, .deb or .rpm"),
        (["tiny", "-o", "/srv/x.tar.zst", "--revision", "2"], 2, "is for a .deb or an .rpm"),
        (["pocl", "-o", "/srv/x.deb"], 1, "the store has no build pocl"),
        (["tiny", "-o", "/srv/gone/x.deb"], 1, "cannot write to /srv/gone"),
        (["tiny", "-o", "/srv/x.rpm"], 1, "needs rpmbuild"),
        (["tiny", "-o", "/srv/small/x.tar.zst"], 1, "No space left"),
        (["tiny@9", "-o", "/srv/x.deb", "--dry-run"], 0, "would be written"),
    ]:
        assert words in root.tool("export", *arguments, status=status).text
    assert root.snapshot("/srv", "/tmp") == before


def test_a_deb_is_reproducible_upgrades_and_satisfies_opencl_icd(machine):
    root = machine(tiny_exporter)
    root.tool("export", "tiny", "-o", "/srv/1.deb")
    root.run("sh", "-c", "umask 077; sleep 1; clbootstrap export tiny -o /tmp/1.deb", user="ordinary")
    assert (root / "/srv/1.deb").read_bytes() == (root / "/tmp/1.deb").read_bytes()
    root.tool("export", "tiny", "-o", "/srv/2.deb", "--revision", "2")
    root.tool("uninstall", "tiny")
    before = root.snapshot("/etc"), root.packages()

    root.write("/srv/app/DEBIAN/control", "Package: app\nVersion: 1\nArchitecture: all\nDepends: opencl-icd\n")
    root.run("dpkg-deb", "--build", "/srv/app")
    root.run("dpkg", "--install", "/srv/1.deb", "/srv/app.deb")
    assert "(9.0-2) over (9.0-1)" in root.run("dpkg", "--install", "/srv/2.deb").stdout
    assert "tiny" in root.run("user_program").stdout
    root.run("dpkg", "--remove", "app", "clbootstrap-tiny")
    assert (root.snapshot("/etc"), root.packages()) == before
    assert not (root / "/usr/lib/clbootstrap-tiny").exists()


@pytest.mark.full
def test_an_rpm_is_reproducible_and_dnf_installs_it_beside_the_packaged_pocl(machine):
    root = machine(fedora.fedora)
    shutil.copy(tiny_exporter.folders()[0] / BUNDLE.lstrip("/"), root / BUNDLE)
    needs = ["hwloc-libs", "no-such-package | libclang-cpp.so.19.1()(64bit)"]
    repack(root, lambda _, manifest: manifest["needs"].update(packages={"fedora": needs}))
    root.tool("import", BUNDLE, "--user", user="ordinary")
    for name, umask in [("tiny", "022"), ("again", "077")]:
        root.run("sh", "-c", f"umask {umask}; sleep 1; clbootstrap export tiny -o /tmp/{name}.rpm", user="ordinary")
    assert (root / "/tmp/tiny.rpm").read_bytes() == (root / "/tmp/again.rpm").read_bytes()

    fedora.publish(root, {"glibc": dict(version="2.42")})
    fedora.dnf(root, "install", "pocl")
    before = root.snapshot("/etc"), fedora.installed(root)
    fedora.dnf(root, "install", "/tmp/tiny.rpm")
    assert fedora.installed(root) - before[1] == {"clbootstrap-tiny", "glibc", "clang19-libs", "llvm19-libs"}
    assert len(root.run("user_program", "all").stdout.splitlines()) == 2
    fedora.dnf(root, "remove", "clbootstrap-tiny")
    assert (root.snapshot("/etc"), fedora.installed(root)) == before
    assert not (root / "/usr/lib/clbootstrap-tiny").exists()
