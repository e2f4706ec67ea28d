"""The GitHub workflows, against what the recipes can do. They cannot be run here."""

import itertools
import re
import tomllib

import yaml

from roots import CHECKOUT

WORKFLOWS = CHECKOUT / ".github/workflows"
GLIBC_MINOR = {"debian:12": 36, "debian:13": 41, "ubuntu:22.04": 35, "ubuntu:24.04": 39, "ubuntu:26.04": 43, "fedora:43": 42, "fedora:44": 43}
FIRST_MAJOR_ON_NODE_24 = {"actions/checkout": 5, "actions/cache/restore": 5, "actions/cache/save": 5}
INSTALL = yaml.safe_load((WORKFLOWS / "platforms.yml").read_text())["jobs"]["install"]


def read_recipe(name):
    return tomllib.loads((CHECKOUT / "recipes" / name).read_text())


def platform_jobs():
    matrix = INSTALL["strategy"]["matrix"]
    runtimes = [f"pocl@{release['version']}" for release in read_recipe("pocl.toml")["release"]]
    jobs = [dict(zip(["image", "runtime", "runner"], values)) for values in itertools.product(matrix["image"], runtimes, matrix["runner"])]
    return [job for job in jobs if not any(left_out.items() <= job.items() for left_out in matrix["exclude"])] + matrix.get("include", [])


def test_a_job_on_an_image_too_old_to_build_with_asks_only_for_what_is_pinned():
    oldest = int(re.search(r'"\$\{minor:-99}" -lt (\d+)', (CHECKOUT / "bootstrap").read_text())[1])
    old = [job for job in platform_jobs() if GLIBC_MINOR[job["image"]] < oldest]
    assert old
    for job in old:
        assert ("aarch64" if job["runner"].endswith("-arm") else "x86_64") in read_recipe("toolchains/clbootstrap.toml")["packages"], job
        assert job["runtime"] in ["pocl", "pocl --from distro"], job


def test_no_job_downloads_without_the_certificates_that_bootstrap_lends():
    assert not re.search(r"build/clbootstrap install", "".join(step.get("run", "") for step in INSTALL["steps"]))


def test_every_action_is_known_to_run_on_node_24():
    text = "".join(file.read_text() for file in [CHECKOUT / "action.yml", *WORKFLOWS.iterdir()])
    used = set(re.findall(r"uses: (\S+)@v(\d+)", text))
    assert used and [name for name, major in used if int(major) < FIRST_MAJOR_ON_NODE_24.get(name, 1000)] == []
