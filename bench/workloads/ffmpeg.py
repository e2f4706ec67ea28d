"""ffmpeg's OpenCL filters."""

import subprocess
import time

import numpy

from .measuring import LEAST_ROUNDS, ONE_GREY_LEVEL, Measurement, add


def ffmpeg_workload(name: str, title: str, filter_text: str, width: int, height: int) -> None:
    def measure(seconds: float) -> Measurement:
        """The pipe holds less than a frame, so ffmpeg cannot work ahead."""
        command = ["ffmpeg", "-loglevel", "error", "-init_hw_device", "opencl=device:0.0", "-filter_hw_device", "device",
                   "-f", "lavfi", "-i", f"testsrc2=size={width}x{height}",
                   "-vf", f"format=yuv420p,hwupload,{filter_text},hwdownload,format=yuv420p",
                   "-threads", "1", "-flush_packets", "1", "-f", "rawvideo", "-"]
        frames: list[bytes] = []
        size, arrivals = width * height * 3 // 2, [time.perf_counter()]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as ffmpeg:
            assert ffmpeg.stdout
            while len(frames) <= LEAST_ROUNDS or arrivals[-1] - arrivals[1] < seconds:
                frames.append(ffmpeg.stdout.read(size))
                arrivals.append(time.perf_counter())
                assert len(frames[-1]) == size, "ffmpeg stopped"
            ffmpeg.kill()
        first, *later = numpy.diff(arrivals)
        return first, min(later), numpy.frombuffer(b"".join(frames[:LEAST_ROUNDS]), numpy.uint8)

    add(name, title, measure, tolerance=ONE_GREY_LEVEL)


ffmpeg_workload("ffmpeg-unsharp", "ffmpeg: unsharp, 720p", "unsharp_opencl", 1280, 720)
ffmpeg_workload("ffmpeg-nlmeans", "ffmpeg: nlmeans, 360p", "nlmeans_opencl=s=3:p=5:r=7", 640, 360)
ffmpeg_workload("ffmpeg-sobel", "ffmpeg: sobel, 720p", "sobel_opencl", 1280, 720)
