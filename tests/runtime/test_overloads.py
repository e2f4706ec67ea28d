"""Every declared overload of every built-in function links, runs, and agrees with its reference."""

import pytest

import calls
import overloads

BATCH = 32


@pytest.fixture(scope="module")
def declared(device, request):
    """The overloads, by version of OpenCL C. Version 1.2 has no generic pointers, so it has some overloads of its own."""
    newer, older = (overloads.declared_overloads(device, request.config.getoption("--headers"), version) for version in ["3.0", "1.2"])
    assert len(newer) > 11_000
    return {"3.0": newer, "1.2": sorted(set(older) - set(newer))}


@pytest.mark.parametrize("version", ["3.0", "1.2"])
def test_each_overload_has_a_definition(device, declared, version):
    device.build(calls.Batch(list(map(calls.Call, declared[version]))).source(), f"-cl-std=CL{version} -cl-opt-disable -w")


# Without --full, every Nth overload of a family runs. N is a prime, so that every type and width is among them.
FAMILIES = {"conversions": (lambda call: call.overload.name.startswith("convert_"), 41),
            "lanes": (lambda call: isinstance(call, calls.OfEachLane), 17),
            "vectors": (lambda call: isinstance(call, (calls.OfWholeVectors, calls.Transfer)), 19),
            "others": (lambda call: True, 29)}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("version", ["3.0", "1.2"])
def test_each_overload_gives_what_the_specification_says(device, declared, subset, version, family):
    chosen = subset((call for call in map(calls.call_of, declared[version])
                    if family == next(name for name, (has, _) in FAMILIES.items() if has(call))), FAMILIES[family][1])
    faults = []
    while chosen:
        faults += calls.Batch(chosen[:BATCH]).faults(device, f"-cl-std=CL{version} -w")
        del chosen[:BATCH]
    assert not faults, "\n".join(faults)
