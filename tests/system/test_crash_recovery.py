"""Recovery after the tool is killed, at each system call that writes and at random moments."""

import collections
import os
import random
import re
import signal
import time

import pytest

import built_runtimes
import tiny
from drivers import add_conda_stand_in
from kill_injection import JOURNAL, kill_at_each_write, trace
from machines import PREFIX, VENDORS
from roots import finish

STATE = f"{PREFIX}/.clbootstrap/state.json"

# The commands that set the machine up, and then the command that is killed.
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


@pytest.mark.parametrize("thorough", [False, pytest.param(True, marks=pytest.mark.full)], ids=["names", "every-write"])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_kill_at_any_write_leaves_a_working_machine_and_the_next_run_finishes(pocl_root, scenario, thorough):
    kills, recoveries = kill_at_each_write(pocl_root, prepare(pocl_root, scenario), thorough)
    assert kills >= 10 and recoveries >= 3


@pytest.mark.full
@pytest.mark.parametrize("thorough", [False, pytest.param(True, marks=pytest.mark.full)], ids=["names", "every-write"])
@pytest.mark.parametrize("scenario",
                         ["link", "unlink", *(pytest.param(name, marks=pytest.mark.full) for name in ["channel", "purge-links"])])
def test_a_kill_during_link_or_a_conda_forge_install_is_recovered(root, scenario, thorough):
    built_runtimes.add_recipe(root)
    tiny.add_driver(root, "/usr/lib/libother.so", f"{VENDORS}/other.icd")
    add_conda_stand_in(root)
    before, command = LINKED_SCENARIOS[scenario]
    for earlier in before:
        root.tool(*earlier)
    kills, _ = kill_at_each_write(root, command, thorough)
    assert kills >= 3 and not list((root / "/var/cache/clbootstrap").glob("toolchains/work-*"))


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_each_rename_is_synced_before_and_after_and_the_journal_covers_the_switch(pocl_root, scenario):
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
    rng = random.Random(2026)
    commands = [["install", "tiny@8"], ["install", "tiny@9"], ["install", "tiny", "--conflict", "keep"], ["rollback", "--to", "0"],
                ["install", "tiny", "--conflict", "disable"], ["uninstall", "tiny"], ["gc", "--keep", "1"]] * 4
    commands += [["install", "tiny", "--conflict", "remove"], ["uninstall", "tiny", "--purge"]]
    usual_seconds = collections.defaultdict(lambda: 0.5)
    kills = recoveries = 0
    while kills < 200:
        command = rng.choice(commands)
        child = root.start("clbootstrap", *command)
        delay = rng.uniform(0, usual_seconds[tuple(command)])
        time.sleep(delay)
        child.kill()
        killed = finish(child, None).returncode == -signal.SIGKILL
        # Track how long the command takes on this machine, so that the kills are spread over its whole run.
        usual_seconds[tuple(command)] *= 1.15 if killed else 0.7
        assert killed or child.returncode == 0
        kills += killed
        root.run("user_program")
        # Often the next run is killed too, while it recovers.
        if killed and rng.random() < 0.6:
            recoveries += "Recovered" in root.tool(*command).stderr
            assert not (root / JOURNAL).exists()
    assert recoveries > 0
    root.tool("uninstall", "tiny", "--purge")
    assert (root.snapshot("/etc"), root.packages()) == before
    assert not (root / PREFIX).exists() and not (root / tiny.ICD).exists()
