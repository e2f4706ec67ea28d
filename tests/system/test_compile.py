"""`compile`, on our real PoCL and on Debian's."""

import shutil

import pytest

import machines
import tiny
from machines import VENDORS
from roots import FIXTURES

FILL = "kernel void fill(global int* n) { n[get_global_id(0)] *= 3; }\n"
MISTAKEN = """\
kernel void k(global int* n) { n[0] = first;
#include "beside.h"
#warning think again
\tn[1] = /* größer */ BROKEN;
"""


@pytest.fixture(params=["ours", "debians"])
def any_pocl(request, machine):
    if request.param == "debians":
        return machine(machines.debian_pocl)
    root = machine(machines.builder)
    machines.add_real_bundle(root)
    root.tool("install", "pocl", "--yes")
    return root


def compile_in_srv(root, *argv, **options):
    return root.tool("compile", *argv, cwd="/srv", **options)


def places(result):
    return [(each["severity"], each["file"], each["line"], each["column"]) for each in result.json["diagnostics"]]


def test_a_binary_gives_right_results_in_another_program(any_pocl):
    root = any_pocl
    root.write("/srv/my kernels/fill.cl", """\
#include "beside.h"
#include <plain.h>
#include <spaced.h>
#if __OPENCL_C_VERSION__ != 110 || !defined(__FAST_RELAXED_MATH__)
#error an option was lost
#endif
kernel void fill(global int* n) { n[get_global_id(0)] = SQUARE(n[get_global_id(0)]) * SCALE + PLAIN + SPACED + MORE; }
kernel void other(global int* n) { n[0] = 1.5F; }
""")
    root.write("/srv/my kernels/beside.h", "#define SQUARE(x) ((x) * (x))\n")
    root.write("/srv/beside.h", "#error the working folder must not come first\n")
    root.write("/srv/include/plain.h", "#define PLAIN 100\n")
    root.write('/srv/it\'s "here"/spaced.h', "#define SPACED 2000\n#warning far away\n")
    root.write("/srv/out/fill.bin", "old")
    (root / "/srv/link.bin").symlink_to("out/fill.bin")
    argv = ["-Iinclude", "my kernels/fill.cl", "-I", 'it\'s "here"', "-D", "SCALE=(1 + 2)", "-cl-std=CL1.1",
            "--options", "-cl-fast-relaxed-math\n\t-D MORE=30000", "-o", "link.bin", "--json"]

    planned = compile_in_srv(root, *argv, "--dry-run")
    assert planned.json["output"] is None and (root / "/srv/out/fill.bin").read_text() == "old"
    done = compile_in_srv(root, *argv)
    assert places(done) == places(planned), "a second run warns too"
    assert sorted(places(done)) == [("warning", 'it\'s "here"/spaced.h', 2, 2), ("warning", "my kernels/fill.cl", 8, 43)]
    assert (done.json["kernels"], done.json["output"]) == (["fill", "other"], "link.bin")
    assert (done.json["device"]["platform"], done.json["device"]["type"]) == ("Portable Computing Language", "CPU")
    assert "far away" in done.json["log"]
    assert (root / "/srv/link.bin").is_symlink() and [file.name for file in (root / "/srv/out").iterdir()] == ["fill.bin"]

    for name in ["binary_user.c", "first_device.h"]:
        shutil.copy(FIXTURES / name, root / "/tmp")
    root.run("cc", "/tmp/binary_user.c", "-o", "/tmp/binary_user", "-lOpenCL")
    shutil.rmtree(root / "/srv/my kernels")
    numbers = root.run("/tmp/binary_user", "/srv/out/fill.bin", env={"POCL_CACHE_DIR": "/tmp/empty"}).stdout
    assert numbers.split() == [str(i * i * 3 + 32100) for i in range(8)]


def test_errors_name_their_file_and_line_however_it_was_saved(any_pocl):
    root = any_pocl
    root.write("/srv/a b/beside.h", "\n#define BROKEN second\n")
    root.write("/srv/k.bin", "old")
    output = []
    for saved in [MISTAKEN, "\ufeff" + MISTAKEN.replace("\n", "\r\n")]:
        root.write("/srv/a b/k.cl", saved)
        result = compile_in_srv(root, "a b/k.cl", "-o", "k.bin", "--json", "--quiet", status=1)
        assert places(result) == [("error", "a b/k.cl", 1, 39), ("error", "a b/k.cl", 4, 24), ("note", "a b/beside.h", 2, 16),
                                  ("error", "a b/k.cl", 4, 31), ("warning", "a b/k.cl", 3, 2)]
        output.append(result.stderr)
    assert output[0] == output[1]
    assert f"""a b/k.cl:4:24: error: use of undeclared identifier 'second'
    4 | \tn[1] = /* größer */ BROKEN;
      | \t{" " * len("n[1] = /* größer */ ")}^
""" in output[0]
    assert "a b/k.cl:4:31: error: expected '}'" in output[0] and output[0].endswith("error: a b/k.cl has 3 errors\n")
    assert (root / "/srv/k.bin").read_text() == "old"


def test_what_builds_but_could_never_run_does_not_compile(any_pocl):
    root = any_pocl
    root.write("/srv/undefined.cl", "void missing(void);\nkernel void k() { missing(); }\n")
    assert "Cannot find symbol missing" in compile_in_srv(root, "undefined.cl", status=1).stderr


def test_what_cannot_be_linked_here_does_not_compile(pocl_root):
    root = pocl_root
    root.write("/srv/fill.cl", FILL)
    (root / "/usr/bin/ld").unlink()
    for linker in (root / "/usr/bin").glob("*-ld"):
        linker.unlink()
    refusal = compile_in_srv(root, "fill.cl", status=1).stderr
    assert "failed at the link stage" in refusal and "clbootstrap doctor" in refusal


def test_build_options_are_checked_by_the_driver(pocl_root):
    pocl_root.write("/srv/helpers.cl", "#warning only helpers\n")
    assert "Invalid build option: -cl-bogus" in compile_in_srv(pocl_root, "helpers.cl", "-cl-bogus", status=1).stderr
    assert "helpers.cl:1:2: error: only" in compile_in_srv(pocl_root, "helpers.cl", "-Werror", status=1).stderr
    assert compile_in_srv(pocl_root, "helpers.cl", "--options", "-w").stderr == "warning: helpers.cl defines no kernel\n"


def test_bad_input_is_refused_before_any_driver_is_asked(machine):
    root = machine(machines.bare)
    root.write("/srv/k.cl", FILL)
    root.write("/srv/k.txt", FILL)
    root.write("/srv/k.clbootstrap-new", FILL)
    root.write("/srv/wide.cl", FILL.encode("utf-16"))
    root.write('/srv/a"b.cl', FILL)
    root.run("sh", "-c", "cd /srv && mkfifo pipe && ln -s k.txt soft && ln k.txt hard")
    root.run("truncate", "--size", "100G", "/tmp/huge.cl")
    before = root.snapshot("/srv")
    for argv, status, cause in [
        (["absent.cl"], 1, "No such file"), (["pipe"], 1, "not a regular file"), (["wide.cl"], 1, "UTF-16"),
        (["/tmp/huge.cl"], 1, "over the limit of 16 MiB"), (['a"b.cl'], 1, "double quote"), ([""], 2, "empty"),
        (["k.cl", "--options", "-w -I"], 2, "needs a value"), (["k.cl", "--options", '-I "a'], 2, "not closed"),
        (["k.cl", "-D", 'A="b"'], 2, "double quote"),
        *[(["k.txt", "-o", name], 2, "names a source") for name in ["./k.txt", "soft", "hard", "k.cl"]],
        (["k.clbootstrap-new", "-o", "k"], 2, "names a source"),
        *[(["k.cl", "-o", name], 1, "not a regular file") for name in ["pipe", ".", "absent/"]],
        (["k.cl", "-o", "absent/k.bin"], 1, "No such file"),
    ]:
        assert cause in compile_in_srv(root, *argv, status=status).stderr, argv
    assert "Permission denied" in compile_in_srv(root, "k.cl", "-o", "k.bin", user="ordinary", status=1).stderr
    assert root.snapshot("/srv") == before


def test_the_device_is_ours_or_else_a_cpu_or_else_the_one_asked_for(root):
    def platform_used(*argv):
        return compile_in_srv(root, "k.cl", "--json", *argv, status=None).json["device"]["platform"]

    root.write("/srv/k.cl", FILL)
    assert "there is no device" in compile_in_srv(root, "k.cl", status=1).stderr
    tiny.add_driver(root, "/opt/libgpu.so", f"{VENDORS}/a.icd", platform="Graphics", device="GPU", fault="hang:build")
    assert "no CPU device" in compile_in_srv(root, "k.cl", status=1).stderr
    assert "timed out after 1 s" in compile_in_srv(root, "k.cl", "--device", "gpu", "--timeout", "1", status=1).stderr
    tiny.add_driver(root, "/opt/libgpu.so", platform="Graphics", device="GPU")
    tiny.add_driver(root, "/opt/libcpu.so", f"{VENDORS}/b.icd", platform="Processor", fault="crash:build")
    assert platform_used() == "Processor"
    assert "at the build stage: the probe was killed by SIGSEGV" in compile_in_srv(root, "k.cl", status=1).stderr
    root.tool("install", "tiny", "--yes")
    assert (platform_used(), platform_used("--device", "cpu"), platform_used("--platform", "proc")) == ("Tiny", "Tiny", "Processor")
    assert 'no device matches --platform "x"' in compile_in_srv(root, "k.cl", "--platform", "x", status=1).stderr
    next((root / machines.PREFIX).rglob("libpocl-tiny*.so")).unlink()
    assert "Tiny 9.0 is installed, but offers no device" in compile_in_srv(root, "k.cl", status=1).stderr
