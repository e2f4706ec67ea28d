"""Kills the tool at each system call that writes, with strace, and checks that the next run recovers."""

import collections
import re
import shutil
import signal
from collections.abc import Iterable, Iterator, Sequence

from machines import PREFIX
from roots import Root

WRITING_CALLS = "openat,write,fchmod,fsync,mkdir,rmdir,rename,renameat,renameat2,link,linkat,symlink,unlink,unlinkat"
JOURNAL = f"{PREFIX}/.clbootstrap/journal.json"


def trace(root: Root, command: Sequence[str]) -> list[str]:
    root.run("strace", "-y", "-o", "/tmp/trace", "-e", f"trace={WRITING_CALLS}", "clbootstrap", *command)
    return [line for line in (root / "/tmp/trace").read_text().splitlines() if re.match(r"\w+\(", line)]


def kill_points(calls: Iterable[str], thorough: bool) -> Iterator[tuple[str, int, str]]:
    """Yields each call that changes the prefix or /etc: its name, its number among calls of that name, and its line.

    Unless `thorough` is set, two kinds are left out: writes that an fsync follows, since a kill just before the fsync
    covers them, and calls in scratch folders, which are all alike.
    """
    counts: collections.Counter[str] = collections.Counter()
    for line in calls:
        name = line.split("(")[0]
        counts[name] += 1
        if not re.search(f"{PREFIX}|/etc/OpenCL|/toolchains/work-[^/]*\"",
                         line) or " = -1 " in line or (name == "openat" and "O_CREAT" not in line):
            continue
        # The tool tries numbered .icd names until one is listed last. How many it needs depends on the file system's
        # hash, and the later tries are all alike.
        if re.search(r"\+([2-9]|\d\d+)\.icd\"", line) and name in ["symlink", "unlink"]:
            continue
        in_scratch = re.search("scratch-|/reserve", line) and not name.startswith("rename")
        if thorough or not (in_scratch or name in ["openat", "write", "fchmod"] or (name == "fsync" and "-new>" not in line)):
            yield name, counts[name], line


def outcome(root: Root) -> tuple[object, ...]:
    status = root.tool("status", "--json").json
    files = sorted(root.snapshot(PREFIX))
    return root.snapshot("/etc/OpenCL", "/cl/etc"), files, status["active"], status["links"], status["unfinished"]


class SavedFolders:
    def __init__(self, root: Root) -> None:
        self.root = root
        self.folders = [folder for folder in ["/etc/OpenCL", "/opt", "/var/cache/clbootstrap", "/cl/etc"] if (root / folder).exists()]
        for index, folder in enumerate(self.folders):
            shutil.copytree(root / folder, root / f"/srv/saved/{index}", symlinks=True)

    def restore(self) -> None:
        for index, folder in enumerate(self.folders):
            shutil.rmtree(self.root / folder, ignore_errors=True)
            shutil.copytree(self.root / f"/srv/saved/{index}", self.root / folder, symlinks=True, dirs_exist_ok=True)


def kill_at_each_write(root: Root, command: Sequence[str], thorough: bool) -> tuple[int, int]:
    """Returns the number of kills, and how many of them left a journal."""
    saved = SavedFolders(root)
    points = list(kill_points(trace(root, command), thorough))
    expected = outcome(root)
    recoveries = 0
    for name, ordinal, line in points:
        saved.restore()
        killed = root.run("strace", "-o", "/dev/null", "-e", f"trace={name}", "-e", f"inject={name}:signal=KILL:when={ordinal}",
                          "clbootstrap", *command, status=None)
        assert killed.returncode == -signal.SIGKILL, line
        root.run("user_program")
        had_journal = (root / JOURNAL).exists()
        assert ("Recovered from a run that was cut off" in root.tool(*command).stderr) == had_journal, line
        recoveries += had_journal
        assert outcome(root) == expected, line
    return len(points), recoveries
