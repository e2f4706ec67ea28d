"""link and unlink. The loader is the real ocl-icd, with its folder's name rewritten as conda does."""

import os
import shutil

import pytest

import built_runtimes
import tiny
from doctor import apply_fix, expect_findings
from drivers import add_conda_stand_in, add_good_driver, platforms, with_python
from machines import PREFIX, VENDORS, allow_sudo

ACTIVE = {"CONDA_PREFIX": "/cl"}
VENV = "/srv/it's a venv"
PACKAGES = f"{VENV}/lib/python3.11/site-packages"
IN_VENV = [f"{VENV}/bin/python", "-c", "import os, sys; os.execvp(sys.argv[1], sys.argv[1:])"]


@pytest.fixture
def root(root):
    add_conda_stand_in(root)
    return root


def loaded(root, program="/cl/program", **run_options):
    """The versions of the drivers that the program gets."""
    output = root.run(program, "all", env={"LD_DEBUG": "libs"}, status=None, **run_options).stderr
    return sorted({line.split("/store/tiny-")[1].split("-")[0]
                   for line in output.splitlines() if "calling init" in line and "/store/" in line})


def link_states(root, **run_options):
    return {link["environment"]: link["standing"] for link in root.tool("status", "--json", **run_options).json["links"]}


def test_a_link_follows_every_change_and_goes_with_the_install(root):
    built_runtimes.add_recipe(root)
    add_conda_stand_in(root, "/c2")
    before = root.snapshot("/cl", "/c2")
    assert "nothing to link" in root.tool("link", "/cl", status=1).stderr
    assert "clbootstrap link" in root.tool("install", "tiny@8", env=ACTIVE).stderr
    root.tool("link", "--dry-run", env=ACTIVE)
    assert loaded(root) == []
    found = expect_findings(root, errors=["environment-loader"], env=ACTIVE)["environment-loader"]
    assert found["fix"] == "clbootstrap link /cl"
    apply_fix(root, found, env=ACTIVE, program="/cl/program")
    root.write("/root/.conda/environments.txt", "/c2\r\n")
    root.tool("link", "c2", "/cl", cwd="/srv")
    assert link_states(root) == {"/cl": "linked", "/c2": "linked"}

    for command, versions in [("install tiny@9 tiny@11", ["11.0", "9.0"]), ("rollback", ["8.0"]), ("use tiny@9", ["9.0"]),
                              ("uninstall tiny", [])]:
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
    assert (link_states(root, user="ordinary"), link_states(root)) == ({"/cl": "linked"}, {})
    allow_sudo(root)
    root.tool("uninstall", "tiny", "--purge", user="ordinary")
    assert not os.listdir(root / "/cl/vendors") and not list((root / "/home/ordinary").rglob("clbootstrap"))


def test_an_environment_that_has_another_device_is_offered_a_link(root):
    add_good_driver(root)
    root.write("/cl/vendors/good.icd", "/usr/lib/libgood.so\n")
    root.tool("install", "tiny")
    apply_fix(root, expect_findings(root, env=ACTIVE)["environment-unlinked"], env=ACTIVE, program="/cl/program all")
    assert loaded(root) == ["9.0"]


def test_a_link_that_does_not_work_is_undone(root):
    root.tool("install", "tiny")
    add_good_driver(root, "bad", fault="crash-if-loaded:pocl-tiny")
    root.write("/cl/vendors/bad.icd", "/usr/lib/libbad.so\n")
    before = root.snapshot("/cl", PREFIX)
    assert "with the link, programs of the conda environment /cl fail" in root.tool("link", "/cl", status=1).stderr
    assert root.snapshot("/cl", PREFIX) == before


def test_a_folder_that_is_not_an_environment_or_has_been_deleted(root):
    root.tool("install", "tiny")
    assert "no conda environment or virtualenv is active" in root.tool("link", status=2).stderr
    assert "is not a conda environment" in root.tool("link", "/srv", status=2).stderr
    root.write("/cl/vendors/clbootstrap-tiny.icd", "/theirs.so\n")
    assert "is not this install's" in root.tool("link", "/cl", status=1).stderr
    (root / "/cl/vendors/clbootstrap-tiny.icd").unlink()
    root.tool("link", "/cl")
    shutil.rmtree(root / "/cl")
    assert link_states(root) == {"/cl": "gone"}
    root.tool("unlink", "/cl")
    assert link_states(root) == {}


@pytest.fixture
def venv(machine):
    """A machine with a real virtualenv."""
    made = machine(with_python)
    tiny.add_recipe(made)
    made.run("python3", "-m", "venv", "--without-pip", VENV)
    return made


def test_a_virtualenv_needs_a_link_only_where_its_loader_finds_nothing(venv):
    add_conda_stand_in(venv)
    venv.tool("install", "tiny")
    assert "without a link" in venv.tool("link", env={"VIRTUAL_ENV": VENV}).stdout
    venv.write(f"{PACKAGES}/pyopencl.libs/libOpenCL-1a2b.so.1.0.0", (venv / "/cl/lib/libOpenCL.so.1").read_bytes())
    before = venv.snapshot(VENV)
    venv.tool("link", VENV)
    assert platforms(venv, *IN_VENV, env={"LD_LIBRARY_PATH": "/cl/lib"}) == ["Tiny"]
    venv.tool("uninstall", "tiny")
    assert venv.snapshot(VENV) == before


def test_a_link_to_a_users_install_adds_ours_and_hides_nothing(venv):
    unsorted = {"env": {"OCL_ICD_PLATFORM_SORT": "none"}}
    add_good_driver(venv, "card", device="GPU")
    venv.tool("install", "tiny", "--user", "--prefix", "/srv/mine")
    venv.tool("link", VENV, "--prefix", "/srv/mine")
    # This user cannot write to the virtualenv.
    assert platforms(venv, *IN_VENV, user="ordinary", **unsorted) == ["Card", "Tiny"]

    # Drivers come and go, and nobody runs `link` again.
    add_good_driver(venv, "later", device="GPU")
    system = platforms(venv, **unsorted)
    assert platforms(venv, *IN_VENV, user="ordinary", **unsorted) == system
    assert platforms(venv, *IN_VENV, **unsorted) == [*system, "Tiny"]
    assert venv.tool("status", "--json", "--prefix", "/srv/mine").json["links"][0]["standing"] == "linked"
    (venv / VENDORS / "card.icd").unlink()
    assert platforms(venv, *IN_VENV, **unsorted) == ["Later", "Tiny"]
    assert platforms(venv, *IN_VENV, env={"OCL_ICD_VENDORS": VENDORS}) == ["Later"]


def test_a_link_that_hid_the_systems_runtimes_is_rewritten_by_the_next_change(venv):
    add_good_driver(venv, "card", device="GPU")
    venv.tool("install", "tiny@8", "--user")
    venv.tool("link", VENV)
    (startup,) = (venv / PACKAGES).glob("*.pth")
    shutil.rmtree(next((venv / VENV).glob("*.vendors")))
    startup.write_text('import os; os.environb.setdefault(b"OCL_ICD_VENDORS", b"/root/.local/share/clbootstrap/vendors/")\n')
    assert (platforms(venv, *IN_VENV), link_states(venv)) == (["Tiny"], {VENV: "out of date"})
    venv.tool("install", "tiny@9")
    assert (platforms(venv, *IN_VENV), link_states(venv)) == (["Card", "Tiny"], {VENV: "linked"})


def test_a_virtualenv_that_was_remade_with_another_python(venv):
    stale = venv / VENV / "lib/python3.10/site-packages"
    stale.mkdir(parents=True)
    venv.tool("install", "tiny", "--user")
    venv.tool("link", VENV)
    assert platforms(venv, *IN_VENV) == ["Tiny"] and not os.listdir(stale)

    # As if it had been linked before it was remade.
    (startup,) = (venv / PACKAGES).glob("*.pth")
    startup.rename(stale / startup.name)
    assert link_states(venv) == {VENV: "out of date"}
    venv.tool("link", VENV)
    assert platforms(venv, *IN_VENV) == ["Tiny"] and not os.listdir(stale)

    # As after an upgrade of the system's Python, which has no folder here.
    shutil.rmtree((venv / PACKAGES).parent)
    assert "has no Python to link" in venv.tool("link", VENV, status=1).stderr
    assert link_states(venv) == {VENV: "out of date"}
