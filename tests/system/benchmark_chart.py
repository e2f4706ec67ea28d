"""Prints an SVG chart of the real-program benchmark: each runtime's warm time over Intel's, a row for each workload."""

import argparse
import json
import math
import statistics
from html import escape
from pathlib import Path

BASELINE = "intel"
# Ours comes last, so that it is drawn on top. The shapes tell them apart without colour.
MARKS = {"debian": ("Debian's PoCL", "#999", "M-4-4h8v8h-8z"), "conda": ("conda-forge's PoCL", "#d9822b", "M0-5l5 9h-10z"),
         "ours": ("clbootstrap's PoCL", "#1565c0", "M-5.5 0a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0")}
WIDTH, LEFT, RIGHT, TOP, ROW = 820, 310, 730, 96, 19


def text(x, y, words, style=""):
    return f'<text x="{x:.0f}" y="{y + 4:.0f}" {style}>{escape(words)}</text>'


def line(x1, y1, x2, y2, colour):
    return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="{colour}"/>'


def mark(runtime, x, y):
    _, colour, shape = MARKS[runtime]
    return f'<path transform="translate({x:.1f} {y:.0f})" d="{shape}" fill="{colour}"/>'


def ratios_of(workload):
    times = {runtime: figures["warm_ms"] for runtime, figures in workload["times"].items()
             if "warm_ms" in figures and figures["agrees"] is not False}
    return {runtime: times[runtime] / times[BASELINE] for runtime in MARKS if runtime in times and BASELINE in times}


def rows_of(report):
    """Each row's label, its ratios, and whether it heads a group. A group's mean leaves out a runtime that failed in it."""
    for group, title in [("core", "Core programs"), ("tuned", "Other programs, tuned on"), ("held_out", "Programs held out of tuning")]:
        rows = [(one["title"], ratios_of(one), False) for one in report["workloads"].values() if one["group"] == group and ratios_of(one)]
        complete = [runtime for runtime in MARKS if rows and all(runtime in ratios for _, ratios, _ in rows)]
        if rows:
            yield f"{title}: geometric mean", {runtime: statistics.geometric_mean(ratios[runtime] for _, ratios, _ in rows)
                                               for runtime in complete}, True
            yield from rows


def chart(report):
    rows = list(rows_of(report))
    powers = [math.log2(ratio) for _, ratios, _ in rows for ratio in ratios.values()]
    least, most = math.floor(min(*powers, -1)), math.ceil(max(*powers, 1))
    bottom = TOP + ROW * (len(rows) + sum(heads for *_, heads in rows) - 1)

    def place(ratio):
        return LEFT + (RIGHT - LEFT) * (math.log2(ratio) - least) / (most - least)

    machine, bold, end = report["machine"], 'font-weight="bold"', 'text-anchor="end"'
    yield f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 24}" font-family="sans-serif" font-size="12">'
    yield '<rect width="100%" height="100%" fill="#fff"/>'
    yield text(16, 20, "Time on real programs, over that of Intel's CPU runtime. Left is faster", f'font-size="15" {bold}')
    yield text(16, 40, f"{machine['cores']} cores of {machine['cpu']}, {'with' if machine['avx512'] else 'without'} AVX-512", 'fill="#555"')
    for index, runtime in enumerate(runtime for runtime in reversed(MARKS) if runtime in report["runtimes"]):
        yield mark(runtime, LEFT + 150 * index, 66) + text(LEFT + 150 * index + 10, 66, MARKS[runtime][0])
    for power in range(least, most + 1):
        x = place(2**power)
        yield line(x, TOP - 12, x, bottom, "#333" if power == 0 else "#ddd")
        yield text(x, bottom + 10, "Intel" if power == 0 else f"{2**power}×" if power > 0 else f"1/{2**-power}", 'text-anchor="middle"')
    y = TOP - 2 * ROW
    for label, ratios, heads in rows:
        y += ROW * (2 if heads else 1)
        yield text(16, y, label, bold * heads) + line(LEFT, y, RIGHT, y, "#eee")
        yield "".join(mark(runtime, place(ratio), y) for runtime, ratio in ratios.items())
        if "ours" in ratios:
            yield text(WIDTH - 30, y, f"{ratios['ours']:.2f}", f'{end} fill="{MARKS["ours"][1]}" {bold * heads}')
    yield "</svg>"


if __name__ == "__main__":
    parser = argparse.ArgumentParser("tests/benchmark-chart", description=__doc__)
    parser.add_argument("report", type=Path)
    print("\n".join(chart(json.loads(parser.parse_args().report.read_text()))))
