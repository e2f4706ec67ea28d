"""An install for the whole machine is refused unless ordinary users can use it."""

import pytest

import tiny
from machines import PREFIX, VENDORS


@pytest.mark.parametrize("closed, options", [("/root", ["--prefix", "/root/cl"]), ("/srv/a", ["--prefix", "/srv/a/b/cl"]),
                                             (PREFIX, []), ("/etc/OpenCL", [])])
def test_an_install_that_ordinary_users_could_not_reach_is_refused_before_the_build(root, closed, options):
    tiny.add_driver(root, "/usr/lib/libpocl.so.2", f"{VENDORS}/pocl.icd")
    (root / closed).mkdir(exist_ok=True)
    (root / closed).chmod(0o700)
    before = root.snapshot("/etc", closed)
    refused = root.tool("install", "tiny", "--yes", "--json", *options, status=1)
    assert f"{closed} has mode 700" in refused.stderr and "Configuring" not in refused.stderr
    assert root.snapshot("/etc", closed) == before
    root.run("sh", "-c", refused.json["error"]["hints"][-1].removeprefix("to open it: "))
    root.tool("install", "tiny", "--yes", *options)
    assert "tiny" in root.run("user_program", user="ordinary").stdout


def test_a_rollback_into_a_prefix_that_has_been_closed_is_refused(root):
    root.tool("install", "tiny")
    root.tool("uninstall", "tiny")
    (root / PREFIX).chmod(0o700)
    assert "has mode 700" in root.tool("rollback", status=1).stderr


def test_a_runtime_that_works_only_for_root_is_not_installed(pocl_root):
    before = pocl_root.snapshot("/etc")
    output = pocl_root.tool("install", "tiny", "--yes", "-DTINY_FAULT=needs:/etc/shadow", status=1).stderr
    assert "for an ordinary user" in output and pocl_root.snapshot("/etc") == before
    assert not list((pocl_root / "/tmp").glob("clbootstrap*"))


def test_roots_private_install_need_not_work_for_other_users(root):
    root.tool("install", "tiny", "--prefix", "/root/cl", "--vendors-dir", "/root/vendors", "-DTINY_FAULT=needs:/etc/shadow")
