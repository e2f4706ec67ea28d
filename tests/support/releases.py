"""Records what a release wrote and printed in tests/fixtures/released/VERSION. Every later release is tested against that.

To record a release, give its folder a `recipes/`, and run this with that release's build of the tool:

    CLBOOTSTRAP_TEST_BUILD=FOLDER tests/isolated -m releases VERSION
"""

import json
import re
import shutil
import signal
import sys
from pathlib import Path
from typing import Any

import built_runtimes
import machines
from drivers import add_conda_stand_in
from machines import CACHE, PREFIX
from roots import FIXTURES, Root

RELEASED = FIXTURES / "released"
RECIPES = "/srv/released/recipes"
BUNDLE = "/srv/released/frozen.tar.zst"
SITE_PACKAGES = "/srv/venv/lib/python3.11/site-packages"
KERNEL = "kernel void add(global int* a) { a[0] = 1; }\n"

# These run in this order on one machine. tour.json records the exit status and the JSON of each.
RECORDED_COMMANDS = [
    "install frozen-kit", "uninstall frozen-kit --purge",
    "list", "status", "check frozen", "check", "fetch frozen@8 --dry-run", "fetch frozen@8", "install frozen@8",
    "install frozen@8 --dry-run", "install frozen@8 --yes", "install frozen@8", "install frozen@9 --yes -j 1 -D A=B",
    "status", "verify", "info", "doctor", "doctor --fix", "env", "env --shell fish", "run --dry-run -- true",
    "compile /srv/released/none.cl", "bench", "new /srv/released/demo",
    "export frozen -o /srv/released/out.tar.zst", "export frozen -o /srv/released/out.deb", "use frozen@8 --yes",
    "rollback --yes", "rollback --to 99", "gc --keep 1", "uninstall frozen --yes",
    "import /srv/released/out.tar.zst --yes --conflict keep", "import /srv/released/out.tar.zst --sha256 12",
    "install frozen --from distro --yes", "status", "compile /srv/released/kernel.cl", "install nothing", "install frozen@6",
    "install --no-such-option", "install frozen@9 --yes -D TINY_FAULT=wrong", "uninstall frozen --purge --yes",
]


def add_inputs(root: Root, release: Path) -> None:
    shutil.copytree(release / "recipes", root / RECIPES)
    root.write("/srv/released/kernel.cl", KERNEL)
    root.environment["CLBOOTSTRAP_RECIPES"] = RECIPES


def add_environments(root: Root) -> None:
    """Adds a conda environment, and a virtualenv whose wheel has its own loader. Neither finds a runtime without a link."""
    add_conda_stand_in(root)
    root.write("/srv/venv/pyvenv.cfg", "")
    root.write("/srv/venv/bin/python3.11", "", 0o755)
    root.write(f"{SITE_PACKAGES}/pyopencl.libs/libOpenCL-1a2b.so.1.0.0", (root / "/cl/lib/libOpenCL.so.1").read_bytes())


def record_commands(root: Root) -> list[dict[str, Any]]:
    records = []
    for command in RECORDED_COMMANDS:
        result = root.tool("--json", *command.split(), status=None)
        records.append({"command": command, "status": result.returncode, "json": result.json})
    return records


def options_by_command(root: Root) -> dict[str, list[tuple[str, str]]]:
    """Each command's options, with their values' names or choices, as its help gives them."""
    commands = re.findall(r"^  (\w+) ", root.tool("--help").stdout.split("Commands:")[1], re.M)
    return {name: re.findall(r"^  (-\S+)(?: (\S+))?", root.tool(name, "--help").stdout, re.M) for name in commands}


def kill_at_rename(root: Root, ordinal: int, *command: str) -> None:
    killed = root.run("strace", "-o", "/dev/null", "-e", "trace=rename", "-e", f"inject=rename:signal=KILL:when={ordinal}",
                      "clbootstrap", *command, status=None)
    assert killed.returncode == -signal.SIGKILL


def save_folders(root: Root, folder: Path, *paths: str) -> None:
    for path in paths:
        shutil.copytree(root / path, folder / path.lstrip("/"), symlinks=True,
                        ignore=shutil.ignore_patterns("lock", "logs", "reserve", "pyopencl.libs"))
    # A dangling link in the checkout would break whatever copies it.
    for link in [found for found in folder.rglob("*") if found.is_symlink()]:
        link.with_name(link.name + ".symlink").write_text(str(link.readlink()))
        link.unlink()


def freeze(release: Path) -> None:
    def machine() -> Root:
        root = machines.debian_pocl.root()
        root.add_tool()
        add_inputs(root, release)
        return root

    with machine() as root:
        (release / "options.json").write_text(json.dumps(options_by_command(root)).replace("]], ", "]],\n ") + "\n")
        (release / "tour.json").write_text("[\n" + ",\n".join(json.dumps(record) for record in record_commands(root)) + "\n]\n")
    with machine() as root:
        root.tool("install", "frozen@8", "--yes")
        root.tool("export", "frozen", "-o", BUNDLE)
        shutil.copy(root / BUNDLE, release)
        save_folders(root, release / "cached", CACHE)
        root.tool("install", "frozen@9", "--yes")
        save_folders(root, release / "installed", PREFIX, "/etc/OpenCL")
        # By the fourth rename the state is saved, the journal is written and our own vendors folder is switched.
        # The system's vendors folder is not switched yet.
        kill_at_rename(root, 4, "rollback", "--yes")
        assert (root / PREFIX / ".clbootstrap/journal.json").exists()
        save_folders(root, release / "half-done", f"{PREFIX}/.clbootstrap", f"{PREFIX}/vendors", "/etc/OpenCL")
        root.tool("install", "frozen@9", "--yes")
        add_environments(root)
        root.tool("link", "/srv/venv", "/cl")
        save_folders(root, release / "linked", f"{PREFIX}/.clbootstrap/links", "/cl/etc", SITE_PACKAGES)
    with machine() as root:
        built_runtimes.add_recipe(root)
        root.tool("install", "tiny", "--from", "conda-forge", "--yes")
        root.tool("export", "tiny", "-o", BUNDLE)
        shutil.copy(root / BUNDLE, release / "channel.tar.zst")


if __name__ == "__main__":
    freeze(RELEASED / sys.argv[1])
