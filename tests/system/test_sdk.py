"""`install sdk`, with the real Khronos sources, and what it gives compilers and programs."""

import re
import shutil

import pytest

import machines
import sdk
import tiny
from machines import CACHE, PREFIX
from roots import FIXTURES, layer
from sdk import WINDOWS, sdk_built


def loader_seen(root, *before):
    return root.run(*before, "clbootstrap", "info", "--json").json["loader"]["library"]


def build_and_test_starter(root, language, *run_options):
    folder = f"/root/demo-{language}"
    root.tool("new", folder, "--lang", language)
    run = ["run", *run_options, "--"]
    root.tool(*run, "cmake", "-S", ".", "-B", "build", cwd=folder)
    root.tool(*run, "cmake", "--build", "build", cwd=folder)
    assert "100% tests passed" in root.tool(*run, "ctest", "--test-dir", "build", "--output-on-failure", cwd=folder).stdout
    return root / folder / "build"


def test_from_no_development_package_to_programs_that_pass(machine):
    root = machine(sdk_built)
    machines.add_real_bundle(root)
    result = root.tool("install", "pocl", "sdk", "--yes", "--json").json
    assert result["generation"] == 1 and [each["name"] for each in result["components"]] == ["pocl", "sdk"]
    assert not {"ocl-icd-opencl-dev", "opencl-c-headers"} & set(root.packages())

    for language in ["c", "cpp"]:
        build_and_test_starter(root, language)
    shutil.copy(FIXTURES / "user_program.c", root / "/root/x.c")
    root.run("cc", "x.c", "-lOpenCL", cwd="/root", status=1)
    root.tool("run", "--", "cc", "x.c", "-lOpenCL", cwd="/root")
    assert "PoCL 7.1" in root.run("/root/a.out").stdout

    # Both loaders, and ours only under `run`.
    under_run = ["clbootstrap", "run", "--"]
    assert loader_seen(root).startswith("/usr/lib/") or loader_seen(root).startswith("/lib/")
    assert loader_seen(root, *under_run).startswith(f"{PREFIX}/store/sdk-")
    for before in [[], under_run]:
        root.run(*before, "clbootstrap", "verify")
    findings = root.tool("doctor", "--json").json["findings"]
    assert {finding["fix"] for finding in findings if finding["severity"] != "note"} == {'eval "$(clbootstrap env)"'}
    assert not [each for each in root.run(*under_run, "clbootstrap", "doctor", "--json").json["findings"] if each["severity"] != "note"]

    root.tool("rollback")
    assert root.tool("env", "--json").json["variables"] == {}


def test_an_imported_sdk_serves_pkg_config_and_cmake_from_another_prefix_and_leaves_no_trace(machine):
    root = machine(sdk_built)
    before = root.snapshot("/etc", "/opt")
    root.environment["CLBOOTSTRAP_PREFIX"] = "/opt/a b"
    root.tool("import", sdk.BUNDLE)
    assert root.snapshot("/etc") == {name: kept for name, kept in before.items() if name.startswith("/etc")}

    variables = root.tool("env", "--json", env={"CPATH": "/mine"}).json["variables"]
    assert "OCL_ICD_VENDORS" not in variables and re.fullmatch(r"/opt/a b/store/sdk-[^:]*/include:/mine", variables["CPATH"])
    assert root.tool("env", "--json", env=variables).json["variables"] == variables

    shutil.copy(FIXTURES / "user_program.c", root / "/root/x.c")
    flags = root.tool("run", "--", "pkg-config", "--cflags", "--libs", "OpenCL", "OpenCL-CLHPP").stdout
    root.run("sh", "-c", f"cc /root/x.c -o /root/x {flags}")
    root.write("/root/p/CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(p C)\n"
               "find_package(OpenCLHeaders REQUIRED)\nfind_package(OpenCLICDLoader REQUIRED)\nfind_package(OpenCLHeadersCpp REQUIRED)\n")
    root.tool("run", "--", "cmake", "-S", "/root/p", "-B", "/root/p/build")

    root.tool("export", "sdk", "-o", "/root/again.tar.zst")
    assert (root / "/root/again.tar.zst").read_bytes() == (root / sdk.BUNDLE).read_bytes()
    assert "cannot be a package" in root.tool("export", "sdk", "-o", "/root/sdk.deb", status=1).stderr
    assert "has : in its path" in root.tool("import", sdk.BUNDLE, "--prefix", "/opt/a:b", status=1).stderr
    root.tool("uninstall", "sdk", "--purge")
    assert root.snapshot("/etc", "/opt") == before


def test_where_the_host_has_no_loader_the_pinned_one_builds_and_runs_a_runtime(machine):
    root = machine(sdk_built)
    recipe = tiny.recipe().replace("[runtime]", 'loader_from = "sdk"\n[runtime]').replace("tested = true", 'tested = true\nloader = "3.0"')
    tiny.add_recipe(root)
    root.write(f"{tiny.RECIPES}/tiny.toml", recipe)
    sdk.add_sdk_cache(root, "/home/ordinary/.cache/clbootstrap")
    root.run("chown", "-R", "ordinary:", "/home/ordinary")

    installed = root.tool("install", "tiny", "--user", user="ordinary")
    assert "the one from sdk will serve" in installed.stderr and "warning" not in installed.stderr
    assert "Tiny 9.0 and OpenCL SDK 2025.07.22 are installed and verified (generation 1)" in installed.stdout
    root.tool("verify", user="ordinary")
    assert "Nothing to do" in root.tool("install", "tiny", user="ordinary").stdout
    assert "cannot do without OpenCL SDK" in root.tool("uninstall", "sdk", user="ordinary", status=1).stderr
    root.tool("uninstall", "tiny", "sdk", user="ordinary")


def test_a_dependency_comes_along_and_must_stay(machine):
    root = machine(sdk_built)
    tiny.add_recipe(root)
    root.write(f"{tiny.RECIPES}/tiny.toml", tiny.recipe().replace("[runtime]", 'depends = ["sdk"]\n[runtime]'))
    assert root.tool("install", "tiny", "--yes", "--json").json["generation"] == 1
    assert [each["name"] for each in root.tool("status", "--json").json["active"]] == ["sdk", "tiny"]
    assert "cannot do without" in root.tool("uninstall", "sdk", status=1).stderr

    root.tool("rollback")
    assert "depends on sdk, which is not installed" in root.tool("use", "tiny@9", status=1).stderr


def test_from_distro_adds_the_development_packages_and_takes_them_away(machine):
    root = machine(sdk_built)
    before = root.packages()
    root.tool("install", "sdk", "--from", "distro", "--yes")
    root.write("/root/x.cpp", "#include <CL/opencl.hpp>\n")
    root.run("c++", "-E", "/root/x.cpp", "-o", "/dev/null")
    root.run("cc", "-shared", "-x", "c", "/dev/null", "-lOpenCL", "-o", "/root/x.so")
    assert root.tool("env", "--json").json["variables"] == {}
    root.tool("uninstall", "sdk", "--yes")
    assert root.packages() == before


def test_options_are_refused_where_they_mean_nothing(machine):
    root = machine(machines.bare)
    for arguments in [["pocl", "--target", WINDOWS], ["sdk", "--target", "aarch64-linux-gnu"]]:
        assert f"sdk takes --target {WINDOWS}" in root.tool("install", *arguments, status=2).stderr
    assert "--llvm means nothing for sdk" in root.tool("install", "sdk", "--llvm", "19", status=2).stderr
    assert f"install sdk --target {WINDOWS}" in root.tool("run", "--target", WINDOWS, "--", "true", status=1).stderr
    planned = root.tool("install", "sdk", "--target", WINDOWS, "--dry-run", "--json").json
    assert "g++-mingw-w64-x86-64-posix" in planned["packages"] and planned["components"][0]["name"] == f"sdk-{WINDOWS}"


@layer(sdk_built)
def with_wine(root):
    root.apt_install("wine", "wine64")


@pytest.mark.full
def test_the_starter_is_built_for_windows_and_runs_under_wine(machine):
    root = machine(with_wine)
    machines.add_real_bundle(root)
    root.tool("install", "pocl", "sdk", "--target", WINDOWS, "--yes")
    (kit,) = (root / PREFIX / "store").glob(f"sdk-{WINDOWS}-*")
    assert all((kit / name).is_file() for name in ["bin/OpenCL.dll", "lib/libOpenCL.dll.a", "include/CL/opencl.hpp", "toolchain.cmake"])
    try:
        for language in ["c", "cpp"]:
            (program,) = build_and_test_starter(root, language, "--target", WINDOWS).glob("*.exe")
            assert program.read_bytes().startswith(b"MZ")
            assert "Portable Computing Language" in root.tool("run", "--", "wine", f"/{program.relative_to(root.path)}").stdout
    finally:
        root.run("wineserver", "--wait", status=None)


@pytest.mark.full
def test_pocl_builds_on_a_host_with_no_loader(machine):
    root = machine(sdk_built)
    planned = root.tool("install", "pocl", "sdk", "--dry-run", "--json").json["packages"]
    root.apt_install(*[name for name in planned if "opencl" not in name])
    shutil.copytree(machines.real_cache() / "sources/pocl", root / CACHE / "sources/pocl")
    installed = root.tool("install", "pocl", "--cpu", "native", "--user", "--cache-dir", CACHE)
    assert "PoCL 7.1 and OpenCL SDK 2025.07.22 are installed and verified" in installed.stdout
    assert not [name for name in root.packages() if "opencl" in name]
    root.tool("verify", "--deep")
