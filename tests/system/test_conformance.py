"""The known answers: in the proof, in `verify`, and what `status` and `doctor` say of a build that lacks our compiler."""

import xml.etree.ElementTree as xml

import pytest

import built_runtimes
import channel
import machines
import shipped
import stacks
import tiny
from doctor import apply_fix, expect_findings
from machines import VENDORS
from roots import CHECKOUT

KINDS_OF_THE_PROOF = {"memory_order", "struct_arguments", "barriers", "private_arrays", "printf", "vector_loops", "atomic_order"}
KINDS = ({file.stem for file in (CHECKOUT / "kernels/known_answers").iterdir()} - {"common"}
         | {"image_formats", "buffer_ends", "events", "error_codes", "host_process"})


def verdicts(result):
    (device,) = result.json["devices"]
    return {kind["name"]: kind["status"] for kind in device["known_answers"]}


def test_ours_gets_every_kind_right(machine):
    root = machine(shipped.exporter)
    for options, kinds in [([], KINDS_OF_THE_PROOF), (["--conformance"], KINDS)]:
        result = root.tool("verify", "--json", *options)
        assert verdicts(result) == dict.fromkeys(kinds, "passed") and result.json["warnings"] == []
    assert root.tool("status", "--json").json["active"][0]["known_faults"] is False


@pytest.mark.full
def test_debians_pocl_installs_and_verifies_with_warnings_and_fails_conformance_by_name(machine):
    root = machine(machines.debian_pocl)
    output = root.tool("install", "pocl", "--from", "distro", "--yes").stderr
    assert "warning: on PoCL 3.1, a struct that is passed by value and changed is shared" in output
    assert root.tool("status", "--json").json["active"][0]["known_faults"]
    plain = root.tool("verify", "--json")
    assert any("large private arrays" in warning for warning in plain.json["warnings"])

    result = root.tool("verify", "--conformance", "--json", "--junit", "/tmp/report.xml", "--timeout", "20", status=1)
    failed = {name for name, status in verdicts(result).items() if status == "failed"}
    assert {"struct_arguments", "barriers", "private_arrays"} <= failed and verdicts(result)["atomic_order"] == "passed"
    failures = {case.get("name"): case.find("failure") for case in xml.parse(root / "/tmp/report.xml").iter("testcase")}
    assert {name for name, failure in failures.items() if failure is not None} == failed
    assert "large private arrays" in failures["private_arrays"].get("message")


def test_each_kind_gets_the_whole_timeout(root):
    """The stand-in for the probe gets through five kinds in one timeout, and never through `half`."""
    root.tool("install", "tiny")
    (root / "/usr/local/bin/clbootstrap-probe").rename(root / "/usr/local/bin/real-probe")
    root.write("/usr/local/bin/clbootstrap-probe", """#!/bin/sh
        case " $* " in *" answers "*) ;; *) exec real-probe "$@" ;; esac
        while [ "$1" != all ]; do shift; done
        shift
        count=0
        for kind; do
          echo '{"kind": "'"$kind"'"}'
          count=$((count + 1))
          [ $count -le 5 ] && [ "$kind" != half ] || exec sleep 1000
        done
        echo '{"done": true}'
        """, 0o755)
    result = root.tool("verify", "--conformance", "--json", "--timeout", 3, status=1)
    assert verdicts(result) == {**dict.fromkeys(KINDS, "passed"), "half": "failed"}


def test_a_wrong_answer_stops_a_build_that_has_our_compiler_and_no_other(root):
    install = ["install", "tiny", "-D", "TINY_FAULT=overclaims"]
    assert root.tool(*install).stderr.count("warning: on Tiny 9.0, ") == len(KINDS_OF_THE_PROOF)
    root.tool("verify")
    before = root.snapshot(VENDORS)

    tiny.add_recipe(root, rule='features = ["our-compiler"]')
    output = root.tool(*install, status=1).stderr
    assert "Tiny 9.0 failed a known answer" in output and "Nothing was changed." in output
    assert root.snapshot(VENDORS) == before
    (bundle,) = [key.with_suffix(".tar.zst") for key in (root / machines.CACHE).rglob("*.key") if "our-compiler" in key.read_text()]
    assert "failed a known answer" in root.tool("import", f"/{bundle.relative_to(root.path)}", status=1).stderr


@pytest.mark.parametrize("rule", ["", 'features = ["our-compiler"]'])
def test_status_and_doctor_name_an_old_build_of_ours_that_has_known_faults(root, rule):
    tiny.add_recipe(root, "pocl", versions=["6.0"], rule=rule)
    recipe = root / tiny.RECIPES / "pocl.toml"
    recipe.write_text(recipe.read_text().replace('"Tiny"', '"Portable Computing Language"'))
    root.tool("install", "pocl")
    status = root.tool("status", "--json").json
    assert status["active"][0]["known_faults"] and "For the mended one: clbootstrap install pocl" in status["warnings"][0]
    finding = expect_findings(root, warnings=["known-faults"])["known-faults"]
    assert finding["fix"] == "clbootstrap install pocl"

    tiny.add_recipe(root, "pocl", versions=["7.1"], rule='features = ["our-compiler"]')
    apply_fix(root, finding)
    assert not root.tool("status", "--json").json["active"][0]["known_faults"]


@pytest.mark.parametrize("version, faulty", [("7.1", True), ("99.0", False)])
def test_status_and_doctor_name_the_faults_of_conda_forges_builds(root, version, faulty):
    built_runtimes.add_recipe(root, "pocl", built=[version])
    recipe = root / tiny.RECIPES / "pocl.toml"
    recipe.write_text(recipe.read_text().replace('"Tiny"', '"Portable Computing Language"'))
    root.tool("install", "pocl", "--from", "conda-forge")
    assert root.tool("status", "--json").json["active"][0]["known_faults"] == faulty
    assert ("computes some valid kernels wrongly" in root.tool("status").stdout) == ("known-faults" in expect_findings(root)) == faulty


@pytest.mark.full
@channel.needs_micromamba
@pytest.mark.parametrize("runtime", ["pocl@5.0", "pocl@6.0", "pocl@7.1", "intel"])
def test_known_faults_agrees_with_the_known_answers_of_each_real_build(machine, runtime):
    root = machine(built_runtimes.real_packages)
    root.tool("install", runtime, "--from", "conda-forge", "--accept-license", "--yes")
    answers = root.tool("verify", "--conformance", "--json", "--runtime", runtime, "--timeout", "20", status=None)
    assert root.tool("status", "--json").json["active"][0]["known_faults"] == ("failed" in verdicts(answers).values())


@pytest.mark.full
@channel.needs_micromamba
def test_intels_runtime_agrees_with_the_answers(machine):
    """Intel's runtime shares no code with PoCL, so it checks the answers themselves.

    It has two faults of its own: printf misreads the argument after a vector of three, and ldexp is missing for a
    vector of half with one exponent.
    """
    result = machine(stacks.conda_intel).tool("verify", "--conformance", "--json", status=None)
    assert {name for name, status in verdicts(result).items() if status == "passed"} >= KINDS - {"printf", "half", "sub_groups"}
