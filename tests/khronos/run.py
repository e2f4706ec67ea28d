#!/usr/bin/python3
"""Runs Khronos's conformance suite (OpenCL-CTS) on the first platform, each sub-test in a process of its own.

It fails on any result that expected_failures.txt does not predict. See docs/contributing/outside-suites.md.
"""

import argparse
import collections
import concurrent.futures
import dataclasses
import fnmatch
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
# Several suites fill all the memory that the device has.
MEMORY_LIMIT_GIB = "1"
FAILURES = ["failed", "crashed", "timed out"]


@dataclasses.dataclass(frozen=True)
class Suite:
    name: str
    program: Path
    arguments: list[str]
    # Patterns for the sub-tests that the quick mode leaves out.
    left_out: list[str]

    def command(self, *words: str) -> list[str]:
        return [str(self.program), *words, *self.arguments]

    def sub_tests(self) -> list[str]:
        listed = subprocess.run(self.command("--list"), capture_output=True, text=True, check=True).stdout
        names = [line.strip() for line in listed.splitlines() if line.startswith("\t")]
        if not names:
            sys.exit(f"{self.program} lists no sub-test")
        return [name for name in names if not any(fnmatch.fnmatchcase(name, pattern) for pattern in self.left_out)]


def rows_of(file: Path) -> list[list[str]]:
    return [line.split() for line in file.read_text().splitlines() if line.strip() and not line.startswith("#")]


def read_suites(folder: Path) -> list[Suite]:
    return [Suite(name, folder / "test_conformance" / program, [word for word in words if not word.startswith("!")],
                  [word[1:] for word in words if word.startswith("!")])
            for name, program, *words in rows_of(HERE / "suites.txt")]


def read_expected_failures(file: Path) -> set[str]:
    rows = rows_of(file)
    for test, *reason in rows:
        if not reason:
            sys.exit(f"{file}: {test} names no section of the specification")
    return {row[0] for row in rows}


def run_sub_test(suite: Suite, name: str, log: Path, seconds: float) -> str:
    # The conversions suite lists itself as its only sub-test. If it is given that name, it passes without testing anything.
    chosen = [] if name == suite.name == "conversions" else [name]
    with tempfile.TemporaryDirectory() as scratch, log.open("wb") as output:
        report = Path(scratch, "report.json")
        environment = {"POCL_MEMORY_LIMIT": MEMORY_LIMIT_GIB, **os.environ, "CL_CONFORMANCE_RESULTS_FILENAME": str(report)}
        try:
            # The suites read their data files from beside the program.
            status = subprocess.run(suite.command("--wimpy", *chosen), cwd=suite.program.parent, env=environment, timeout=seconds,
                                    stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.STDOUT).returncode
        except subprocess.TimeoutExpired:
            return "timed out"
        if status < 0:
            return "crashed"
        if status != 0 or not report.exists():
            return "failed"
        return {"pass": "passed", "skip": "skipped", "fail": "failed"}[json.loads(report.read_text())["results"][name]]


def outcome_of(suite: Suite, name: str, options: argparse.Namespace) -> str:
    log: Path = options.output / suite.name / f"{name}.log"
    record = log.with_name(f"{name}.outcome")
    if options.resume and record.exists() and record.read_text() not in FAILURES:
        return record.read_text()
    log.parent.mkdir(parents=True, exist_ok=True)
    start = time.monotonic()
    outcome = run_sub_test(suite, name, log, options.timeout)
    record.write_text(outcome)
    print(f"{suite.name}/{name}: {outcome} in {time.monotonic() - start:.1f} s", file=sys.stderr, flush=True)
    return outcome


def print_counts(outcomes: dict[str, str]) -> None:
    counts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for test, outcome in outcomes.items():
        counts[test.split("/")[0]][outcome] += 1
    counts["all"] = collections.Counter(outcomes.values())
    print("| Suite | Passed | Skipped | Failed | Crashed | Timed out |\n|---|---|---|---|---|---|")
    for suite, count in counts.items():
        print("|", " | ".join([suite, *(str(count[outcome]) for outcome in ["passed", "skipped", *FAILURES])]), "|")


def main() -> None:
    parser = argparse.ArgumentParser("tests/khronos/run.py", description=__doc__)
    parser.add_argument("folder", type=Path, help="where CMake built the suite")
    parser.add_argument("tests", nargs="*", default=["*"], help="patterns such as api or 'api/get_*'; by default, all")
    parser.add_argument("--output", type=Path, default=Path("build/khronos"), help="the folder for the logs")
    parser.add_argument("--resume", action="store_true", help="leave out what passed or was skipped in that folder")
    parser.add_argument("--timeout", type=float, default=1800, help="seconds for one sub-test")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="sub-tests at a time")
    parser.add_argument("--expected-failures", type=Path, default=HERE / "expected_failures.txt")
    options = parser.parse_args()
    expected = read_expected_failures(options.expected_failures)

    def is_wanted(name: str, parts: int) -> bool:
        return any(fnmatch.fnmatchcase(name, "/".join([*pattern.split("/"), "*"][:parts])) for pattern in options.tests)

    suites = [suite for suite in read_suites(options.folder.resolve()) if is_wanted(suite.name, 1)]
    if missing := [str(suite.program) for suite in suites if not suite.program.is_file()]:
        sys.exit("\n".join(["These suites have not been built:", *missing]))
    tests = {f"{suite.name}/{name}": (suite, name) for suite in suites for name in suite.sub_tests()}
    tests = {test: where for test, where in tests.items() if is_wanted(test, 2)}
    if not tests:
        sys.exit(f"No sub-test matches {' '.join(options.tests)}")
    with concurrent.futures.ThreadPoolExecutor(options.jobs) as pool:
        outcomes = dict(zip(tests, pool.map(lambda where: outcome_of(where[0], where[1], options), tests.values())))

    print_counts(outcomes)
    surprises = [f"{test}: {outcome}" + (", but is listed as an expected failure" if test in expected else "")
                 for test, outcome in outcomes.items() if (outcome in FAILURES) != (test in expected)]
    if surprises:
        sys.exit("\n".join([*surprises, f"The logs are in {options.output}."]))


if __name__ == "__main__":
    main()
