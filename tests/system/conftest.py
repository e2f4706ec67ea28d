"""The --full option, and the fixtures that give a test its throwaway machine. The helpers are in tests/support."""

import contextlib
import os

import pytest

import machines
import tiny

# pytest then shows the values in these modules' failed assertions too.
pytest.register_assert_rewrite("doctor", "kill_injection")


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the long acceptance checks")


def pytest_configure(config):
    config.addinivalue_line("markers", "full: a long acceptance check, run only with --full")
    os.umask(0o022)


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("full")])
        items[:] = [item for item in items if not item.get_closest_marker("full")]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"in CI a skip is a failure: {report.longrepr}"


@pytest.fixture
def machine():
    """A function that makes a throwaway root from a layer, with the tool under test in it."""
    with contextlib.ExitStack() as stack:

        def make(layer, **options):
            root = stack.enter_context(layer.root(**options))
            root.add_tool()
            return root

        yield make


@pytest.fixture
def root(machine):
    """A machine with the tiny recipe, and no runtime installed yet."""
    made = machine(machines.builder)
    tiny.add_recipe(made)
    return made


@pytest.fixture
def pocl_root(machine):
    """A machine with the tiny recipe, and Debian's real PoCL installed."""
    made = machine(machines.debian_pocl)
    tiny.add_recipe(made)
    return made
