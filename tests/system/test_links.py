"""link and unlink. The loader is the real ocl-icd, with its folder's name rewritten as conda does."""

import os
import shutil

import pytest

import built_runtimes
from machines import PREFIX
from patients import add_conda_stand_in, add_good_driver, examine, follow
from test_privilege import allow_sudo

ACTIVE = {"CONDA_PREFIX": "/cl"}


@pytest.fixture
def root(root):
    add_conda_stand_in(root)
    return root


def loaded(root, program="/cl/program", **how):
    """The versions of the drivers that the program gets."""
    said = root.run(program, "all", env={"LD_DEBUG": "libs"}, status=None, **how).stderr
    return sorted({line.split("/store/tiny-")[1].split("-")[0] for line in said.splitlines() if "calling init" in line and "/store/" in line})


def standings(root, **how):
    return {link["environment"]: link["standing"] for link in root.tool("status", "--json", **how).json["links"]}


def test_a_link_follows_every_change_and_goes_with_the_install(root):
    built_runtimes.add_recipe(root)
    add_conda_stand_in(root, "/c2")
    before = root.snapshot("/cl", "/c2")
    assert "nothing to link" in root.tool("link", "/cl", status=1).stderr
    assert "clbootstrap link" in root.tool("install", "tiny@8", env=ACTIVE).stderr
    root.tool("link", "--dry-run", env=ACTIVE)
    assert loaded(root) == []
    found = examine(root, errors=["environment-loader"], env=ACTIVE)["environment-loader"]
    assert found["fix"] == "clbootstrap link /cl"
    follow(root, found, env=ACTIVE, program="/cl/program")
    root.write("/root/.conda/environments.txt", "/c2\r\n")
    root.tool("link", "c2", "/cl", cwd="/srv")
    assert standings(root) == {"/cl": "linked", "/c2": "linked"}

    for command, versions in [("install tiny@9 tiny@11", ["11.0", "9.0"]), ("rollback", ["8.0"]), ("use tiny@9", ["9.0"]), ("uninstall tiny", [])]:
        root.tool(*command.split())
        assert loaded(root) == loaded(root, "/c2/program") == versions
    assert root.snapshot("/cl", "/c2") == before
    root.tool("rollback")
    root.tool("unlink", "/c2")
    assert (loaded(root), loaded(root, "/c2/program")) == (["9.0"], [])
    assert "is not linked" in root.tool("unlink", "/c2").stdout
    root.tool("uninstall", "tiny", "--purge")
    assert root.snapshot("/cl", "/c2") == before and not (root / PREFIX).exists()


def test_an_ordinary_user_links_to_the_machines_install_without_root(root):
    root.tool("install", "tiny@8")
    root.run("chown", "-R", "ordinary", "/cl")
    assert "run this as the environment's owner" in root.tool("link", "/cl", status=1).stderr
    root.tool("link", user="ordinary", env=ACTIVE)
    root.tool("install", "tiny@9")
    assert loaded(root, user="ordinary") == ["9.0"]
    assert (standings(root, user="ordinary"), standings(root)) == ({"/cl": "linked"}, {})
    allow_sudo(root)
    root.tool("uninstall", "tiny", "--purge", user="ordinary")
    assert not os.listdir(root / "/cl/vendors") and not list((root / "/home/ordinary").rglob("clbootstrap"))


def test_an_environment_that_has_another_device_is_offered_a_link(root):
    add_good_driver(root)
    root.write("/cl/vendors/good.icd", "/usr/lib/libgood.so\n")
    root.tool("install", "tiny")
    follow(root, examine(root, env=ACTIVE)["environment-unlinked"], env=ACTIVE, program="/cl/program all")
    assert loaded(root) == ["9.0"]


def test_a_link_that_does_not_work_is_taken_back(root):
    root.tool("install", "tiny")
    add_good_driver(root, "bad", fault="fights:pocl-tiny")
    root.write("/cl/vendors/bad.icd", "/usr/lib/libbad.so\n")
    before = root.snapshot("/cl", PREFIX)
    assert "with the link, programs of the conda environment /cl fail" in root.tool("link", "/cl", status=1).stderr
    assert root.snapshot("/cl", PREFIX) == before


def test_what_is_no_environment_or_no_longer_one(root):
    root.tool("install", "tiny")
    assert "no conda environment or virtualenv is active" in root.tool("link", status=2).stderr
    assert "is not a conda environment" in root.tool("link", "/srv", status=2).stderr
    root.write("/cl/vendors/clbootstrap-tiny.icd", "/theirs.so\n")
    assert "is not this install's" in root.tool("link", "/cl", status=1).stderr
    (root / "/cl/vendors/clbootstrap-tiny.icd").unlink()
    root.tool("link", "/cl")
    shutil.rmtree(root / "/cl")
    assert standings(root) == {"/cl": "gone"}
    root.tool("unlink", "/cl")
    assert standings(root) == {}


def test_a_virtualenv_needs_a_link_only_where_its_loader_finds_nothing(root):
    packages = "/srv/venv/lib/python3.11/site-packages"
    root.write("/srv/venv/pyvenv.cfg", "")
    (root / packages).mkdir(parents=True)
    root.tool("install", "tiny")
    assert "without a link" in root.tool("link", env={"VIRTUAL_ENV": "/srv/venv"}).stdout
    root.write(f"{packages}/pyopencl.libs/libOpenCL-1a2b.so.1.0.0", (root / "/cl/lib/libOpenCL.so.1").read_bytes())
    root.tool("link", "/srv/venv")
    (startup,) = (root / packages).glob("*.pth")
    assert 'setdefault(b"OCL_ICD_VENDORS", b"/etc/OpenCL/vendors/")' in startup.read_text()
    root.tool("uninstall", "tiny")
    assert not startup.exists()
