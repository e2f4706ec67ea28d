"""Several runs of the tool at once, on the same install."""

import pytest

import tiny
from machines import PREFIX, VENDORS, allow_sudo
from paused_runs import pause_at_prompt, start_paused_build
from roots import finish


def test_a_second_run_waits_and_names_the_holder(root):
    first = start_paused_build(root)
    second = root.start("clbootstrap", "uninstall", "tiny")
    assert f"Waiting for process {first.pid} (clbootstrap install)" in second.stderr.readline()
    root.write("/tmp/go", "")
    finish(first)
    assert "Uninstalled tiny" in finish(second).stdout


def test_eight_runs_at_once_build_once(pocl_root):
    children = [pocl_root.start("clbootstrap", "install", "tiny", "--yes", "--json") for _ in range(8)]
    assert sorted(finish(child).json["changed"] for child in children) == [False] * 7 + [True]
    children = [pocl_root.start("clbootstrap", "uninstall", "tiny", "--purge", "--yes", "--json") for _ in range(8)]
    assert sorted(finish(child).json["changed"] for child in children) == [False] * 7 + [True]
    assert "PoCL 3.1" in pocl_root.run("user_program").stdout
    assert not (pocl_root / PREFIX).exists()


@pytest.mark.parametrize("waiting", [["rollback", "--to", "1"], ["use", "tiny@8", "--conflict", "keep"], ["uninstall", "tiny", "--purge"]],
                         ids=lambda command: command[0])
def test_a_plan_is_refused_if_another_user_has_collected_garbage_since(root, waiting):
    allow_sudo(root)
    tiny.add_driver(root, "/usr/lib/libpocl.so.2", f"{VENDORS}/pocl.icd")
    root.tool("install", "tiny@8", "--conflict", "keep")
    root.tool("install", "tiny@9", "--conflict", "disable", "--yes")
    agree = pause_at_prompt(root, *waiting)
    root.tool("gc", "--keep", "0")
    before = root.snapshot("/etc", PREFIX)
    assert "another run has changed the install" in agree(1).json["error"]["message"]
    assert root.snapshot("/etc", PREFIX) == before
    assert root.tool("status", "--json").json["generation"] == 2
