"""Times `install pocl@7.1 --from conda-forge` against `micromamba create`, both from the same downloaded packages.

Ours is timed from its start until it begins the proof. The two take turns, each in a fresh root, and each figure is
the median of five runs.
"""

import statistics
import time
import tomllib
from collections.abc import Callable

import built_runtimes
from built_runtimes import DOWNLOADS
from roots import CHECKOUT, Root, finish

ROUNDS = 5
PINS = tomllib.loads((CHECKOUT / "recipes/channel/pocl-7.1.toml").read_text())["packages"]["x86_64"]
FILES = [f"{pin['name']}-{pin['version']}-{pin['build']}{pin['ending']}" for pin in PINS]


def time_ours(root: Root) -> tuple[float, ...]:
    """The seconds until the proof begins, and the seconds until the end."""
    root.add_tool()
    start = time.monotonic()
    child = root.start("clbootstrap", "install", "pocl@7.1", "--from", "conda-forge", "--offline", "--yes")
    assert child.stderr
    output = [(line, time.monotonic() - start) for line in child.stderr]
    finish(child)
    return next(seconds for line, seconds in output if "Running a kernel" in line), time.monotonic() - start


def time_micromamba(root: Root) -> tuple[float, ...]:
    root.write("/srv/explicit.txt", "@EXPLICIT\n" + "".join(f"file://{DOWNLOADS}/{file}\n" for file in FILES))
    start = time.monotonic()
    root.run("micromamba", "create", "--quiet", "--yes", "--root-prefix", "/srv/mamba", "--prefix", "/srv/made",
             "--file", "/srv/explicit.txt")
    return (time.monotonic() - start,)


def in_a_fresh_root(measure: Callable[[Root], tuple[float, ...]]) -> tuple[float, ...]:
    with built_runtimes.real_packages.root() as root:
        return measure(root)


def main() -> None:
    rounds = [(*in_a_fresh_root(time_ours), *in_a_fresh_root(time_micromamba)) for _ in range(ROUNDS)]
    unproven, whole, theirs = (statistics.median(times) for times in zip(*rounds))
    print(f"clbootstrap install: {unproven:.2f} s, and {whole:.2f} s with the proof")
    print(f"micromamba create:   {theirs:.2f} s")
    print(f"Ratio, the proof aside: {unproven / theirs:.2f} (target: at most 1.5)")


if __name__ == "__main__":
    main()
