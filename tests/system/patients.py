"""Machines with other runtimes and loaders, and a way to ask the doctor about them."""

import channel
import machines
import tiny
from machines import VENDORS
from roots import layer

KHRONOS = {"LD_LIBRARY_PATH": "/srv/khronos"}
CONDA = "/srv/conda"


def examine(root, *options, errors=(), warnings=(), **how):
    """Asserts exactly these errors and warnings. Returns the findings by id, notes too."""
    report = root.tool("doctor", "--json", *options, status=None, **how)
    findings = report.json["findings"]
    for severity, expected in [("error", errors), ("warning", warnings)]:
        assert sorted(f["id"] for f in findings if f["severity"] == severity) == sorted(expected), report.text
    assert report.returncode == (1 if errors else 0)
    assert all(f["message"] and f["culprit"] and (f["fix"] or f["severity"] == "note") for f in findings)
    return {finding["id"]: finding for finding in findings}


def follow(root, finding, env=None, user=None):
    """Types the finding's command, which must cure it."""
    root.write("/srv/yes.conf", 'APT::Get::Assume-Yes "true";\n')
    agreed = {"CLBOOTSTRAP_YES": "1", "APT_CONFIG": "/srv/yes.conf", **(env or {})}
    after = root.run("sh", "-c", f"{{ {finding['fix']}; }} >&2 && clbootstrap doctor --json", env=agreed, user=user)
    assert finding["id"] not in [left["id"] for left in after.json["findings"]]


def add_good_driver(root, name="good", **options):
    tiny.add_driver(root, f"/usr/lib/lib{name}.so", f"{VENDORS}/{name}.icd", platform=name.title(), **options)


@layer(machines.debian_pocl)
def with_mesa(root):
    root.apt_install("mesa-opencl-icd")


@layer(machines.builder)
def with_khronos(root):
    """The Khronos loader, from Debian's source, in a folder that no program looks in."""
    root.write("/etc/apt/sources.list", f"deb-src [trusted=yes] {machines.debian_mirror()} forky main\n")
    root.run("sh", "-ec", """
        apt-get update -qq
        apt-get source -qq --download-only --tar-only khronos-opencl-icd-loader khronos-opencl-headers
        for name in icd-loader headers; do
          mkdir $name && tar -xf khronos-opencl-${name}_*.orig.tar.* -C $name --strip-components=1
        done
        cmake -S icd-loader -B built -G Ninja -DOPENCL_ICD_LOADER_HEADERS_DIR=/tmp/headers -DBUILD_TESTING=OFF
        ninja -C built OpenCL
        mkdir /srv/khronos && cp -P built/libOpenCL.so.1* /srv/khronos""", cwd="/tmp")


@layer(with_mesa)
def with_many_runtimes(root):
    root.apt_install("oclgrind", "intel-opencl-icd")


@layer(machines.debian_pocl)
def with_conda_loader(root):
    """Installed for the path that it has inside the root, which conda writes into the library."""
    channel.create_environment(root / CONDA, "ocl-icd", inside=CONDA)
