"""clpeak's test of arithmetic."""

import re
import statistics
import subprocess

from .measuring import Measurement, add


def clpeak(_seconds: float) -> Measurement:
    """The time of a billion operations, as a geometric mean over its five vector widths. It has no result to compare."""
    output = subprocess.run(["clpeak", "--compute-sp"], check=True, text=True, stdout=subprocess.PIPE).stdout
    rates = [float(rate) for rate in re.findall(r"^\s*float\d*\s*: ([\d.]+)$", output, re.M)]
    assert len(rates) == 5, output
    return None, 1 / statistics.geometric_mean(rates), None


add("clpeak-float", "clpeak: 1 GFLOP of floats", clpeak)
