"""Root refuses to use files and folders that another user can change."""

import os
import struct

import pytest

import tiny
from drivers import add_conda_stand_in
from machines import CACHE, PREFIX, VENDORS, allow_sudo
from roots import finish, wait_until


def shell(root, script, **options):
    return root.run("sh", "-ec", script, **options)


def refusal(root, *arguments, **options):
    output = root.tool(*arguments, status=1, **options).stderr
    assert "root does not trust" in output and "Configuring" not in output
    return output


@pytest.mark.parametrize("option", ["--cache-dir", "--recipes", "--prefix", "--vendors-dir"])
def test_root_refuses_a_folder_that_another_user_can_change(root, option):
    for opening, words in [
        ("chown ordinary /srv/a/b", "/srv/a/b belongs to the user ordinary"),
        ("chown ordinary /srv/a", "/srv/a belongs to the user ordinary"),
        ("chmod 777 /srv/a/b", "/srv/a/b can be written by anyone\n hint: to close it: chmod go-w /srv/a/b"),
        ("chmod 1777 /srv/a/b", "/srv/a/b can be written by anyone\n hint: c"),
        ("chgrp staff /srv/a/b; chmod 2775 /srv/a/b", "by the group staff\n hint: to close it: chmod g-w /srv/a/b"),
        ("chmod 777 /srv/a", "/srv/a can be written by anyone\n hint: to close it: chmod +t /srv/a"),
        ("chmod 1777 /srv/a; mv /srv/a/b /srv/a/c; runuser -u ordinary -- ln -s c /srv/a/b",
         "/srv/a/b is a symlink made by the user ordinary"),
        ("mv /srv/a/b /home/ordinary; ln -s ../../home/ordinary/b /srv/a/b", "/home/ordinary belongs to the user ordinary"),
    ]:
        shell(root, f"rm -rf /srv/a; mkdir -p /srv/a/b; cp {tiny.RECIPES}/* /srv/a/b; {opening}")
        before = root.snapshot("/srv", "/opt", "/home", "/etc/OpenCL", CACHE)
        output = refusal(root, "install", "tiny", option, "/srv/a/b")
        assert words in output and "--trust /srv/a/b" in output and "Nothing was changed." in output
        assert root.snapshot("/srv", "/opt", "/home", "/etc/OpenCL", CACHE) == before


def allow_by_acl(path, user):
    """As `setfacl -m u:USER:rwx` does. An entry is a tag, its permissions and an id."""
    anyone = 2**32 - 1
    entries = [(1, 7, anyone), (2, 7, user), (4, 5, anyone), (16, 7, anyone), (32, 5, anyone)]
    os.setxattr(path, "system.posix_acl_access", struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries))


def test_a_folder_that_roots_group_can_write_to_is_judged_by_who_is_in_that_group(root):
    """micromamba makes such folders."""
    add_conda_stand_in(root)
    root.tool("install", "tiny")
    shell(root, "chmod -R g+w /cl; useradd --system --uid 11 --gid 0 --shell /sbin/nologin --no-user-group operator")
    root.tool("link", "/cl")
    for opening, closing, who in [("usermod -aG root ordinary", "gpasswd -d ordinary root", "ordinary"),
                                  ("useradd -g 0 app", "userdel app", "app")]:
        shell(root, opening)
        assert f"/cl can be written by the group root, which has {who} in it" in refusal(root, "link", "/cl")
        shell(root, closing)
    allow_by_acl(root / "/cl/lib", 0)
    root.tool("link", "/cl")
    allow_by_acl(root / "/cl/lib", 1)
    assert "/cl/lib can be written by the user daemon" in refusal(root, "link", "/cl")


def test_a_dry_run_of_a_rebuild_already_refuses_the_cache(root):
    shell(root, "mkdir -m 777 /srv/shared")
    refusal(root, "install", "tiny", "--rebuild", "--dry-run", "--cache-dir", "/srv/shared")


def test_root_uses_its_own_folders_in_tmp_and_its_own_symlinks(root):
    shell(root, f"cp -r {tiny.RECIPES} /tmp/real; ln -s real /tmp/recipes; chmod 777 /opt; chmod +t /opt")
    folders = ["--cache-dir", "/tmp/cache", "--recipes", "recipes/", "--vendors-dir", "/var/tmp/vendors"]
    root.tool("install", "tiny", *folders, cwd="/tmp", umask=0)
    root.tool("run", *folders, "--with-system", "--", "user_program", umask=0)
    root.tool("uninstall", "tiny", "--purge", *folders, cwd="/tmp")
    assert not any((root / path).exists() for path in ["/tmp/cache", "/var/tmp/vendors", PREFIX])


def test_a_name_in_tmp_that_is_taken_after_the_first_check_is_refused(root):
    root.write("/srv/step", "#!/bin/sh\ntouch /tmp/building\nuntil [ -e /tmp/go ]; do sleep 0.05; done\n", 0o755)
    child = root.start("clbootstrap", "install", "tiny", "--vendors-dir", "/tmp/vendors", "-DTINY_BUILD_COMMAND=/srv/step")
    wait_until((root / "/tmp/building").exists)
    shell(root, "mkdir /tmp/vendors; touch /tmp/go", user="ordinary")
    assert "/tmp/vendors belongs to the user ordinary" in finish(child, 1).stderr
    assert not list((root / "/tmp/vendors").iterdir())


def test_a_symlink_made_while_a_folder_was_writable_is_not_followed(root):
    root.write("/srv/precious/lock", "kept")
    root.write(f"{tiny.RECIPES}/parts/a.cmake", "")
    tiny.add_recipe(root, rule='files = ["parts/a.cmake"]')
    before = root.snapshot("/srv/precious")
    for planted in [*(f"{CACHE}/{name}" for name in ["sources", "bundles/tiny", "logs/tiny", "work/tiny", "work/tiny/lock",
                                                     "sources/tiny/tiny-9.0.tar.gz.part"]),
                    *(f"{PREFIX}/{name}" for name in ["store", "vendors", ".clbootstrap", ".clbootstrap/state.json"]),
                    f"{tiny.RECIPES}/more.toml"]:
        shell(root, f"mkdir -p $(dirname {planted}); ln -s /srv/precious {planted}; chown -h ordinary {planted}")
        assert f"{planted} is a symlink made by the user ordinary" in refusal(root, "install", "tiny")
        (root / planted).unlink()
    for opened in ["tiny.toml", "parts", "parts/a.cmake"]:
        shell(root, f"chmod o+w {tiny.RECIPES}/{opened}")
        assert f"{tiny.RECIPES}/{opened} can be written by anyone" in refusal(root, "install", "tiny")
        shell(root, f"chmod o-w {tiny.RECIPES}/{opened}")
    assert root.snapshot("/srv/precious") == before


def test_root_loads_nothing_from_an_install_that_another_user_can_change(root):
    root.tool("install", "tiny")
    library = "/" + str(next((root / PREFIX).glob("store/*/lib/*.so")).relative_to(root.path))
    root.run("chown", "ordinary", library)
    for command in [["env"], ["run", "--", "true"], ["verify"], ["info"], ["bench"], ["status"], ["rollback"],
                    ["export", "tiny", "-o", "/srv/x.tar.zst"]]:
        assert f"{library} belongs to the user ordinary" in refusal(root, *command)
    traced = root.run("strace", "-f", "-e", "trace=openat", "-o", "/tmp/opened", "clbootstrap", "doctor", "--json", status=1)
    assert [(found["id"], found["culprit"]) for found in traced.json["findings"]] == [("install-untrusted", library)]
    assert library not in (root / "/tmp/opened").read_text()
    root.tool("verify", user="daemon")
    root.tool("verify", env={"CLBOOTSTRAP_TRUST": PREFIX})


def test_a_world_writable_opt_allows_read_only_commands_while_nothing_is_installed(pocl_root):
    (pocl_root / "/opt").chmod(0o777)
    for command in ["status", "env", "doctor"]:
        pocl_root.tool(command)


def test_the_privileged_step_makes_the_same_checks_and_takes_trust_from_the_caller(root):
    allow_sudo(root)
    output = refusal(root, "install", "tiny", "--prefix", "/home/ordinary/opencl", user="ordinary")
    assert "/home/ordinary belongs to the user ordinary" in output and "--user" in output
    shell(root, f"mkdir -p {VENDORS}; chmod 777 {VENDORS}")
    assert f"sudo chmod go-w {VENDORS}" in refusal(root, "install", "tiny", user="ordinary")
    shell(root, f"chmod 755 {VENDORS}; chmod 777 /opt")
    assert "sudo chmod +t /opt" in refusal(root, "install", "tiny", user="ordinary")
    root.tool("install", "tiny", "--trust", "opt", user="ordinary")


def test_sudo_with_the_callers_environment_uses_nothing_of_the_callers(root):
    allow_sudo(root)
    shell(root, f"mkdir tmp; cp -r {tiny.RECIPES} recipes", user="ordinary", cwd="/home/ordinary")

    def sudo(*arguments, status=0):
        return root.run("sudo", "HOME=/home/ordinary", "TMPDIR=/home/ordinary/tmp", "XDG_CACHE_HOME=/home/ordinary/tmp",
                        "strace", "-f", "-e", "trace=mkdir", "-Ao", "/srv/made", "clbootstrap", *arguments,
                        user="ordinary", cwd="/home/ordinary", status=status).stderr

    assert "run this without sudo" in sudo("install", "tiny", "--recipes", "./recipes", status=1)
    assert "install with --user and without sudo" in sudo("install", "tiny", "--recipes", tiny.RECIPES, "--user", status=1)
    sudo("install", "tiny", "--recipes", "./recipes", "--trust", "./recipes")
    sudo("export", "tiny", "-o", "/tmp/tiny.tar.zst")
    root.run("chown", "ordinary", "/tmp/tiny.tar.zst")
    sudo("uninstall", "tiny", "--purge")
    sudo("import", "/tmp/tiny.tar.zst")
    sudo("doctor")
    made = (root / "/srv/made").read_text()
    assert "/tmp/clbootstrap-kernels-" in made and "/home/" not in made
