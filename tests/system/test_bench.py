"""`clbootstrap bench`. The project's own benchmarks are in bench/."""

import machines
import tiny
from machines import VENDORS
from roots import CHECKOUT

KERNELS = sorted(file.stem for file in (CHECKOUT / "kernels/bench").iterdir())


def test_every_kernel_is_right_and_timed_on_our_pocl_and_a_failing_device_is_named(machine):
    root = machine(machines.our_pocl)
    tiny.add_driver(root, "/usr/lib/libother.so", f"{VENDORS}/other.icd")
    result = root.tool("bench", "--json", status=1)
    devices = {device["platform"]: device for device in result.json["devices"]}

    ours = devices["Portable Computing Language"]
    assert [kernel["name"] for kernel in ours["kernels"] if kernel["status"] == "passed"] == KERNELS
    times = [kernel["kernel_ms"] for kernel in ours["kernels"]]
    assert 0 < min(times) < ours["geometric_mean_ms"] < max(times)

    assert {kernel["status"]
            for kernel in devices["Other"]["kernels"]} == {"failed", "unsupported"}, "its work-groups are too small for some"
    assert devices["Other"]["geometric_mean_ms"] is None
    assert "FAILED" in root.tool("bench", "--platform", "other", status=1).stdout
    assert "no device matches" in root.tool("bench", "--device", "gpu", status=1).stderr
