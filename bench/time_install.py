"""Times our installs and kernels beside those of other OpenCL stacks, and prints a Markdown table of the ratios."""
# Each stack runs in a throwaway root, which ignores fsync. The tool is unoptimised, as ./bootstrap builds it. Ratios are
# of wall time. The rows reuse the builds of an earlier run, unless the recipe or the tool's source has changed.
#
# native        One run of `install pocl --cpu native`, with the source and the build packages already there. The time
#               includes packing, unpacking and both proofs. The peer is stacks.build_by_hand, which builds PoCL 7.1
#               and the SPIR-V translator with GCC and the same LLVM.
# portable      The same for a portable build. Ours has three variants of the kernel library, and upstream's has eight.
# bundle        Installs the portable build in a minimal root, with the loader's package and both proofs. The peer is
#               `apt-get install pocl-opencl-icd`. Both have their packages downloaded already. Median of 3.
# disk          The space that each adds to that root. apt leaves out its recommended packages.
# idle          Commands that have nothing to do. The time includes entering the root. Median of 11.
# memory        The tool's highest resident size while it builds, exports and imports a bundle.
# kernels       The geometric mean of `clbootstrap bench`, with the best of 5 runs for each kernel. The compiler was
#               tuned on these kernels.
# pinned        The same on the portable builds of the two tool chains, with the best of 12 runs.
# awkward       fixtures/awkward.cl, which was written to find slowdowns, with the best of 96 launches for each kernel.
# first-kernel  Runs tests/fixtures/user_program.c with an empty kernel cache. Median of 7.

import argparse
import contextlib
import functools
import random
import re
import shutil
import statistics
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import kernel_runner
import machines
import shipped
import stacks
import tiny
from machines import CACHE, PREFIX
from roots import CHECKOUT, Layer, Root, finish, layer
from shipped import disk_use
from stacks import cost_of

RUN_PACKAGES = ["ocl-icd-libopencl1"]
PACKAGED_POCLS = {"Debian 12's PoCL": machines.debian_pocl, "Debian 13's PoCL": stacks.trixie_pocl,
                  "conda-forge's PoCL": stacks.conda_pocl}

# The cells of one line of the table.
Row = list[str]
# Wall seconds, and perhaps CPU seconds after them.
Cost = list[float]
# Seconds, by runtime and then by kernel.
Times = dict[str, dict[str, float]]


def verdict(value: float, target: float | None, unit: str = "") -> Row:
    return ["", ""] if target is None else [f"{target}{unit}", "met" if value <= target else "**missed**"]


def duration(seconds: float) -> str:
    number, unit = (seconds, "s") if seconds >= 1 else (seconds * 1000, "ms")
    return f"{number:.0f} {unit}" if number >= 100 else f"{number:.3g} {unit}"


def shown(cost: Cost) -> str:
    wall, *cpu = cost
    return duration(wall) + "".join(f" ({duration(seconds)} CPU)" for seconds in cpu)


def compared(what: str, ours: Cost, peer: str, theirs: Cost, target: float | None = None) -> Row:
    ratio = ours[0] / theirs[0]
    return [what, shown(ours), f"{peer}: {shown(theirs)}", f"{ratio:.2f}", *verdict(ratio, target)]


def medians(rounds: int, *measures: Callable[[], Cost]) -> list[Cost]:
    """The median cost of each measure. They take turns, so that a change in the machine's load affects all of them alike."""
    costs = [[measure() for measure in measures] for _ in range(rounds)]
    return [[statistics.median(clock) for clock in zip(*of_one)] for of_one in zip(*costs)]


@contextlib.contextmanager
def machine(stack: Layer) -> Iterator[Root]:
    with stack.root() as root:
        root.add_tool()
        shipped.add_user_program(root)
        yield root


def native_build() -> Iterator[Row]:
    yield compared("Cold install, `--cpu native`", stacks.cost_of_building(stacks.native),
                   "By hand", stacks.cost_of_building(stacks.by_hand), 0.3)
    yield compared("The same with `--toolchain pinned`, downloads aside", stacks.cost_of_building(stacks.pinned_native),
                   "By hand", stacks.cost_of_building(stacks.by_hand), 0.3)


def portable_build() -> Iterator[Row]:
    yield compared("Cold install, `--cpu portable`", stacks.cost_of_building(stacks.portable),
                   "By hand, `distro`", stacks.cost_of_building(stacks.by_hand_distro), 0.45)
    yield compared("The same with `--toolchain pinned`, downloads aside", stacks.cost_of_building(stacks.pinned),
                   "By hand, `distro`", stacks.cost_of_building(stacks.by_hand_distro), 0.3)


@layer(machines.bare)
def packages_downloaded(root: Root) -> None:
    root.run("apt-get", "install", "--download-only", "--yes", "pocl-opencl-icd", *RUN_PACKAGES)


def bundle() -> Iterator[Row]:
    built, packed = stacks.portable.folders()[0] / CACHE.lstrip("/"), stacks.bundle_of(stacks.portable)

    def install(*argv: str, prepare: Callable[[Root], object] = lambda root: None) -> Cost:
        with machine(packages_downloaded) as root:
            prepare(root)
            return cost_of(lambda: root.run(*argv, "--yes"))

    def with_cache(root: Root) -> None:
        shutil.copytree(built, root / CACHE)
        assert "from the cache" in root.tool("install", "pocl", "--dry-run").text, "it would be built again"

    def with_cache_and_packages(root: Root) -> None:
        with_cache(root)
        root.apt_install(*RUN_PACKAGES)

    apt, cached, imported, alone = medians(
        3, lambda: install("apt-get", "install", "pocl-opencl-icd"),
        lambda: install("clbootstrap", "install", "pocl", prepare=with_cache),
        lambda: install("clbootstrap", "import", shipped.BUNDLE, prepare=lambda root: shutil.copy(packed, root / shipped.BUNDLE)),
        lambda: install("clbootstrap", "install", "pocl", prepare=with_cache_and_packages))
    yield compared("Install from the cache", cached, "apt", apt, 0.15)
    yield compared("`import` of a bundle", imported, "apt", apt, 0.15)
    yield compared("From the cache, run-time packages present", alone, "apt", apt)


def disk() -> Iterator[Row]:
    def added(install: Callable[[Root], None]) -> float:
        with machine(machines.bare) as root:
            before = disk_use(root)
            install(root)
            return disk_use(root) - before

    def import_from(stack: Layer, root: Root) -> None:
        shutil.copy(stacks.bundle_of(stack), root / shipped.BUNDLE)
        root.tool("import", shipped.BUNDLE, "--yes")

    theirs = added(lambda root: root.apt_install("pocl-opencl-icd"))
    for name, stack in [("the host's", stacks.portable), ("the pinned", stacks.pinned)]:
        ours = added(functools.partial(import_from, stack))
        yield [f"Disk added, built by {name} tool chain", f"{ours:.1f} MiB", f"Debian 12's PoCL: {theirs:.0f} MiB",
               f"{ours / theirs:.3f}", *verdict(ours / theirs, 0.15)]


def idle() -> Iterator[Row]:
    with machine(stacks.portable) as root:
        root.tool("install", "pocl", "--yes", "--offline")
        for what, argv, target in [("`status`", ["status"], 50), ("`install` with nothing to do", ["install", "pocl"], 200)]:
            (cost,) = medians(11, lambda: cost_of(lambda: root.tool(*argv)))
            yield [what, shown(cost), "", "", *verdict(cost[0] * 1000, target, " ms")]


def peak_megabytes(root: Root, *argv: str) -> float:
    """The peak memory of the tool alone; rusage would include its children. Linux keeps the peak, so polling cannot miss it."""
    child = root.start("clbootstrap", *argv)
    kibibytes = 0
    while child.poll() is None:
        status = Path(f"/proc/{child.pid}/status").read_text()
        if found := re.search(r"^Name:\tclbootstrap$.*^VmHWM:\s+(\d+)", status, re.M | re.S):
            kibibytes = int(found[1])
        time.sleep(0.002)
    finish(child)
    assert kibibytes > 0
    return kibibytes * 1024 / 1e6


def memory() -> Iterator[Row]:
    """Uses the tiny runtime, with copies of the real PoCL's files added to its bundle."""
    (tree,) = (stacks.portable.folders()[0] / PREFIX.lstrip("/")).glob("store/pocl-*")
    size = sum(file.stat().st_size for file in tree.rglob("*") if file.is_file())
    for copies in [1, 10]:
        with machine(machines.builder) as root:
            shutil.copytree(tree, root / "/srv/padding")
            root.write("/srv/padding.cmake", "".join(
                f"install(DIRECTORY /srv/padding/ DESTINATION share/{copy})\n" for copy in range(copies)))
            tiny.add_recipe(root, more='[[rule]]\nswitches = { CMAKE_PROJECT_INCLUDE = "/srv/padding.cmake" }')
            peaks = [peak_megabytes(root, "install", "tiny", "--yes"),
                     peak_megabytes(root, "export", "tiny", "-o", shipped.BUNDLE)]
            root.tool("uninstall", "tiny", "--purge", "--yes")
            peaks.append(peak_megabytes(root, "import", shipped.BUNDLE, "--yes"))
        yield [f"Peak memory, bundle of {copies * size / 1e6:.0f} MB unpacked", f"{max(peaks):.0f} MB", "", "",
               *verdict(max(peaks), 64, " MB")]


def kernel_seconds(root: Root) -> dict[str, float]:
    (device,) = root.tool("bench", "--json").json["devices"]
    return {kernel["name"]: kernel["kernel_ms"] / 1000 for kernel in device["kernels"]}


def least_of(rounds: list[Times]) -> Times:
    """The least time of each kernel on each runtime, over all rounds."""
    return {name: {kernel: min(times[name][kernel] for times in rounds) for kernel in first} for name, first in rounds[0].items()}


def kernels() -> Iterator[Row]:
    runtimes = {"Native": stacks.native, "Portable": stacks.portable, "Held to AVX2": stacks.portable,
                "By hand": stacks.by_hand, **PACKAGED_POCLS, "Intel's runtime": stacks.conda_intel}
    with contextlib.ExitStack() as stack:
        roots = {name: stack.enter_context(machine(runtime)) for name, runtime in runtimes.items()}
        roots["Held to AVX2"].environment["POCL_KERNELLIB_NAME"] = "avx2"
        rounds = [{name: kernel_seconds(root) for name, root in roots.items()} for _ in range(5)]
    least = least_of(rounds)
    means = {name: [statistics.geometric_mean(times.values())] for name, times in least.items()}

    def against_by_hand(what: str, name: str) -> Iterator[Row]:
        yield compared(what, means[name], "By hand", means["By hand"], 0.65)
        worst = max(least[name], key=lambda kernel: least[name][kernel] / least["By hand"][kernel])
        yield compared(f"Its worst kernel, `{worst}`", [least[name][worst]], "By hand", [least["By hand"][worst]], 1.25)

    what = "Kernel time, native"
    yield from against_by_hand(what, "Native")
    fastest = min(PACKAGED_POCLS, key=lambda name: means[name])
    yield compared(what, means["Native"], f"{fastest}, the fastest packaged", means[fastest], 0.9)
    yield compared(what, means["Native"], "Intel's runtime", means["Intel's runtime"])
    yield compared("Kernel time, portable", means["Portable"], "Native", means["Native"], 1.1)
    yield from against_by_hand("Kernel time, portable, held to AVX2", "Held to AVX2")

    DETAILS.extend(heading(["Kernel, ms", *runtimes]))
    for kernel in least["Native"]:
        DETAILS.append([f"`{kernel}`", *(f"{times[kernel] * 1000:.2f}" for times in least.values())])
    DETAILS.append(["Geometric mean", *(f"{mean * 1000:.2f}" for (mean,) in means.values())])


def pinned_kernels() -> Iterator[Row]:
    with machine(stacks.portable) as host, machine(stacks.pinned) as pinned:
        least = least_of([{"host": kernel_seconds(host), "pinned": kernel_seconds(pinned)} for _ in range(12)])
    yield compared("Kernel time, pinned", [statistics.geometric_mean(least["pinned"].values())],
                   "The host's tool chain", [statistics.geometric_mean(least["host"].values())], 1.05)


def awkward_kernels() -> Iterator[Row]:
    source = (CHECKOUT / "bench/fixtures/awkward.cl").read_text()
    numbers = random.Random(1)
    a, b = ([numbers.uniform(0.5, 1.5) for _ in range(2**20)] for _ in range(2))
    with machine(stacks.by_hand) as by_hand, machine(stacks.native) as native, machine(stacks.portable) as portable:
        runs = {"by hand": (by_hand, None), "native": (native, None), "portable, held to AVX2": (portable, "avx2")}
        rounds = [{name: kernel_runner.run(root, source, a, b, rounds=12, variant=variant)
                   for name, (root, variant) in runs.items()} for _ in range(8)]
    least = least_of(rounds)
    theirs = least.pop("by hand")
    for name, ours in least.items():
        yield compared(f"{len(ours)} awkward kernels, {name}", [statistics.geometric_mean(ours.values())],
                       "By hand", [statistics.geometric_mean(theirs.values())])
        worst_first = sorted(ours, key=lambda kernel: theirs[kernel] / ours[kernel])
        for kernel in worst_first[:1] + [kernel for kernel in worst_first[1:] if ours[kernel] > 1.25 * theirs[kernel]]:
            yield compared(f"Among them, `{kernel}`", [ours[kernel]], "By hand", [theirs[kernel]], 1.25)


def first_kernel() -> Iterator[Row]:
    def from_start(root: Root) -> Cost:
        shutil.rmtree(root / "/root/.cache", ignore_errors=True)
        return cost_of(lambda: root.run("user_program"))

    with machine(stacks.portable) as ours, machine(machines.debian_pocl) as twelve, machine(stacks.trixie_pocl) as thirteen:
        costs = medians(7, *(functools.partial(from_start, root) for root in [ours, twelve, thirteen]))
    for release, cost in zip([12, 13], costs[1:]):
        yield compared("Start to first result, empty kernel cache", costs[0], f"Debian {release}'s PoCL", cost, 1.0)


# The portable build comes last, because the build by hand that it is compared with takes as long as all the other rows.
ROWS = {"native": native_build, "bundle": bundle, "disk": disk, "idle": idle, "memory": memory, "kernels": kernels,
        "pinned": pinned_kernels, "awkward": awkward_kernels, "first-kernel": first_kernel, "portable": portable_build}
# A second table, of each kernel's times, which kernels() fills.
DETAILS: list[Row] = []


def heading(titles: Row) -> list[Row]:
    return [titles, ["---"] * len(titles)]


def markdown(lines: Iterable[Row]) -> str:
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def main() -> None:
    parser = argparse.ArgumentParser("bench/install", description=__doc__)
    parser.add_argument("--row", action="append", choices=ROWS, help="run only this one; may be repeated")
    parser.add_argument("--output", type=Path, default=CHECKOUT / "build/benchmark.md", help="gets each line as it comes")
    options = parser.parse_args()
    rows = [name for name in ROWS if name in (options.row or ROWS)]
    for name, timed in [("native", [stacks.native, stacks.pinned_native, stacks.by_hand]),
                        ("portable", [stacks.portable, stacks.pinned, stacks.by_hand_distro])]:
        if name in rows:
            stacks.forget(*timed)

    failed = []
    with (CHECKOUT / options.output).open("w", buffering=1) as output:
        def emit(text: str) -> None:
            output.write(text)
            print(text, end="", flush=True)

        emit(markdown(heading(["What", "Ours", "Against", "Ratio", "At most", "Target"])))
        for name in rows:
            try:
                for line in ROWS[name]():
                    emit(markdown([line]))
            except Exception:
                traceback.print_exc()
                failed.append(name)
        if DETAILS:
            emit("\n" + markdown(DETAILS))
    if failed:
        sys.exit(f"These rows could not be measured: {', '.join(failed)}")


if __name__ == "__main__":
    main()
