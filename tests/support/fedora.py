"""A root that calls itself Fedora 43: real dnf 4 and rpm, and a local repository of stand-in packages.

The packages carry Fedora's names, provides and conflicts. What runs is Debian's compiler and loader, which rpm
does not know of, and the tiny driver in PoCL's place.
"""

import shutil
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import machines
import tiny
from machines import VENDORS
from roots import CHECKOUT, FIXTURES, Result, Root, layer

POCL_ICD = f"{VENDORS}/pocl.icd"
LOADER = "libOpenCL.so.1()(64bit)"
DEFAULT_LLVM = 21
TOOL_PACKAGES = """gcc-c++ libstdc++-static boost-devel cli11-devel libcurl-devel libarchive-devel fmt-devel openssl-devel
    tomlplusplus-devel json-devel""".split()
# The fields of an rpm's spec, such as version, requires and files.
Package = dict[str, Any]


def os_release(root: Root, **fields: object) -> None:
    (root / "/etc/os-release").unlink()
    root.write("/etc/os-release", "".join(f'{key}="{value}"\n' for key, value in fields.items()))


def llvm_files(prefix: str, major: int) -> tuple[dict[str, str], dict[str, str]]:
    """The files that the tool looks for in an LLVM that has only shared libraries: first LLVM's, then Clang's."""
    answers = [f"{major}.1.8", f"{prefix}/bin", f"{prefix}/lib", f"{prefix}/include", "X86 AArch64 PowerPC RISCV"]
    llvm = {f"{prefix}/bin/llvm-config": "#!/bin/sh\n" + "".join(f"echo '{line}'\n" for line in answers),
            **{f"{prefix}/bin/{name}": "#!/bin/sh\n" for name in ["llc", "opt", "llvm-link", "llvm-as", "llvm-dis", "lli"]},
            f"{prefix}/include/llvm/IR/Module.h": "", f"{prefix}/lib/libLLVM.so": ""}
    clang = {**{f"{prefix}/bin/{name}": f"#!/bin/sh\necho 'clang version {major}.1.8'\n" for name in ["clang", "clang++"]},
             f"{prefix}/include/clang/Basic/Version.h": "", f"{prefix}/lib/libclang-cpp.so": ""}
    return llvm, clang


def llvm_packages(major: int) -> dict[str, Package]:
    tag = "" if major == DEFAULT_LLVM else major
    llvm, clang = llvm_files(f"/usr/lib64/llvm{major}", major)
    version = f"{major}.1.8"
    return {
        f"llvm{tag}-libs": dict(version=version),
        f"clang{tag}-libs": dict(version=version, requires=[f"llvm{tag}-libs"],
                                 provides=[f"libclang-cpp.so.{major}.1()(64bit)"]),
        f"llvm{tag}-devel": dict(version=version, requires=[f"llvm{tag}-libs"], files=llvm,
                                 provides=[f"llvm-devel(major) = {major}"]),
        f"clang{tag}-devel": dict(version=version, requires=[f"clang{tag}-libs"], files=clang,
                                  provides=[f"clang-devel(major) = {major}"], recommends=["compiler-rt"]),
    }


def pocl_package(version: str) -> Package:
    library = f"libpocl.so.2.{version}"
    return dict(version=version, requires=[LOADER, "hwloc-libs", "clang20-libs", "glibc-devel"],
                files={POCL_ICD: library, f"/usr/lib/{library}": Path("/srv/packaged-driver.so")})


def repository() -> dict[str, Package]:
    plain = ["cmake", "ninja-build", "patch", "pkgconf-pkg-config", "findutils", "binutils", "hwloc-libs", "libstdc++",
             "libgcc", "gcc", "glibc-devel", "opencl-headers", "compiler-rt", "python3", *TOOL_PACKAGES]
    return {
        **{name: {} for name in plain}, **llvm_packages(19), **llvm_packages(20), **llvm_packages(DEFAULT_LLVM),
        "fedora-release": dict(version="43", provides=["/bin/sh", "system-release", "system-release(releasever) = 43"]),
        "hwloc-devel": dict(requires=["hwloc-libs"]),
        "gcc-c++": dict(requires=["gcc"]),
        "ocl-icd": dict(version="2.3.4", provides=[LOADER]),
        "ocl-icd-devel": dict(requires=["ocl-icd", "opencl-headers"], provides=["pkgconfig(OpenCL)"]),
        "OpenCL-ICD-Loader": dict(version="3.0.6", provides=[LOADER], conflicts=["ocl-icd"]),
        "OpenCL-ICD-Loader-devel": dict(requires=["OpenCL-ICD-Loader"], provides=["pkgconfig(OpenCL)"],
                                        conflicts=["ocl-icd-devel"]),
        "pocl": pocl_package("7.2"),
        "hashcat": dict(requires=["pocl"]),
        "hashcat-doc": dict(requires=["hashcat"]),
        "lstopo": dict(requires=["(hwloc-libs >= 1 or no-such-package)"]),
    }


def publish(root: Root, packages: Mapping[str, Package]) -> None:
    """Adds packages to the repository. A file's contents are a text, or a Path in the root to copy."""
    spec = ("Name: stand-ins\nVersion: 1\nRelease: 1.fc43\nSummary: -\nLicense: MIT\n%description\n-\n"
            "%install\ncp -a /tmp/payload/. %{buildroot}\n")
    (root / "/tmp/payload").mkdir()
    for name, package in packages.items():
        spec += f"%package -n {name}\nSummary: -\nAutoReqProv: no\nVersion: {package.get('version', 1)}\n"
        for tag in ["requires", "provides", "conflicts", "recommends", "obsoletes"]:
            spec += "".join(f"{tag}: {value}\n" for value in package.get(tag, []))
        spec += f"%description -n {name}\n-\n"
        spec += "".join(f"%{stage} -n {name}\n{package[stage]}\n" for stage in ["pre", "post"] if stage in package)
        spec += f"%files -n {name}\n"
        for path, contents in package.get("files", {}).items():
            data = (root / contents).read_bytes() if isinstance(contents, Path) else contents
            root.write(f"/tmp/payload{path}", data, 0o755 if "/bin/" in path else 0o644)
            spec += f"{path}\n"
    root.write("/tmp/stand-ins.spec", spec)
    root.run("rpmbuild", "-bb", "/tmp/stand-ins.spec", "--define", "_topdir /tmp/rpmbuild", "--define", "_rpmdir /srv/fedora",
             "--define", "__os_install_post %{nil}", "--define", "_build_id_links none")
    # createrepo_c renames this, which an overlay refuses for a folder of a lower layer.
    shutil.rmtree(root / "/srv/fedora/repodata", ignore_errors=True)
    root.run("createrepo_c", "--no-database", "/srv/fedora")
    for folder in ["/tmp/payload", "/var/cache/dnf"]:
        shutil.rmtree(root / folder, ignore_errors=True)


def dnf(root: Root, *arguments: str) -> Result:
    return root.run("dnf", "--assumeyes", *arguments)


def installed(root: Root) -> set[str]:
    return set(root.run("rpm", "--query", "--all", "--queryformat", "%{NAME}\n").stdout.split())


@layer(machines.builder)
def with_dnf(root: Root) -> None:
    root.apt_install("dnf", "rpm", "createrepo-c")


@layer(with_dnf, [Path(__file__).resolve(), FIXTURES / "tiny"])
def fedora(root: Root) -> None:
    os_release(root, ID="fedora", VERSION_ID=43, PRETTY_NAME="Fedora Linux 43")
    root.write("/etc/rpm/macros", "%_dbpath /var/lib/rpm\n")
    root.write("/etc/dnf/dnf.conf", "[main]\nreposdir=/etc/yum.repos.d\nskip_if_unavailable=False\nbest=False\n"
               "clean_requirements_on_remove=True\n")
    root.write("/etc/yum.repos.d/fedora.repo", "[fedora]\nname=Fedora\nbaseurl=file:///srv/fedora\ngpgcheck=0\n")
    (root / VENDORS).mkdir(parents=True)
    tiny.add_driver(root, "/srv/packaged-driver.so", platform="Packaged")
    publish(root, repository())
    dnf(root, "--releasever=43", "install", "fedora-release")


def add_pocl_recipe(root: Root) -> None:
    """Adds a recipe with PoCL's real releases and package rules. It builds the tiny driver, with the host's tool chain only."""
    text = (CHECKOUT / "recipes/pocl.toml").read_text()
    real = tomllib.loads(text)

    def inline(value: object) -> str:
        if isinstance(value, dict):
            return "{ " + ", ".join(f"{key} = {inline(item)}" for key, item in value.items()) + " }"
        return str(value).lower() if isinstance(value, bool) else repr(value)

    more = "".join(f"[distro.{family}]\npackage = {found['package']!r}\nicd = {found['icd']!r}\n"
                   for family, found in real["distro"].items())
    source = tomllib.loads(tiny.recipe())["release"][0]["source"][0]
    for release in real["release"]:
        fields = {**release, "source": None, "extra_source": None, "toolchain": None, "host_toolchain_on": None}
        more += "[[release]]\n" + "".join(f"{key} = {inline(value)}\n" for key, value in fields.items() if value is not None)
        more += f"source = [{inline(source)}]\n"
    for rule in real["rule"]:
        kept = {key: rule[key] for key in ["when", "build_packages", "run_packages"] if key in rule}
        more += "[[rule]]\n" + "".join(f"{key} = {inline(value)}\n" for key, value in kept.items())
    tiny.add_recipe(root, "pocl", versions=(), more=more, format=2)
