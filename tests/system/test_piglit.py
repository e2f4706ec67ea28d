"""The quick part of tests/outside-suites: a sample of piglit's OpenCL programs, on our PoCL."""

import pytest

import machines
import piglit
from roots import layer


@layer(machines.bare)
def with_piglit(root):
    piglit.add_to(root)


@pytest.mark.full
def test_every_fifth_program_does_as_on_a_build_by_hand(machine):
    root = machine(with_piglit)
    machines.add_real_bundle(root)
    root.tool("install", "pocl", "--yes")
    outcomes = {program: piglit.outcome(root, program) for program in piglit.programs(root, piglit.WRITTEN)[::5]}
    assert len(outcomes) > 40
    assert {program: outcome for program, outcome in outcomes.items() if outcome != "pass"} == {
        f"{piglit.WRITTEN}/execute/store-hi16-generic.cl": "skip"}
