"""ViennaCL's linear algebra."""

from .cpp_library import cpp_workload

cpp_workload("viennacl-sparse", "ViennaCL: sparse product, 256k rows", 512**2, tolerance=1e-5)
cpp_workload("viennacl-dense", "ViennaCL: matrix product, 384", 384**2, tolerance=1e-5)
cpp_workload("viennacl-solve", "ViennaCL: 20 steps of conjugate gradients", 256**2, tolerance=1e-3)
