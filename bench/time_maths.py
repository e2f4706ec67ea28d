"""Times each maths function on the first OpenCL device, for compare_runtimes.py.

    time_maths.py FILE [PATTERN...]    prints the milliseconds as JSON, and saves the results
"""

import fnmatch
import json
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy
from numpy.typing import DTypeLike

from workloads.measuring import RANDOM, seconds_of

TYPES: dict[str, DTypeLike] = {"half": numpy.float16, "float": numpy.float32, "double": numpy.float64}
COUNT, ROUNDS = 2**18, 9
# x and y lie between 0 and 1, and n from 2 to 5.
CALLS = {**{name: f"{name}(x)" for name in """acos acospi asin asinh asinpi atan atanh atanpi cbrt cosh erf erfc exp exp10 exp2 expm1
                                               log log10 log1p log2 logb rsqrt sinh sqrt tanh""".split()},
         **{name: f"{name}(8 * x)" for name in "cos cospi round sin sinpi tan tanpi tgamma lgamma".split()},
         **{name: f"{name}(x, y)" for name in "atan2 atan2pi fdim fmod hypot nextafter pow powr remainder".split()},
         **{name: f"{name}(x, n)" for name in "ldexp pown rootn".split()},
         "acosh": "acosh(1 + x)", "ilogb": "ilogb(x)", "sincos": "sincos(8 * x, &y) + y", "modf": "modf(8 * x, &y) + y",
         "fract": "fract(8 * x, &y) + y", "frexp": "frexp(x, &n) + n", "remquo": "remquo(x, y, &n) + n % 8"}
IN_A_LOOP = ["atan", "erfc", "exp", "log", "pow", "sin", "tanh"]


def cases() -> Iterator[tuple[str, str, str, int]]:
    """Yields each case's name, element type and call, and how many elements one work-item takes."""
    for element in TYPES:
        for name, call in sorted(CALLS.items()):
            yield f"{name}-{element}", element, call, 1
    for element in ["float", "double"]:
        for name in IN_A_LOOP:
            yield f"{name}-{element}-loop", element, CALLS[name], COUNT


def differing(our_file: Path, reference_file: Path) -> list[str]:
    """The cases whose results differ by more than two implementations can if both keep OpenCL's error bounds."""
    ours, reference = numpy.load(our_file), numpy.load(reference_file)

    def agrees(name: str) -> bool:
        most = (2 if name.endswith("half") else 32) * float(numpy.finfo(ours[name].dtype).eps)
        return numpy.allclose(ours[name].astype(float), reference[name].astype(float), rtol=most, atol=most)

    return [name for name in ours if name in reference and not agrees(name)]


def main(file: str, *patterns: str) -> None:
    import pyopencl
    import pyopencl.array
    warnings.simplefilter("ignore", pyopencl.CompilerWarning)
    (platform,) = pyopencl.get_platforms()
    context = pyopencl.Context(platform.get_devices()[:1])
    queue, has_half = pyopencl.CommandQueue(context), "cl_khr_fp16" in context.devices[0].extensions
    numbers, times, results = RANDOM.uniform(0.01, 0.99, (2, COUNT)), {}, {}
    for name, element, call, each in cases():
        if element == "half" and not has_half or not any(fnmatch.fnmatch(name, pattern) for pattern in patterns or "*"):
            continue
        kernel = pyopencl.Program(context, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable" * has_half + f"""
            kernel void apply(global {element} *a, global {element} *b, global {element} *out, int count) {{
              {"int i = get_global_id(0);" if each == 1 else "for (int i = 0; i < count; i++)"}
              {{ {element} x = a[i], y = b[i]; int n = 2 + (i & 3); out[i] = {call}; }}
            }}""").build(cache_dir=False).apply
        a, b, out = (pyopencl.array.to_device(queue, row.astype(TYPES[element])) for row in [*numbers, numbers[0]])
        times[name] = round(1000 * min(
            seconds_of(lambda: kernel(queue, [COUNT // each], None, a.data, b.data, out.data, numpy.int32(COUNT)).wait())
            for _ in range(ROUNDS)), 4)
        results[name] = out.get()[:COUNT // 16]
    numpy.savez(file, **results)
    print(json.dumps(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
