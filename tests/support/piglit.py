"""piglit's OpenCL programs, from Debian's package."""

import json
import subprocess

from roots import Root

WRITTEN = "tests/cl/program"
GENERATED = "generated_tests/cl"


def add_to(root: Root) -> None:
    """Unpacks only the OpenCL part of piglit's 2 GB. It links libEGL but never calls it, so that comes without Mesa."""
    root.apt_install("ocl-icd-libopencl1", "libglvnd0")
    root.run("bash", "-eo", "pipefail", "-c", f"""
        apt-get download piglit libegl1
        dpkg --extract libegl1_*.deb /
        dpkg-deb --fsys-tarfile piglit_*.deb | tar -x -C / --wildcards '*/piglit/bin/cl-program-tester' \\
          '*/piglit/lib/libpiglitutil*' '*/piglit/{WRITTEN}/*' '*/piglit/{GENERATED}/*'
        ln -s /usr/lib/*/piglit /srv/piglit
        rm ./*.deb""", cwd="/tmp")


def programs(root: Root, folder: str) -> list[str]:
    (piglit,) = (root / "/usr/lib").glob("*/piglit")
    files = (piglit / folder).rglob("*")
    return sorted(str(file.relative_to(piglit)) for file in files if file.suffix in [".cl", ".program_test"])


def outcome(root: Root, program: str) -> str:
    """Runs one program, and returns pass, skip, fail, crash or timeout."""
    try:
        result = root.run("/srv/piglit/bin/cl-program-tester", f"/srv/piglit/{program}", status=None, timeout=600)
    except subprocess.TimeoutExpired:
        return "timeout"
    reports = [json.loads(line.removeprefix("PIGLIT:")) for line in result.stdout.splitlines() if line.startswith("PIGLIT:")]
    return str(reports[-1].get("result", "crash")) if reports and result.returncode >= 0 else "crash"
