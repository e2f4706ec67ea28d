"""Installs by an ordinary user: through the real sudo, and with --user."""

import os
import pty
import re

import pytest

import tiny
from machines import PREFIX, VENDORS, allow_sudo
from roots import finish

HOME_PREFIX = "/home/ordinary/.local/share/clbootstrap"


def install_with_build_step(root, script):
    root.write("/srv/step", f"#!/bin/sh\n{script}\n", 0o755)
    return ["clbootstrap", "install", "tiny", "--yes", "-DTINY_BUILD_COMMAND=/srv/step"]


def test_the_user_builds_and_only_the_steps_run_as_root(pocl_root):
    root = pocl_root
    allow_sudo(root)
    root.write("/etc/sudoers.d/umask", "Defaults umask=0077\n", 0o440)
    tiny.add_recipe(root, rule='build_packages = ["bc"]')
    before = root.snapshot("/etc"), root.packages()
    root.run(*install_with_build_step(root, "id -un > /tmp/builder"), user="ordinary", umask=0o077)

    assert (root / "/tmp/builder").read_text() == "ordinary\n"
    assert set(re.findall(r"COMMAND=(\S+ \S+)", (root / "/var/log/sudo.log").read_text())) == {"/usr/local/bin/clbootstrap privileged-step"}
    installed = root.snapshot(PREFIX, tiny.ICD).values()
    assert {(mode[-3:], user, group) for mode, user, group, _ in installed} == {("644", 0, 0), ("755", 0, 0)}
    assert "tiny" in root.run("user_program", user="daemon").stdout
    assert root.packages()["bc"] == "installed"

    root.tool("uninstall", "tiny", "--purge", "--yes", user="ordinary")
    assert (root.snapshot("/etc"), root.packages()) == before
    assert not (root / PREFIX).exists() and not (root / "/home/ordinary/.cache/clbootstrap").exists()


def test_root_never_calls_sudo_and_installs_readable_files_under_any_umask(root):
    root.write("/usr/local/bin/sudo", "#!/bin/sh\ntouch /tmp/sudo-was-called\n", 0o755)
    root.tool("install", "tiny", umask=0o077)
    assert not (root / "/tmp/sudo-was-called").exists()
    assert "tiny" in root.run("user_program", user="ordinary").stdout
    root.tool("status", user="ordinary")


@pytest.mark.parametrize("has_sudo, words", [(True, "sudo refused"), (False, "sudo is not installed")])
def test_missing_privilege_is_reported_before_the_build(root, has_sudo, words):
    if not has_sudo:
        (root / "/usr/bin/sudo").unlink()
    output = root.tool("install", "tiny", user="ordinary", status=1).stderr
    assert words in output and "--user" in output and "Configuring" not in output


def test_an_error_in_the_privileged_step_reaches_the_user_with_its_details(root):
    allow_sudo(root)
    result = root.tool("install", "tiny", "-DTINY_FAULT=error:build", "--json", user="ordinary", status=1)
    assert result.stderr.count("error: ") == 1 and "Nothing was changed." in result.stderr
    assert "the tiny compiler's log" in result.json["error"]["details"]


def test_a_bundle_swapped_after_the_plan_is_refused(root):
    allow_sudo(root)
    root.write("/usr/local/bin/sudo",
               '#!/bin/sh\nfor f in ~/.cache/clbootstrap/bundles/tiny/*.zst; do [ ! -e "$f" ] || echo x >> "$f"; done\n'
               'exec /usr/bin/sudo "$@"\n', 0o755)
    assert "has changed since the plan was made" in root.tool("install", "tiny", user="ordinary", status=1).stderr
    assert not (root / PREFIX).exists()


def test_sudo_expiring_with_no_terminal_costs_no_second_build(root):
    allow_sudo(root, with_password=True)
    command = install_with_build_step(root, "sudo -K")
    root.run("sh", "-c", "echo word | sudo -S -v", user="ordinary")
    output = root.run(*command, user="ordinary", status=1).stderr
    assert "Building Tiny" in output and "a finished build is kept" in output and "Nothing was changed." in output
    root.run("sh", "-c", "echo word | sudo -S -v", user="ordinary")
    assert "Building" not in root.run(*command, user="ordinary").stderr


def test_sudo_expiring_on_a_terminal_asks_again(root):
    allow_sudo(root, with_password=True)
    ours, theirs = pty.openpty()
    command = install_with_build_step(root, "sudo -K")
    child = root.start("setsid", "--ctty", "--wait", *command, user="ordinary", stdin=theirs, stderr=theirs)
    shown = ""
    for prompts in [1, 2]:
        while shown.count("password for ordinary") < prompts:
            shown += os.read(ours, 4096).decode()
        os.write(ours, b"word\n")
    assert "installed and verified" in finish(child).stdout
    assert shown.index("password") < shown.index("Building") < shown.rindex("password")


def test_user_scope_touches_nothing_outside_the_home_folder(pocl_root):
    root = pocl_root
    root.write("/usr/local/bin/sudo", "#!/bin/sh\ntouch /tmp/sudo-was-called\n", 0o755)
    root.write("/srv/tools/my-cc", '#!/bin/sh\necho "$CMAKE_PREFIX_PATH" > /tmp/my-cc-ran\nexec gcc "$@"\n', 0o755)
    tiny.add_recipe(root, rule='build_packages = ["bc"]')
    before = root.snapshot("/etc", "/opt"), root.packages()

    def as_user(*argv, **options):
        return root.tool(*argv, user="ordinary", **options)

    assert "PoCL 3.1" in as_user("run", "--", "user_program").stdout, "with no runtime of ours, nothing is hidden"
    assert as_user("env").stdout == ""
    assert "/srv/no-cc is not installed" in as_user("install", "tiny", "--user", env={"CC": "/srv/no-cc"}, status=1).stderr
    output = as_user("install", "tiny",
                     env={"CLBOOTSTRAP_SCOPE": "user", "CC": "/srv/tools/my-cc", "CMAKE_PREFIX_PATH": "/srv/tools"}).stderr
    assert "apt-get install --no-install-recommends bc" in output and "run -- PROGRAM" in output
    assert (root / "/tmp/my-cc-ran").read_text() == "/srv/tools\n"
    assert as_user("status", "--json").json["prefix"] == HOME_PREFIX

    assert root.tool("status", "--json", env={"HOME": "/home/ordinary"}).json["prefix"] == PREFIX
    assert "tiny" not in root.run("user_program", "all", user="ordinary").stdout
    assert as_user("run", "--", "user_program", "all").stdout == "OpenCL 1.2 tiny\n"
    assert len(as_user("run", "--with-system", "--", "user_program", "all").stdout.splitlines()) == 2
    assert root.run("sh", "-c", 'eval "$(clbootstrap env)"; user_program all', user="ordinary").stdout == "OpenCL 1.2 tiny\n"
    assert as_user("env", "--shell", "github").stdout == f"OCL_ICD_VENDORS={HOME_PREFIX}/vendors/\n"
    assert as_user("run", "--", "sh", "-c", 'echo "$1"; exit 7', "sh", "--json", status=7).stdout == "--json\n"

    as_user("uninstall", "tiny", "--purge")
    assert not list((root / "/home/ordinary").rglob("clbootstrap"))
    assert not (root / "/tmp/sudo-was-called").exists()
    assert (root.snapshot("/etc", "/opt"), root.packages()) == before
    assert (root / VENDORS / "pocl.icd").exists()
