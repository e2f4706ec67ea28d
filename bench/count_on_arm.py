"""Compares the instructions that kernels execute on our PoCL and on Debian's, in an emulated arm64 root.

It also says how many of each workload's parallel regions we vectorise there, and how many on x86-64 with AVX2.
"""

import argparse
import fnmatch
import re
import shutil
import statistics
import subprocess
from pathlib import Path

import machines
import time_programs
from machines import PREFIX, VENDORS
from roots import CHECKOUT, Root, host, layer
from run_workload import agree
from workloads import WORKLOADS

PACKAGES = ["python3-pyopencl", "python3-mako", "libclblast1"]
SMALL_KERNELS = sorted(file.stem for file in (CHECKOUT / "kernels/bench").glob("*.cl"))
NAMES = [*SMALL_KERNELS, *(name for name in WORKLOADS if name.startswith(("pyopencl-", "clblast-")))]
REMARKS = {"POCL_VECTORIZER_REMARKS": "1"}
COUNTING_QEMU = ["/srv/qemu/ld-linux-x86-64.so.2", "--library-path", "/srv/qemu", "/srv/qemu/qemu-aarch64", "-cpu", "neoverse-n1",
                 "-plugin", "/srv/qemu/count.so"]
# With this duration, a workload repeats a fixed number of times.
NO_SECONDS = "0"


@layer(machines.our_pocl)
def ours_with_programs(root: Root) -> None:
    root.apt_install(*PACKAGES)


def command_of(name: str, probe: str, result: str) -> list[str]:
    """The probe checks a small kernel's result itself."""
    if name in SMALL_KERNELS:
        return [probe, "time", "0", "0", name]
    return ["/usr/bin/python3", "/srv/run_workload.py", name, NO_SECONDS, result]


def vectorised(remarks: str) -> str:
    return f"{remarks.count(': work-items vectorised, ')} of {remarks.count(': work-items ')}"


def vectorised_on_x86(names: list[str]) -> dict[str, str]:
    with ours_with_programs.root() as root:
        time_programs.add_scripts(root.path)
        root.environment.update(REMARKS, POCL_KERNELLIB_NAME="avx2", OCL_ICD_VENDORS=f"{PREFIX}/vendors/")
        return {name: vectorised(root.run(*command_of(name, "clbootstrap-probe", "/tmp/result.npy"), env={"HOME": f"/tmp/{name}"}).stderr)
                for name in names}


class ArmRoot:
    """A root that tests/arm/in-root made, with our PoCL installed from the checkout at /src/clbootstrap."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / "root"

    def run(self, *argv: str) -> str:
        finished = subprocess.run([CHECKOUT / "tests/arm/in-root", self.folder, *argv], stdout=subprocess.PIPE,
                                  stderr=subprocess.STDOUT, text=True, check=False)
        assert finished.returncode == 0, finished.stdout
        return finished.stdout

    def prepare(self) -> None:
        self.run("apt-get", "install", "-qq", "--yes", "--no-install-recommends", "pocl-opencl-icd", *PACKAGES)
        time_programs.add_scripts(self.path)
        # Only a qemu that is linked dynamically takes plugins.
        (self.path / "srv/qemu").mkdir(exist_ok=True)
        for word in ["/usr/bin/qemu-aarch64", *host("ldd", "/usr/bin/qemu-aarch64", capture_output=True).stdout.split()]:
            if word.startswith("/"):
                shutil.copy(word, self.path / "srv/qemu")
        host("cc", "-O2", "-shared", "-fPIC", CHECKOUT / "bench/fixtures/count_instructions.c", "-o", self.path / "srv/qemu/count.so")

    def count(self, name: str, runtime: str, registration: str) -> tuple[int, str]:
        home = f"/tmp/count/{runtime}/{name}"
        shutil.rmtree(self.path / home[1:], ignore_errors=True)
        (self.path / home[1:]).mkdir(parents=True)
        settings = {**REMARKS, "OCL_ICD_VENDORS": registration, "HOME": home, "POCL_CACHE_DIR": f"{home}/pocl"}
        said = self.run(*(f"{key}={value}" for key, value in settings.items()), *COUNTING_QEMU,
                        *command_of(name, "/src/clbootstrap/build/clbootstrap-probe", f"{home}/result.npy"))
        # A child process prints a count too.
        return max(map(int, re.findall(r"instructions in kernels: (\d+)", said))), said

    def compare(self, name: str) -> tuple[int, int, str]:
        ours, remarks = self.count(name, "ours", f"{PREFIX}/vendors/")
        debians, _ = self.count(name, "debian", f"{VENDORS}/pocl.icd")
        results = [self.path / f"tmp/count/{runtime}/{name}/result.npy" for runtime in ["ours", "debian"]]
        assert name in SMALL_KERNELS or agree(name, *results), f"the two results of {name} differ"
        return ours, debians, vectorised(remarks)


def main() -> None:
    parser = argparse.ArgumentParser("bench/arm", description=__doc__)
    parser.add_argument("folder", type=Path, help="as given to tests/arm/in-root")
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="pattern", help="workloads, such as 'clblast-*'")
    options = parser.parse_args()
    names = [name for name in NAMES if any(fnmatch.fnmatch(name, pattern) for pattern in options.patterns)]
    if not names:
        parser.error(f"no workload matches; there are {', '.join(NAMES)}")

    on_x86 = vectorised_on_x86(names)
    root = ArmRoot(CHECKOUT / options.folder)
    root.prepare()
    print("| Workload | Regions vectorised: AVX2 | NEON | Millions of instructions: ours | Debian's | Ratio |\n" + "|---" * 6 + "|")
    ratios = []
    for name in names:
        ours, debians, on_arm = root.compare(name)
        ratios.append(ours / debians)
        print(f"| `{name}` | {on_x86[name]} | {on_arm} | {ours / 1e6:.1f} | {debians / 1e6:.1f} | {ratios[-1]:.2f} |", flush=True)
    print(f"Geometric mean: {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
