"""verify and info, on real runtimes and on the tiny driver's faults."""

import re
from xml.etree import ElementTree

import pytest

import drivers
import machines
import tiny
from drivers import add_good_driver
from machines import VENDORS

STAGES = ["load", "platform", "device", "build", "run", "compare"]
CHECKS = ["vector_add", "local_memory", "atomics", "doubles", "halves", "images", "maths"]


@pytest.mark.parametrize("fault, stage, words", [
    *[(f"crash:{stage}", stage, "SIGSEGV") for stage in STAGES[:5]],
    *[(f"hang:{stage}", stage, "timed out") for stage in ["load", "device", "run"]],
    ("absent", "platform", "CL_PLATFORM_NOT_FOUND_KHR (-1001)"),
    ("needs:/nowhere", "device", "CL_DEVICE_NOT_FOUND"),
    ("error:build", "build", "the tiny compiler's log"),
    ("error:run", "run", "CL_OUT_OF_RESOURCES (-5)"),
    ("wrong", "compare", "element 65535 is 262142, but should be 262141"),
    ("idle", "compare", "element 0 is -1")])
def test_a_fault_fails_at_its_stage(root, fault, stage, words):
    add_good_driver(root, fault=fault)
    timeout = "3" if "hang" in fault else "60"
    report = root.tool("verify", "--json", "--junit", "/tmp/report.xml", "--timeout", timeout, status=1).json
    assert report["failure"]["stage"] == stage
    assert words in report["failure"]["message"] + report["failure"]["log"]
    for device in report["devices"]:
        assert device["checks"][0]["stages"] == [{"name": name, "ok": name != stage} for name in STAGES[:STAGES.index(stage) + 1]]
    assert [failure.get("type") for failure in ElementTree.parse(root / "/tmp/report.xml").iter("failure")] == [stage]
    assert not root.processes()


def test_a_library_that_cannot_be_loaded_fails_with_the_linkers_words(root):
    root.write(f"{VENDORS}/gone.icd", "libgone.so\n")
    output = root.tool("verify", status=1).stderr
    assert "at the load stage" in output and "gone.icd" in output and "libgone.so: cannot open shared object file" in output


def test_with_no_loader_both_say_so(machine):
    root = machine(machines.bare)
    for command in ["verify", "info"]:
        assert "libOpenCL.so.1" in root.tool(command, status=1).stderr


def test_which_devices_are_tested(root):
    def tested(*options, status=0):
        return sorted(device["platform"] for device in root.tool("verify", "--json", *options, status=status).json["devices"])

    add_good_driver(root, "card", device="GPU", fault="wrong")
    assert "--all" in root.tool("verify", status=1).stderr
    add_good_driver(root, "other")
    add_good_driver(root, "empty", fault="needs:/nowhere")
    assert tested() == ["Other"]
    root.tool("install", "tiny", "--yes")
    assert tested() == ["Tiny"]
    assert tested("--all", status=1) == ["Card", "Other", "Tiny"]
    assert tested("--platform", "OTH") == ["Other"]
    assert tested("--platform", "0", status=1) == ["Card"]
    assert tested("--device", "cpu") == ["Other", "Tiny"]
    assert tested("--device", "nothing", status=1) == tested("--platform", "empty", status=1) == []
    assert [platform["name"] for platform in root.tool("info", "--device", "gpu", "--json").json["platforms"]] == ["Card"]
    assert "nothing matches" in root.tool("info", "--platform", "none", status=1).stderr

    tiny.registration(root).unlink()
    assert "does not list Tiny" in root.tool("verify", status=1).stderr


def test_a_driver_that_only_adds_fails_the_deep_checks(root):
    add_good_driver(root)
    checks = root.tool("verify", "--deep", "--json", "--junit", "/tmp/report.xml", status=1).json["devices"][0]["checks"]
    assert {check["name"]: check["status"] for check in checks} == {
        **dict.fromkeys(CHECKS, "failed"), "vector_add": "passed", "doubles": "unsupported", "images": "unsupported"}
    suite = ElementTree.parse(root / "/tmp/report.xml").find("testsuite")
    assert [suite.get(count) for count in ["tests", "failures", "skipped"]] == ["7", "4", "2"]


def test_the_junit_report_stays_valid_whatever_a_driver_prints(root):
    add_good_driver(root, fault=r"aborts:<a & b> \x01\xff ]]>")
    root.tool("verify", "--junit", "/tmp/report.xml", status=1)
    assert ElementTree.parse(root / "/tmp/report.xml").find(".//failure").text.startswith("<a & b>")
    assert "/nowhere/report.xml" in root.tool("verify", "--junit", "/nowhere/report.xml", status=1).stderr


def test_our_pocl_passes_every_deep_check_even_with_a_noexec_tmp(pocl_root):
    machines.add_real_bundle(pocl_root)
    pocl_root.tool("install", "pocl", "--yes")
    pocl_root.mount_tmpfs("/tmp", "noexec")
    checks = pocl_root.tool("verify", "--deep", "--json", user="ordinary").json["devices"][0]["checks"]
    assert {check["name"]: check["status"] for check in checks} == dict.fromkeys(CHECKS, "passed")


def clinfo_facts(root):
    """By platform name: the platform's fields, then each device's."""
    platforms, by_suffix, loader = {}, {}, {}
    for line in root.run("clinfo", "--raw").stdout.splitlines():
        match = re.match(r"(?:\[(\S+)/(\S+)\])?\s+CL_(\w+)\s*(.*)", line)
        if not match:
            continue
        suffix, device, name, value = match.groups()
        key = re.sub("^(platform|device|icdl)_", "", name.lower())
        if name.startswith("ICDL_"):
            loader[key] = value
        elif suffix is None:
            if key == "name":
                current = platforms.setdefault(value, [{}])
            current[0][key] = value
        elif device == "*":
            by_suffix[suffix] = platforms[value] if key == "name" else by_suffix[suffix]
        else:
            fields = by_suffix[suffix]
            fields.extend({} for _ in range(int(device) + 2 - len(fields)))
            fields[int(device) + 1][key] = value
    return loader, platforms


def as_clinfo_writes(key, value):
    if isinstance(value, bool):
        return f"CL_{value}".upper()
    if isinstance(value, list):
        return " ".join(map(str, value))
    if key == "vendor_id" and value:
        return hex(value)
    return f"CL_DEVICE_TYPE_{value}" if key == "type" else str(value)


@pytest.mark.full
def test_info_agrees_with_clinfo(machine):
    root = machine(drivers.with_mesa)
    # Otherwise PoCL's memory sizes may differ from one run to the next.
    root.environment.update(POCL_MEMORY_LIMIT="1", RUSTICL_ENABLE="llvmpipe")
    loader, expected = clinfo_facts(root)
    info = root.tool("info", "--json").json
    assert [platform["name"] for platform in info["platforms"]] == list(expected)
    assert [info["loader"][key] for key in ["name", "vendor", "version"]] == [loader[key] for key in ["name", "vendor", "version"]]
    ours_alone = {"index", "devices", "icd", "variable", "package", "library", "library_package", "device_error"}
    for platform in info["platforms"]:
        for shown, theirs in zip([platform, *platform["devices"]], expected[platform["name"]], strict=True):
            # clinfo leaves out the size of a cache that is not there.
            assert set(shown) - set(theirs) <= ours_alone | {"global_mem_cache_size"}
            for key in set(shown) & set(theirs):
                assert as_clinfo_writes(key, shown[key]).split() == theirs[key].split(), key

    pocl = next(platform for platform in info["platforms"] if "PoCL" in platform["version"])
    assert len(pocl["devices"][0]) > 20
    assert (pocl["icd"], pocl["package"], pocl["library_package"]) == (f"{VENDORS}/pocl.icd", "pocl-opencl-icd", "libpocl2")
    assert info["loader"]["package"] == "ocl-icd-libopencl1"
    assert "cl_khr_fp64" in root.tool("info", "--verbose").stdout
    assert "cl_khr_fp64" not in root.tool("info").stdout


def test_info_names_the_driver_that_crashes(root):
    add_good_driver(root)
    add_good_driver(root, "bad", fault="crash:platform")
    assert f"{VENDORS}/bad.icd" in root.tool("info", status=1).stderr
