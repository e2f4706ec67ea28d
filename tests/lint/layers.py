"""Checks the layers of src/, which docs/contributing/architecture.md explains."""

import re
import sys
from pathlib import Path

# A folder includes only folders on the lines above its own.
LAYERS = [
    ["base"],
    ["os", "recipe"],
    ["archive", "packages", "icd"],
    ["host", "fetch", "bundle"],
    ["store", "verify"],
    ["plan"],
    ["build"],
    ["ops/locate"],
    ["ops/environment"],
    ["ops/links", "ops/proof"],
    ["ops/switch"],
    ["ops/session"],
    ["ops/install", "ops/gc"],
    ["doctor"],
    ["cli"],
]
# The one folder that may name each library.
LIBRARIES = {"curl/": "fetch", "archive": "archive", "CLI/": "cli", "boost/": "os", "toml++/": "recipe",
             "CL/": "probe", "openssl/": "base"}
PRINTING = re.compile(r"\b(std::(cout|cerr|clog)|fmt::print|f?printf|f?puts|stdout|stderr)\b")


def folder_of(path: str) -> str:
    """The layer of a path below src/. Each subfolder of ops/ is one, although CMake compiles them together."""
    parts = Path(path).parent.parts
    return "/".join(parts[:2] if parts[:1] == ("ops",) else parts[:1])


def allowed_folders(folder: str) -> set[str]:
    if folder in ("probe", "watcher"):
        return {folder, "base"}
    above: set[str] = set()
    for line in LAYERS:
        if folder in line:
            return above | {folder}
        above.update(line)
    return set()


def problem_in(folder: str, line: str) -> str | None:
    if header := re.match(r'#\s*include "(.+/.+)"', line):
        included = folder_of(header[1])
        return None if included in allowed_folders(folder) else f"{folder}/ may not include {included}/"
    if outside := re.match(r"#\s*include <(.+)>", line):
        homes = [home for start, home in LIBRARIES.items() if outside[1].startswith(start)]
        return f"only {homes[0]}/ may include <{outside[1]}>" if homes and homes[0] != folder else None
    code = re.sub(r'"(\\.|[^"\\])*"', "", line).split("//")[0]
    return "only cli/ prints" if folder not in ("cli", "probe") and PRINTING.search(code) else None


def problems(source: Path) -> list[str]:
    found = []
    for file in sorted(source.rglob("*.[ch]pp")):
        folder = folder_of(str(file.relative_to(source)))
        if not allowed_folders(folder):
            found.append(f"{file}: {folder}/ is in no layer")
        for number, line in enumerate(file.read_text().splitlines(), 1):
            if problem := problem_in(folder, line):
                found.append(f"{file}:{number}: {problem}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(sys.argv[1]))) or None)
