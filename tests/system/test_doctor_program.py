"""doctor -- PROGRAM. The loaders are real; the drivers are the tiny one."""

import shutil

import pytest

import tiny
from doctor import apply_fix
from drivers import LOADER, add_conda_stand_in, add_good_driver, add_library, add_program
from machines import VENDORS


@pytest.fixture
def healthy(root):
    add_good_driver(root)
    return root


def diagnose_program(root, *command, error=None, **run_options):
    """Returns what was seen of the program, and its one error."""
    watched = ["/etc", "/opt", "/srv", "/tmp", "/home", "/var/cache/clbootstrap"]
    before = root.snapshot(*watched)
    report = root.tool("doctor", "--json", *command, status=1 if error else 0, **run_options).json
    assert root.snapshot(*watched) == before
    errors = [finding for finding in report["findings"] if finding["severity"] == "error"]
    assert [finding["id"] for finding in errors] == ([error] if error else [])
    return report["program"], errors[0] if error else None


def test_a_program_that_works(healthy):
    seen, _ = diagnose_program(healthy, "--", "user_program", "all", user="ordinary")
    assert (seen["loader"], seen["vendors_dir"], seen["runtimes"], seen["differences"]) == (LOADER, VENDORS, ["/usr/lib/libgood.so"], [])
    assert "OpenCL works" in healthy.tool("doctor", "--", "user_program").stdout
    assert "does not go with a program" in healthy.tool("doctor", "--fix", "--", "user_program", status=2).stderr
    assert "no such program" in healthy.tool("doctor", "--", "/srv/absent", status=1).stderr


def test_a_loader_that_comes_through_a_run_path(healthy):
    add_conda_stand_in(healthy, "/a b")
    seen, found = diagnose_program(healthy, "--", "/a b/program", error="program-loader")
    assert (seen["loader"], seen["vendors_dir"], seen["runtimes"]) == ("/a b/lib/libOpenCL.so.1", "/a b/vendors", [])
    assert "RUNPATH" in seen["loader_found_by"] and LOADER in seen["differences"][0]
    apply_fix(healthy, found, program="'/a b/program'")


def test_a_loader_that_is_opened_later_under_a_wheels_name(healthy):
    add_conda_stand_in(healthy)
    shutil.move(healthy / "/cl/lib/libOpenCL.so.1", healthy / "/cl/lib/libOpenCL-1a2b.so.1.0.0")
    healthy.write("/tmp/late.c", """#include <dlfcn.h>
        int main(int argc, char** argv) {
          unsigned count;
          void* loader = dlopen(argv[1], RTLD_NOW);
          return !loader || ((int (*)(unsigned, void*, unsigned*))dlsym(loader, "clGetPlatformIDs"))(0, 0, &count) != 0;
        }""")
    healthy.run("cc", "/tmp/late.c", "-o", "/srv/late")
    _, found = diagnose_program(healthy, "--", "/srv/late", "/cl/lib/libOpenCL-1a2b.so.1.0.0", error="program-loader")
    apply_fix(healthy, found, program="/srv/late /cl/lib/libOpenCL-1a2b.so.1.0.0")

    healthy.run("dpkg", "--purge", "ocl-icd-opencl-dev")
    _, found = diagnose_program(healthy, "--", "/srv/late", "libOpenCL.so", error="program-loader-missing")
    apply_fix(healthy, found, program="/srv/late libOpenCL.so")


@pytest.mark.parametrize("ending", ["exec user_program", "user_program; status=$?; ls; exit $status"], ids=["exec", "child"])
def test_a_script_that_sets_the_vendors_folder(healthy, ending):
    healthy.write("/srv/job", f"#!/bin/sh\nexport OCL_ICD_VENDORS=/srv/app/vendors\n{ending}\n", 0o755)
    seen, found = diagnose_program(healthy, "--", "/srv/job", error="program-variable")
    assert seen["process"] == "user_program" and found["culprit"] == "OCL_ICD_VENDORS" and "/srv/app/vendors" in found["message"]
    apply_fix(healthy, found, program="/srv/job")


def test_a_script_that_sets_a_variable_which_crashes_the_runtime(root):
    add_good_driver(root, fault="crash-if-set:POCL_MOOD")
    root.write("/srv/job", "export POCL_OTHER=1\nexport POCL_MOOD=bad\nuser_program\n")
    _, found = diagnose_program(root, "--", "sh", "/srv/job", error="program-variable")
    assert root.run("sh", "-c", found["fix"]).stdout == "2:export POCL_MOOD=bad\n"


def test_a_crash_is_traced_to_one_of_the_programs_libraries(root):
    add_good_driver(root, fault="crash-if-loaded:libsecond")
    root.tool("install", "tiny")
    for name in ["first", "second", "third"]:
        add_library(root, f"/srv/app/lib{name}.so")
    add_program(root, "/srv/app/program", "-L/srv/app", "-lfirst", "-lsecond", "-lthird", "-Wl,-rpath,/srv/app")
    seen, found = diagnose_program(root, "--", "/srv/app/program", "all", error="library-clash")
    assert seen["ending"] == "was killed by SIGSEGV" and found["culprit"] == "/srv/app/libsecond.so"
    apply_fix(root, found, program="/srv/app/program all")


def test_an_older_copy_of_a_library_that_the_runtime_needs(healthy):
    add_library(healthy, "/usr/lib/libshared.so.1", "int newer(void) { return 1; }")
    add_library(healthy, "/srv/app/libshared.so.1")
    healthy.write("/tmp/needs.c", "int newer(void); int (*used)(void) = newer;")
    healthy.run("cc", "-shared", "-fPIC", "/tmp/tiny.c", "/tmp/needs.c", "/usr/lib/libshared.so.1", "-o", "/usr/lib/libgood.so")
    add_program(healthy, "/srv/app/program", "/srv/app/libshared.so.1", "-Wl,-rpath,/srv/app")
    _, found = diagnose_program(healthy, "--", "/srv/app/program", error="library-clash")
    assert found["culprit"] == "/srv/app/libshared.so.1" and found["fix"].startswith("export LD_PRELOAD=")
    apply_fix(healthy, found, program="/srv/app/program")


def test_a_fault_of_the_machine_is_reported_as_that(root):
    tiny.add_driver(root, "/usr/lib/libgood.so")
    root.write(f"{VENDORS}/good.icd", "/usr/lib/libgood.so\r\n")
    apply_fix(root, diagnose_program(root, "--", "user_program", error="icd-malformed")[1])


def test_failures_that_are_the_programs_own(healthy):
    seen, _ = diagnose_program(healthy, "--", "sh", "-c", "user_program; echo sorry >&2; exit 3", error="program-fails")
    assert (seen["ending"], seen["output"].strip()) == ("exited with status 3", "sorry")
    diagnose_program(healthy, "--", "true", error="program-no-opencl")


def test_a_program_that_does_not_end_is_stopped(healthy):
    seen, _ = diagnose_program(healthy, "--timeout", "2", "--", "sh", "-c", "user_program; sleep 100")
    assert "still running" in seen["ending"] and not healthy.processes()
