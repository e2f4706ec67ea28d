"""The dnf back end, against the real dnf 4 and rpm. tests/support/fedora.py says which parts are stand-ins."""

import fcntl
import os
import signal

import pytest

import fedora
from fedora import POCL_ICD, dnf, installed, publish
from machines import PREFIX, VENDORS
from roots import CHECKOUT, FIXTURES, finish, wait_until


@pytest.fixture
def root(machine):
    made = machine(fedora.fedora)
    fedora.add_pocl_recipe(made)
    return made


def platforms(root):
    """The platforms that clinfo lists. It also checks that a kernel runs on each."""
    names = sorted(line.split()[-1] for line in root.run("clinfo", "-l").stdout.splitlines() if line.startswith("Platform"))
    if names:
        assert len(root.run("user_program", "all").stdout.splitlines()) == len(names)
    return names


def dependencies(root):
    listed = root.run("dnf", "repoquery", "--installed", "--queryformat", "%{name} %{reason}").stdout
    return {line.split()[0] for line in listed.splitlines() if line.endswith("dependency")}


def machine_state(root):
    return root.snapshot("/etc"), installed(root)


@pytest.mark.parametrize("loader, other", [("ocl-icd", "OpenCL-ICD-Loader"), ("OpenCL-ICD-Loader", "ocl-icd")])
def test_a_build_gets_a_versioned_shared_llvm_and_keeps_the_installed_loader(root, loader, other):
    dnf(root, "install", loader)
    before = machine_state(root)
    runtime = root.tool("install", "pocl", "--yes", "--json").json["components"][0]
    assert (runtime["version"], runtime["llvm"], runtime["link"]) == ("7.1", 19, "shared")
    now = installed(root)
    assert {"llvm19-devel", "clang19-devel", "gcc-c++", loader, f"{loader}-devel", "opencl-headers"} <= now
    assert not now & {other, f"{other}-devel", "llvm-devel", "compiler-rt"}
    assert platforms(root) == ["Tiny"]
    assert "Nothing to do" in root.tool("install", "pocl").stdout
    root.tool("uninstall", "pocl", "--purge", "--yes")
    assert machine_state(root) == before


@pytest.mark.full
def test_the_shared_llvm_outlives_the_build_packages_and_an_autoremove(root):
    root.tool("install", "pocl", "--remove-build-deps", "--yes")
    dnf(root, "autoremove")
    assert installed(root) == {"fedora-release", "ocl-icd", "clang19-libs", "llvm19-libs", "libstdc++", "libgcc"}


@pytest.mark.parametrize("mode, working", [("disable", ["Tiny"]), ("remove", ["Tiny"]), ("keep", ["Packaged", "Tiny"])])
def test_each_conflict_mode_is_undone_by_rollback_and_by_uninstall(root, mode, working):
    dnf(root, "install", "pocl")
    dnf(root, "mark", "remove", "pocl")
    before, marks = machine_state(root), dependencies(root)
    assert "pocl" in marks
    for undo in [["rollback"], ["uninstall", "pocl", "--purge"]]:
        assert "from the package pocl 7.2-1.fc43" in root.tool("install", "pocl", "--conflict", mode, "--yes").stderr
        assert platforms(root) == working
        assert ("pocl" in installed(root)) == (mode != "remove")
        root.tool(*undo, "--yes")
        assert platforms(root) == ["Packaged"]
    assert (machine_state(root), dependencies(root)) == (before, marks)


def test_a_newer_package_a_dependant_and_fail_each_stop_the_install(root):
    dnf(root, "install", "hashcat-doc")
    before = machine_state(root)
    output = root.tool("install", "pocl", "--yes", status=1).stderr
    assert "7.2, which is newer than 7.1" in output
    assert "install pocl --from distro" in output and "install pocl@latest --vanilla" in output and "--conflict disable" in output
    output = root.tool("install", "pocl", "--conflict", "remove", "--yes", status=1).stderr
    assert "would also remove hashcat and hashcat-doc" in output
    assert POCL_ICD in root.tool("install", "pocl", "--conflict", "fail", "--yes", status=1).stderr
    assert machine_state(root) == before and not (root / PREFIX).exists()

    runtime = root.tool("install", "pocl@latest", "--vanilla", "--yes", "--json").json["components"][0]
    assert (runtime["version"], runtime["llvm"]) == ("7.2", 21)
    assert "llvm-devel" in installed(root)


def test_an_upgrade_brings_the_registration_back_and_both_work(root):
    dnf(root, "install", "pocl")
    root.tool("install", "pocl", "--conflict", "disable", "--yes")
    publish(root, {"pocl": fedora.pocl_package("7.3")})
    dnf(root, "upgrade")
    assert platforms(root) == ["Packaged", "Tiny"]
    assert "it is back, so both are registered" in root.tool("status").stdout
    root.tool("install", "pocl", "--conflict", "disable", "--yes")
    assert platforms(root) == ["Tiny"]
    root.tool("uninstall", "pocl", "--yes")
    assert [(file.name, file.read_text()) for file in (root / VENDORS).iterdir()] == [("pocl.icd", "libpocl.so.2.7.3")]


def test_without_llvm_19_or_a_pinned_one_another_llvm_is_chosen(root):
    root.write("/etc/dnf/dnf.conf", (root / "/etc/dnf/dnf.conf").read_text() + "exclude=llvm19* clang19*\n")
    assert root.tool("install", "pocl", "--dry-run", "--json").json["components"][0]["llvm"] == 21
    assert [llvm["major"] for llvm in root.tool("check", "pocl@7.2", "--json").json["llvms"]] == [20, 21]


def test_from_distro_is_undone_except_for_what_has_come_to_be_needed(root):
    dnf(root, "install", "OpenCL-ICD-Loader", "llvm20-libs")
    before = machine_state(root)
    assert "7.2 is installed and verified" in root.tool("install", "pocl", "--from", "distro", "--yes").stdout
    assert platforms(root) == ["Packaged"]
    root.tool("uninstall", "pocl", "--yes")
    assert machine_state(root) == before

    dnf(root, "install", "glibc-devel")
    root.tool("rollback", "--yes")
    dnf(root, "install", "lstopo")
    assert "so they stay: hwloc-libs" in root.tool("uninstall", "pocl", "--yes").stderr
    assert installed(root) == before[1] | {"glibc-devel", "lstopo", "hwloc-libs"}


@pytest.mark.full
def test_moving_between_distro_and_source_is_one_generation_each(root):
    before = machine_state(root)
    steps = [(["--from", "distro"], "Packaged"), (["--conflict", "disable"], "Tiny"), (["--from", "distro"], "Packaged"),
             (["--conflict", "remove"], "Tiny")]
    for generation, (options, platform) in enumerate(steps, 1):
        assert root.tool("install", "pocl", *options, "--yes", "--json").json["generation"] == generation
        assert platforms(root) == [platform]
    # The build from source needs the loader too, but not hwloc.
    assert {"pocl", "hwloc-libs", "ocl-icd"} & installed(root) == {"ocl-icd"}
    root.tool("rollback", "--yes")
    assert platforms(root) == ["Packaged"]
    root.tool("uninstall", "pocl", "--purge", "--yes")
    assert machine_state(root) == before


@pytest.mark.full
def test_an_ordinary_user_plans_without_root_and_installs_through_sudo(root):
    root.write("/etc/sudoers.d/ordinary", "ordinary ALL=(ALL) NOPASSWD: ALL\n", 0o440)
    before = machine_state(root)
    root.tool("install", "pocl", "--from", "distro", "--yes", user="ordinary")
    root.tool("install", "pocl", "--conflict", "remove", "--yes", user="ordinary")
    assert platforms(root) == ["Tiny"]
    root.tool("uninstall", "pocl", "--purge", "--yes", user="ordinary")
    assert machine_state(root) == before


@pytest.mark.parametrize("relation, words", [
    (dict(requires=["ocl-icd"]), "conflicts with ocl-icd"), (dict(obsoletes=["binutils"]), "would remove binutils")])
def test_no_package_is_swapped_for_another(root, relation, words):
    dnf(root, "install", "OpenCL-ICD-Loader", "binutils")
    next((root / "/srv/fedora").glob("*/pocl-*.rpm")).unlink()
    publish(root, {"pocl": {**fedora.pocl_package("7.3"), **relation}})
    before = machine_state(root)
    output = root.tool("install", "pocl", "--from", "distro", "--yes", status=1).stderr
    assert words in output and "Nothing was changed." in output
    assert machine_state(root) == before


def test_a_failed_transaction_shows_dnfs_message_and_what_was_installed(root):
    publish(root, {"gcc-c++": dict(version=2, requires=["gcc"], pre="exit 3")})
    before = machine_state(root)
    output = root.tool("install", "pocl", "--yes", status=1).stderr
    assert "dnf could not install" in output and "Error: Transaction failed" in output
    assert "scriptlet failed, exit status 3" in output
    assert "Before it stopped, dnf installed binutils" in output
    assert "gcc-c++" not in installed(root) and platforms(root) == []
    root.tool("uninstall", "pocl", "--purge", "--yes")
    assert machine_state(root) == before


def start_slow_transaction(root):
    publish(root, {"gcc": dict(version=2, post="echo $PPID >/tmp/dnf.pid; until [ -e /tmp/go ]; do sleep 0.1; done")})
    child = root.start("clbootstrap", "install", "pocl", "--yes")
    return child, int(wait_until(lambda: (root / "/tmp/dnf.pid").exists() and (root / "/tmp/dnf.pid").read_text()))


@pytest.mark.full
def test_an_interrupt_lets_the_transaction_finish(root):
    child, _ = start_slow_transaction(root)
    os.killpg(child.pid, signal.SIGINT)
    root.write("/tmp/go", "")
    assert "packages were added" in finish(child, 130).stderr
    assert "gcc-c++" in installed(root)
    root.run("dnf", "check")


def test_after_a_transaction_is_killed_the_next_run_says_so_and_completes(root):
    before = machine_state(root)
    child, dnf_process = start_slow_transaction(root)
    os.kill(child.pid, signal.SIGKILL)
    os.kill(dnf_process, signal.SIGKILL)
    root.write("/tmp/go", "")
    finish(child, -signal.SIGKILL)
    assert "gcc-c++" not in installed(root)
    assert "its package transaction stopped short" in root.tool("install", "pocl", "--yes").stderr
    assert platforms(root) == ["Tiny"]
    root.tool("uninstall", "pocl", "--purge", "--yes")
    assert machine_state(root) == before


def test_dnf_gets_its_proxies_and_variables_and_nothing_else(root):
    (root / "/usr/bin/dnf").rename(root / "/usr/bin/dnf4")
    root.write("/usr/bin/dnf", '#!/bin/sh\nenv >/tmp/seen\nexec dnf4 "$@"\n', 0o755)
    given = {"HTTPS_PROXY": "http://127.0.0.1:9", "ALL_PROXY": "http://127.0.0.1:9", "NO_PROXY": "a", "DNF_VAR_site": "b"}
    root.tool("check", env={**given, "PYTHONPATH": "/tmp"})
    seen = dict(line.split("=", 1) for line in (root / "/tmp/seen").read_text().splitlines())
    assert given.items() <= seen.items() and seen["FORCE_COLUMNS"] == seen["DNF5_FORCE_COLUMNS"] and "PYTHONPATH" not in seen


@pytest.mark.full
@pytest.mark.parametrize("file", ["/var/lib/rpm/.rpm.lock", "/var/lib/dnf/system-repo.lock"])
def test_a_held_lock_is_waited_for(root, file):
    with open(root / file, "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        child = root.start("clbootstrap", "install", "pocl", "--from", "distro", "--yes")
        assert any(f"Waiting for process {os.getpid()}" in line for line in child.stderr)
    finish(child)
    assert platforms(root) == ["Packaged"]


def test_an_image_based_host_is_shown_a_route_before_anything_changes(root):
    dnf(root, "install", "llvm19-devel", "clang19-devel", "OpenCL-ICD-Loader")
    root.write("/run/ostree-booted", "")
    before = machine_state(root)
    for options, missing in [(["pocl"], ["gcc-c++"]), (["pocl@5.0", "--vanilla"], ["PACKAGE"]), (["pocl", "--from", "distro"], ["pocl"]),
                             (["pocl@7.0", "--vanilla", "--llvm", "20"], ["llvm-devel(major) = 20", "hwloc-devel"])]:
        output = root.tool("install", *options, "--yes", status=1).stderr
        route = next(line for line in output.splitlines() if "rpm-ostree install" in line)
        assert all(name in route for name in missing) and "clbootstrap import" in output and "Nothing was changed." in output
    assert machine_state(root) == before and not (root / PREFIX).exists()

    # As on bootc, where /opt is read-only too.
    (root / "/run/ostree-booted").unlink()
    for folder in ["/usr", "/opt"]:
        root.make_read_only(folder)
    assert "read-only image" in root.tool("install", "pocl", "--yes", status=1).stderr
    assert "--prefix DIR" in root.tool("install", "pocl", "--no-deps", "--yes", status=1).stderr
    root.tool("install", "pocl", "--no-deps", "--prefix", "/var/lib/clbootstrap", "--yes")
    assert platforms(root) == ["Tiny"]


@pytest.mark.full
def test_what_was_installed_while_building_an_image_stays_in_it(root):
    root.tool("install", "pocl", "--from", "distro", "--yes")
    root.write("/run/ostree-booted", "")
    assert "part of this host's image" in root.tool("uninstall", "pocl", "--yes").stderr
    root.run("rpm", "--erase", "pocl")  # as in a later image
    assert "rpm-ostree install pocl" in root.tool("rollback", "--yes", status=1).stderr
    assert "pocl" not in installed(root)


def test_a_build_is_relabelled_in_its_final_place(root):
    root.write("/usr/sbin/restorecon", '#!/bin/sh\necho "$@" >/tmp/relabelled; ls "$2/lib" >>/tmp/relabelled; echo denied; exit 1\n', 0o755)
    output = root.tool("install", "pocl", "--yes").stderr
    folder, _, library = root.tool("status", "--json").json["active"][0]["library"].rpartition("/lib/")
    assert (root / "/tmp/relabelled").read_text() == f"-R {folder}\n{library}\n"
    assert "SELinux may keep confined programs" in output and "denied" in output


def add_stand_in_checkout(root):
    root.write("/src/bootstrap", (CHECKOUT / "bootstrap").read_bytes(), 0o755)
    root.write("/src/tool.c", '#include <stdio.h>\nint main(int count, char** words) { puts(words[count - 1]); }\n')
    root.write("/src/CMakeLists.txt", "cmake_minimum_required(VERSION 3.25)\nproject(t C)\nadd_executable(clbootstrap tool.c)\n")


@pytest.mark.parametrize("loader", ["ocl-icd", "OpenCL-ICD-Loader"])
def test_bootstrap_installs_through_dnf_and_keeps_the_loader(root, loader):
    add_stand_in_checkout(root)
    dnf(root, "install", loader)
    before = installed(root)
    assert "pass --yes" in root.run("/src/bootstrap", "list", status=2).stderr
    root.write("/run/ostree-booted", "")
    root.run("/src/bootstrap", "--yes", "list")
    assert installed(root) == before
    (root / "/run/ostree-booted").unlink()
    assert root.run("/src/bootstrap", "--yes", "list").stdout == "list\n"
    assert installed(root) - before == {*fedora.TOOL_PACKAGES, "gcc", "cmake", "ninja-build", "opencl-headers", f"{loader}-devel"}
    assert root.run("/src/bootstrap", "list").stderr == ""


def test_a_stand_in_for_dnf_5_takes_every_command_and_its_replies_are_read(root):
    dnf(root, "install", "pocl")
    dnf(root, "mark", "remove", "pocl")
    before, marks = machine_state(root), dependencies(root)
    (root / "/usr/bin/dnf").rename(root / "/usr/bin/dnf4")
    root.write("/usr/bin/dnf5", (FIXTURES / "dnf5.py").read_bytes(), 0o755)
    (root / "/usr/bin/dnf").symlink_to("dnf5")

    root.tool("install", "pocl", "--conflict", "remove", "--yes")
    assert {"llvm19-devel", "llvm19-libs"} <= set(root.tool("status", "--json").json["added_packages"])
    assert platforms(root) == ["Tiny"]
    root.tool("uninstall", "pocl", "--purge", "--yes", "--offline")
    (root / "/usr/bin/dnf4").rename(root / "/usr/bin/dnf")
    assert (machine_state(root), dependencies(root)) == (before, marks)
