"""The GitHub Action's own steps, run in a Debian root by a stand-in for the runner and for actions/cache."""

import re
import shutil

import pytest
import yaml

import built_runtimes
import fedora
import machines
import sdk
import shipped
from machines import CACHE
from roots import CHECKOUT, FIXTURES, host

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
TEMP = "/home/ordinary/temp"
FILES = ["GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH"]


class Runner:
    """`restore(key, path)` stands for the cache, and returns whether it had the key."""

    def __init__(self, root, action_path, restore, **inputs):
        self.root, self.restore, self.saved = root, restore, {}
        self.values = {"runner.temp": TEMP}
        self.values.update({f"inputs.{name}": inputs.get(name, spec["default"]) for name, spec in ACTION["inputs"].items()})
        self.environment = {"RUNNER_TEMP": TEMP, "GITHUB_ACTION_PATH": action_path, "PATH": root.environment["PATH"],
                            **{name: f"/tmp/{name}" for name in FILES}}
        root.write("/etc/sudoers.d/runner", "Defaults !fqdn\nordinary ALL=(ALL) NOPASSWD: ALL\n", 0o440)

    def filled(self, mapping):
        return {name: re.sub(r"\$\{\{ (\S+) }}", lambda found: self.values[found[1]], text) for name, text in mapping.items()}

    def holds(self, condition):
        comparisons = [re.fullmatch(r"(\S+) (==|!=) '(.*)'", part).groups() for part in condition.split(" && ")]
        return all((self.values.get(name, "") == text) == (operator == "==") for name, operator, text in comparisons)

    def shell(self, script, env=None, status=0):
        for name in FILES:
            self.root.write(f"/tmp/{name}", "")
        self.root.run("chown", "--recursive", "ordinary:", "/home/ordinary", *(f"/tmp/{name}" for name in FILES))
        self.root.run("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script, user="ordinary",
                      env={**self.environment, **(env or {})}, status=status)
        outputs, variables, folders = ((self.root / f"/tmp/{name}").read_text().splitlines() for name in FILES)
        self.environment.update(line.split("=", 1) for line in variables)
        self.environment["PATH"] = ":".join([*folders, self.environment["PATH"]])
        return dict(line.split("=", 1) for line in outputs)

    def run_step(self, step):
        if "run" in step:
            return self.shell(step["run"], self.filled(step.get("env", {})))
        arguments = self.filled(step["with"])
        if step["uses"].startswith("actions/cache/restore@"):
            return {"cache-hit": "true" if self.restore(**arguments) else ""}
        assert step["uses"].startswith("actions/cache/save@") and any((self.root / arguments["path"]).iterdir())
        self.saved[arguments["key"]] = arguments["path"]
        return {}

    def run(self):
        for step in ACTION["runs"]["steps"]:
            if "if" not in step or self.holds(step["if"]):
                self.values.update({f"steps.{step.get('id')}.outputs.{name}": value for name, value in self.run_step(step).items()})


@pytest.fixture
def runner_root():
    with machines.bare.root() as root:
        root.apt_install("jq")
        (root / "/opt").chmod(0o777)  # as on GitHub's runners
        shipped.add_user_program(root)
        yield root


def pose_as_ubuntu(root):
    """As GitHub's runners are. They get the pinned tool chain, which made the bundle at hand."""
    fedora.os_release(root, ID="ubuntu", ID_LIKE="debian", VERSION_ID="24.04")


def add_bundles(root, path):
    shutil.copytree(machines.real_cache() / "bundles/pocl", root / path / "pocl")


def test_with_both_caches_hit_nothing_is_compiled(runner_root):
    root = runner_root
    pose_as_ubuntu(root)

    def restore(key, path):
        if key.startswith("clbootstrap-tool-ubuntu-24.04-"):
            shipped.add_standalone_tool(root, path)
            return True
        add_bundles(root, path)
        return (root / path / f"pocl/{key.removeprefix('clbootstrap-')}.tar.zst").exists()

    runner = Runner(root, machines.copy_checkout(root), restore, runtime="pocl@7.1")
    runner.run()
    assert not runner.saved and not {"g++", "cmake"} & set(root.packages())
    assert runner.environment["OCL_ICD_VENDORS"] == "/etc/OpenCL/vendors/"
    runner.shell("user_program | grep 'PoCL 7.1' && clbootstrap status")

    checking = Runner(root, "/src/clbootstrap", lambda key, path: True, sanitize="memory,races")
    checking.run()
    assert checking.environment["POCL_SANITIZE"] == "memory,races" and "POCL_SANITIZE" not in runner.environment
    checking.shell("user_program | grep 'PoCL 7.1'")

    with pytest.raises(AssertionError, match="cache must be true or false"):
        Runner(root, "/src/clbootstrap", restore, cache="maybe").run()


@pytest.mark.full
def test_with_the_sdk_later_steps_can_compile():
    with sdk.sdk_built.root() as root:
        root.apt_install("jq")
        pose_as_ubuntu(root)
        shutil.copy(FIXTURES / "user_program.c", root / "/tmp")

        def restore(key, path):
            if key.startswith("clbootstrap-tool-"):
                shipped.add_standalone_tool(root, path)
                return True
            add_bundles(root, path)
            sdk.add_sdk_cache(root, f"{TEMP}/clbootstrap/cache", "sources")
            return False

        runner = Runner(root, machines.copy_checkout(root), restore, sdk="True")
        runner.run()
        ((key, path),) = runner.saved.items()
        assert [any((root / path).glob(f"*/*-{each}.tar.zst")) for each in key.split("-")[2:]] == [True, True]
        runner.shell("cc /tmp/user_program.c -lOpenCL -o /tmp/x && /tmp/x | grep 'PoCL 7.1'")


@pytest.mark.full
def test_from_a_git_url_it_builds_the_tool_and_saves_both_caches(runner_root):
    root = runner_root
    root.apt_install("git")
    origin = machines.copy_checkout(root, "/home/ordinary/origin")
    # Where a build would leave it, so that PoCL is not built again.
    add_bundles(root, f"{TEMP}/clbootstrap/cache/bundles")
    runner = Runner(root, "/home/ordinary/action", lambda key, path: False)
    runner.shell(f"cd {origin} && git init -q && git add . && git -c user.name=test -c user.email=test@localhost commit -qm All\n"
                 f"git clone -q file://{origin} \"$GITHUB_ACTION_PATH\" && rm -rf {origin}")
    runner.run()
    assert sorted(runner.saved.values()) == [f"{TEMP}/clbootstrap/cache/bundles", f"{TEMP}/clbootstrap/tool"]
    runner.shell("user_program | grep 'PoCL 7.1'")

    uncached = Runner(root, "/home/ordinary/action", None, cache="false")
    uncached.run()
    assert not uncached.saved


def test_the_scripts_of_the_action_pass_shellcheck():
    for step in ACTION["runs"]["steps"]:
        if "run" in step:
            host("shellcheck", "--shell=bash", "-", input="set -eo pipefail\n" + step["run"])


@pytest.mark.full
def test_actionlint_accepts_the_workflow_and_the_action_that_it_uses(tmp_path):
    host("micromamba", "create", "--quiet", "--yes", "--prefix", tmp_path / "env", "--channel", "conda-forge", "actionlint")
    host(tmp_path / "env/bin/actionlint", cwd=CHECKOUT)


@pytest.mark.full
@pytest.mark.parametrize("inputs, version", [({"runtime": "pocl@7.1+conda-forge"}, "PoCL 7.1"), ({"runtime": "intel", "accept-license": "true"}, "LINUX")])
def test_a_matrix_over_runtimes(runner_root, inputs, version):
    root = runner_root
    shutil.copytree(built_runtimes.real_packages.folders()[0] / CACHE.lstrip("/"), root / TEMP / "clbootstrap/cache")
    runner = Runner(root, machines.copy_checkout(root), lambda key, path: shipped.add_standalone_tool(root, path) or True, **inputs)
    runner.run()
    assert not runner.saved
    runner.shell(f"user_program | grep '{version}'")
