"""The real PoCL, exported on one machine and used on others."""

import json
import os
import re

import pytest

import machines
import shipped
from machines import PREFIX
from roots import host
from shipped import BUNDLE, TOOL, disk_use
from stacks import trixie


def test_it_runs_with_no_compiler_and_says_what_is_inside():
    with shipped.imported.root() as root:
        assert not [name for name in root.packages() if re.search("-dev$|llvm|clang|^gcc$|^gcc-..$|^cpp|curl|binutils|hwloc", name)]
        assert "PoCL 7.1" in root.run("user_program", "maths").stdout

        entry = next((root / PREFIX).glob("store/*"))
        manifest = json.loads((entry / "manifest.json").read_text())
        assert manifest["built"]["tool_versions"] and "libm.so.6" in manifest["needs"]["libraries"]
        assert not [name for name in manifest["needs"]["libraries"] if re.search("stdc|gcc|hwloc", name)]
        licenses = "".join((entry / path).read_text() for path in manifest["licenses"])
        assert "pocl developers" in licenses and "LLVM Exceptions" in licenses
        assert {"spirv-translator", "spirv-headers"} <= {path.split("/")[1] for path in manifest["licenses"]}


def test_it_adds_at_most_a_quarter_of_what_apt_says_its_pocl_would():
    with machines.minimal.root() as empty, shipped.imported.root() as root:
        ours = disk_use(root) - disk_use(empty)
        # Beyond the packages that both need.
        plan = root.run("apt-get", "install", "--no-install-recommends", "--assume-no", "pocl-opencl-icd", status=1).stdout
        more = int(re.search(r"After this operation, (\d+) MB", plan)[1]) * 1e6 / 2**20
        shared = ours - int(root.run("du", "-sk", PREFIX).stdout.split()[0]) / 1024
        assert ours <= 0.25 * (shared + more)


@pytest.mark.full
def test_it_adds_at_most_a_quarter_of_what_debians_pocl_does():
    with machines.minimal.root() as debians, shipped.imported.root() as root:
        empty = disk_use(debians)
        debians.run("apt-get", "update")
        debians.apt_install("pocl-opencl-icd")
        ours, theirs = disk_use(root) - empty, disk_use(debians) - empty
        print(f"ours adds {ours:.1f} MiB, Debian's {theirs:.1f} MiB: {ours / theirs:.3f}")
        assert ours <= 0.25 * theirs


@pytest.mark.parametrize("cpu, mode", [
    ("Nehalem", ""), pytest.param("Nehalem", "maths", marks=pytest.mark.full), pytest.param("Haswell", "maths", marks=pytest.mark.full)])
def test_it_runs_on_an_older_cpu(cpu, mode):
    with shipped.imported.root() as root:
        assert "PoCL 7.1" in root.run(*shipped.emulator(root, cpu), "/usr/local/bin/user_program", mode).stdout


@pytest.mark.full
def test_the_bundle_and_the_tarball_work_on_debian_13():
    with trixie.root() as root:
        shipped.import_with_the_tarball(root)
        root.run(TOOL, "verify")
        assert "PoCL 7.1" in root.run("user_program", "maths").stdout


def test_a_user_import_plans_to_bring_the_loader(machine):
    root = machine(machines.bare)
    shipped.add_exported_bundle(root)
    plan = root.tool("import", BUNDLE, "--user", "--dry-run", "--json", user="ordinary").json
    assert [(part["name"], part["builds"], part.get("toolchain")) for part in plan["components"]] == [
        ("sdk", True, "pinned"), ("pocl", False, None)]


def test_it_needs_no_sys_and_takes_only_the_cpus_that_it_may(machine):
    root = machine(shipped.exporter)
    host("umount", "--lazy", root / "/sys")
    (platform,) = root.run("taskset", "--cpu-list", min(os.sched_getaffinity(0)), "clbootstrap", "info", "--json").json["platforms"]
    assert platform["devices"][0]["max_compute_units"] == 1
    root.tool("verify")


def test_a_cached_kernel_is_never_run_as_a_file_and_is_built_again_if_it_was_cut_short():
    with shipped.imported.root() as root:
        root.mount_tmpfs("/root/.cache", "noexec")
        root.run("user_program")
        (kernel,) = (root / "/root/.cache").rglob("*.so")
        whole = kernel.read_bytes()
        for size in [0, 100, len(whole) // 2, len(whole) - 1]:
            kernel.write_bytes(whole[:size])
            root.run("user_program")
            assert kernel.read_bytes() == whole


def test_its_deb_works_beside_debians_pocl_and_goes_without_a_trace(machine):
    root, exporter = machine(machines.debian_pocl), machine(shipped.exporter)
    exporter.tool("export", "pocl", "-o", "/srv/pocl.deb")
    root.write("/srv/pocl.deb", (exporter / "/srv/pocl.deb").read_bytes())
    before = root.snapshot("/etc"), root.packages()
    root.apt_install("/srv/pocl.deb")
    both = root.run("user_program", "all").stdout
    assert "PoCL 7.1" in both and "PoCL 3.1" in both
    root.run("apt-get", "remove", "--yes", "clbootstrap-pocl")
    assert (root.snapshot("/etc"), root.packages()) == before
    assert not (root / "/usr/lib/clbootstrap-pocl").exists()
