"""What the real-program benchmark runs, one process for each workload and runtime.

    benchmark_workloads.py NAME SECONDS FILE    times one, repeating it for about SECONDS, and saves its result
"""

import collections
import ctypes
import functools
import hashlib
import json
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy

# `measure` gives the seconds to the first result, the seconds once warm, and the result. Two results may differ by
# `tolerance` times the largest value, and by more in a share `outliers` of their values.
Workload = collections.namedtuple("Workload", "title measure held_out tolerance outliers")
WORKLOADS = {}
RANDOM = numpy.random.default_rng(1)
LEAST_ROUNDS = 5


def add(name, title, measure, held_out=False, tolerance=0, outliers=0):
    WORKLOADS[name] = Workload(title, measure, held_out, tolerance, outliers)


def seconds_of(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def time_steps(start, step, finish, read, seconds):
    result = read(step())
    first = time.perf_counter() - start
    times = []
    while len(times) < LEAST_ROUNDS or sum(times) < seconds:
        times.append(seconds_of(lambda: (step(), finish())))
    return first, min(times), result


def pyopencl_workload(name, title, inputs=lambda: [], **options):
    """The function gets a queue and the inputs on the device, and gives a step that returns an array there."""
    def measure(prepare, seconds):
        import pyopencl.algorithm, pyopencl.array, pyopencl.clrandom, pyopencl.scan
        on_host = inputs()
        start = time.perf_counter()
        (platform,) = pyopencl.get_platforms()
        context = pyopencl.Context(platform.get_devices()[:1])
        queue = pyopencl.CommandQueue(context)
        on_device = [pyopencl.array.to_device(queue, values) for values in on_host]
        step = prepare(pyopencl, queue, *on_device)
        return time_steps(start, step, queue.finish, lambda array: array.get(), seconds)

    return lambda prepare: add(name, title, functools.partial(measure, prepare), **options)


def integers(count, below):
    return lambda: [RANDOM.integers(0, below, count, dtype=numpy.int32)]


def reals(dtype, *counts):
    return lambda: [RANDOM.uniform(0.1, 2, count).astype(dtype) for count in counts]


@pyopencl_workload("pyopencl-scan", "PyOpenCL: scan of 2M ints", integers(2**21, 100))
def scan(cl, queue, values):
    kernel, sums = cl.scan.InclusiveScanKernel(queue.context, numpy.int32, "a+b", neutral="0"), cl.array.empty_like(values)
    return lambda: (kernel(values, sums, queue=queue), sums)[1]


@pyopencl_workload("pyopencl-sort", "PyOpenCL: radix sort of 256k ints", integers(2**18, 2**16))
def sort(cl, queue, keys):
    kernel = cl.algorithm.RadixSort(queue.context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
    return lambda: kernel(keys, key_bits=16, queue=queue)[0][0]


@pyopencl_workload("pyopencl-dot", "PyOpenCL: dot product of 4M doubles", reals(numpy.float64, 2**22, 2**22), tolerance=1e-11)
def dot(cl, queue, a, b):
    return lambda: cl.array.dot(a, b)


@pyopencl_workload("pyopencl-maths", "PyOpenCL: exp, sin, erf, log of 1M doubles", reals(numpy.float64, 2**20), tolerance=1e-14)
def maths(cl, queue, x):
    kernel = cl.elementwise.ElementwiseKernel(queue.context, "double *y, double *x",
                                              "y[i] = exp(x[i]) * sin(x[i]) + erf(x[i]) * log(x[i])")
    y = cl.array.empty_like(x)
    return lambda: (kernel(y, x), y)[1]


@pyopencl_workload("pyopencl-random", "PyOpenCL: 2M normal numbers", tolerance=1e-5)
def normal_numbers(cl, queue):
    generator, numbers = cl.clrandom.PhiloxGenerator(queue.context, seed=1), cl.array.empty(queue, 2**21, numpy.float32)
    # Each work-item draws from a stream of its own, so the numbers depend on the launch, which PyOpenCL fits to the device.
    cl.array._splay = lambda *_, **__: ((2048,), (32,))
    return lambda: (generator.fill_normal(numbers), numbers)[1]


@pyopencl_workload("pyopencl-filter", "PyOpenCL: copy_if of 2M ints", integers(2**21, 1000), held_out=True)
def copy_if(cl, queue, values):
    def step():
        kept, count, _ = cl.algorithm.copy_if(values, "ary[i] % 7 > 2")
        return kept[:int(count.get())]

    return step


ROW_MAJOR, AS_IT_IS, TRANSPOSED = 101, 111, 112


def clblast(routine, queue, result, *arguments):
    """An array stands for its buffer and an offset of 0."""
    def passed(value):
        if isinstance(value, float):
            return [ctypes.c_float(value)]
        return [ctypes.c_size_t(value)] if isinstance(value, int) else [ctypes.c_void_p(value.data.int_ptr), ctypes.c_size_t(0)]

    call = getattr(ctypes.CDLL("libclblast.so.1"), f"CLBlast{routine}")
    words = [word for value in arguments for word in passed(value)]

    def step():
        status = call(*words, ctypes.byref(ctypes.c_void_p(queue.int_ptr)), None)
        assert status == 0, f"CLBlast{routine} gave {status}"
        return result

    return step


@pyopencl_workload("clblast-sgemm", "CLBlast: SGEMM, 512", reals(numpy.float32, *[512**2] * 3), tolerance=1e-5)
def sgemm(cl, queue, a, b, c):
    return clblast("Sgemm", queue, c, ROW_MAJOR, AS_IT_IS, AS_IT_IS, 512, 512, 512, 1.0, a, 512, b, 512, 0.0, c, 512)


@pyopencl_workload("clblast-sgemv", "CLBlast: SGEMV, 2048", reals(numpy.float32, 2048**2, 2048, 2048), tolerance=1e-5)
def sgemv(cl, queue, a, x, y):
    return clblast("Sgemv", queue, y, ROW_MAJOR, AS_IT_IS, 2048, 2048, 1.0, a, 2048, x, 1, 0.0, y, 1)


@pyopencl_workload("clblast-transpose", "CLBlast: transposition, 2000", reals(numpy.float32, 2000**2, 2000**2), held_out=True)
def transpose(cl, queue, a, b):
    return clblast("Somatcopy", queue, b, ROW_MAJOR, TRANSPOSED, 2000, 2000, 2.0, a, 2000, b, 2000)


def opencv_workload(name, title, step, channels=3, **options):
    def measure(seconds):
        import cv2
        rows, columns, planes = numpy.ogrid[:1080, :1920, :channels]
        waves = 100 + 80 * numpy.sin(rows / 23 + planes) * numpy.cos(columns / 31)
        image = (waves + RANDOM.integers(0, 40, waves.shape)).astype(numpy.uint8)
        start = time.perf_counter()
        on_device = cv2.UMat(image)
        measured = time_steps(start, lambda: step(cv2, on_device), cv2.ocl.finish, cv2.UMat.get, seconds)
        assert list(Path.home().glob(".cache/opencv/**/imgproc--*.bin")), "OpenCV did the work without OpenCL"
        return measured

    add(name, title, measure, **options)


ONE_GREY_LEVEL = 1.01 / 200
opencv_workload("opencv-gaussian", "OpenCV: Gaussian blur", lambda cv, image: cv.GaussianBlur(image, (7, 7), 1.5),
                tolerance=ONE_GREY_LEVEL)
opencv_workload("opencv-bilateral", "OpenCV: bilateral filter", lambda cv, image: cv.bilateralFilter(image, 5, 30, 30),
                channels=1, tolerance=ONE_GREY_LEVEL)
# A coordinate that rounds the other way takes another pixel.
opencv_workload("opencv-warp", "OpenCV: affine warp",
                lambda cv, image: cv.warpAffine(image, cv.getRotationMatrix2D((960, 540), 17, 1.1), (1920, 1080)),
                tolerance=ONE_GREY_LEVEL, outliers=1e-3)
opencv_workload("opencv-hsv", "OpenCV: BGR to HSV", lambda cv, image: cv.cvtColor(image, cv.COLOR_BGR2HSV))
opencv_workload("opencv-median", "OpenCV: median filter", lambda cv, image: cv.medianBlur(image, 5), channels=1, held_out=True)
opencv_workload("opencv-resize", "OpenCV: bilinear resize", lambda cv, image: cv.resize(image, (1400, 800)), held_out=True,
                tolerance=ONE_GREY_LEVEL)
opencv_workload("opencv-corners", "OpenCV: Harris corners", lambda cv, image: cv.cornerHarris(image, 3, 3, 0.04), channels=1,
                held_out=True, tolerance=1e-4)


def ffmpeg_workload(name, title, filter_text, width, height, **options):
    def measure(seconds):
        """The pipe holds less than a frame, so ffmpeg cannot work ahead."""
        command = ["ffmpeg", "-loglevel", "error", "-init_hw_device", "opencl=device:0.0", "-filter_hw_device", "device",
                   "-f", "lavfi", "-i", f"testsrc2=size={width}x{height}",
                   "-vf", f"format=yuv420p,hwupload,{filter_text},hwdownload,format=yuv420p",
                   "-threads", "1", "-flush_packets", "1", "-f", "rawvideo", "-"]
        size, frames, arrivals = width * height * 3 // 2, [], [time.perf_counter()]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as ffmpeg:
            while len(frames) <= LEAST_ROUNDS or arrivals[-1] - arrivals[1] < seconds:
                frames.append(ffmpeg.stdout.read(size))
                arrivals.append(time.perf_counter())
                assert len(frames[-1]) == size, "ffmpeg stopped"
            ffmpeg.kill()
        first, *later = numpy.diff(arrivals)
        return first, min(later), numpy.frombuffer(b"".join(frames[:LEAST_ROUNDS]), numpy.uint8)

    add(name, title, measure, tolerance=ONE_GREY_LEVEL, **options)


ffmpeg_workload("ffmpeg-unsharp", "ffmpeg: unsharp, 720p", "unsharp_opencl", 1280, 720)
ffmpeg_workload("ffmpeg-nlmeans", "ffmpeg: nlmeans, 360p", "nlmeans_opencl=s=3:p=5:r=7", 640, 360)
ffmpeg_workload("ffmpeg-sobel", "ffmpeg: sobel, 720p", "sobel_opencl", 1280, 720, held_out=True)


def clpeak(_seconds):
    """The time of a billion operations, as a geometric mean over its five vector widths. It has no result to compare."""
    said = subprocess.run(["clpeak", "--compute-sp"], check=True, text=True, stdout=subprocess.PIPE).stdout
    rates = [float(rate) for rate in re.findall(r"^\s*float\d*\s*: ([\d.]+)$", said, re.M)]
    assert len(rates) == 5, said
    return None, 1 / statistics.geometric_mean(rates), None


def hashcat(seconds):
    """The time of 100 million guesses. The words come early in the search, and a hash of no word keeps it going."""
    words = ["qaaaaaaa", "zebaaaaa", "clbaaaaa"]
    hashes = Path.home() / "hashes"
    hashes.write_text("".join(f"{hashlib.md5(word.encode()).hexdigest()}\n" for word in [*words, "-"]))
    command = ["hashcat", "--hash-type=0", "--attack-mode=3", "--optimized-kernel-enable", "--force", "--quiet", "--markov-disable",
               "--opencl-device-types=1", "--potfile-disable", "--restore-disable", "--logfile-disable", "--hwmon-disable",
               "--status", "--status-json", "--status-timer=1", f"--runtime={int(seconds) + 2}", hashes, "?l" * 8]
    start, found, speeds = time.perf_counter(), {}, []
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as running:
        for line in running.stdout:
            if cracked := re.match(r"[0-9a-f]{32}:(\w+)", line):
                found[cracked[1]] = time.perf_counter() - start
            speeds += map(int, re.findall(r'"speed": (\d+)', line))
    assert sorted(found) == sorted(words), f"hashcat found {list(found)}"
    return min(found.values()), 1e8 / max(speeds), numpy.frombuffer("".join(sorted(found)).encode(), numpy.uint8)


add("clpeak-float", "clpeak: 1 GFLOP of floats", clpeak)
add("hashcat-md5", "hashcat: 100M MD5 hashes", hashcat)


def agree(name, *files):
    ours, reference = (numpy.load(file).astype(float) for file in files)
    assert reference.any(), "a result of zeros shows nothing"
    if ours.shape != reference.shape:
        return False
    close = abs(ours - reference) <= WORKLOADS[name].tolerance * abs(reference).max()
    return bool(1 - close.mean() <= WORKLOADS[name].outliers)


def main(name, seconds, file):
    first, warm, result = WORKLOADS[name].measure(float(seconds))
    if result is not None:
        numpy.save(file, result)
    print(json.dumps({"first_s": first and round(first, 3), "warm_ms": round(warm * 1000, 3)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
