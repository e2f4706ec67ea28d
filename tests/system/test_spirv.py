"""SPIR-V on our PoCL. tests/fixtures/spirv_scenarios.py has the scenarios."""

import shutil

import pytest

import kernel_runner
import machines
import shipped
from roots import CHECKOUT, FIXTURES, TOOL_FOLDER, layer

FOLDER = "/srv/spirv"
PRELOAD = "/usr/local/lib/through_spirv.so"
KINDS = sorted({file.stem for file in (CHECKOUT / "kernels/known_answers").iterdir()} - {"common"})


@layer(machines.builder, [*shipped.BUILT, FIXTURES / "through_spirv.c"])
def our_pocl_and_spirv_tools(root):
    root.apt_install("python3", "clang-15", "llvm-spirv-15", "spirv-tools")
    shutil.copy(FIXTURES / "through_spirv.c", root / "/tmp")
    root.run("cc", "-shared", "-fPIC", "/tmp/through_spirv.c", "-o", PRELOAD, "-lOpenCL")
    root.add_tool()
    machines.add_real_bundle(root)
    root.tool("install", "pocl", "--yes")


@pytest.fixture
def root(machine):
    made = machine(our_pocl_and_spirv_tools)
    shutil.copytree(CHECKOUT / "tests/fuzz/kernels", made / FOLDER)
    shutil.copy(FIXTURES / "spirv_scenarios.py", made / FOLDER)
    return made


def run_scenario(root, *scenario, **environment):
    return root.run("python3", "spirv_scenarios.py", *scenario, cwd=FOLDER, env=environment)


@pytest.mark.parametrize("scenario", ["entry_points", "specialisation_constants", "compile_and_link", "division_by_zero",
                                      "memory_across_barriers", "variables", "builtins_as_in_opencl_c", "invalid_modules", "many_call_paths",
                                      pytest.param("endless_translation", marks=pytest.mark.full), "damaged"])
def test_scenario(root, scenario):
    run_scenario(root, scenario)


@pytest.mark.full
def test_many_damaged_modules(root):
    run_scenario(root, "damaged", 1000, 3000)


def test_the_barrier_scenario_needs_protect_shared_memory(root):
    output = root.run("python3", "spirv_scenarios.py", "memory_across_barriers", cwd=FOLDER, status=1,
                      env={"POCL_SKIP_PASSES": "protect-shared-memory"}).stderr
    assert "assert got == wanted" in output


def test_a_saved_binary_runs_with_an_empty_cache(root):
    run_scenario(root, "save_binary", POCL_CACHE_DIR=f"{FOLDER}/first")
    run_scenario(root, "load_binary", POCL_CACHE_DIR=f"{FOLDER}/second")


def test_a_cached_program_is_used_and_one_that_is_cut_short_is_rebuilt(root):
    run_scenario(root, "variables", POCL_CACHE_DIR=f"{FOLDER}/cache")
    files = {file: file.stat().st_ino for file in (root / FOLDER / "cache").rglob("program.bc")}
    run_scenario(root, "variables", POCL_CACHE_DIR=f"{FOLDER}/cache")
    assert files and all(file.stat().st_ino == inode for file, inode in files.items())
    for file in files:
        file.write_bytes(file.read_bytes()[:-64])
    run_scenario(root, "variables", POCL_CACHE_DIR=f"{FOLDER}/cache")


def test_kernels_are_vectorised(root):
    assert run_scenario(root, "vectorised", POCL_VECTORIZER_REMARKS="1").stderr.count("work-items vectorised") == 2


def test_the_program_does_not_notice_the_translator(root):
    run_scenario(root, "no_side_effects", MALLOC_ARENA_MAX="1")


def test_the_known_answers(root):
    shutil.copy(TOOL_FOLDER / "clbootstrap-probe", root / FOLDER)
    root.run("./clbootstrap-probe", "answers", 0, 0, "all", *KINDS, cwd=FOLDER,
             env={"LD_PRELOAD": PRELOAD, "THROUGH_SPIRV": "./spirv.py"})
    assert len(list((root / FOLDER).glob("module-*.spv"))) == len(KINDS)


def test_the_sanitizer_checks_a_module_as_it_does_a_source(root):
    source = ("kernel void k(global int* out, global int* in, int n) {\nlocal int cells[64]; int l = get_local_id(0), x;\n"
              "cells[l] = 1; out[get_global_id(0)] = cells[l ^ 1] * in[-1] + x;\nif (l) barrier(CLK_LOCAL_MEM_FENCE); }")
    for options, signs in [("-g", ["start of argument 'in'", "variable 'x'", "<stdin>:3:"]),
                           ("", ["an unknown place", "uninitialised value"])]:
        output = kernel_runner.launch(root, source, (64,), (64,), options=options, status=66, env={
            "LD_PRELOAD": PRELOAD, "THROUGH_SPIRV": f"{FOLDER}/spirv.py", "POCL_SANITIZE": "all"})[0].stderr
        assert [sign for sign in [*signs, "on local variable 'cells'", "barrier reached by only some"] if sign not in output] == [], output


def test_the_fuzzers_finds_and_some_seeds(root):
    for subjects, count in [(["finds"], len(list((root / FOLDER).glob("finds/*.cl")))), (["--count", 16], 16)]:
        assert f"{count} kernels: {count} right" in root.run("./fuzz.py", "--spirv", *subjects, cwd=FOLDER).stdout


def test_compile_takes_a_module_and_shows_the_log_of_a_damaged_one(root):
    root.write(f"{FOLDER}/k.cl", "kernel void put_one(global int* out) { *out = 1; }")
    root.run("sh", "-c", "./spirv.py <k.cl >k.spv", cwd=FOLDER)
    assert root.tool("compile", f"{FOLDER}/k.spv", "--json").json["kernels"] == ["put_one"]
    root.write(f"{FOLDER}/cut.spv", (root / FOLDER / "k.spv").read_bytes()[:-4])
    assert "it ends inside a function" in root.tool("compile", f"{FOLDER}/cut.spv", status=1).text
