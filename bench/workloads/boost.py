"""Boost.Compute. On a CPU, it gives each of a few work-items a long loop."""

from .cpp_library import cpp_workload

cpp_workload("boost-transform", "Boost.Compute: erfc of 1M floats", 2**20, tolerance=1e-5)
cpp_workload("boost-sort", "Boost.Compute: sort of 256k floats", 2**18)
cpp_workload("boost-scan", "Boost.Compute: scan of 2M floats", 2**21, tolerance=1e-3)
cpp_workload("boost-options", "Boost.Compute: prices of 512k options", 2**19, tolerance=1e-5)
