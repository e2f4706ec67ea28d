"""Runs outside test suites on our builds and on one by hand, and fails if only ours fail a test."""

import argparse
import collections
import concurrent.futures
import functools
import json
import os
import re
import sys
from xml.etree import ElementTree

import piglit
import stacks
from roots import WORK, Layer, Root, layer

PYOPENCL_TESTS = "/usr/share/doc/python-pyopencl-doc/examples"
PYOPENCL_FILES = ["algorithm", "array", "arrays_in_structs", "clmath", "clrandom", "enqueue_copy", "wrapper"]
BUILDS = {"by-hand": stacks.by_hand, "portable": stacks.portable, "native": stacks.native}
CORES = len(os.sched_getaffinity(0))


@layer(stacks.ready_to_build)
def with_suites(root: Root) -> None:
    piglit.add_to(root)
    root.apt_install("python-pyopencl-doc", "python3-pytest", "python3-pytest-xdist", "python3-numpy", "python3-scipy",
                     "python3-mako", "python3-pytools", "python3-platformdirs", "python3-pkg-resources")
    # apt would install Debian's PoCL along with PyOpenCL, so the package is only unpacked.
    root.run("sh", "-ec", "apt-get download python3-pyopencl && dpkg --extract ./*.deb / && rm ./*.deb", cwd="/tmp")


def run_piglit(folder: str, root: Root) -> dict[str, str]:
    programs = piglit.programs(root, folder)
    with concurrent.futures.ThreadPoolExecutor(CORES) as pool:
        return dict(zip(programs, pool.map(functools.partial(piglit.outcome, root), programs)))


def run_pyopencl(name: str, root: Root) -> dict[str, str]:
    # Under xdist, a test that crashes does not end the whole run.
    result = root.run("python3", "-m", "pytest", f"--numprocesses={CORES}", "--max-worker-restart=100",
                      "--junitxml=/tmp/junit.xml", f"test_{name}.py", cwd=PYOPENCL_TESTS, status=None, timeout=4 * 3600,
                      env={"PYOPENCL_TEST": "0"})
    assert result.returncode in [0, 1], f"pytest did not finish\n{result.text}"
    outcomes = {}
    for case in ElementTree.parse(root / "/tmp/junit.xml").iter("testcase"):
        tags = {child.tag for child in case}
        outcomes[without_device(case.attrib["name"])] = (
            "fail" if tags & {"failure", "error"} else "skip" if "skipped" in tags else "pass")
    return outcomes


def without_device(test: str) -> str:
    """Takes the device's name out of a test's parameters, since each build names its device differently."""
    return re.sub(r"<context factory for <pyopencl.Device .*?>>|<pyopencl.Device .*?>", "device", test)


SUITES = {
    "piglit": functools.partial(run_piglit, piglit.WRITTEN),
    "piglit-generated": functools.partial(run_piglit, piglit.GENERATED),
    **{f"pyopencl-{name}": functools.partial(run_pyopencl, name) for name in PYOPENCL_FILES},
}


def outcomes_of(suite: str, stack: Layer) -> dict[str, str]:
    """The outcomes are saved until the build changes, so that a long run can be resumed."""
    file = WORK / "outcomes" / f"{suite}-{stack.key()}-{with_suites.key()}.json"
    if not file.exists():
        with Root([stack.folders()[0], *with_suites.folders()]) as root:
            outcomes = SUITES[suite](root)
        assert "pass" in outcomes.values(), f"nothing passed, so {suite} did not really run: {outcomes}"
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps(outcomes, indent=1))
    saved: dict[str, str] = json.loads(file.read_text())
    return saved


def main() -> None:
    parser = argparse.ArgumentParser("tests/outside-suites", description=__doc__)
    parser.add_argument("--suite", action="append", choices=SUITES, help="run only this one; may be repeated")
    parser.add_argument("--build", action="append", choices=BUILDS, help="likewise; by-hand always runs")
    options = parser.parse_args()

    losses = []
    print("| Suite | Build | Pass | Skip | Fail | Pass only by hand |\n|---|---|---|---|---|---|", flush=True)
    for suite in options.suite or SUITES:
        wanted = [test for test, outcome in outcomes_of(suite, stacks.by_hand).items() if outcome == "pass"]
        for build in dict.fromkeys(["by-hand", *(options.build or BUILDS)]):
            outcomes = outcomes_of(suite, BUILDS[build])
            lost = [f"{suite}, {build}: {test}: {outcomes.get(test, 'not run')}" for test in wanted if outcomes.get(test) != "pass"]
            counts = collections.Counter(outcomes.values())
            failed = len(outcomes) - counts["pass"] - counts["skip"]
            print(f"| `{suite}` | {build} | {counts['pass']} | {counts['skip']} | {failed} | {len(lost)} |", flush=True)
            losses += lost
    if losses:
        sys.exit("\n".join(["These pass by hand, but not on ours:", *losses]))


if __name__ == "__main__":
    main()
