#!/usr/bin/python3
"""Compares the first OpenCL device with the same kernels run as C. See docs/contributing/kernel-fuzzer.md.

Exits with 1 if the device fails on any kernel, and with 2 if the comparison could not be made.
"""

import argparse
import collections
import contextlib
import queue
import re
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import case
from generator import STANDARD_1_2, Dialect, Program, generate
from oracle import Oracle, Undefined, build_runner
from runtime import COMPLAINT, CRASH, ERROR, HANG, RIGHT, WRONG, NoDevice, Runtime, Verdict
from shrinker import Shrinker
from spirv import NoSpirv, compile_to_spirv

# A hang is shrunk under a shorter limit, or each step would take the whole of the long one.
SECONDS_WHILE_SHRINKING = 3


def dialect_of(options: argparse.Namespace) -> Dialect:
    return STANDARD_1_2 if options.opencl_1 else Dialect(half=not options.no_half)


class Worker:
    """One job's oracle and runtime."""

    def __init__(self, runner: Path, folder: Path, options: argparse.Namespace) -> None:
        folder.mkdir()
        self.options = options
        self.oracle, self.runtime = Oracle(runner, folder), Runtime(folder, options.timeout, options.silent, options.python)

    def judge(self, tried: case.Case, seconds: float | None = None) -> Verdict:
        wanted, spirv = self.oracle.run(tried), None
        if self.options.spirv:
            spirv = compile_to_spirv(tried.source, f"{tried.launch.options} {self.options.clang_options}")
        return self.runtime.judge(tried, wanted, spirv, seconds)

    def replay(self, file: Path) -> Verdict:
        return self.judge(case.parse(file.read_text()))

    def shrink(self, program: Program, verdict: Verdict) -> tuple[Program, Verdict]:
        def still_fails(candidate: Program) -> bool:
            nonlocal verdict
            try:
                now = self.judge(candidate.case(), min(SECONDS_WHILE_SHRINKING, self.options.timeout))
            except (Undefined, NoSpirv):
                return False
            # An error must stay the same error, because any kernel can be cut down to one that a runtime rightly refuses.
            same = now.kind == verdict.kind and (now.kind != ERROR or summary(now) == summary(verdict))
            verdict = now if same else verdict
            return same

        return Shrinker(program, still_fails, self.options.shrink).run(), verdict

    def fuzz(self, seed: int) -> Verdict:
        program = generate(seed, dialect_of(self.options))
        if self.options.build_options is not None:
            program = replace(program, launch=replace(program.launch, options=self.options.build_options))
        verdict = self.judge(program.case())
        if verdict.kind != RIGHT and self.options.finds:
            program, shrunk = self.shrink(program, verdict)
            self.options.finds.mkdir(parents=True, exist_ok=True)
            file = self.options.finds / f"{verdict.kind}-{seed}.cl"
            file.write_text(f"// Seed {seed}: {summary(shrunk)}\n{program.case().text()}")
        return verdict


def summary(verdict: Verdict) -> str:
    """One line, without the names of temporary files."""
    lines = [*verdict.detail.splitlines()[:3], *verdict.output.splitlines()[:1] * (verdict.kind == CRASH)]
    return f"{verdict.kind}: " + re.sub(r"/\S+", "FILE", "; ".join(lines))[:200]


def verdicts(subjects: list[int | Path], options: argparse.Namespace) -> Iterator[tuple[int | Path, Verdict]]:
    with contextlib.ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="kernel-fuzzer-")))
        runner = build_runner(folder)
        idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        for job in range(options.jobs):
            worker = Worker(runner, folder / str(job), options)
            cleanup.callback(worker.runtime.stop)
            worker.runtime.start()
            idle.put(worker)
        print(f"Device: {worker.runtime.name}", flush=True)

        def try_one(subject: int | Path) -> tuple[int | Path, Verdict]:
            worker = idle.get()
            try:
                return subject, worker.fuzz(subject) if isinstance(subject, int) else worker.replay(subject)
            except NoSpirv as error:
                raise ValueError(f"{subject} could not be made SPIR-V: {error}") from None
            except (Undefined, ValueError) as error:
                raise ValueError(f"{subject} is no valid case: {error}") from None
            finally:
                idle.put(worker)

        pool = ThreadPoolExecutor(options.jobs)
        cleanup.callback(pool.shutdown, cancel_futures=True)
        yield from pool.map(try_one, subjects)


def report(subjects: list[int | Path], options: argparse.Namespace) -> bool:
    """Whether all were right."""
    counts: collections.Counter[str] = collections.Counter()
    vectorised = 0
    for subject, verdict in verdicts(subjects, options):
        counts[verdict.kind] += 1
        vectorised += "work-items vectorised" in verdict.output
        if verdict.kind != RIGHT:
            print(f"{subject}: {summary(verdict)}", flush=True)
        if counts.total() % 250 == 0:
            print(f"{counts.total()} of {len(subjects)} done", file=sys.stderr, flush=True)
    kinds = [RIGHT, WRONG, CRASH, HANG, ERROR, *[COMPLAINT] * options.silent]
    print(f"{len(subjects)} kernels: " + ", ".join(f"{counts[kind]} {kind}" for kind in kinds))
    if vectorised:
        print(f"{vectorised} had work-items vectorised")
    return counts[RIGHT] == len(subjects)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="replay these finds, or folders of them, and generate nothing")
    parser.add_argument("--seed", type=int, default=0, help="the first seed; odd ones have barriers")
    parser.add_argument("--count", type=positive, default=100, help="how many seeds in a row (default: 100)")
    parser.add_argument("--jobs", type=positive, default=1)
    parser.add_argument("--finds", type=Path, metavar="FOLDER", help="shrink each failure, and write it here")
    parser.add_argument("--shrink", type=int, default=400, metavar="ATTEMPTS", help="the most for one find (default: 400)")
    parser.add_argument("--timeout", type=positive, default=30, metavar="SECONDS",
                        help="of CPU time for one kernel (default: 30)")
    parser.add_argument("--build-options", metavar="TEXT", help="in place of those that a seed picks")
    parser.add_argument("--opencl-1", action="store_true", help="generate only what OpenCL C 1.2 defines, for other runtimes")
    parser.add_argument("--no-half", action="store_true", help="for a device without cl_khr_fp16")
    parser.add_argument("--spirv", action="store_true", help="give the runtime SPIR-V, made by clang-N and llvm-spirv-N")
    parser.add_argument("--clang-options", metavar="TEXT", default="", help="for --spirv, such as --clang-options=-O2")
    parser.add_argument("--silent", action="store_true", help="fail a kernel for which the runtime prints anything")
    parser.add_argument("--python", default=sys.executable,
                        help="the full path of the Python that loads the runtime, such as an emulated one")
    parser.add_argument("--show", action="store_true", help="print the kernel of --seed, and run nothing")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    if options.show:
        print(generate(options.seed, dialect_of(options)).case().text(), end="")
        return 0
    files = [file for path in options.files for file in (sorted(path.glob("*.cl")) if path.is_dir() else [path])]
    try:
        if options.files and not files:
            raise ValueError("there is no .cl file to replay")
        return 0 if report([*files] or [*range(options.seed, options.seed + options.count)], options) else 1
    except (NoDevice, OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
