"""Killing the tool: at every step that writes, and at random."""

import collections
import os
import random
import re
import shutil
import signal
import time

import pytest

import built_runtimes
import tiny
from machines import PREFIX, VENDORS
from patients import add_conda_stand_in
from roots import finish

WRITING_CALLS = "openat,write,fchmod,fsync,mkdir,rmdir,rename,renameat,renameat2,link,linkat,symlink,unlink,unlinkat"
JOURNAL = f"{PREFIX}/.clbootstrap/journal.json"
STATE = f"{PREFIX}/.clbootstrap/state.json"

# What comes before, and the command that is killed.
SCENARIOS = {
    "install": ([], ["install", "tiny@8"]),
    "switch": ([["install", "tiny@9"], ["install", "tiny@8"]], ["use", "tiny@9"]),
    "rollback": ([["install", "tiny@8"]], ["rollback", "--to", "0"]),
    "uninstall": ([["install", "tiny@8"]], ["uninstall", "tiny", "--purge"]),
}
# These run on the tiny driver alone, with a linked environment.
LINKED_SCENARIOS = {
    "channel": ([["install", "tiny@8"], ["link", "/cl"]], ["install", "tiny@8", "tiny@11"]),
    "link": ([["install", "tiny@8"]], ["link", "/cl"]),
    "unlink": ([["install", "tiny@8"], ["link", "/cl"]], ["unlink", "/cl"]),
    "purge-links": ([["install", "tiny@11"], ["link", "/cl"]], ["uninstall", "tiny", "--purge"]),
}


def prepare(root, scenario):
    root.environment["CLBOOTSTRAP_YES"] = "1"
    root.tool("install", "tiny@8", "--prefix", "/srv/warm", "--vendors-dir", "/srv/warm/v")
    for command in SCENARIOS[scenario][0]:
        root.tool(*command)
    return SCENARIOS[scenario][1]


def trace(root, command):
    root.run("strace", "-y", "-o", "/tmp/trace", "-e", f"trace={WRITING_CALLS}", "clbootstrap", *command)
    return [line for line in (root / "/tmp/trace").read_text().splitlines() if re.match(r"\w+\(", line)]


def kill_points(calls, thorough):
    """(call, its ordinal among calls of that name) for each that changes the prefix or /etc.

    A kill just before an fsync covers the writes before it, and scratch folders are all alike, so the quick
    run leaves those out.
    """
    counts = collections.Counter()
    for line in calls:
        name = line.split("(")[0]
        counts[name] += 1
        if not re.search(f"{PREFIX}|/etc/OpenCL|/toolchains/work-[^/]*\"", line) or " = -1 " in line or (name == "openat" and "O_CREAT" not in line):
            continue
        # How many names are tried for the last place depends on the file system's hash, and they too are all alike.
        if re.search(r"\+([2-9]|\d\d+)\.icd\"", line) and name in ["symlink", "unlink"]:
            continue
        in_scratch = re.search("scratch-|/reserve", line) and not name.startswith("rename")
        if thorough or not (in_scratch or name in ["openat", "write", "fchmod"] or (name == "fsync" and "-new>" not in line)):
            yield name, counts[name], line


def outcome(root):
    status = root.tool("status", "--json").json
    files = sorted(root.snapshot(PREFIX))
    return root.snapshot("/etc/OpenCL", "/cl/etc"), files, status["active"], status["links"], status["unfinished"]


class SavedFolders:
    def __init__(self, root):
        self.root = root
        self.folders = [folder for folder in ["/etc/OpenCL", "/opt", "/var/cache/clbootstrap", "/cl/etc"] if (root / folder).exists()]
        for index, folder in enumerate(self.folders):
            shutil.copytree(root / folder, root / f"/srv/saved/{index}", symlinks=True)

    def restore(self):
        for index, folder in enumerate(self.folders):
            shutil.rmtree(self.root / folder, ignore_errors=True)
            shutil.copytree(self.root / f"/srv/saved/{index}", self.root / folder, symlinks=True, dirs_exist_ok=True)


def kill_at_each_write(root, command, thorough):
    """Returns how many kills there were, and how many of them left a journal."""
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


@pytest.mark.parametrize("thorough", [False, pytest.param(True, marks=pytest.mark.full)], ids=["names", "every-write"])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_kill_at_any_write_leaves_a_working_machine_and_the_next_run_finishes(pocl_root, scenario, thorough):
    kills, recoveries = kill_at_each_write(pocl_root, prepare(pocl_root, scenario), thorough)
    assert kills >= 10 and recoveries >= 3


@pytest.mark.full
@pytest.mark.parametrize("thorough", [False, pytest.param(True, marks=pytest.mark.full)], ids=["names", "every-write"])
@pytest.mark.parametrize("scenario", ["link", "unlink", *(pytest.param(name, marks=pytest.mark.full) for name in ["channel", "purge-links"])])
def test_so_does_a_kill_of_a_link_or_of_an_install_from_the_channel(root, scenario, thorough):
    built_runtimes.add_recipe(root)
    tiny.add_driver(root, "/usr/lib/libother.so", f"{VENDORS}/other.icd")
    add_conda_stand_in(root)
    before, command = LINKED_SCENARIOS[scenario]
    for earlier in before:
        root.tool(*earlier)
    kills, _ = kill_at_each_write(root, command, thorough)
    assert kills >= 3 and not list((root / "/var/cache/clbootstrap").glob("toolchains/work-*"))


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_each_rename_stands_between_syncs_and_the_journal_surrounds_the_switch(pocl_root, scenario):
    events = []
    for line in trace(pocl_root, prepare(pocl_root, scenario)):
        if match := re.match(r'fsync\(\d+<(.*)>\)|rename\("(.*)", "(.*)"\) += 0|unlink\("(.*)"\) += 0', line):
            events.append(("sync", match[1]) if match[1] else ("rename", match[3], match[2]) if match[2] else ("unlink", match[4]))

    for index, event in enumerate(events):
        if event[0] == "rename" or (event[0] == "unlink" and (event[1].startswith(VENDORS) or event[1] == JOURNAL)):
            assert events[index + 1] == ("sync", os.path.dirname(event[1])), event
        if event[0] == "rename" and not re.search(r"pocl\.icd", event[2]):
            assert ("sync", event[2]) in events[max(index - 3, 0):index], event

    changed = [event[1] for event in events if event[0] != "sync"]
    begun, ended = [index for index, path in enumerate(changed) if path == JOURNAL]
    registrations = [index for index, path in enumerate(changed) if path.startswith(VENDORS)]
    assert begun < min(registrations) and max(registrations) < changed.index(STATE, begun) < ended
    order = [os.path.basename(changed[index]) for index in registrations]
    assert order == {"install": ["clbootstrap-tiny.icd", "pocl.icd.clbootstrap-disabled"],
                     "switch": ["clbootstrap-tiny.icd"]}.get(scenario, ["pocl.icd", "clbootstrap-tiny.icd"])


@pytest.mark.full
def test_two_hundred_kills_at_random_moments(pocl_root):
    root = pocl_root
    before = root.snapshot("/etc"), root.packages()
    root.environment["CLBOOTSTRAP_YES"] = "1"
    chance = random.Random(2026)
    commands = [["install", "tiny@8"], ["install", "tiny@9"], ["install", "tiny", "--conflict", "keep"], ["rollback", "--to", "0"],
                ["install", "tiny", "--conflict", "disable"], ["uninstall", "tiny"], ["gc", "--keep", "1"]] * 4
    commands += [["install", "tiny", "--conflict", "remove"], ["uninstall", "tiny", "--purge"]]
    usual_seconds = collections.defaultdict(lambda: 0.5)
    kills = recoveries = 0
    while kills < 200:
        command = chance.choice(commands)
        child = root.start("clbootstrap", *command)
        delay = chance.uniform(0, usual_seconds[tuple(command)])
        time.sleep(delay)
        child.kill()
        killed = finish(child, None).returncode == -signal.SIGKILL
        # Follows how long the command takes on this machine, so that kills fall all through it.
        usual_seconds[tuple(command)] *= 1.15 if killed else 0.7
        assert killed or child.returncode == 0
        kills += killed
        root.run("user_program")
        # Often the next run is killed too, while it recovers.
        if killed and chance.random() < 0.6:
            recoveries += "Recovered" in root.tool(*command).stderr
            assert not (root / JOURNAL).exists()
    assert recoveries > 0
    root.tool("uninstall", "tiny", "--purge")
    assert (root.snapshot("/etc"), root.packages()) == before
    assert not (root / PREFIX).exists() and not (root / tiny.ICD).exists()
