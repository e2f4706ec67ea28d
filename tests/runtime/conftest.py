"""These tests run on the first device of the first platform. tests/system/test_runtime.py runs them on our PoCL."""

import pytest

import opencl


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run all cases, not only a subset")
    parser.addoption("--headers", help="the folder that has the runtime's opencl-c.h")


@pytest.fixture(scope="session")
def device():
    return opencl.Device()


@pytest.fixture
def subset(request):
    """Takes every Nth case, or all with --full."""
    return lambda cases, step: list(cases)[::1 if request.config.getoption("--full") else step]
