"""Runs cases on the runtime under test, in a process that is kept until something goes wrong, and judges them."""

import contextlib
import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from case import SIZES, Case

RIGHT, WRONG, CRASH, HANG, ERROR, COMPLAINT = "right", "wrong", "crash", "hang", "error", "complaint"
CASES_PER_PROCESS = 200


class NoDevice(Exception):
    pass


@dataclass(frozen=True)
class Verdict:
    kind: str
    detail: str = ""
    # What the runtime printed.
    output: str = ""


def first_difference(case: Case, got: list[bytes], wanted: list[bytes]) -> str:
    for argument, ours, right in zip(case.buffers, got, wanted, strict=True):
        size = SIZES[argument.words[0]]
        if ours != right:
            wrong = [at for at in range(0, len(right), size) if ours[at:at + size] != right[at:at + size]]
            value, expected = (int.from_bytes(data[wrong[0]:wrong[0] + size], sys.byteorder) for data in [ours, right])
            return f"{argument.name}[{wrong[0] // size}] is {value:#x}, not {expected:#x} ({len(wrong)} wrong in that buffer)"
    return ""


class Runtime:
    def __init__(self, folder: Path, seconds: float, silent: bool, python: str = sys.executable) -> None:
        """A case may use `seconds` of CPU time. With `silent`, whatever the runtime prints is a failure."""
        self.python = python
        self.cache, self.log, self.seconds, self.silent = folder / "cache", folder / "log", seconds, silent
        self.process: subprocess.Popen[bytes] | None = None
        self.name, self.served = "", 0

    def start(self) -> subprocess.Popen[bytes]:
        self.cache.mkdir()
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [self.python, "-B", Path(__file__).resolve().with_name("device.py")], stdin=subprocess.PIPE,
                stdout=subprocess.PIPE, stderr=log, cwd=self.cache, env={**os.environ, "POCL_CACHE_DIR": str(self.cache)})
        assert self.process.stdout
        try:
            self.name, self.served = pickle.load(self.process.stdout), 0
        except EOFError:
            raise NoDevice(f"no OpenCL device could be opened: {self.log.read_text(errors='replace').strip()}") from None
        return self.process

    def stop(self) -> None:
        if self.process:
            with contextlib.suppress(BrokenPipeError), self.process:
                self.process.kill()
            self.process = None
            shutil.rmtree(self.cache, ignore_errors=True)

    def judge(self, case: Case, wanted: list[bytes], spirv: bytes | None, seconds: float | None = None) -> Verdict:
        """The runtime gets `spirv`, if there is any, in place of the case's source."""
        process = self.process or self.start()
        assert process.stdin and process.stdout
        os.truncate(self.log, 0)
        try:
            pickle.dump((case, spirv, seconds or self.seconds), process.stdin)
            process.stdin.flush()
            answer = pickle.load(process.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            status = process.wait()
            kind = HANG if -status in (signal.SIGPROF, signal.SIGALRM) else CRASH
            detail = "out of time" if kind == HANG else signal.Signals(-status).name if status < 0 else f"exit status {status}"
        else:
            detail = answer if isinstance(answer, str) else first_difference(case, answer, wanted)
            kind = ERROR if isinstance(answer, str) else WRONG if detail else RIGHT
        # Clang prints the number of its warnings, even when it hides the warnings themselves.
        output = re.sub(r"\d+ warnings? generated\.", "", self.log.read_text(errors="replace")).strip()
        if kind == RIGHT and self.silent and output:
            kind, detail = COMPLAINT, output.splitlines()[0]
        self.served += 1
        # A failure may have damaged the process.
        if kind != RIGHT or self.served == CASES_PER_PROCESS:
            self.stop()
        return Verdict(kind, detail, output)
