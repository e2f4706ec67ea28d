"""Installing, and each way in which it can be refused or fail."""

import os
import pty
import subprocess

import pytest

import machines
import tiny
from machines import CACHE, PREFIX, VENDORS
from roots import finish


def assert_untouched(root):
    assert not (root / PREFIX).exists()
    assert not (root / "/etc/OpenCL").exists()
    assert not list((root / CACHE).glob("work/*/*"))


def test_install_again_and_uninstall(root):
    before = root.snapshot("/etc")
    installed = root.tool("install", "tiny")
    assert "Tiny 9.0 is installed" in installed.stdout and "Tiny device" in installed.stdout
    assert "\x1b" not in installed.text
    assert "tiny" in root.run("user_program").stdout
    root.tool("verify")

    after = root.snapshot("/etc", PREFIX, CACHE)
    assert root.tool("install", "Tiny@v9", "--json").json["changed"] is False
    assert root.snapshot("/etc", PREFIX, CACHE) == after

    root.tool("uninstall", "tiny")
    assert root.snapshot("/etc") == before
    assert "not installed" in root.tool("uninstall", "tiny").stdout


def test_an_install_works_when_the_standard_streams_are_closed(root):
    # The status says only that the result could not be printed.
    root.run("sh", "-c", "clbootstrap install tiny <&- >&- 2>&-", status=1)
    assert "tiny" in root.run("user_program").stdout
    assert "Tiny device" in root.run("sh", "-c", "clbootstrap verify <&- 2>&-").stdout


def test_a_dry_run_shows_the_plan_and_changes_nothing(pocl_root):
    before = pocl_root.snapshot("/etc", "/opt", CACHE)
    plan = pocl_root.tool("--json", "install", "tiny", env={"CLBOOTSTRAP_DRY_RUN": "1"}).json
    assert plan["schema"] == 1
    assert [step["action"] for step in plan["plan"]] == ["build", "activate", "set_aside"]
    assert pocl_root.snapshot("/etc", "/opt", CACHE) == before


@pytest.mark.parametrize("argv, status, words", [
    (["install", "pcol"], 2, "did you mean pocl?"),
    (["install", "pocl@9.9"], 2, "the pinned releases are 7.2"),
    (["install", "pocl@six"], 2, '"six" is not a version'),
    (["install", "pocl", "--llvm", "22"], 1, "PoCL 7.1 needs LLVM 17 to 21, but --llvm asks for 22"),
    (["install", "pocl", "--llvm", "16"], 1, "PoCL 6.0, which takes LLVM 16, would be built without our patches"),
    (["install", "pocl@6.0"], 1, "for upstream's: clbootstrap install pocl@6.0 --vanilla"),
    (["install", "pocl@6.0", "--from", "any"], 1, "clbootstrap install pocl@6.0 --from conda-forge"),
    (["install", "pocl", "--llvm-config", "/bin/true"], 1, "does not answer as llvm-config does"),
    (["install", "pocl", "--no-deps"], 1, "apt-get install --no-install-recommends llvm-19-dev"),
    (["install", "pocl"], 2, "pass --yes"),
    (["install", "tiny@8", "tiny@8"], 2, "named twice"),
    (["install", "tiny", "--jobs", "0"], 2, "--jobs takes a whole number"),
    (["install", "tiny", "--conflict", "maybe"], 2, "disable|remove|keep|fail"),
    (["install", "tiny", "--offline"], 1, "clbootstrap fetch tiny@9.0"),
    (["install", "tiny", "--prefix", '/opt/a"b'], 1, "cannot bear"),
    (["instal"], 2, "did you mean install?"),
])
def test_a_refusal_names_its_cause(root, argv, status, words):
    result = root.tool(*argv, "--json", status=status)
    assert words in result.stderr
    assert result.json["ok"] is False and result.json["error"]["message"] in result.stderr
    assert_untouched(root)


@pytest.mark.parametrize("fault, words", [
    ("syntax", "'no_such_name' undeclared"),
    ("wrong", "at the compare stage: element 65535"),
    ("idle", "at the compare stage: element 0 is -1"),
    ("crash:run", "at the run stage"),
    ("error:build", "the tiny compiler's log"),
])
def test_a_build_that_fails_or_computes_wrongly_is_never_registered(root, fault, words):
    result = root.tool("install", "tiny", "-D", f"TINY_FAULT={fault}", status=1)
    assert words in result.stderr
    assert result.stderr.endswith("Nothing was changed.\n")
    assert_untouched(root)
    (log,) = (root / CACHE).glob("logs/tiny/*.log")
    assert "$ ninja" in log.read_text()
    assert fault != "syntax" or log.name in result.stderr


def test_a_switch_that_did_not_take_effect_stops_the_build(root):
    tiny.add_recipe(root, rule='expect = [{ file = "config.txt", contains = "icd=on", problem = "the ICD is off" }]')
    assert "was configured, but the ICD is off" in root.tool("install", "tiny", status=1).stderr
    assert_untouched(root)


def test_a_missing_compiler_is_named_before_anything_is_fetched(root):
    (root / "/usr/bin/cc").unlink()
    assert "cc is not installed" in root.tool("install", "tiny", status=1).stderr
    assert not (root / CACHE).exists()
    assert_untouched(root)


def test_the_build_gets_a_clean_environment_and_no_argument_reaches_a_shell(root):
    root.write("/srv/dump", "#!/bin/sh\nenv > /tmp/build-environment\n", 0o755)
    root.tool("install", "tiny", "-DTINY_BUILD_COMMAND=/srv/dump", "-D", "UNUSED=$(touch /tmp/injected) [a,b]",
              "--prefix", "/opt/it's $HOME; é", "--cache-dir", "/var/cache/my cache", env={"CFLAGS": "-bogus", "CC": "false"})
    assert "CFLAGS" not in (root / "/tmp/build-environment").read_text()
    assert not (root / "/tmp/injected").exists()
    assert "tiny" in root.run("user_program").stdout
    exports = root.tool("env", "--prefix", "/opt/it's $HOME; é").stdout
    assert root.run("sh", "-c", exports + 'echo "$OCL_ICD_VENDORS"').stdout == "/opt/it's $HOME; é/vendors/\n"


def test_patches_apply_unless_vanilla(root):
    root.write(f"{tiny.RECIPES}/note.patch", "--- /dev/null\n+++ b/NOTE\n@@ -0,0 +1 @@\n+patched\n")
    tiny.add_recipe(root, more='[[rule]]\nwhen = { vanilla = false }\nlicenses = ["NOTE"]\n[[rule]]\npatches = ["note.patch"]')
    root.tool("install", "tiny")
    assert root.tool("status", "--json").json["active"][0]["patches"] == ["note.patch"]
    assert [file.read_text() for file in (root / PREFIX).rglob("NOTE")] == ["patched\n"]
    root.tool("install", "tiny", "--vanilla")
    assert root.tool("status", "--json").json["active"][0]["patches"] == []


def test_a_failure_only_in_the_callers_environment_is_a_warning(root):
    result = root.tool("install", "tiny", env={"OCL_ICD_VENDORS": "/nowhere"})
    assert "not in this shell's environment" in result.stderr and "OCL_ICD_VENDORS" in result.stderr
    assert (root / tiny.ICD).exists()


def test_a_private_vendors_folder_is_remembered(root):
    root.tool("install", "tiny", "--prefix", "/srv/p", "--vendors-dir", "/srv/v")
    assert not (root / "/etc/OpenCL").exists()
    root.tool("verify", "--prefix", "/srv/p")
    assert "is registered in /srv/v" in root.tool("status", "--prefix", "/srv/p", "--vendors-dir", VENDORS, status=2).stderr
    root.tool("uninstall", "tiny", "--purge", "--prefix", "/srv/p")
    assert not (root / "/srv/p").exists() and not (root / "/srv/v").exists()


@pytest.mark.parametrize("answer, status", [("y", 0), ("", 1)])
def test_a_terminal_is_asked_and_gets_colour(pocl_root, answer, status):
    ours, theirs = pty.openpty()
    child = pocl_root.start("clbootstrap", "install", "tiny", stdin=theirs, stderr=theirs)
    os.write(ours, f"{answer}\n".encode())
    finish(child, None)
    shown = os.read(ours, 65536).decode()
    assert child.returncode == status, shown
    assert "Go ahead? [y/N]" in shown and "\x1b[" in shown
    assert (pocl_root / VENDORS / "pocl.icd").exists() == (status != 0)


PACKAGES = 'build_packages = ["bc"]\nrun_packages = ["libhwloc15"]'


def test_packages_come_through_apt_and_stay_recorded_when_the_build_fails(root):
    tiny.add_recipe(root, rule=PACKAGES)
    before = root.snapshot("/etc"), root.packages()
    root.run("sh", "-c", "rm /var/lib/apt/lists/*Packages* /var/lib/apt/lists/*Release")

    holder = root.start("perl", "-MFcntl", "-e", """
        open my $lock, ">", "/var/lib/dpkg/lock-frontend"; my $request = pack("s s x28", F_WRLCK, 0);
        fcntl $lock, F_SETLKW, $request or die; $| = 1; print "held\\n"; <STDIN>""", stdin=subprocess.PIPE)
    assert holder.stdout.readline() == "held\n"
    child = root.start("clbootstrap", "install", "tiny", "--yes", "-D", "TINY_FAULT=syntax")
    assert any(f"Waiting for process {holder.pid} (perl)" in line for line in child.stderr)
    finish(holder)
    output = child.stderr.read()
    finish(child, 1)
    assert "Refreshing apt's package lists" in output
    assert "packages were added" in output and "Nothing was changed" not in output
    assert set(root.tool("status", "--json").json["added_packages"]) == root.packages().keys() - before[1].keys() >= {"bc", "libhwloc15"}

    root.tool("uninstall", "tiny", "--purge", "--yes")
    assert (root.snapshot("/etc"), root.packages()) == before
    assert_untouched(root)


def test_no_deps_only_names_packages(root):
    tiny.add_recipe(root, rule=PACKAGES)
    before = root.packages()
    assert "install --no-install-recommends bc libhwloc15" in root.tool("install", "tiny", "--no-deps").stderr
    assert root.packages() == before


@pytest.mark.full
def test_a_purge_spares_an_added_package_that_another_has_come_to_need(root):
    tiny.add_recipe(root, rule=PACKAGES)
    root.tool("install", "tiny", "--yes")
    root.apt_install("hwloc-nox")
    root.tool("uninstall", "tiny", "--purge", "--yes")
    assert "bc" not in root.packages()
    assert root.packages()["libhwloc15"] == root.packages()["hwloc-nox"] == "installed"


def test_a_machine_without_package_lists_can_be_checked_without_changing_it(machine):
    root = machine(machines.bare)
    root.run("sh", "-c", "rm /var/lib/apt/lists/*Packages* /var/lib/apt/lists/*Release")
    before = root.snapshot("/var/lib/apt", "/etc", "/opt")
    report = root.tool("check", "--json", user="ordinary").json
    (release,) = [release for release in report["releases"] if release["version"] == "7.1"]
    assert release["llvm"] == 19
    assert {"major": 16, "verdict": "too old"} in release["llvms"]
    assert root.snapshot("/var/lib/apt", "/etc", "/opt") == before


def test_a_recipe_cannot_discard_what_lies_outside_its_build(root):
    tiny.add_recipe(root, rule='discard = ["{files}/x"]')
    assert "lies outside what its build installed" in root.tool("install", "tiny", status=1).stderr
