"""`new`, and the projects that it makes, built with Debian's OpenCL packages and run on Debian's PoCL."""

import re

import pytest

import machines
import tiny
from machines import VENDORS
from roots import CHECKOUT, layer

FILES = ["CMakeLists.txt", "embed_kernel.cmake", "kernel.cl", "main.c"]
RIGHT = "All 1048576 results are right."


@layer(machines.debian_pocl)
def with_cxx_and_make(root):
    root.apt_install("g++", "make", "opencl-clhpp-headers")


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("language", ["c", "cpp"])
def test_the_project_passes_at_once_and_says_what_goes_wrong_later(machine, language):
    root = machine(with_cxx_and_make)
    tiny.add_driver(root, "/opt/libother.so", f"{VENDORS}/a.icd", device="GPU")
    folder, program = "/srv/my demo", "/srv/my demo/build/my_demo"
    output = root.tool("new", folder, "--lang", language).stdout
    commands = output.split("To build, test and run it:\n")[1]
    strict = "-Werror -Wpedantic -Wconversion -Wshadow -Wvla"
    built = root.run("sh", "-ec", commands, env={"CFLAGS": strict, "CXXFLAGS": strict})
    assert "warning" not in built.text.lower()
    assert "100% tests passed, 0 tests failed out of 1" in built.stdout
    assert "Platform: Portable Computing Language" in built.stdout, "although the loader lists the GPU first"
    assert float(re.search(r"The kernel took (\S+) ms", built.stdout)[1]) > 0
    assert RIGHT in built.stdout

    assert RIGHT in root.run(program, "portable COMPUTING", env={"OPENCL_PLATFORM": "absent"}).stdout
    unmatched = root.run(program, env={"OPENCL_PLATFORM": "absent"}, status=1).stderr
    assert '"absent"' in unmatched and "  Other (" in unmatched and "  Portable Computing Language (" in unmatched
    assert "There is no OpenCL platform" in root.run(program, env={"OCL_ICD_VENDORS": "/mnt"}, status=1).stderr

    def with_kernel(source):
        root.write(f"{folder}/kernel.cl", source)
        root.run("cmake", "--build", f"{folder}/build")
        return root.run("ctest", "--test-dir", f"{folder}/build", "--output-on-failure", status=8).stdout

    source = (root / folder / "kernel.cl").read_text()
    wrong = with_kernel("#warning look\n" + source.replace("+ y[i]", "- y[i]"))
    assert "Element 0 is -1, but should be 1." in wrong and re.search(r"warning: kernel\.cl:1:\d+: look", wrong)
    broken = with_kernel('\ufeff// "größe" \\ ; ${x} @y@\r\n' + source.replace("x[i]", "z[i]").replace("\n", "\r\n"))
    assert "kernel.cl:5:14: use of undeclared identifier 'z'" in broken
    assert "clBuildProgram failed with error -11" in broken


@pytest.mark.full
def test_the_manual_leads_to_a_kernel_of_ones_own(machine):
    root = machine(with_cxx_and_make)
    _install, *steps, _upkeep = re.findall(r"```sh\n(.*?)```", (CHECKOUT / "docs/guide/getting-started.md").read_text(), re.S)
    assert root.run("bash", "-ec", "".join(steps)).stdout.count(RIGHT) == 2
    assert "a * x[i] * x[i]" in (root / "/root/demo/kernel.cl").read_text()


@pytest.mark.parametrize("folder, name", [
    ("Demo-2", "demo-2"), ("a/b/deep/", "deep"), (".", "srv"), ("x/..", "srv"), ("test", "test_app"), ("ALL", "all_app"),
    ("com1", "com1_app"), ("ядро", "starter"), ("-x", "x"), ("v1.2", "v1_2"), ("it's \"${a}\"; (b)\n#", "it_s_a_b"),
    ("n" * 200, "n" * 48),
], ids=lambda text: ascii(text)[1:-1][:16])
def test_any_folder_gives_a_name_that_cmake_takes(machine, folder, name):
    root = machine(machines.bare)
    made = root.tool("new", "--json", "--", folder, cwd="/srv").json
    assert (made["name"], made["language"]) == (name, "c")
    assert f"\nproject({name} LANGUAGES C)\n" in (root / "/srv" / folder / "CMakeLists.txt").read_text()
    assert ["CMake may fail" in warning for warning in made["warnings"]] == [True] * ('"' in folder)
    arrive = [command for command in made["next"] if command.startswith("cd ")]
    assert set(FILES) <= set(root.run("sh", "-ec", "\n".join([*arrive, "ls"]), cwd="/srv").stdout.split())


@pytest.mark.full
@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja", "Ninja Multi-Config"])
@pytest.mark.parametrize("folder", ["test", "all", "Makefile", "Debug", "VERSION", "0", "ядро", "it's $x & v1.2"])
def test_projects_in_odd_folders_build_and_pass(machine, folder, generator):
    root = machine(with_cxx_and_make)
    root.tool("new", f"/srv/{folder}")
    for command in [["cmake", "-B", "build", "-G", generator], ["cmake", "--build", "build", "--config", "Release"]]:
        assert "warning" not in root.run(*command, cwd=f"/srv/{folder}").text.lower()
    root.run("ctest", "--no-tests=error", "-C", "Release", cwd=f"/srv/{folder}/build")


def test_nothing_is_ever_overwritten_or_left_half_made(machine):
    root = machine(machines.bare)
    root.write("/srv/mine/main.c", "precious")
    root.write("/srv/file", "precious")
    (root / "/srv/linked").mkdir()
    (root / "/srv/linked/kernel.cl").symlink_to("/srv/elsewhere")
    (root / "/srv/dangling").symlink_to("/srv/nowhere")
    root.mount_tmpfs("/srv/small", "size=8k")
    before = root.snapshot("/srv")
    for folder, cause in {"mine": "already has main.c", "linked": "already has kernel.cl", "file": "is not a folder",
                          "dangling": "is not a folder", "file/below": "Not a directory",
                          "absent/../mine": "File exists", "small/a/b": "No space left"}.items():
        refusal = root.tool("new", folder, cwd="/srv", status=1).stderr
        assert cause in refusal and "Nothing was changed." in refusal
    assert "Permission denied" in root.tool("new", "/srv/demo", user="ordinary", status=1).stderr
    assert "already has main.c" in root.tool("new", "/srv/mine", "--dry-run", "--json", status=1).json["error"]["message"]
    assert "c|cpp" in root.tool("new", "/srv/demo", "--lang", "rust", status=2).stderr
    root.tool("new", "", cwd="/srv", status=2)

    planned = root.tool("new", "/srv/demo", "--dry-run", "--json").json
    assert planned["dry_run"] and planned["files"] == [f"/srv/demo/{name}" for name in FILES]
    assert root.snapshot("/srv") == before

    root.tool("new", "/srv/mine", "--lang", "CPP")
    assert names_in(root / "/srv/mine") == [*FILES, "main.cpp"]
    assert (root / "/srv/mine/main.c").read_text() == "precious"


def test_the_umask_decides_who_may_read_the_project(machine):
    root = machine(machines.bare)
    root.run("sh", "-c", "umask 007 && clbootstrap new ~/demo", user="ordinary")
    modes = [mode for mode, *_ in root.snapshot("/home/ordinary/demo").values()]
    assert modes == ["0o40770", *["0o100660"] * len(FILES)]
