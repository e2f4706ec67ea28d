"""pyFAI, which integrates the rings in an image of diffraction."""

import time
from collections.abc import Callable

from .measuring import Array, Foreign, Measurement, add, rings, time_calls


def integration(name: str, title: str, method: tuple[str, str], integrate: Callable[[Foreign, Array, object], Foreign]) -> None:
    def measure(seconds: float) -> Measurement:
        from pyFAI.azimuthalIntegrator import AzimuthalIntegrator
        from pyFAI.detectors import Detector
        image = rings(1024)
        integrator = AzimuthalIntegrator(dist=0.1, poni1=0.0341, poni2=0.0512, detector=Detector(1e-4, 1e-4, max_shape=image.shape),
                                         wavelength=1e-10)

        def call() -> Foreign:
            result = integrate(integrator, image, (*method, "opencl", (0, 0)))
            assert "opencl" in str(result.compute_engine).lower(), "pyFAI did the work without OpenCL"
            return result.intensity

        return time_calls(time.perf_counter(), call, seconds)

    add(f"pyfai-{name}", f"pyFAI: {title}", measure, tolerance=1e-4)


integration("sparse", "integration by a sparse matrix", ("bbox", "csr"),
            lambda integrator, image, method: integrator.integrate1d(image, 1000, method=method))
integration("histogram", "integration by a histogram", ("no", "histogram"),
            lambda integrator, image, method: integrator.integrate1d(image, 1000, method=method))
integration("clip", "sigma clipping", ("no", "csr"),
            lambda integrator, image, method: integrator.sigma_clip_ng(image, 500, method=method, error_model="poisson"))
