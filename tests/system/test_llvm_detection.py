"""How `check` and `install` decide whether an installed LLVM can be used. The LLVM is Debian's real one."""

import pytest

import machines
import tiny
from roots import layer


@layer(machines.builder)
def with_llvm(root):
    root.apt_install("clang-19", "llvm-19-dev", "libclang-19-dev", "libclang-cpp19-dev", "lld-19", "pkg-config", "libxml2-dev",
                     "libzstd-dev", "zlib1g-dev")


@pytest.fixture
def llvm_root(machine):
    return machine(with_llvm)


def judge(root, status):
    return root.tool("check", "pocl@7.1", "--llvm-config", "/usr/bin/llvm-config-19", "--json", status=status).json["llvms"][0]


def replace_program(root, name, script):
    (root / f"/usr/lib/llvm-19/bin/{name}").unlink()
    root.write(f"/usr/lib/llvm-19/bin/{name}", f"#!/bin/sh\n{script}\n", 0o755)


def test_an_incomplete_llvm_is_detected(llvm_root):
    assert judge(llvm_root, 0)["problems"] == []
    replace_program(llvm_root, "clang", "echo 'Debian clang version 15.0.6'")
    (llvm_root / "/usr/lib/llvm-19/include/clang/Basic/Version.h").unlink()
    for library in ["libclang-cpp.so", "libclangBasic.a"]:
        (llvm_root / "/usr/lib/llvm-19/lib" / library).unlink()
    assert judge(llvm_root, 1)["problems"] == ["its clang is of LLVM 15", "no Clang headers", "no Clang libraries"]


def test_a_mismatch_names_the_command_that_would_work(llvm_root):
    output = llvm_root.tool("install", "pocl", "--llvm", "22", status=1).stderr
    assert "LLVM 19 is installed: clbootstrap install pocl@7.1 --llvm 19" in output


def test_an_llvm_that_does_not_know_the_cpu_gets_the_best_name_that_the_flags_allow(llvm_root):
    replace_program(llvm_root, "llc", "echo '  Host CPU: (unknown)'")
    flags = open("/proc/cpuinfo").read().split()
    expected = "skylake-avx512" if "avx512bw" in flags else "haswell" if "avx2" in flags else None
    verdict = judge(llvm_root, 0)
    assert verdict["knows_cpu"] is False and verdict["cpu"] == (expected or verdict["cpu"])

    tiny.add_recipe(llvm_root)
    recipe = llvm_root / tiny.RECIPES / "tiny.toml"
    recipe.write_text(recipe.read_text().replace("tested = true", "llvm = { min = 19, max = 19 }"))
    assert "does not know this CPU" in llvm_root.tool("install", "tiny", "--cpu", "native", "--conflict", "keep").stderr
    active = {entry["name"]: entry for entry in llvm_root.tool("status", "--json").json["active"]}
    assert active["tiny"]["cpu"] == verdict["cpu"]
    assert "does not know a CPU named z80" in llvm_root.tool("install", "tiny", "--cpu", "z80", status=1).stderr
