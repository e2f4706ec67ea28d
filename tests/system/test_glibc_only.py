"""A bundle from the pinned tool chain, on a machine that has nothing but glibc."""

import shutil

import pytest

import channel
import machines
import shipped
import stacks
from roots import host, layer


@layer(machines.builder)
def glibc_and_a_program(root):
    """Its /srv/only has no shell, package manager or os-release. The program brings its loader."""
    for name in ["ld-linux-x86-64.so.2", "libc.so.6", "libm.so.6", "libdl.so.2", "librt.so.1", "libpthread.so.0", "libresolv.so.2",
                 "libOpenCL.so.1"]:
        root.write(f"/srv/only/lib/x86_64-linux-gnu/{name}", (root / "/usr/lib/x86_64-linux-gnu" / name).read_bytes(), 0o755)
    (root / "/srv/only/lib64").symlink_to("lib/x86_64-linux-gnu")
    (root / "/srv/only/tmp").mkdir()
    shutil.copy(root / "/usr/local/bin/user_program", root / "/srv/only")


@pytest.fixture
def only_glibc():
    with glibc_and_a_program.root() as root:
        shutil.copy(stacks.bundle_of(stacks.pinned), root / "/srv/only/pocl.tar.zst")
        yield root


@pytest.mark.full
@channel.needs_micromamba
def test_a_pinned_bundle_runs_on_a_root_that_has_only_glibc(only_glibc):
    """The bundle is only unpacked, not imported. The machine has no /proc, /sys, /dev or home folder."""
    top = only_glibc / "/srv/only"
    host("tar", "-xf", top / "pocl.tar.zst", "-C", top)
    (library,) = top.rglob("libpocl-*.so")
    env = {"OCL_ICD_VENDORS": f"/{library.relative_to(top)}"}
    assert "PoCL 7.1" in only_glibc.run("chroot", "/srv/only", "/user_program", "maths", env=env).stdout


@pytest.mark.full
@channel.needs_micromamba
def test_a_pinned_bundle_imports_with_no_package_manager(only_glibc):
    shipped.add_standalone_tool(only_glibc, "/srv/only/tool")
    # A release's tarball carries these too, in a folder that only the tool searches.
    for name in ["libstdc++.so.6", "libgcc_s.so.1"]:
        shutil.copy(only_glibc / "/usr/lib/x86_64-linux-gnu" / name, only_glibc / "/srv/only/tool/lib/clbootstrap")
    for name in ["proc", "dev"]:
        (only_glibc / "/srv/only" / name).mkdir()
        host("mount", "--bind", only_glibc / name, only_glibc / "/srv/only" / name)
    output = only_glibc.run("chroot", "/srv/only", "/tool/bin/clbootstrap", "import", "/pocl.tar.zst", "--yes").stdout
    assert "installed and verified" in output
    assert "PoCL 7.1" in only_glibc.run("chroot", "/srv/only", "/user_program", "maths").stdout
