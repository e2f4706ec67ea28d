"""Every command of the guides, run as it is written, unless the line below it begins with "Not run"."""

import re
import shutil

import pytest

import built_runtimes
import channel
import machines
import sdk
from roots import CHECKOUT

GUIDES = CHECKOUT / "docs/guide"
SOURCE = "/src/clbootstrap"
USERS_CACHE = "/home/student/.cache/clbootstrap"


def with_a_checkout(machine):
    root = machine(machines.first_install)
    root.run("./bootstrap", "uninstall", "pocl", "--yes", cwd=SOURCE)
    sdk.add_sdk_cache(root)
    root.apt_install("make", "clinfo")
    return root, {"cwd": SOURCE}


def without_root(machine):
    root, how = with_a_checkout(machine)
    shutil.rmtree(root / machines.PREFIX)
    root.run("useradd", "--create-home", "student")
    machines.add_real_bundle(root, USERS_CACHE)
    shutil.copytree(built_runtimes.real_packages.folders()[0] / built_runtimes.DOWNLOADS.lstrip("/"), root / USERS_CACHE / "toolchains/downloads")
    root.run("chown", "-R", "student", "/home/student", SOURCE)
    return root, {**how, "user": "student"}


def with_every_runtime_cached(machine):
    root = machine(built_runtimes.real_packages)
    machines.add_real_bundle(root)
    return root, {}


def in_a_conda_environment(machine):
    root, _ = with_every_runtime_cached(machine)
    root.environment.update(CONDA_PREFIX="/srv/conda", PATH="/srv/conda/bin:" + root.environment["PATH"])
    return root, {}


def in_a_job(machine):
    root = machine(machines.builder)
    machines.add_real_bundle(root)
    return root, {"cwd": "/root"}


def with_pocl(machine):
    root, how = in_a_job(machine)
    root.tool("install", "pocl", "--yes")
    return root, how


def with_a_debugger(machine):
    root, how = with_pocl(machine)
    root.apt_install("make", "gdb")
    return root, how


# For each guide: its reader's machine, and what they must see.
READERS = {
    "getting-started": (with_a_checkout, ["All 1048576 results are right.", "Uninstalled and purged pocl and sdk"]),
    "choosing-a-runtime": (with_every_runtime_cached, ["PoCL 7.1", "Intel(R) OpenCL", "Right answers"]),
    "python": (in_a_conda_environment, ["<pyopencl.Platform 'Portable Computing Language'"]),
    "clusters": (without_root, ["Portable Computing Language", "PoCL 7.1 is installed", "OpenCL works"]),
    "ci-and-containers": (in_a_job, ["Every result is right"]),
    "debugging-kernels": (with_a_debugger, ["error: read of 4 bytes past the end of argument 'x'", "$1 = 100", "work-items at a time"]),
    "troubleshooting": (with_pocl, ["OpenCL works", "Every result is right"]),
}


def test_every_guide_has_a_reader():
    assert {page.stem for page in GUIDES.iterdir()} == set(READERS)


@pytest.mark.full
@channel.needs_micromamba
@pytest.mark.parametrize("guide", READERS)
def test_its_commands_work(machine, guide):
    prepare, signs = READERS[guide]
    root, how = prepare(machine)
    blocks = re.findall(r"```sh\n(.*?)```\s*(Not run)?", (GUIDES / f"{guide}.md").read_text(), re.S)
    script = "".join(commands for commands, not_run in blocks if not not_run)
    result = root.run("bash", "-exc", "exec 2>&1\n" + script, env={"CLBOOTSTRAP_YES": "1"}, **how)
    print(result.stdout)
    assert [sign for sign in signs if sign not in result.stdout] == []
