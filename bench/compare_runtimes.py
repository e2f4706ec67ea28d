"""Times real programs on the OpenCL runtimes of this machine, compares their results, and writes JSON.

It runs on any machine that has the programs. bench/programs runs it in a throwaway root that has them all.
"""
# Each workload runs in a process of its own, which sees one runtime and has a new home, so that every cache is empty.
# `first_s` runs from its first OpenCL call to its first result, and `warm_ms` is its quickest step after that.
# `start` times tests/fixtures/user_program.c from exec to exit, and then runs fixtures/launch_latency.c. It takes the
# median of each.
# `maths` times the maths functions one by one.

import argparse
import fnmatch
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import run_workload
import time_maths
from workloads import GROUPS, WORKLOADS, group_of

OURS = "ours"
START = "start"
MATHS = "maths"
START_ROUNDS = 7
INTEL = "intel"
UPSTREAM = "conda"
EARLIER = "earlier"
# Targets for our time divided by Intel's: one for the geometric mean, and one for the worst workload.
WARM_TARGETS = {"core": (0.4, 1.0), "others": (0.5, 1.25), "held_out": (0.5, 1.25)}
FIRST_TARGET, MATHS_TARGET = (0.6, 1.5), (1.0, 2.0)
# These limit a runtime to AVX2. PoCL 3.1 has no such variable.
HELD_TO_AVX2 = {"POCL_KERNELLIB_NAME": "avx2", "CL_CONFIG_CPU_TARGET_ARCH": "core-avx2"}

# Parts of the JSON report. Figures are those of one runtime, such as first_s, warm_ms and agrees, or else an error.
Figures = dict[str, Any]
# By runtime.
Times = dict[str, Figures]
# By workload or maths function. Each entry has its Times under "times".
Entries = dict[str, dict[str, Any]]


class Failure(Exception):
    pass


class Runtime:
    """One OpenCL runtime. A process that run() starts sees no other."""

    def __init__(self, text: str) -> None:
        self.name, files = text.split("=", 1)
        registration, *preloaded = files.split(":")
        self.environment = {"OCL_ICD_VENDORS": registration, "LD_PRELOAD": ":".join(preloaded)}

    def run(self, home: Path, *argv: object) -> str:
        (home / ".cache").mkdir(parents=True, exist_ok=True)
        environment = {**os.environ, "HOME": str(home), "XDG_CACHE_HOME": str(home / ".cache"), "OPENBLAS_NUM_THREADS": "1",
                       "OPENCV_OPENCL_DEVICE": ":CPU:0", "OPENCV_OPENCL_RAISE_ERROR": "1", **self.environment}
        try:
            done = subprocess.run(list(map(str, argv)), cwd=home, env=environment, text=True, capture_output=True, timeout=600)
        except (OSError, subprocess.TimeoutExpired) as problem:
            raise Failure(str(problem)) from problem
        if done.returncode != 0:
            print(done.stderr, file=sys.stderr)
            raise Failure(" ".join([f"status {done.returncode}:", *done.stderr.strip().splitlines()[-1:]]))
        if self.name == OURS:
            sys.stderr.write(done.stderr)
        return done.stdout


class Comparison:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.runtimes: list[Runtime] = [runtime for runtime in options.runtime if runtime.name == OURS or runtime.name in options.peer]
        self.reference: Runtime = options.runtime[0]

    def home(self, label: str, runtime: Runtime, empty: bool) -> Path:
        folder: Path = self.options.homes / f"{label}-{runtime.name}"
        if empty:
            shutil.rmtree(folder, ignore_errors=True)
        return folder

    def result(self, name: str, runtime: Runtime) -> Path:
        folder: Path = self.options.references if runtime is self.reference else self.home(name, runtime, empty=False)
        return folder / f"{name}.npy"

    def time_once(self, name: str, runtime: Runtime, cold: bool) -> Figures:
        output = runtime.run(self.home(name, runtime, empty=cold), sys.executable, run_workload.__file__, name,
                             self.options.seconds, self.result(name, runtime))
        figures: Figures = json.loads(output.splitlines()[-1])
        return figures

    def agrees(self, name: str, runtime: Runtime) -> bool | None:
        """Whether the runtime's result is right, or None if there is nothing to compare it with."""
        ours, reference = self.result(name, runtime), self.result(name, self.reference)
        if WORKLOADS[name].expected:
            expected = self.options.homes / f"{name}.npy"
            subprocess.run([sys.executable, run_workload.__file__, name, "numpy", expected], check=True)
            return run_workload.agree(name, ours, expected)
        if runtime is self.reference or not ours.exists():
            return None
        if not reference.exists():
            self.time_once(name, self.reference, cold=True)
        return run_workload.agree(name, ours, reference)

    def agrees_with_upstream(self, name: str) -> bool:
        ours, upstream = (self.options.homes / f"{name}-{runtime}/{name}.npy" for runtime in [OURS, UPSTREAM])
        return upstream.exists() and run_workload.agree(name, ours, upstream)

    def time_workload(self, name: str) -> Times:
        """The runtimes take turns, so that a change in the machine's load affects all of them alike."""
        times: Times = {}
        for turn in range(self.options.rounds):
            for runtime in [runtime for runtime in self.runtimes if "error" not in times.get(runtime.name, {})]:
                try:
                    kept = self.options.keep_caches and runtime.name != OURS
                    now = self.time_once(name, runtime, cold=turn == 0 and not kept)
                    if kept:
                        now["first_s"] = None
                    best = times.setdefault(runtime.name, now)
                    best["warm_ms"] = min(best["warm_ms"], now["warm_ms"])
                    if best.get("agrees") is not False:
                        best["agrees"] = self.agrees(name, runtime)
                except Failure as problem:
                    times[runtime.name] = {"error": str(problem)}
        if not WORKLOADS[name].expected and times[OURS].get("agrees") is False and self.agrees_with_upstream(name):
            # Ours and upstream's PoCL agree with each other, so Intel's result is taken to be the wrong one.
            times[OURS]["agrees"] = times[UPSTREAM]["agrees"] = True
            times.get(INTEL, {})["agrees"] = False
        return times

    def time_start(self) -> Times:
        rounds: dict[str, list[Figures]] = {runtime.name: [] for runtime in self.runtimes}
        for _ in range(START_ROUNDS):
            for runtime in self.runtimes:
                home, start = self.home(START, runtime, empty=True), time.perf_counter()
                runtime.run(home, "user_program")
                first = round(time.perf_counter() - start, 3)
                rounds[runtime.name].append({"first_s": first, **json.loads(runtime.run(home, "launch_latency"))})
        return {name: {what: statistics.median(one[what] for one in all_of) for what in all_of[0]} for name, all_of in rounds.items()}

    def time_maths(self) -> Entries:
        times: dict[str, Times] = {}
        files: dict[str, Path] = {}
        for runtime in self.runtimes * self.options.rounds:
            home = self.home(MATHS, runtime, empty=False)
            files[runtime.name] = home / "results.npz"
            output = runtime.run(home, sys.executable, time_maths.__file__, files[runtime.name], *self.options.function)
            for name, time_ms in json.loads(output).items():
                own = times.setdefault(name, {}).setdefault(runtime.name, {"warm_ms": time_ms})
                own["warm_ms"] = min(own["warm_ms"], time_ms)
        wrong = time_maths.differing(files[OURS], files[self.runtimes[0].name])
        for name in times:
            times[name][OURS]["agrees"] = name not in wrong
        return {name: {"times": each} for name, each in times.items()}

    def report(self, names: list[str]) -> dict[str, Any]:
        report: dict[str, Any] = {"format": 2, "machine": this_machine(self.options.avx2), "workloads": {}, MATHS: {}, "runtimes": {
            runtime.name: runtime.run(self.home(START, runtime, empty=False), "user_program").strip() for runtime in self.runtimes}}
        if len(set(report["runtimes"].values())) < len(self.runtimes):
            sys.exit(f"Two runtimes are the same. Does this loader read OCL_ICD_VENDORS as ocl-icd does? {report['runtimes']}")
        for name in names:
            if name == START:
                report[START] = self.time_start()
                show(name, report[START])
            elif name == MATHS:
                report[MATHS] = self.time_maths()
                for function, entry in report[MATHS].items():
                    show(function, entry["times"])
            else:
                report["workloads"][name] = {"title": WORKLOADS[name].title, "group": group_of(name), "times": self.time_workload(name)}
                show(name, report["workloads"][name]["times"])
        return report


def show(name: str, times: Times) -> None:
    for runtime, figures in times.items():
        print(f"{name:22} {runtime:7}", *(f"{what} {value}" for what, value in figures.items()), sep="  ", flush=True)


def ratios_of(entries: Entries, what: str, peer: str) -> dict[str, float]:
    """Our time divided by the peer's, for each entry that has both. A peer's time for a wrong result does not count."""
    entries = {name: entry for name, entry in entries.items() if entry["times"].get(peer, {}).get("agrees") is not False}
    pairs = {name: (entry["times"][OURS].get(what), entry["times"].get(peer, {}).get(what)) for name, entry in entries.items()}
    return {name: ours / theirs for name, (ours, theirs) in pairs.items() if ours and theirs}


def mean_and_worst(label: str, ratios: dict[str, float], targets: tuple[float, float]) -> Iterator[tuple[str, float, float]]:
    """Yields the geometric mean, the worst ratio, and every other ratio that misses the target."""
    if ratios:
        yield f"{label}, geometric mean of {len(ratios)}", statistics.geometric_mean(ratios.values()), targets[0]
    for place, name in enumerate(sorted(ratios, key=lambda name: ratios[name], reverse=True)):
        if place == 0 or ratios[name] > targets[1]:
            yield f"{label}, {name}", ratios[name], targets[1]


def targets_of(report: dict[str, Any]) -> Iterator[tuple[str, float, float]]:
    """Yields what is compared, our time divided by theirs, and the target for that ratio."""
    workloads = report["workloads"]
    for label, targets in WARM_TARGETS.items():
        groups = set(GROUPS) - {"core"} if label == "others" else {label}
        members = {name: workload for name, workload in workloads.items() if workload["group"] in groups}
        yield from mean_and_worst(f"Against {INTEL}, {label}", ratios_of(members, "warm_ms", INTEL), targets)
    yield from mean_and_worst(f"Against {INTEL}, first result", ratios_of(workloads, "first_s", INTEL), FIRST_TARGET)
    yield from mean_and_worst(f"Against {INTEL}, {MATHS}", ratios_of(report[MATHS], "warm_ms", INTEL), MATHS_TARGET)
    yield from mean_and_worst(f"Against {UPSTREAM}", ratios_of(workloads, "warm_ms", UPSTREAM), (1.0, 1.0))
    for what in ["warm_ms", "first_s"]:
        yield from mean_and_worst(f"Against the {EARLIER} build, {what}", ratios_of(workloads, what, EARLIER), (1.05, 1.15))
    start = report.get(START, {})
    if INTEL in start:
        yield f"Process start to first result, against {INTEL}", start[OURS]["first_s"] / start[INTEL]["first_s"], 0.9
    if set(start) - {OURS, EARLIER}:
        yield "An empty kernel, against the fastest peer", over_the_fastest(start, "alone_us"), 1.0
        yield "10,000 of them queued, against the fastest peer", over_the_fastest(start, "queued_ms"), 1.0


def over_the_fastest(times: Times, what: str) -> float:
    return float(times[OURS][what] / min(figures[what] for runtime, figures in times.items() if runtime not in [OURS, EARLIER]))


def keep_to_cores(count: int) -> None:
    """Other PoCLs ignore the affinity mask, and would start a thread for every core."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])
    os.environ.update(POCL_CPU_MAX_CU_COUNT=str(count), POCL_MAX_PTHREAD_COUNT=str(count))


def this_machine(held_to_avx2: bool) -> dict[str, object]:
    about = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.*)", about)
    return {"cpu": model[1] if model else os.uname().machine, "cores": len(os.sched_getaffinity(0)),
            "avx512": "avx512f" in about and not held_to_avx2}


def chosen_names(parser: argparse.ArgumentParser, options: argparse.Namespace) -> list[str]:
    known = [name for name in WORKLOADS if not (options.tuned and group_of(name) == "held_out")] + [START, MATHS]
    for pattern in options.workloads:
        if not fnmatch.filter(known, pattern):
            parser.error(f"no workload matches {pattern}. There are: {', '.join(known)}")
    return [name for name in known if any(fnmatch.fnmatch(name, pattern) for pattern in options.workloads or "*")]


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"names or patterns, such as 'opencv-*'; '{START}' is start-up and launch latency, "
                                                     f"and '{MATHS}' the maths functions")
    parser.add_argument("--function", action="append", default=[], help="time only these of them, such as 'erf*-float'; may be repeated")
    parser.add_argument("--runtime", action="append", type=Runtime, required=True, metavar="NAME=ICD_FILE[:PRELOAD...]",
                        help=f"one is named {OURS}; the first gives the results that the others must agree with")
    parser.add_argument("--peer", action="append", help="time only this other runtime, or 'none'; may be repeated")
    parser.add_argument("--tuned", action="store_true", help="leave out the workloads that are held out of tuning")
    parser.add_argument("--avx2", action="store_true", help="hold Intel's runtime, and portable PoCLs from 6.0 on, to AVX2")
    parser.add_argument("--cores", type=int, help="use only the first so many")
    parser.add_argument("--seconds", type=float, default=1, help="how long a workload is repeated in one process")
    parser.add_argument("--rounds", type=int, default=1, help="how many processes; only the first starts with empty caches")
    parser.add_argument("--homes", type=Path, default=scratch, help="keep each run's home, with its kernel cache, in this folder")
    parser.add_argument("--keep-caches", action="store_true", help="the peers start from the homes of an earlier run, to save time")
    parser.add_argument("--references", type=Path, default=scratch, help="keep the first runtime's results here, for later runs")
    parser.add_argument("--output", type=Path, required=True)
    options = parser.parse_intermixed_args()
    names = [runtime.name for runtime in options.runtime]
    options.peer = options.peer or names
    if OURS not in names[1:] or not set(options.peer) <= {*names, "none"}:
        parser.error(f"a runtime after the first must be named {OURS}, and each peer be one of: {', '.join(names)}")
    if options.avx2:
        os.environ.update(HELD_TO_AVX2)
    if options.cores:
        keep_to_cores(options.cores)

    report = Comparison(options).report(chosen_names(parser, options))
    options.output.write_text(json.dumps(report, indent=1) + "\n")
    for what, ratio, most in targets_of(report):
        print(f"{what}: {ratio:.2f}, {'within' if ratio <= most else 'OVER'} {most}")
    ours = {name: workload["times"][OURS] for name, workload in {**report["workloads"], **report[MATHS]}.items()}
    if wrong := [name for name, times in ours.items() if "error" in times or times["agrees"] is False]:
        sys.exit(f"Ours failed, or gave a wrong result: {', '.join(wrong)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
