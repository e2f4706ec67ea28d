"""Runs one workload of the real-program benchmark. Each gets a process of its own for each runtime.

    run_workload.py NAME SECONDS FILE    times it, repeating it for about SECONDS, and saves its result
    run_workload.py NAME numpy FILE      saves the result that NumPy gets
"""

import json
import sys
from pathlib import Path

import numpy

from workloads import WORKLOADS


def agree(name: str, *files: Path) -> bool:
    ours, reference = (numpy.load(file).astype(complex) for file in files)
    assert reference.any(), "a result of zeros shows nothing"
    if ours.shape != reference.shape:
        return False
    close = abs(ours - reference) <= WORKLOADS[name].tolerance * abs(reference).max()
    return bool(1 - close.mean() <= WORKLOADS[name].outliers)


def main(name: str, seconds: str, file: str) -> None:
    if seconds == "numpy":
        expected = WORKLOADS[name].expected
        assert expected, f"NumPy has no result for {name}"
        numpy.save(file, expected())
        return
    first, warm, result = WORKLOADS[name].measure(float(seconds))
    if result is not None:
        numpy.save(file, result)
    print(json.dumps({"first_s": first and round(first, 3), "warm_ms": round(warm * 1000, 3)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
