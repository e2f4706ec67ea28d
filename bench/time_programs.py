"""Runs compare_runtimes.py in a root that has Debian's programs, our PoCL and its peers. Other arguments are passed on to it."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import channel
import machines
import shipped
import stacks
from machines import PREFIX, VENDORS
from roots import CHECKOUT, FIXTURES, WORK, Root, digest_of, host, layer

BENCH = CHECKOUT / "bench"
WORKLOADS = BENCH / "workloads"
SCRIPTS = [BENCH / name for name in ["compare_runtimes.py", "run_workload.py", "time_maths.py"]]
LATENCY_SOURCES = [BENCH / "fixtures/launch_latency.c", FIXTURES / "first_device.h"]
# Each peer's folder. Intel's comes first and gives the reference results, because it shares no code with ours.
PEERS = {"intel": "/opt/conda-intel", "conda": "/opt/conda-pocl", "debian": ""}


@layer(machines.bare)
def real_programs(root: Root) -> None:
    root.apt_install("pocl-opencl-icd", "python3-pyopencl", "python3-mako", "libclblast1", "python3-opencv", "ffmpeg", "clpeak",
                     "hashcat")


@layer(real_programs)
def programs_and_peers(root: Root) -> None:
    for folder, package in [("/opt/conda-pocl", "pocl-cpu=7.1"), ("/opt/conda-intel", "intel-opencl-rt")]:
        channel.create_environment(root / folder, package, inside=folder)


@layer(programs_and_peers)
def with_libraries(root: Root) -> None:
    root.apt_install("python3-sasmodels", "python3-pyfai", "python3-silx", "python3-gpyfft", "python3-simtk", "libopenmm-plugins",
                     "python3-pygpu", "python3-funcsigs", "g++", "libboost-dev", "libviennacl-dev", "ocl-icd-opencl-dev")
    channel.create_environment(root / "/opt/reikna", "--no-deps", "reikna=0.9", inside="/opt/reikna")


@layer(with_libraries, sorted(WORKLOADS.glob("*.cpp")))
def all_programs(root: Root) -> None:
    for source in WORKLOADS.glob("*.cpp"):
        shutil.copy(source, root / "/opt")
        root.run("g++", "-O1", "-shared", "-fPIC", f"/opt/{source.name}", "-o", f"/opt/{source.stem}.so", "-lOpenCL")


@layer(machines.builder, LATENCY_SOURCES)
def compiled_launch_latency(root: Root) -> None:
    for file in LATENCY_SOURCES:
        root.write(f"/tmp/{file.relative_to(CHECKOUT)}", file.read_bytes())
    root.run("cc", "/tmp/bench/fixtures/launch_latency.c", "-o", "/usr/local/bin/launch_latency", "-lOpenCL")


def add_scripts(top: Path) -> None:
    shutil.copytree(WORKLOADS, top / "srv/workloads", dirs_exist_ok=True)
    for script in SCRIPTS:
        shutil.copy(script, top / "srv")


def bind_mount(root: Root, folder: Path) -> Path:
    """Makes a folder of the host appear at the same path inside the root."""
    for place in [folder, root / folder]:
        place.mkdir(parents=True, exist_ok=True)
    host("mount", "--bind", folder, root / folder)
    return folder


def files_of_peer(root: Root, prefix: str) -> str:
    """The peer's .icd file and the libraries to preload for it, in the form that --runtime takes."""
    (registration,) = [file for file in (root / f"{prefix}{VENDORS}").glob("*.icd") if not file.is_symlink()]
    # conda-forge's runtimes cannot load once a program has loaded Debian's older copies of these.
    newer = [f"{prefix}/lib/{name}" for name in ["libstdc++.so.6", "libtbb.so.12"] if prefix]
    return ":".join([f"{prefix}{VENDORS}/{registration.name}", *(file for file in newer if (root / file).exists())])


def compare(root: Root, libraries: dict[str, Path], homes: Path, variables: dict[str, str], arguments: list[str]) -> int:
    add_scripts(root.path)
    shipped.add_user_program(root)
    shutil.copy(compiled_launch_latency.folders()[0] / "usr/local/bin/launch_latency", root / "/usr/local/bin")
    runtimes = {peer: files_of_peer(root, prefix) for peer, prefix in PEERS.items()}
    for name, library in libraries.items():
        bind_mount(root, library.parents[1])
        runtimes[name] = f"/srv/{name}.icd"
        root.write(runtimes[name], str(library))
    references = WORK / "references" / f"{all_programs.key()}-{digest_of(WORKLOADS)[:10]}"
    return root.start("python3", "/srv/compare_runtimes.py", *(f"--runtime={name}={files}" for name, files in runtimes.items()),
                      "--homes", bind_mount(root, homes), "--references", bind_mount(root, references), "--output", "/srv/report.json",
                      *arguments, env=variables, stdout=None, stderr=None).wait()


def main() -> None:
    parser = argparse.ArgumentParser("bench/programs", description=__doc__, allow_abbrev=False)
    parser.add_argument("--library", type=Path,
                        help="lib/libpocl-ID.so of an installed tree; default: build one with the pinned tool chain")
    parser.add_argument("--earlier", type=Path, help="the same of an earlier build of ours, as a further peer")
    parser.add_argument("--env", action="append", default=[], metavar="NAME=VALUE", help="for every runtime; may be repeated")
    parser.add_argument("--homes", type=Path, help="keep each run's home, with its kernel cache, in this folder")
    parser.add_argument("--output", type=Path, default=Path("build/real-programs.json"))
    options, arguments = parser.parse_known_args()
    library = options.library or next((stacks.pinned.folders()[0] / PREFIX.lstrip("/")).glob("store/pocl-*/lib/libpocl-*.so"))
    libraries = {name: (CHECKOUT / file).resolve() for name, file in {"earlier": options.earlier, "ours": library}.items() if file}
    for file in libraries.values():
        if not file.is_file():
            parser.error(f"{file} is not a file")

    output = CHECKOUT / options.output
    with tempfile.TemporaryDirectory() as scratch, all_programs.root() as root:
        status = compare(root, libraries, CHECKOUT / (options.homes or scratch), dict(pair.split("=", 1) for pair in options.env),
                         arguments)
        if (root / "/srv/report.json").exists():
            output.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / "/srv/report.json", output)
    sys.exit(status)


if __name__ == "__main__":
    main()
