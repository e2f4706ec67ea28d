"""The distribution's own runtimes through real apt, an unknown distribution, and a real Debian 13."""

import pytest

import fedora
import machines
import shipped
import stacks
import tiny
from machines import PREFIX, VENDORS, allow_sudo
from roots import layer

PACKAGED = '[distro.debian]\npackage = "pocl-opencl-icd"\nicd = "pocl.icd"'


def machine_state(root):
    return root.snapshot("/etc"), root.packages(), root.run("apt-mark", "showmanual").stdout


@pytest.mark.full
def test_from_distro_adds_verifies_gives_way_to_a_build_and_is_undone(root):
    tiny.add_recipe(root, rule='run_packages = ["libhwloc15"]', more=PACKAGED)
    before = machine_state(root)
    for generation, origin in enumerate(["distro", "source", "distro"], 1):
        assert root.tool("install", "tiny", "--from", origin, "--conflict", "disable", "--yes", "--json").json["generation"] == generation
        (working,) = root.run("user_program", "all").stdout.splitlines()
        assert ("PoCL 3.1" in working) == (origin == "distro")
    root.tool("uninstall", "tiny", "--yes")
    # The source build needs this package, and a rollback can still bring that build back.
    assert set(root.packages()) - set(before[1]) == {"libhwloc15"}
    root.tool("uninstall", "tiny", "--purge", "--yes")
    assert machine_state(root) == before


@pytest.mark.full
def test_a_package_that_was_there_is_verified_and_outlasts_uninstall(machine):
    root = machine(machines.debian_pocl)
    before = machine_state(root)
    assert "it is version 3.1, not 6.0" in root.tool("install", "pocl@6.0", "--from", "distro", status=1).stderr
    assert "PoCL 3.1 is installed and verified" in root.tool("install", "pocl", "--from", "distro").stdout
    assert "PoCL 3.1" in root.tool("run", "--", "user_program").stdout
    root.tool("uninstall", "pocl", "--purge")
    assert machine_state(root) == before


def add_package(root, name, relation, install=True):
    root.write(f"/srv/repo/{name}/DEBIAN/control",
               f"Package: {name}\nVersion: 1\nArchitecture: all\nMaintainer: none\n{relation}\nDescription: x\n")
    root.run("dpkg-deb", "--build", f"/srv/repo/{name}")
    if install:
        root.run("dpkg", "--install", f"/srv/repo/{name}.deb")


@pytest.fixture
def packaged(root):
    """With a packaged runtime that clbootstrap has installed."""
    tiny.add_driver(root, "/srv/repo/tiny-icd/usr/lib/libpocl-tiny.so", platform="Tiny")
    root.write(f"/srv/repo/tiny-icd{VENDORS}/tiny.icd", "/usr/lib/libpocl-tiny.so\n")
    add_package(root, "tiny-icd", "Provides: opencl-icd", install=False)
    root.run("sh", "-c", """{ dpkg-deb --field tiny-icd.deb; echo "Filename: ./tiny-icd.deb\nSize: $(stat -c %s tiny-icd.deb)"
        echo "SHA256: $(sha256sum <tiny-icd.deb | cut -c -64)"; } >Packages &&
        echo 'deb [trusted=yes] file:/srv/repo ./' >/etc/apt/sources.list && apt-get update""", cwd="/srv/repo")
    tiny.add_recipe(root, more='[distro.debian]\npackage = "tiny-icd"\nicd = "tiny.icd"')
    root.tool("install", "tiny", "--from", "distro", "--yes")
    return root


def test_a_packaged_runtime_goes_unless_a_package_cannot_do_without_it(packaged):
    add_package(packaged, "fan", "Recommends: tiny-icd")
    add_package(packaged, "other-icd", "Provides: opencl-icd")
    add_package(packaged, "easy", "Depends: tiny-icd | opencl-icd")
    assert "Uninstalled tiny" in packaged.tool("uninstall", "tiny", "--yes").stdout
    assert "tiny-icd" not in packaged.packages() and {"fan", "easy"} <= set(packaged.packages())
    assert not (packaged / VENDORS / "tiny.icd").exists()


def test_a_packaged_runtime_that_has_to_stay_is_not_called_uninstalled(packaged):
    allow_sudo(packaged)
    add_package(packaged, "needy", "Depends: tiny-icd | opencl-icd")
    report = packaged.tool("uninstall", "tiny", "--yes", "--json", user="ordinary").json
    assert report["still_registered"] == ["tiny-icd"]
    assert report["warnings"] == ["tiny-icd stays, since removing it would also remove needy"]
    packaged.tool("install", "tiny", "--from", "distro")
    output = packaged.tool("uninstall", "tiny").text
    assert "clbootstrap did not install it" in output and "programs still find tiny-icd" in output and "Uninstalled" not in output


def test_a_mesa_that_is_too_old_is_refused(root):
    output = root.tool("install", "mesa", "--yes", status=1).stderr
    assert "version 22.3.6, which is too old: 23.1 or later is needed" in output and "Nothing was changed." in output


def test_an_unknown_distribution_builds_with_the_users_llvm_and_touches_no_package(root):
    fedora.os_release(root, ID="arch", PRETTY_NAME="Arch Linux")
    fedora.add_pocl_recipe(root)
    packages = root.packages()
    assert "names no package for Arch Linux" in root.tool("install", "pocl", "--from", "distro", status=1).stderr
    assert "pass --llvm-config PATH" in root.tool("install", "pocl", status=1).stderr
    for files in fedora.llvm_files("/srv/llvm", 17):
        for path, contents in files.items():
            root.write(path, contents, 0o755)
    result = root.tool("install", "pocl", "--no-deps", "--llvm-config", "/srv/llvm/bin/llvm-config", "--json").json
    assert (result["components"][0]["llvm"], result["packages"], result["unmet_packages"]) == (17, [], [])
    root.run("user_program")
    root.tool("uninstall", "pocl", "--purge")
    assert root.packages() == packages and not (root / PREFIX).exists()


@layer(stacks.trixie, machines.FIRST_COMMAND_INPUTS)
def trixie_first_install(root):
    machines.run_first_command(root)


@pytest.fixture
def debian_13():
    """With the tool that ./bootstrap built there."""
    with trixie_first_install.root() as made:
        (made / "/usr/local/bin/clbootstrap").symlink_to("/src/clbootstrap/build/clbootstrap")
        machines.build_user_program(made)
        yield made


@pytest.mark.full
def test_the_first_command_of_the_readme_passes_on_debian_13(debian_13):
    output = (debian_13 / "/src/first-command.log").read_text()
    assert "PoCL 7.1 is installed and verified" in output and "warning:" not in output
    assert "warning:" not in (debian_13 / "/src/clbootstrap/build/bootstrap.log").read_text()
    assert "LLVM 19" in debian_13.run("user_program", "maths").stdout


@pytest.mark.full
def test_debian_13s_own_pocl_is_disabled_and_restored(debian_13):
    root = debian_13

    def working():
        return sorted("debian" if "+debian" in line else "ours" for line in root.run("user_program", "all").stdout.splitlines())

    root.tool("uninstall", "pocl")
    root.apt_install("pocl-opencl-icd")
    before = root.snapshot(VENDORS)
    assert "from the package pocl-opencl-icd 6.0" in root.tool("install", "pocl", "--yes").stderr
    assert working() == ["ours"]
    root.tool("install", "pocl", "--conflict", "keep", "--yes")
    assert working() == ["debian", "ours"]
    root.tool("rollback", "--yes")
    assert working() == ["ours"]
    root.tool("uninstall", "pocl", "--yes")
    assert working() == ["debian"] and root.snapshot(VENDORS) == before


@pytest.fixture
def bare_debian_13(machine):
    """With the tool under test, and no compiler."""
    root = machine(stacks.bare_trixie)
    shipped.add_user_program(root)
    return root


@pytest.mark.full
def test_a_build_from_debian_12_displaces_debian_13s_pocl_and_gives_it_back(bare_debian_13):
    root = bare_debian_13
    shipped.add_exported_bundle(root)
    root.apt_install("pocl-opencl-icd")
    before = root.snapshot(VENDORS)
    output = root.tool("import", shipped.BUNDLE, "--yes").stderr
    assert "from the package pocl-opencl-icd 6.0" in output
    assert "+debian" not in root.run("user_program", "all").stdout
    root.tool("uninstall", "pocl", "--yes")
    assert "+debian" in root.run("user_program", "all").stdout and root.snapshot(VENDORS) == before


@pytest.mark.full
def test_mesa_is_verified_and_undone_on_debian_13(bare_debian_13):
    root = bare_debian_13
    before = root.snapshot("/etc/OpenCL"), root.packages()

    assert "llvmpipe" in root.tool("install", "mesa", "--yes").stdout
    assert "RUSTICL_ENABLE=llvmpipe" in root.tool("env").stdout.replace("'", "")
    root.tool("run", "--", "user_program")
    assert root.run("user_program", status=None).returncode != 0, "without the variable there is no device"
    root.tool("uninstall", "mesa", "--yes")
    assert (root.snapshot("/etc/OpenCL"), root.packages()) == before
