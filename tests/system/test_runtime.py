"""Runs tests/runtime/ on our PoCL: the built-in functions, images, collectives, the language, and the error codes."""

import os
import subprocess
import sys

import pytest

import machines
from roots import CHECKOUT

FOLDER = CHECKOUT / "tests/runtime"
FILES = sorted(file.name for file in FOLDER.glob("test_*.py"))


def run_on_ours(scratch, *arguments, variant=None):
    """Runs pytest on the host. The pinned build needs only glibc, so it loads straight from its layer's folder."""
    (library,) = (machines.our_pocl.folders()[0] / machines.PREFIX.lstrip("/")).glob("store/pocl-*/lib/libpocl-*.so")
    (scratch / "pocl.icd").write_text(f"{library}\n")
    settings = {"OCL_ICD_VENDORS": f"{scratch}/", "POCL_CACHE_DIR": f"{scratch}/cache",
                **({"POCL_KERNELLIB_NAME": variant} if variant else {})}
    finished = subprocess.run([sys.executable, "-B", "-m", "pytest", f"--headers={library.parents[1]}/share/pocl/include", *arguments],
                              cwd=FOLDER, env={"PATH": os.environ["PATH"], **settings}, capture_output=True, text=True, timeout=4 * 3600)
    assert finished.returncode == 0 and " skipped" not in finished.stdout, finished.stdout + finished.stderr


@pytest.mark.parametrize("file", FILES)
def test_a_subset_of_the_cases_is_right(tmp_path, file):
    run_on_ours(tmp_path, file)


def test_tgamma_keeps_its_bound_on_a_cpu_without_fma(tmp_path):
    run_on_ours(tmp_path, "test_maths.py", "-k", "tgamma_keeps", variant="sse2")


@pytest.mark.full
@pytest.mark.parametrize("variant", [None, "avx2", "sse2"])
def test_every_case_is_right_with_each_cpus_library(tmp_path, variant):
    # The SSE2 library does not use our maths functions.
    left_out = ["--ignore=test_maths.py"] * (variant == "sse2")
    run_on_ours(tmp_path, "--full", *left_out, variant=variant)
