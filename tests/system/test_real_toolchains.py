"""The pinned tool chain for real: conda-forge's compilers, PoCL, and four releases of Debian."""

import json
import re
import shutil

import pytest

import channel
import machines
import shipped
import stacks
import web
from machines import CACHE, HOME, USERS_TOOL, bullseye, online, sources, users_install
from roots import CHECKOUT, host, layer

pytestmark = channel.needs_micromamba
GLIBC = re.compile(r"lib(c|m|dl|rt|pthread)\.so\.\d|ld-linux-x86-64\.so\.2")


def newest_glibc(top):
    binaries = [file for file in top.rglob("*") if file.is_file() and file.read_bytes()[:4] == b"\x7fELF"]
    assert binaries
    output = host("readelf", "--version-info", *binaries, capture_output=True).stdout
    return max(int(minor) for minor in re.findall(r"Name: GLIBC_2\.(\d+)", output))


@pytest.mark.full
@pytest.mark.parametrize("debian", [bullseye, stacks.forky], ids=["11", "testing"])
def test_the_first_command_of_the_readme_ends_in_a_verified_kernel(debian):
    with debian.root() as root, online(root):
        machines.run_first_command(root)
        output = (root / "/src/first-command.log").read_text()
        print(output)
        assert "with the pinned tool chain" in output and "PoCL 7.1 is installed and verified" in output and "warning:" not in output
        assert not [name for name in root.packages() if "llvm" in name or "clang" in name or "hwloc" in name]
        root.run("/src/clbootstrap/build/clbootstrap", "verify")


def test_an_ordinary_user_with_no_compiler_loader_or_sudo_needs_one_command():
    with users_install.root() as root, machines.minimal.root() as untouched:
        output = (root / "/srv/said.log").read_text()
        print(output)
        assert "pinned ones will serve" in output and "with the pinned tool chain" in output
        assert "installed and verified" in output and "warning:" not in output
        assert root.packages() == untouched.packages() and not {"sudo", "gcc", "binutils", "ocl-icd-libopencl1"} & set(root.packages())
        shutil.rmtree(root / HOME / ".cache/clbootstrap")
        shipped.add_user_program(root)
        assert "LLVM 19" in root.run(USERS_TOOL, "run", "--", "user_program", "maths", user="ordinary").stdout
        root.run(USERS_TOOL, "verify", "--conformance", user="ordinary")


def test_a_pinned_bundle_needs_only_glibc_2_28_and_has_the_licences_of_what_it_links():
    (entry,) = (users_install.folders()[0] / HOME.lstrip("/")).glob(".local/share/clbootstrap/store/pocl-*")
    manifest = json.loads((entry / "manifest.json").read_text())
    assert manifest["needs"]["glibc"] == "2.28" and newest_glibc(entry.parent) <= 28
    assert all(GLIBC.fullmatch(name) for name in manifest["needs"]["libraries"]) and manifest["needs"]["tools"] == []
    assert "PATH)" not in host("readelf", "--dynamic", entry / manifest["library"], capture_output=True).stdout
    assert {path.split("/")[1] for path in manifest["licenses"]} == {
        "pocl", "spirv-translator", "spirv-headers", "llvmdev", "clangdev", "libstdcxx", "libgcc", "zlib", "zstd"}


@layer(inputs=machines.FIRST_COMMAND_INPUTS)
def tarball(folder):
    """Only a folder, not a machine. It holds a release's tarball, unpacked."""
    made = host(CHECKOUT / "packaging/make-packages", "--output", folder, "tarball", capture_output=True).stdout.split()[-1]
    (folder / "unpacked").mkdir()
    host("tar", "-xf", made, "--strip-components=1", "-C", folder / "unpacked")


def add_tarball_and_bundle(root):
    shutil.copytree(tarball.folders()[0] / "unpacked", root / shipped.STANDALONE)
    shutil.copy(users_install.folders()[0] / HOME.lstrip("/") / "pocl.tar.zst", root / shipped.BUNDLE)


@pytest.mark.full
def test_the_tarball_needs_only_glibc_2_28():
    top = tarball.folders()[0] / "unpacked"
    assert newest_glibc(top) <= 28 and not list(top.rglob("libOpenCL*"))
    assert {"libcurl", "libarchive", "openssl", "fmt"} <= {folder.name.split("-")[0] for folder in top.glob("share/doc/*/licenses/*")}


@pytest.mark.full
@pytest.mark.parametrize("debian", [bullseye, stacks.trixie], ids=["11", "13"])
def test_the_tarball_imports_a_pinned_bundle_on_another_release(debian):
    with debian.root() as root:
        add_tarball_and_bundle(root)
        before = root.packages()
        assert "installed and verified" in root.run(shipped.TOOL, "import", shipped.BUNDLE, "--yes").stdout
        assert root.packages().keys() - before.keys() == {"ocl-icd-libopencl1"}
        root.run(shipped.TOOL, "verify")


@pytest.mark.full
def test_import_for_a_user_brings_the_loader_and_root_may_be_that_user():
    with bullseye.root() as root, online(root):
        add_tarball_and_bundle(root)
        channel.add_certificates(root)
        before = root.snapshot("/etc", "/usr"), root.packages()
        assert "installed and verified" in root.run(shipped.TOOL, "import", shipped.BUNDLE, "--user").stdout
        root.run(shipped.TOOL, "verify", "--user")
        assert (root.snapshot("/etc", "/usr"), root.packages()) == before


@pytest.mark.full
def test_the_tarball_starts_whatever_is_on_the_library_path():
    with machines.builder.root() as root:
        add_tarball_and_bundle(root)
        for library in (root / shipped.STANDALONE).glob("lib/clbootstrap/*"):
            root.write(f"/srv/module/{library.name}", "not a library")
        output = root.run(shipped.TOOL, "import", shipped.BUNDLE, "--user", env={"LD_LIBRARY_PATH": "/srv/module"}).stdout
        assert "installed and verified" in output


@pytest.mark.full
@pytest.mark.parametrize("place", ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
                                   "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"])
def test_the_tarball_finds_each_distributions_certificates(place, tmp_path):
    certificate, public = web.make_certificate(tmp_path)
    files = {f"/{file.name}": file for file in sources.folders()[0].rglob("sources/pocl/*")}
    with bullseye.root() as root, web.serving(body=files.pop("/pocl-7.1.tar.gz").read_bytes(), certificate=certificate) as server:
        for name, file in files.items():
            root.write(f"{CACHE}/sources/pocl{name}", file.read_bytes())
        add_tarball_and_bundle(root)
        fetch = [shipped.TOOL, "fetch", "pocl", "--toolchain", "host", "--mirror", server.url]
        assert "install the package ca-certificates" in root.run(*fetch, status=1).stderr
        root.write(place, public)
        root.run(*fetch)


@pytest.mark.full
@pytest.mark.parametrize("gcc, compiler", [(15, "Clang"), (16, "GNU")])
def test_the_host_route_builds_with_the_libstdcxx_and_cmake_of_fedora(machine, gcc, compiler):
    """Like Fedora, this has a shared LLVM 19 beside a later GCC."""
    root = machine(machines.builder)
    shutil.copytree(sources.folders()[0] / CACHE.lstrip("/"), root / "/root/.cache/clbootstrap")
    channel.create_environment(root / "/opt/fedora", "llvmdev=19", "clangdev=19", "clangxx=19", "llvm-tools=19", f"gxx={gcc}",
                               f"libstdcxx-devel_linux-64={gcc}", "cmake=4", "pkg-config", "zlib", "zstd", inside="/opt/fedora")
    settings = {"PATH": "/opt/fedora/bin:/usr/local/bin:/usr/bin", "LD_LIBRARY_PATH": "/opt/fedora/lib", "CMAKE_PREFIX_PATH": "/opt/fedora"}
    output = root.tool("install", "pocl", "--user", "--toolchain", "host", "--llvm-config", "/opt/fedora/bin/llvm-config",
                       "--link", "shared", "--cpu", "native", "--verbose", env=settings).text
    assert f"The CXX compiler identification is {compiler}" in output and "installed and verified" in output
    (manifest,) = (root / "/root/.local/share/clbootstrap/store").glob("pocl-*/manifest.json")
    assert json.loads(manifest.read_text())["built"]["tool_versions"]["cmake"].startswith("4.")
    assert f"/{gcc}." in root.run("/opt/fedora/bin/clang++", "-print-libgcc-file-name").stdout
    root.tool("verify", "--user", env=settings)
