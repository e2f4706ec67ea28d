"""Times real programs on the OpenCL runtimes of this machine, compares their results, and writes JSON.

It needs only the programs: tests/benchmark-programs runs it in a root that has them all.
"""
# Each workload runs in a process of its own, which sees one runtime and has a new home, so that every cache is empty.
# `first_s` runs from its first OpenCL call to its first result, and `warm_ms` is its quickest step after that.
# `start` times fixtures/user_program.c from exec to exit, then fixtures/launch_latency.c, and takes the median of each.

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
from pathlib import Path

import benchmark_workloads
from benchmark_workloads import WORKLOADS

OURS = "ours"
START = "start"
START_ROUNDS = 7
INTEL = "intel"
EARLIER = "earlier"
# PoCL 3.1 has no such variable.
HELD_TO_AVX2 = {"POCL_KERNELLIB_NAME": "avx2", "CL_CONFIG_CPU_TARGET_ARCH": "core-avx2"}


class Failure(Exception):
    pass


class Runtime:
    """A process that is run through it sees no other runtime."""

    def __init__(self, text):
        self.name, files = text.split("=", 1)
        registration, *preloaded = files.split(":")
        self.environment = {"OCL_ICD_VENDORS": registration, "LD_PRELOAD": ":".join(preloaded)}

    def run(self, home, *argv):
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
    def __init__(self, options):
        self.options = options
        self.runtimes = [runtime for runtime in options.runtime if runtime.name == OURS or runtime.name in options.peer]
        self.reference = options.runtime[0]

    def home(self, label, runtime, empty):
        folder = self.options.homes / f"{label}-{runtime.name}"
        if empty:
            shutil.rmtree(folder, ignore_errors=True)
        return folder

    def result(self, name, runtime):
        folder = self.options.references if runtime is self.reference else self.home(name, runtime, empty=False)
        return folder / f"{name}.npy"

    def time_once(self, name, runtime, cold):
        said = runtime.run(self.home(name, runtime, empty=cold), sys.executable, benchmark_workloads.__file__, name,
                           self.options.seconds, self.result(name, runtime))
        return json.loads(said.splitlines()[-1])

    def agrees(self, name, runtime):
        """None where there is nothing to compare."""
        ours, reference = self.result(name, runtime), self.result(name, self.reference)
        if runtime is self.reference or not ours.exists():
            return None
        if not reference.exists():
            self.time_once(name, self.reference, cold=True)
        return benchmark_workloads.agree(name, ours, reference)

    def time_workload(self, name):
        """The runtimes take turns, so that a change in the machine's load falls on all alike."""
        times = {}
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
        return times

    def time_start(self):
        rounds = {runtime.name: [] for runtime in self.runtimes}
        for _ in range(START_ROUNDS):
            for runtime in self.runtimes:
                home, start = self.home(START, runtime, empty=True), time.perf_counter()
                runtime.run(home, "user_program")
                first = round(time.perf_counter() - start, 3)
                rounds[runtime.name].append({"first_s": first, **json.loads(runtime.run(home, "launch_latency"))})
        return {name: {what: statistics.median(one[what] for one in all_of) for what in all_of[0]} for name, all_of in rounds.items()}

    def report(self, names):
        report = {"format": 1, "machine": this_machine(self.options.avx2), "workloads": {}, "runtimes": {
            runtime.name: runtime.run(self.home(START, runtime, empty=False), "user_program").strip() for runtime in self.runtimes}}
        if len(set(report["runtimes"].values())) < len(self.runtimes):
            sys.exit(f"Two runtimes are the same. Does this loader read OCL_ICD_VENDORS as ocl-icd does? {report['runtimes']}")
        for name in names:
            if name == START:
                times = report[START] = self.time_start()
            else:
                times = self.time_workload(name)
                report["workloads"][name] = {"title": WORKLOADS[name].title, "held_out": WORKLOADS[name].held_out, "times": times}
            for runtime, figures in times.items():
                print(f"{name:18} {runtime:7}", *(f"{what} {value}" for what, value in figures.items()), sep="  ", flush=True)
        peers = [runtime.name for runtime in self.runtimes if runtime.name != OURS]
        return {**report, "ratios": ratios_of(list(report["workloads"].values()), peers)}


def mean_ratio(workloads, what, peer):
    """Ours over the peer's, as a geometric mean of the workloads that both have a time for."""
    pairs = [(workload["times"][OURS].get(what), workload["times"][peer].get(what)) for workload in workloads]
    ratios = [ours / theirs for ours, theirs in pairs if ours and theirs]
    return round(statistics.geometric_mean(ratios), 3) if ratios else None


def ratios_of(workloads, peers):
    groups = {"tuned": [one for one in workloads if not one["held_out"]], "held_out": [one for one in workloads if one["held_out"]],
              "all": workloads}
    return {group: {peer: {what: mean_ratio(members, what, peer) for what in ["warm_ms", "first_s"]} for peer in peers}
            for group, members in groups.items() if members}


def targets_of(report):
    """Each is what is compared, our time over theirs, and the most that this should be."""
    for group, peers in report["ratios"].items():
        if ratio := peers.get(INTEL, {}).get("warm_ms"):
            yield f"Geometric mean of {group}, against {INTEL}", ratio, 0.8
    for what, ratio in report["ratios"].get("all", {}).get(EARLIER, {}).items():
        if ratio:
            yield f"Geometric mean of {what}, against the {EARLIER} build", ratio, 1.05
        each = {name: mean_ratio([workload], what, EARLIER) for name, workload in report["workloads"].items()}
        for name in [name for name in each if each[name] and each[name] > 1.15]:
            yield f"{what} of {name}, against the {EARLIER} build", each[name], 1.15
    against_pocls = {name: over_the_fastest(workload["times"], "warm_ms", but=[INTEL, EARLIER]) for name, workload in report["workloads"].items()}
    worst_first = sorted((name for name in against_pocls if against_pocls[name]), key=against_pocls.get, reverse=True)
    for name in worst_first[:1] + [name for name in worst_first[1:] if against_pocls[name] > 1.1]:
        yield f"{name}, against the fastest other PoCL", against_pocls[name], 1.1
    start = report.get(START, {})
    if INTEL in start:
        yield f"Process start to first result, against {INTEL}", start[OURS]["first_s"] / start[INTEL]["first_s"], 0.9
    if set(start) - {OURS, EARLIER}:
        yield "An empty kernel, against the fastest peer", over_the_fastest(start, "alone_us"), 1.0
        yield "10,000 of them queued, against the fastest peer", over_the_fastest(start, "queued_ms"), 1.0


def over_the_fastest(times, what, but=(EARLIER,)):
    theirs = [figures[what] for runtime, figures in times.items() if runtime not in [OURS, *but] and what in figures]
    return times[OURS][what] / min(theirs) if theirs and what in times[OURS] else None


def keep_to_cores(count):
    """Other PoCLs ignore the affinity mask, and would start a thread for every core."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])
    os.environ.update(POCL_CPU_MAX_CU_COUNT=str(count), POCL_MAX_PTHREAD_COUNT=str(count))


def this_machine(held_to_avx2):
    about = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.*)", about)
    return {"cpu": model[1] if model else os.uname().machine, "cores": len(os.sched_getaffinity(0)),
            "avx512": "avx512f" in about and not held_to_avx2}


def chosen_names(parser, options):
    known = [name for name, workload in WORKLOADS.items() if not (options.tuned and workload.held_out)] + [START]
    for pattern in options.workloads:
        if not fnmatch.filter(known, pattern):
            parser.error(f"no workload matches {pattern}. There are: {', '.join(known)}")
    return [name for name in known if any(fnmatch.fnmatch(name, pattern) for pattern in options.workloads or "*")]


def main(scratch):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"names or patterns, such as 'opencv-*'; '{START}' is start-up and launch latency")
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
    for group, peers in report["ratios"].items():
        for peer, ratios in peers.items():
            print(f"{group}, ours over {peer}: warm {ratios['warm_ms']}, first result {ratios['first_s']}")
    for what, ratio, most in targets_of(report):
        print(f"{what}: {ratio:.2f}, {'within' if ratio <= most else 'OVER'} {most}")
    ours = {name: workload["times"][OURS] for name, workload in report["workloads"].items()}
    if wrong := [name for name, times in ours.items() if "error" in times or times["agrees"] is False]:
        sys.exit(f"Ours failed, or gave another result than {names[0]}: {', '.join(wrong)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
