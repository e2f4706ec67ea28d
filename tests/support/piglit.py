"""piglit's OpenCL programs, from Debian's package."""

import json
import subprocess

WRITTEN = "tests/cl/program"
GENERATED = "generated_tests/cl"


def add_to(root):
    """Only the OpenCL part of its 2 GB, and the EGL library that it links but never calls, without Mesa."""
    root.apt_install("ocl-icd-libopencl1", "libglvnd0")
    root.run("bash", "-eo", "pipefail", "-c", f"""
        apt-get download piglit libegl1
        dpkg --extract libegl1_*.deb /
        dpkg-deb --fsys-tarfile piglit_*.deb | tar -x -C / --wildcards '*/piglit/bin/cl-program-tester' \\
          '*/piglit/lib/libpiglitutil*' '*/piglit/{WRITTEN}/*' '*/piglit/{GENERATED}/*'
        ln -s /usr/lib/*/piglit /srv/piglit
        rm ./*.deb""", cwd="/tmp")


def programs(root, folder):
    (piglit,) = (root / "/usr/lib").glob("*/piglit")
    files = (piglit / folder).rglob("*")
    return sorted(str(file.relative_to(piglit)) for file in files if file.suffix in [".cl", ".program_test"])


def outcome(root, program):
    """pass, skip, fail, crash or timeout."""
    try:
        result = root.run("/srv/piglit/bin/cl-program-tester", f"/srv/piglit/{program}", status=None, timeout=600)
    except subprocess.TimeoutExpired:
        return "timeout"
    reports = [json.loads(line.removeprefix("PIGLIT:")) for line in result.stdout.splitlines() if line.startswith("PIGLIT:")]
    return reports[-1].get("result", "crash") if reports and result.returncode >= 0 else "crash"
