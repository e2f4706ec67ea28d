"""The real PoCL, through real apt and the real loader."""

import json
import shutil
import subprocess

import pytest

import machines
import stacks
from machines import CACHE, PREFIX, VENDORS
from roots import finish


def add_user_program(root):
    shutil.copy(machines.builder.folders()[0] / "usr/local/bin/user_program", root / "/usr/local/bin")


@pytest.mark.full
def test_the_first_command_of_the_readme_gives_a_minimal_debian_a_working_pocl():
    with machines.first_install.root() as root:
        tool = "/src/clbootstrap/build/clbootstrap"
        output = (root / "/src/first-command.log").read_text()
        assert "PoCL 7.1 is installed and verified" in output
        assert "Device 0: cpu" in output
        assert "warning:" not in output
        (active,) = json.loads(root.run(tool, "status", "--json").stdout)["active"]
        assert set(active["features"]) == {"our-compiler", "kernel-tools", "spirv", "self-mending-cache", "optional-cache"}

        root.apt_install("clinfo")
        assert "PoCL 7.1" in root.run("clinfo").stdout
        machines.build_user_program(root)
        assert "PoCL 7.1" in root.run("user_program").stdout

        before = root.snapshot("/etc", PREFIX, CACHE)
        again = root.run(*machines.readme_first_command(), cwd="/src/clbootstrap")
        assert "already installed" in again.stdout
        assert root.snapshot("/etc", PREFIX, CACHE) == before

        root.run(tool, "uninstall", "pocl")
        assert not (root / "/etc/OpenCL").exists()
        root.run(tool, "uninstall", "pocl", "--purge", "--yes")
        assert not (root / PREFIX).exists() and not (root / CACHE).exists()
        assert not [name for name in root.packages() if "llvm" in name or "hwloc" in name]
        assert "PoCL" in root.run(tool, "list").stdout, "the tool's own libraries must survive a purge"


def test_kernels_need_no_program_and_the_tree_can_move(machine):
    root = machine(machines.bare)
    machines.add_real_bundle(root)
    add_user_program(root)
    root.tool("install", "pocl", "--yes")
    assert not [name for name in root.packages() if name.endswith("-dev") or "llvm" in name or name in ["gcc", "binutils"]]
    assert "PoCL 7.1" in root.run("/usr/local/bin/user_program", "maths", env={"PATH": None}).stdout

    library = root.tool("status", "--json").json["active"][0]["library"]
    (root / PREFIX).rename(root / "/srv/moved here")
    root.write(f"{VENDORS}/clbootstrap-pocl.icd", library.replace(PREFIX, "/srv/moved here"))
    assert "PoCL 7.1" in root.run("user_program", env={"POCL_CACHE_DIR": "/tmp/empty"}).stdout


def test_beside_debians_pocl_both_work_or_ours_alone(pocl_root):
    root = pocl_root
    machines.add_real_bundle(root)
    before = root.snapshot("/etc"), root.packages()

    root.tool("install", "pocl", "--conflict", "keep", "--yes")
    both = root.run("user_program", "all").stdout
    assert "PoCL 7.1" in both and "PoCL 3.1" in both

    root.tool("install", "pocl", "--conflict", "disable", "--yes")
    assert "PoCL 3.1" not in root.run("user_program", "all").stdout

    running = root.start("user_program", "wait", stdin=subprocess.PIPE)
    assert "PoCL 7.1" in running.stdout.readline()
    root.tool("uninstall", "pocl", "--yes")
    assert "is using it" in root.tool("gc", "--keep", "0").stderr
    running.stdin.write("after the switch\n")
    assert finish(running).stdout == "round 1\n"

    root.tool("uninstall", "pocl", "--purge", "--yes")
    assert (root.snapshot("/etc"), root.packages()) == before
    assert not (root / PREFIX).exists()
    assert "PoCL 3.1" in root.run("user_program", "all").stdout


@pytest.mark.full
def test_it_builds_for_this_cpu(pocl_root):
    result = pocl_root.tool("install", "pocl", "--cpu", "native", "--yes")
    assert "crashes on a CPU with fewer features" in result.stderr
    assert "LLVM 19" in pocl_root.run("user_program", "maths").stdout


@pytest.mark.full
def test_it_builds_shared_and_its_libraries_outlive_an_autoremove(pocl_root):
    root = pocl_root
    root.tool("install", "pocl", "--link", "shared", "--cpu", "native", "--conflict", "remove",
              "--remove-build-deps", "--yes")
    root.run("apt-get", "autoremove", "--yes")
    assert "llvm-19-dev" not in root.packages()
    assert root.packages()["libllvm19"] == "installed"
    assert "LLVM 19" in root.run("user_program", "maths").stdout


@pytest.mark.full
def test_an_ordinary_user_builds_with_an_llvm_outside_the_systems_folders(machine):
    root = machine(machines.first_install)
    root.run("useradd", "--create-home", "ordinary")
    machines.build_user_program(root)
    root.run("cp", "--recursive", "--dereference", "/usr/lib/llvm-19/bin", "/usr/lib/llvm-19/lib",
             "/usr/lib/llvm-19/include", "--target-directory", root.run("mktemp", "-d", "/srv/llvm.XXX").stdout.strip())
    llvm = next((root / "/srv").glob("llvm.*")).rename(root / "/srv/llvm")
    llvm.chmod(0o755)
    shutil.rmtree(root / "/usr/lib/llvm-19")
    before = root.snapshot("/etc", PREFIX), root.packages()

    root.tool("install", "pocl", "--user", "--cpu", "native", user="ordinary", env={"CMAKE_PREFIX_PATH": "/srv/llvm"})
    status = root.tool("status", "--user", "--json", user="ordinary").json
    assert status["active"][0]["library"].startswith("/home/ordinary/.local/share/clbootstrap/")
    assert "PoCL 7.1" in root.tool("run", "--user", "--", "user_program", "maths", user="ordinary").stdout
    assert (root.snapshot("/etc", PREFIX), root.packages()) == before


@pytest.mark.full
@pytest.mark.parametrize("name, version", [("pocl", "7.1"), ("pocl@6.0", "6.0")])
def test_vanilla_builds_with_no_patch_and_a_soname_of_its_own(machine, name, version):
    root = machine(stacks.ready_to_build)
    machines.build_user_program(root)
    root.tool("install", name, "--vanilla", "--cpu", "native", "--yes")
    assert f"PoCL {version}" in root.run("user_program", "maths").stdout
    (active,) = root.tool("status", "--json").json["active"]
    assert active["patches"] == active["features"] == []
    assert active["known_faults"]
    assert version != "6.0" or "barriers under conditions" in root.tool("verify").stderr
    assert "soname: [libpocl-" in root.run("readelf", "--dynamic", active["library"]).stdout
