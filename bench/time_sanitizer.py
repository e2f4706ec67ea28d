"""Times the real programs with the sanitizer off, with `memory` and with all kinds, and prints what it reports.

Oclgrind would take hours on them, so it is compared on the small kernels of time_kernels.py.
See docs/contributing/sanitizer.md.
"""

import argparse
import json
import shutil
import statistics
import subprocess
from pathlib import Path

import machines
import time_programs
from roots import CHECKOUT, Root, layer

MODES = ["", "memory", "all"]
OCLGRIND = "oclgrind"
# Oclgrind is loaded as a driver. Its launcher uses LD_PRELOAD, which misses a program that opens the loader by name.
OCLGRIND_WITH_ALL_CHECKS = {"OCL_ICD_VENDORS": "/usr/lib/oclgrind/liboclgrind-rt-icd.so", "OCLGRIND_DATA_RACES": "1",
                            "OCLGRIND_UNINITIALIZED": "1"}
PEAK = "/srv/peak"


@layer(time_programs.real_programs)
def with_oclgrind(root: Root) -> None:
    root.apt_install("oclgrind", "time")


def measure(root: Root, name: str, variables: dict[str, str], seconds: int) -> tuple[float | None, int | None, str]:
    """Returns the workload's warm time in ms, its peak memory in MiB, and what the sanitizer printed."""
    home = f"/tmp/{name}-{variables.get('POCL_SANITIZE')}"
    (root / home).mkdir(exist_ok=True)
    try:
        finished = root.run("/usr/bin/time", "--quiet", "--format=%M", f"--output={PEAK}", "python3",
                            "/srv/run_workload.py", name, 0.2, "/tmp/result.npy", status=None, timeout=seconds,
                            env={"HOME": home, "OPENBLAS_NUM_THREADS": "1", "OPENCV_OPENCL_DEVICE": ":CPU:0", **variables})
    except subprocess.TimeoutExpired:
        return None, None, ""
    if not finished.stdout:
        return None, None, finished.stderr
    return json.loads(finished.stdout.splitlines()[-1])["warm_ms"], int((root / PEAK).read_text()) >> 10, finished.stderr


def compare_with_oclgrind(root: Root) -> None:
    for file in ["bench/time_kernels.py", "tests/runtime/opencl.py"]:
        shutil.copy(CHECKOUT / file, root / "/srv")
    script = ["python3", "/srv/time_kernels.py"]
    ours = json.loads(root.run(*script, 20, env={"OCL_ICD_VENDORS": "/srv/ours.icd", "POCL_SANITIZE": "all"}).stdout)
    theirs = json.loads(root.run(*script, 1, env=OCLGRIND_WITH_ALL_CHECKS).stdout)
    for name in ours:
        print(f"{name}: {ours[name] * 1000:.2f} ms, and Oclgrind {theirs[name] / ours[name]:.0f} times that")
    print(f"Oclgrind: {statistics.geometric_mean(theirs[name] / ours[name] for name in ours):.0f} times ours")


def main() -> None:
    parser = argparse.ArgumentParser("bench/sanitizer", description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"by default, the core ones; '{OCLGRIND}' is the comparison with Oclgrind")
    parser.add_argument("--library", type=Path, help="lib/libpocl-ID.so of an installed tree; default: build one")
    parser.add_argument("--timeout", type=int, default=600, help="seconds for one run")
    options = parser.parse_args()
    library = (CHECKOUT / (options.library or next(machines.our_pocl.folders()[0].rglob("libpocl-*.so")))).resolve()
    ratios: dict[str, list[float]] = {"memory": [], "all": []}
    with with_oclgrind.root() as root:
        time_programs.add_scripts(root.path)
        time_programs.bind_mount(root, library.parents[1])
        root.write("/srv/ours.icd", str(library))
        names = root.run("python3", "-c", "from workloads import *; print(*(name for name in WORKLOADS if group_of(name) == 'core'))",
                         cwd="/srv").stdout.split()
        print("| Workload | Plain, ms | `memory` | All kinds | MiB, plain and all |\n|---|---|---|---|---|")
        for name in [name for name in options.workloads or names if name != OCLGRIND]:
            runs = {mode: measure(root, name, {"OCL_ICD_VENDORS": "/srv/ours.icd", "POCL_SANITIZE": mode}, options.timeout)
                    for mode in MODES}
            plain = runs[""][0]
            own = {mode: checked / plain if plain and (checked := runs[mode][0]) else None for mode in ratios}
            for mode, ratio in own.items():
                if ratio:
                    ratios[mode].append(ratio)
            shown = [f"{ratio:.1f}" if ratio else "no result" for ratio in own.values()]
            print(f"| `{name}` | {runs[''][0]} | {shown[0]} | {shown[1]} | {runs[''][1]}, {runs['all'][1]} |")
            print(runs["all"][2], end="", flush=True)
        for mode, each in ratios.items():
            if each:
                print(f"{mode}: {statistics.geometric_mean(each):.2f} times the plain run, over {len(each)} workloads")
        if OCLGRIND in (options.workloads or [OCLGRIND]):
            compare_with_oclgrind(root)


if __name__ == "__main__":
    main()
