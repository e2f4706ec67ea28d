"""PyOpenCL's own algorithms."""

from types import ModuleType

import numpy

from .measuring import Foreign, Step, integers, pyopencl_workload, reals


@pyopencl_workload("pyopencl-scan", "PyOpenCL: scan of 2M ints", integers(2**21, 100))
def scan(cl: ModuleType, queue: Foreign, values: Foreign) -> Step:
    kernel, sums = cl.scan.InclusiveScanKernel(queue.context, numpy.int32, "a+b", neutral="0"), cl.array.empty_like(values)
    return lambda: (kernel(values, sums, queue=queue), sums)[1]


@pyopencl_workload("pyopencl-sort", "PyOpenCL: radix sort of 256k ints", integers(2**18, 2**16))
def sort(cl: ModuleType, queue: Foreign, keys: Foreign) -> Step:
    kernel = cl.algorithm.RadixSort(queue.context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
    return lambda: kernel(keys, key_bits=16, queue=queue)[0][0]


@pyopencl_workload("pyopencl-dot", "PyOpenCL: dot product of 4M doubles", reals(numpy.float64, 2**22, 2**22), tolerance=1e-11)
def dot(cl: ModuleType, queue: Foreign, a: Foreign, b: Foreign) -> Step:
    return lambda: cl.array.dot(a, b)


@pyopencl_workload("pyopencl-maths", "PyOpenCL: exp, sin, erf, log of 1M doubles", reals(numpy.float64, 2**20), tolerance=1e-14)
def maths(cl: ModuleType, queue: Foreign, x: Foreign) -> Step:
    kernel = cl.elementwise.ElementwiseKernel(queue.context, "double *y, double *x",
                                              "y[i] = exp(x[i]) * sin(x[i]) + erf(x[i]) * log(x[i])")
    y = cl.array.empty_like(x)
    return lambda: (kernel(y, x), y)[1]


@pyopencl_workload("pyopencl-random", "PyOpenCL: 2M normal numbers", tolerance=1e-5)
def normal_numbers(cl: ModuleType, queue: Foreign) -> Step:
    generator, numbers = cl.clrandom.PhiloxGenerator(queue.context, seed=1), cl.array.empty(queue, 2**21, numpy.float32)
    # Each work-item draws from a stream of its own, so the numbers depend on the launch, which PyOpenCL fits to the device.
    cl.array._splay = lambda *_, **__: ((2048,), (32,))
    return lambda: (generator.fill_normal(numbers), numbers)[1]


@pyopencl_workload("pyopencl-filter", "PyOpenCL: copy_if of 2M ints", integers(2**21, 1000))
def copy_if(cl: ModuleType, queue: Foreign, values: Foreign) -> Step:
    def step() -> Foreign:
        kept, count, _ = cl.algorithm.copy_if(values, "ary[i] % 7 > 2")
        return kept[:int(count.get())]

    return step
