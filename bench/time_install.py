"""Times ours and its peers side by side, and prints a Markdown table of the ratios."""
# Each stack runs in a throwaway root, which ignores fsync, with the tool unoptimised, as ./bootstrap builds it. Ratios
# are of wall time. Rows use the builds of an earlier run, unless the recipe or the tool's source has changed.
#
# native        `install pocl --cpu native`, once, with the source and the build packages present, and with packing,
#               unpacking and both proofs. Against stacks.build_by_hand: PoCL 7.1 and the SPIR-V translator,
#               with GCC and the same LLVM
# portable      The same with three variants of the kernel library, against upstream's eight
# bundle        The portable build into a minimal root, with the loader's package and both proofs, against
#               `apt-get install pocl-opencl-icd`. Both have their packages downloaded. Median of 3
# disk          What each adds to that root; apt without its recommended packages
# idle          Median of 11, with entering the root
# memory        The tool's highest resident size while it builds, exports and imports a bundle
# kernels       The geometric mean of `bench`, each kernel the best of 5 runs. The compiler was tuned on these
# pinned        The same, best of 12, on the portable builds by the two tool chains
# awkward       fixtures/awkward.cl, written to find losses, each kernel the best of 96 launches
# first-kernel  tests/fixtures/user_program.c. Median of 7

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
from pathlib import Path

import kernel_runner
import machines
import shipped
import stacks
import tiny
from machines import CACHE, PREFIX
from roots import CHECKOUT, finish, layer
from shipped import disk_use
from stacks import cost_of

RUN_PACKAGES = ["ocl-icd-libopencl1"]
PACKAGED_POCLS = {"Debian 12's PoCL": machines.debian_pocl, "Debian 13's PoCL": stacks.trixie_pocl,
                  "conda-forge's PoCL": stacks.conda_pocl}


def verdict(value, target, unit=""):
    return ["", ""] if target is None else [f"{target}{unit}", "met" if value <= target else "**missed**"]


def duration(seconds):
    number, unit = (seconds, "s") if seconds >= 1 else (seconds * 1000, "ms")
    return f"{number:.0f} {unit}" if number >= 100 else f"{number:.3g} {unit}"


def shown(cost):
    wall, *cpu = cost
    return duration(wall) + "".join(f" ({duration(seconds)} CPU)" for seconds in cpu)


def compared(what, ours, peer, theirs, target=None):
    """A line of the table. Each cost is wall seconds, and perhaps CPU seconds."""
    ratio = ours[0] / theirs[0]
    return [what, shown(ours), f"{peer}: {shown(theirs)}", f"{ratio:.2f}", *verdict(ratio, target)]


def medians(rounds, *measures):
    """They take turns, so that a change in the machine's load falls on all alike."""
    costs = [[measure() for measure in measures] for _ in range(rounds)]
    return [[statistics.median(clock) for clock in zip(*of_one)] for of_one in zip(*costs)]


@contextlib.contextmanager
def machine(stack):
    with stack.root() as root:
        root.add_tool()
        shipped.add_user_program(root)
        yield root


def native_build():
    yield compared("Cold install, `--cpu native`", stacks.cost_of_building(stacks.native),
                   "By hand", stacks.cost_of_building(stacks.by_hand), 0.3)
    yield compared("The same with `--toolchain pinned`, downloads aside", stacks.cost_of_building(stacks.pinned_native),
                   "By hand", stacks.cost_of_building(stacks.by_hand), 0.3)


def portable_build():
    yield compared("Cold install, `--cpu portable`", stacks.cost_of_building(stacks.portable),
                   "By hand, `distro`", stacks.cost_of_building(stacks.by_hand_distro), 0.45)
    yield compared("The same with `--toolchain pinned`, downloads aside", stacks.cost_of_building(stacks.pinned),
                   "By hand, `distro`", stacks.cost_of_building(stacks.by_hand_distro), 0.3)


@layer(machines.bare)
def packages_downloaded(root):
    root.run("apt-get", "install", "--download-only", "--yes", "pocl-opencl-icd", *RUN_PACKAGES)


def bundle():
    built, packed = stacks.portable.folders()[0] / CACHE.lstrip("/"), stacks.bundle_of(stacks.portable)

    def install(*argv, prepare=lambda root: None):
        with machine(packages_downloaded) as root:
            prepare(root)
            return cost_of(lambda: root.run(*argv, "--yes"))

    def with_cache(root):
        shutil.copytree(built, root / CACHE)
        assert "from the cache" in root.tool("install", "pocl", "--dry-run").text, "it would be built again"

    def with_cache_and_packages(root):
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


def disk():
    def added(install):
        with machine(machines.bare) as root:
            before = disk_use(root)
            install(root)
            return disk_use(root) - before

    def import_from(stack, root):
        shutil.copy(stacks.bundle_of(stack), root / shipped.BUNDLE)
        root.tool("import", shipped.BUNDLE, "--yes")

    theirs = added(lambda root: root.apt_install("pocl-opencl-icd"))
    for name, stack in [("the host's", stacks.portable), ("the pinned", stacks.pinned)]:
        ours = added(functools.partial(import_from, stack))
        yield [f"Disk added, built by {name} tool chain", f"{ours:.1f} MiB", f"Debian 12's PoCL: {theirs:.0f} MiB",
               f"{ours / theirs:.3f}", *verdict(ours / theirs, 0.15)]


def idle():
    with machine(stacks.portable) as root:
        root.tool("install", "pocl", "--yes", "--offline")
        for what, argv, target in [("`status`", ["status"], 50), ("`install` with nothing to do", ["install", "pocl"], 200)]:
            (cost,) = medians(11, lambda: cost_of(lambda: root.tool(*argv)))
            yield [what, shown(cost), "", "", *verdict(cost[0] * 1000, target, " ms")]


def peak_megabytes(root, *argv):
    """Of the tool alone, which rusage would merge with its children. The kernel keeps the peak, so polling finds it."""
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


def memory():
    """The stand-in runtime, with copies of the real PoCL's tree in its bundle."""
    (tree,) = (stacks.portable.folders()[0] / PREFIX.lstrip("/")).glob("store/pocl-*")
    size = sum(file.stat().st_size for file in tree.rglob("*") if file.is_file())
    for copies in [1, 10]:
        with machine(machines.builder) as root:
            shutil.copytree(tree, root / "/srv/ballast")
            root.write("/srv/ballast.cmake", "".join(
                f"install(DIRECTORY /srv/ballast/ DESTINATION share/{copy})\n" for copy in range(copies)))
            tiny.add_recipe(root, more='[[rule]]\nswitches = { CMAKE_PROJECT_INCLUDE = "/srv/ballast.cmake" }')
            peaks = [peak_megabytes(root, "install", "tiny", "--yes"),
                     peak_megabytes(root, "export", "tiny", "-o", shipped.BUNDLE)]
            root.tool("uninstall", "tiny", "--purge", "--yes")
            peaks.append(peak_megabytes(root, "import", shipped.BUNDLE, "--yes"))
        yield [f"Peak memory, bundle of {copies * size / 1e6:.0f} MB unpacked", f"{max(peaks):.0f} MB", "", "",
               *verdict(max(peaks), 64, " MB")]


def kernel_seconds(root):
    (device,) = root.tool("bench", "--json").json["devices"]
    return {kernel["name"]: kernel["kernel_ms"] / 1000 for kernel in device["kernels"]}


def least_of(rounds):
    """Each round has the time of each kernel on each runtime."""
    return {name: {kernel: min(times[name][kernel] for times in rounds) for kernel in first} for name, first in rounds[0].items()}


def kernels():
    runtimes = {"Native": stacks.native, "Portable": stacks.portable, "Held to AVX2": stacks.portable,
                "By hand": stacks.by_hand, **PACKAGED_POCLS, "Intel's runtime": stacks.conda_intel}
    with contextlib.ExitStack() as stack:
        roots = {name: stack.enter_context(machine(runtime)) for name, runtime in runtimes.items()}
        roots["Held to AVX2"].environment["POCL_KERNELLIB_NAME"] = "avx2"
        rounds = [{name: kernel_seconds(root) for name, root in roots.items()} for _ in range(5)]
    least = least_of(rounds)
    means = {name: [statistics.geometric_mean(times.values())] for name, times in least.items()}

    def against_by_hand(what, name):
        yield compared(what, means[name], "By hand", means["By hand"], 0.65)
        worst = max(least[name], key=lambda kernel: least[name][kernel] / least["By hand"][kernel])
        yield compared(f"Its worst kernel, `{worst}`", [least[name][worst]], "By hand", [least["By hand"][worst]], 1.25)

    what = "Kernel time, native"
    yield from against_by_hand(what, "Native")
    fastest = min(PACKAGED_POCLS, key=means.get)
    yield compared(what, means["Native"], f"{fastest}, the fastest packaged", means[fastest], 0.9)
    yield compared(what, means["Native"], "Intel's runtime", means["Intel's runtime"])
    yield compared("Kernel time, portable", means["Portable"], "Native", means["Native"], 1.1)
    yield from against_by_hand("Kernel time, portable, held to AVX2", "Held to AVX2")

    DETAILS.extend(heading(["Kernel, ms", *runtimes]))
    for kernel in least["Native"]:
        DETAILS.append([f"`{kernel}`", *(f"{times[kernel] * 1000:.2f}" for times in least.values())])
    DETAILS.append(["Geometric mean", *(f"{mean * 1000:.2f}" for (mean,) in means.values())])


def pinned_kernels():
    with machine(stacks.portable) as host, machine(stacks.pinned) as pinned:
        least = least_of([{"host": kernel_seconds(host), "pinned": kernel_seconds(pinned)} for _ in range(12)])
    yield compared("Kernel time, pinned", [statistics.geometric_mean(least["pinned"].values())],
                   "The host's tool chain", [statistics.geometric_mean(least["host"].values())], 1.05)


def awkward_kernels():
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


def first_kernel():
    def from_start(root):
        shutil.rmtree(root / "/root/.cache", ignore_errors=True)
        return cost_of(lambda: root.run("user_program"))

    with machine(stacks.portable) as ours, machine(machines.debian_pocl) as twelve, machine(stacks.trixie_pocl) as thirteen:
        costs = medians(7, *(functools.partial(from_start, root) for root in [ours, twelve, thirteen]))
    for release, cost in zip([12, 13], costs[1:]):
        yield compared("Start to first result, empty kernel cache", costs[0], f"Debian {release}'s PoCL", cost, 1.0)


# The portable build comes last because its peer takes as long as all the rest.
ROWS = {"native": native_build, "bundle": bundle, "disk": disk, "idle": idle, "memory": memory, "kernels": kernels,
        "pinned": pinned_kernels, "awkward": awkward_kernels, "first-kernel": first_kernel, "portable": portable_build}
DETAILS = []


def heading(titles):
    return [titles, ["---"] * len(titles)]


def markdown(lines):
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def main():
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
        def emit(text):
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
