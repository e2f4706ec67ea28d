"""What the real-program benchmark runs: a module for each program."""

import importlib

from .measuring import WORKLOADS

# The held-out programs are never profiled, and no change to the compiler is judged by them.
GROUPS = {"core": ["pyopencl", "clblast", "opencv", "ffmpeg", "clpeak", "hashcat"],
          "tuned": ["sasmodels", "reikna", "pyfai", "boost"],
          "held_out": ["silx", "clfft", "openmm", "pygpu", "viennacl"]}
GROUP_OF = {program: group for group, programs in GROUPS.items() for program in programs}

for program in GROUP_OF:
    importlib.import_module(f".{program}", __name__)


def group_of(name: str) -> str:
    return GROUP_OF[name.split("-")[0]]


__all__ = ["GROUPS", "WORKLOADS", "group_of"]
