#!/usr/bin/python3
"""Plants one bug in each of the fuzzer's kernels, and counts how many our sanitizer finds, and how many Oclgrind.

A mutant counts if the oracle refuses it for that kind of bug. Each kernel also runs as it is, when it must get no
report. Exits with 1 after a false alarm, or if Oclgrind finds more of a kind. See docs/contributing/sanitizer.md.
"""

import argparse
import collections
import os
import pickle
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from case import Case
from generator import Dialect, generate
from oracle import Oracle, Undefined, build_runner

ATTEMPTS = 4


@dataclass(frozen=True)
class Kind:
    # Each is a pattern in the source, and what takes its place.
    mutations: list[tuple[str, str]]
    # What the oracle, our sanitizer and Oclgrind each print for this kind of bug.
    refusal: str
    ours: str
    oclgrinds: str


KINDS = {
    "memory": Kind([(r"(?<=\w\[)(?=[^]]*\b[il]\b)", "1 + "), (r"(?<=\w\[)(?=[^]]*\b[il]\b)", "-1 + "),
                    (r"(?<=\w\[)(?=[^]]*\b[il]\b)", "40 + ")],
                   "outside its buffer", "past the end|before the start", "Invalid (read|write)|exceeds static array"),
    "races": Kind([(r"barrier\([A-Z_ |]+\);", ";"), (r"barrier\([A-Z_ |]+\);", ";"), (r"(?<=\[)([il])(?=\] [\^+]?=)", r"\1 / 2")],
                  "a data race", "races with", "data race"),
    "barriers": Kind([(r"barrier\(", "if (get_local_id(0) != 1) barrier("),
                      (r"barrier\(", "for (int z = 0; z <= (int)get_local_id(0) % 2; z++) barrier(")],
                     "only some work-items", "reached by only some", "divergence"),
    "uninitialised": Kind([(r"(?m)^ *(?:if \(l == \d+\) )?\w+(?:\[[^;=]*\])? = [^;]*;$", ";")],
                          "read before it is written", "uninitialised value", "[Uu]ninitiali[sz]ed"),
}


def output_of(case: Case, command: list[str], variables: dict[str, str]) -> str:
    """What the runtime prints. Oclgrind gets the kernel unoptimised, since it takes a speculated load for a race."""
    plain = replace(case, launch=replace(case.launch, options="-cl-opt-disable" if command else case.launch.options))
    return subprocess.run([*command, sys.executable, "-B", Path(__file__).resolve().with_name("device.py")],
                          input=pickle.dumps((plain, None, 60)), env={**os.environ, **variables}, capture_output=True,
                          check=False).stderr.decode(errors="replace")


def mutants(case: Case, kind: Kind, choices: random.Random) -> Iterator[Case]:
    for pattern, replacement in choices.choices(kind.mutations, k=ATTEMPTS):
        if places := list(re.finditer(pattern, case.source)):
            place = choices.choice(places)
            yield replace(case, source=case.source[:place.start()] + place.expand(replacement) + case.source[place.end():])


def has_bug(oracle: Oracle, case: Case, kind: Kind) -> bool:
    try:
        oracle.run(case)
    except Undefined as reason:
        return kind.refusal in str(reason)
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=100, help="how many seeds in a row (default: 100)")
    options = parser.parse_args()
    counts: dict[str, collections.Counter[str]] = {name: collections.Counter() for name in KINDS}
    false_alarms = 0
    with tempfile.TemporaryDirectory() as folder:
        oracle = Oracle(build_runner(Path(folder)), Path(folder))
        checked = {"POCL_SANITIZE": "all", "POCL_CACHE_DIR": f"{folder}/cache"}
        for seed in range(options.seed, options.seed + options.count):
            case = generate(seed, Dialect(opencl_3=False)).case()
            # To return before a barrier is a bug of its own, and where the runtime picks the groups, the oracle differs.
            if "// early" in case.source or case.launch.local_size is None:
                continue
            if "error:" in (output := output_of(case, [], checked)):
                print(f"{seed} gets a false alarm:\n{output}")
                false_alarms += 1
            for name, kind in KINDS.items():
                mutant = next((each for each in mutants(case, kind, random.Random(seed)) if has_bug(oracle, each, kind)), None)
                if mutant is None:
                    continue
                ours = bool(re.search(kind.ours, output_of(mutant, [], checked)))
                theirs = bool(re.search(kind.oclgrinds,
                                        output_of(mutant, ["oclgrind", "--data-races", "--uninitialized", "--max-errors", "100000"], {})))
                counts[name].update(planted=1, ours=ours, oclgrind=theirs)
                if theirs and not ours:
                    print(f"{seed}: only Oclgrind finds the bug of kind {name}", flush=True)
    print("| Kind | Planted | Ours | Oclgrind |\n|---|---|---|---|")
    for name, count in counts.items():
        print(f"| `{name}` | {count['planted']} | {count['ours']} | {count['oclgrind']} |")
    return 1 if false_alarms or any(count["ours"] < count["oclgrind"] for count in counts.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
