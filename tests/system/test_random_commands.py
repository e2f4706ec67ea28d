"""A model-based test: two users run random commands at once, with kills and a full disk, against a model of the generations."""

import collections
import dataclasses
import itertools
import random
import re
import shutil
import time

import pytest

import machines
import tiny
from machines import PREFIX, VENDORS, allow_sudo
from roots import finish, wait_until

THEIRS = f"{VENDORS}/pocl.icd"
COMMANDS = ["install tiny@8", "install tiny@9", "import /srv/7.tar.zst", "use tiny@7", "use tiny@8", "use tiny@9", "rollback", "rollback",
            "rollback --to 0", "gc --keep 0", "gc --keep 2", "uninstall tiny", "uninstall tiny --purge", "doctor --fix"]
# The reasons for which a command may be refused on a healthy machine.
REFUSALS = ("another run has changed the install|nothing to roll back|nothing to go back to|the store has no build|"
            "is damaged: its folder is gone")


@dataclasses.dataclass(frozen=True)
class Model:
    """`generations` holds (number, parent, version), oldest first."""

    current: int
    generations: tuple

    @staticmethod
    def of(status):
        return Model(status["generation"], tuple((found["number"], found["parent"],
                                                  found["components"][0]["version"] if found["components"] else None)
                                                 for found in status["generations"]))

    def entry(self, number):
        return next(found for found in self.generations if found[0] == number)

    @property
    def active(self):
        return self.entry(self.current)[2]

    def with_version(self, version):
        number = self.generations[-1][0] + 1
        return self if version == self.active else Model(number, (*self.generations, (number, self.current, version)))

    def keeping(self, count):
        kept = {0, self.current, *[number for number, _, _ in self.generations[::-1][:count]]}

        def ancestor(number):
            return number if number in kept else ancestor(self.entry(number)[1])

        return Model(self.current,
                     tuple((number, ancestor(parent), version) for number, parent, version in self.generations if number in kept))

    def after(self, command):
        word, *rest = command.split()
        if word in ["install", "use", "import"]:
            return self.with_version(re.search(r"\d", command)[0] + ".0")
        if word == "rollback":
            return Model(0 if rest else self.entry(self.current)[1], self.generations)
        if word == "uninstall":
            return Model(0, self.generations[:1]) if "--purge" in rest else self.with_version(None)
        return self.keeping(int(rest[1])) if word == "gc" else self

    def outcomes(self, command, succeeded):
        """A command that failed or was killed may have done all of its work, none of it, or the first of its two steps."""
        return {self.after(command)} | (set() if succeeded else {self, self.after(command.removesuffix(" --purge"))})


def possible_versions(model, results):
    versions = set()
    for order in itertools.permutations(results):
        models = {model}
        for command, succeeded in order:
            models = {outcome for before in models for outcome in before.outcomes(command, succeeded)}
        versions |= {after.active for after in models}
    return versions


def checked_status(root, original):
    """Returns `status`, after checking that an ordinary user's kernel runs on the runtime that it names."""
    loaded = set(re.findall(r"calling init: (\S*libpocl\S*)",
                            root.run("user_program", "all", user="daemon", env={"LD_DEBUG": "libs"}).stderr))
    status = root.tool("status", "--json", user="daemon").json
    if status["unfinished"]:
        return status
    assert [found["version"] for found in status["active"]] == [version for version in [Model.of(status).active] if version]
    is_back = any(hidden["back"] for found in status["active"] for hidden in found["set_aside"])
    ours = {found["library"] for found in status["active"]}
    assert loaded == ours | ({"/usr/lib/libpocl.so.2"} if is_back or not ours else set())
    assert {found["id"] for generation in status["generations"] for found in generation["components"]} <= {build["id"]
                                                                                                           for build in status["builds"]}
    assert ours or root.snapshot("/etc/OpenCL") == original
    return status


def kill_with_its_steps(root, child):
    """Kills sudo and the privileged step too, as a power cut would. Otherwise they outlive the user's process."""
    root.run("sh", "-c", f"kill -KILL -{child.pid}", status=None)


def take_step(root, rng, model, counts):
    commands = [rng.choice(COMMANDS) for _ in range(2)]
    if "doctor --fix" in commands and model.active and not (root / THEIRS).exists() and not counts["unfinished"]:
        root.write(THEIRS, "/usr/lib/libpocl.so.2\n")
    has_reserve = (root / PREFIX / ".clbootstrap/reserve/7").exists()
    filler = root.fill_disk() if rng.random() < 0.15 else None
    children = [root.start("clbootstrap", *command.split(), user=user) for command, user in zip(commands, [None, "ordinary"])]
    victim = rng.choice(children) if rng.random() < 0.3 else None
    if victim:
        time.sleep(rng.uniform(0, 0.3))
        rng.choice([victim.kill, lambda: kill_with_its_steps(root, victim)])()
    results = [finish(child, None) for child in children]
    wait_until(lambda: not root.processes())
    if filler:
        shutil.rmtree(filler)

    takes_space = any(command.startswith(("install", "import", "doctor")) for command in commands)
    for child, result in zip(children, results):
        counts["killed" if result.returncode < 0 else "full" if filler else "refused" if result.returncode else "done"] += 1
        excused = child is victim or (filler and (takes_space or victim or not has_reserve))
        # doctor may fail too, since the other user can change the machine before its final check.
        assert result.returncode == 0 or excused or re.search(REFUSALS, result.stderr) or "doctor" in child.args, result.text
    return [(command, result.returncode == 0) for command, result in zip(commands, results)]


@pytest.mark.parametrize("seed, steps", [(1, 30), *(pytest.param(seed, 250, marks=pytest.mark.full) for seed in range(2, 6))])
def test_random_sequences(machine, seed, steps):
    root = machine(machines.builder, disk="size=96m")
    root.environment["CLBOOTSTRAP_YES"] = "1"
    allow_sudo(root)
    for folder in ["/run", "/var/log"]:
        root.mount_tmpfs(folder, "mode=755")
    tiny.add_recipe(root, versions=("7.0", "8.0", "9.0"))
    tiny.add_driver(root, "/usr/lib/libpocl.so.2", THEIRS)
    original = root.snapshot("/etc/OpenCL")
    root.tool("install", "tiny@7")
    root.tool("export", "tiny", "-o", "/srv/7.tar.zst")

    rng = random.Random(seed)
    counts = collections.Counter()
    model = Model.of(checked_status(root, original))
    for step in range(steps):
        results = take_step(root, rng, model, counts)
        status = checked_status(root, original)
        counts["unfinished"] = status["unfinished"]
        assert Model.of(status).active in possible_versions(model, results), (step, model, results)
        model = Model.of(status)
    print(counts)
    assert counts["done"] > steps / 2 and counts["killed"] and counts["full"]

    for user in [None, "ordinary"]:
        root.tool("uninstall", "tiny", "--purge", user=user)
    assert root.snapshot("/etc/OpenCL") == original and not (root / PREFIX).exists()
