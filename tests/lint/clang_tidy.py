"""Runs clang-tidy on all that a build compiles, on the C programs of tests/ and bench/, and on the starter projects.

    clang_tidy.py BUILD_FOLDER [PART_OF_A_PATH...]
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


def compilations(build: Path) -> list[tuple[str, list[str]]]:
    """Each file with its flags, less GCC's precompiled header, which Clang cannot read."""
    found = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        flags = [word for word in shlex.split(entry["command"]) if word.startswith(("-D", "-I", "-std="))]
        if "cmake_pch" not in entry["file"]:
            found.append((entry["file"], flags))
    for file in sorted(CHECKOUT.glob("templates/*/main.*")):
        macros = re.findall(r"\bCL_[\w=]+", (file.parent / "CMakeLists.txt").read_text())
        found.append((str(file), [f"-D{macro}" for macro in macros] + ["-std=c++17"] * (file.suffix == ".cpp")))
    return found + [(str(file), []) for folder in ["tests", "bench"] for file in sorted((CHECKOUT / folder).rglob("*.c"))]


def merge_layers(jobs: list[tuple[str, list[str]]], build: Path) -> list[tuple[str, list[str]]]:
    """Joins the layers of src/ into two files. Nearly all the time goes into the libraries' headers, which are then read only twice."""
    layers = sorted(job for job in jobs if "_layer.dir/Unity/" in job[0])
    merged = []
    for number, half in enumerate([layers[:len(layers) // 3], layers[len(layers) // 3:]]):
        file = build.resolve() / f"layers_for_tidy_{number}.cpp"
        file.write_text("".join(f'#include "{name}"\n' for name, _ in half))
        merged.append((str(file), sorted({flag for _, flags in half for flag in flags})))
    return merged + [job for job in jobs if job not in layers]


def passes(file: str, flags: list[str]) -> bool:
    # A driver's functions have the parameters that OpenCL gives them, used or not.
    relaxed = ["--checks=-misc-unused-parameters"] if file.endswith(".c") else []
    result = subprocess.run(["clang-tidy", "--quiet", f"--config-file={CHECKOUT}/.clang-tidy", *relaxed, file, "--", *flags],
                            capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


if __name__ == "__main__":
    build_folder, wanted = Path(sys.argv[1]), sys.argv[2:]
    jobs = compilations(build_folder)
    jobs = [job for job in jobs if any(part in job[0] for part in wanted)] if wanted else merge_layers(jobs, build_folder)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda job: passes(*job), jobs))
    sys.exit(0 if results and all(results) else 1)
