"""hashcat, on hashes of words that it is given here."""

import hashlib
import re
import subprocess
import time
from pathlib import Path

import numpy

from .measuring import Measurement, add


def hashcat(seconds: float) -> Measurement:
    """Times 100 million guesses. The three words come early in the search, and a fourth hash that never matches keeps it going."""
    words = ["qaaaaaaa", "zebaaaaa", "clbaaaaa"]
    hashes = Path.home() / "hashes"
    hashes.write_text("".join(f"{hashlib.md5(word.encode()).hexdigest()}\n" for word in [*words, "-"]))
    command = ["hashcat", "--hash-type=0", "--attack-mode=3", "--optimized-kernel-enable", "--force", "--quiet", "--markov-disable",
               "--opencl-device-types=1", "--potfile-disable", "--restore-disable", "--logfile-disable", "--hwmon-disable",
               "--status", "--status-json", "--status-timer=1", f"--runtime={int(seconds) + 2}", str(hashes), "?l" * 8]
    speeds: list[int] = []
    start, found = time.perf_counter(), {}
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as running:
        assert running.stdout
        for line in running.stdout:
            if cracked := re.match(r"[0-9a-f]{32}:(\w+)", line):
                found[cracked[1]] = time.perf_counter() - start
            speeds += map(int, re.findall(r'"speed": (\d+)', line))
    assert sorted(found) == sorted(words), f"hashcat found {list(found)}"
    return min(found.values()), 1e8 / max(speeds), numpy.frombuffer("".join(sorted(found)).encode(), numpy.uint8)


add("hashcat-md5", "hashcat: 100M MD5 hashes", hashcat)
