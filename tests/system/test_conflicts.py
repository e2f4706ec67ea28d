"""Other copies of the runtime, with real apt and Debian's real pocl-opencl-icd."""

import os

import pytest

import tiny
from machines import PREFIX, VENDORS

DEBIAN_ICD = f"{VENDORS}/pocl.icd"


def platforms(root):
    """The platforms on which a kernel runs."""
    return sorted("debian" if "PoCL 3.1" in line else "tiny" for line in root.run("user_program", "all").stdout.splitlines())


def machine_state(root):
    return root.snapshot("/etc"), root.packages(), root.run("apt-mark", "showmanual").stdout


def add_dependant(root, name, depends):
    root.write("/tmp/package/DEBIAN/control", f"Package: {name}\nVersion: 1\nArchitecture: all\nDepends: {depends}\n"
               "Maintainer: none\nDescription: needs PoCL\n")
    root.run("sh", "-c", "dpkg-deb --build /tmp/package /tmp/dependant.deb && dpkg --install /tmp/dependant.deb")


@pytest.mark.parametrize("mode, working, package", [
    ("disable", ["tiny"], "installed"), ("remove", ["tiny"], "config-files"), ("keep", ["debian", "tiny"], "installed")])
def test_each_mode_is_undone_by_rollback_and_by_uninstall(pocl_root, mode, working, package):
    root = pocl_root
    os.chown(root / DEBIAN_ICD, 12, 34)
    (root / DEBIAN_ICD).chmod(0o664)
    root.run("apt-mark", "auto", "pocl-opencl-icd")
    before = machine_state(root)
    for undo in [["rollback"], ["uninstall", "tiny", "--purge"]]:
        assert "from the package pocl-opencl-icd 3.1" in root.tool("install", "tiny", "--conflict", mode, "--yes").stderr
        assert platforms(root) == working
        assert root.packages()["pocl-opencl-icd"] == package
        assert "Nothing to do" in root.tool("install", "tiny").stdout
        root.tool(*undo, "--yes")
        assert platforms(root) == ["debian"]
        assert machine_state(root)[1] == before[1]
    assert machine_state(root) == before


def test_the_mode_fail_stops_the_install(pocl_root):
    output = pocl_root.tool("install", "tiny", "--conflict", "fail", "--yes", status=1).stderr
    assert DEBIAN_ICD in output and "Nothing was changed." in output
    assert not (pocl_root / PREFIX).exists()


def test_remove_names_what_would_go_with_it_and_stops(pocl_root):
    add_dependant(pocl_root, "cracker", "pocl-opencl-icd")
    before = machine_state(pocl_root)
    assert "would also remove cracker" in pocl_root.tool("install", "tiny", "--conflict", "remove", "--yes", status=1).stderr
    assert machine_state(pocl_root) == before


def test_the_existing_runtime_is_left_as_it_was_if_ours_does_not_work(pocl_root):
    before = machine_state(pocl_root)
    pocl_root.tool("install", "tiny", "--conflict", "keep", "-D", "TINY_FAULT=no-device-if-loaded:libpocl.so", status=1)
    pocl_root.tool("install", "tiny", "--conflict", "remove", "--yes", "-D", "TINY_FAULT=wrong", status=1)
    assert machine_state(pocl_root) == before


@pytest.mark.parametrize("mode", ["disable", pytest.param("remove", marks=pytest.mark.full)])
def test_reinstalling_the_package_meanwhile_does_no_harm(pocl_root, mode):
    before = machine_state(pocl_root)
    pocl_root.tool("install", "tiny", "--conflict", mode, "--yes")
    pocl_root.run("apt-get", "install", "--reinstall", "--yes", "pocl-opencl-icd")
    assert platforms(pocl_root) == ["tiny"]
    pocl_root.tool("uninstall", "tiny", "--purge", "--yes")
    assert machine_state(pocl_root) == before


def test_a_registration_that_comes_back_is_reported_and_set_aside_again(pocl_root):
    before = machine_state(pocl_root)
    pocl_root.tool("install", "tiny", "--yes")
    pocl_root.run("apt-get", "install", "--reinstall", "--yes", "-o", "Dpkg::Options::=--force-confmiss", "pocl-opencl-icd")
    assert platforms(pocl_root) == ["debian", "tiny"]
    assert "it is back" in pocl_root.tool("status").stdout
    assert pocl_root.tool("install", "tiny", "--yes", "--json").json["generation"] == 1
    assert platforms(pocl_root) == ["tiny"]
    pocl_root.tool("uninstall", "tiny", "--purge", "--yes")
    assert machine_state(pocl_root) == before


def test_an_icd_file_that_someone_has_changed_since_is_kept(pocl_root):
    pocl_root.tool("install", "tiny", "--yes")
    pocl_root.write(DEBIAN_ICD, "libpocl.so.2\n")
    assert "their version stays" in pocl_root.tool("uninstall", "tiny", "--yes").stderr
    assert [(file.name, file.read_text()) for file in (pocl_root / VENDORS).iterdir()] == [("pocl.icd", "libpocl.so.2\n")]


def test_the_file_of_a_package_purged_since_is_not_put_back(pocl_root):
    pocl_root.tool("install", "tiny", "--yes")
    pocl_root.run("dpkg", "--purge", "pocl-opencl-icd")
    assert "has been removed since" in pocl_root.tool("uninstall", "tiny", "--yes").stderr
    assert not list((pocl_root / VENDORS).glob("*"))


def test_a_package_upgraded_since_gets_its_new_registration(pocl_root):
    root = pocl_root
    root.tool("install", "tiny", "--yes")
    root.write("/tmp/new/DEBIAN/control", "Package: pocl-opencl-icd\nVersion: 4\nArchitecture: amd64\nMulti-Arch: same\n"
               "Maintainer: none\nDescription: a later PoCL\n")
    root.write("/tmp/new/DEBIAN/conffiles", f"{DEBIAN_ICD}\n")
    tiny.add_driver(root, "/tmp/new/usr/lib/libpocl.so.2.11.0")
    root.write(f"/tmp/new{DEBIAN_ICD}", "libpocl.so.2.11.0")
    root.run("sh", "-c", "dpkg-deb --build /tmp/new /tmp/new.deb && dpkg --force-confold --install /tmp/new.deb && dpkg --purge libpocl2")
    assert "has been upgraded since" in root.tool("uninstall", "tiny", "--yes").stderr
    assert [file.name for file in (root / VENDORS).iterdir()] == ["pocl.icd"]
    root.run("user_program")


def test_other_copies_are_known_by_their_library_and_other_vendors_are_left_alone(pocl_root):
    root = pocl_root
    root.run("dpkg", "--remove", "pocl-opencl-icd", "libpocl2")
    tiny.add_driver(root, "/usr/local/lib/libpocl.so.2.13.0")
    (root / "/usr/local/lib/libcpu.so").symlink_to("libpocl.so.2.13.0")
    root.write("/usr/local/etc/OpenCL/vendors/pocl.icd", b"\xef\xbb\xbf/usr/local/lib/libcpu.so \r\n")
    (root / VENDORS / "by hand.icd").symlink_to("/usr/local/etc/OpenCL/vendors/pocl.icd")
    tiny.add_driver(root, "/usr/lib/libvendor.so", f"{VENDORS}/pocl-in-name-only.icd", device="GPU")
    before = root.snapshot("/etc", "/usr/local/etc")

    output = root.tool("install", "tiny", "--yes").stderr
    assert "by hand.icd, owned by no package, names /usr/local/lib/libpocl.so.2.13.0" in output
    assert "pocl.icd, left by the removed package pocl-opencl-icd, names libpocl.so.2.10.0, which is gone" in output
    assert sorted(file.name for file in (root / VENDORS).glob("*.icd")) == [tiny.registration(root).name, "pocl-in-name-only.icd"]
    root.tool("uninstall", "tiny", "--yes")
    assert root.snapshot("/etc", "/usr/local/etc") == before


def test_an_install_that_costs_another_vendor_its_device_is_undone(pocl_root):
    tiny.add_driver(pocl_root, "/usr/lib/libvendor.so", f"{VENDORS}/vendor.icd", fault="no-device-if-loaded:pocl-tiny", device="GPU")
    before = machine_state(pocl_root)
    output = pocl_root.tool("install", "tiny", "--yes", status=1).stderr
    assert "Other device on the platform Other worked before" in output and "Nothing was changed." in output
    assert machine_state(pocl_root) == before
    assert not (pocl_root / PREFIX).exists()


def test_a_device_that_was_broken_before_does_not_stop_an_install(root):
    tiny.add_driver(root, "/usr/lib/libvendor.so", f"{VENDORS}/vendor.icd", fault="crash:run", device="GPU")
    assert "warning" not in root.tool("install", "tiny").stderr


def test_a_registration_of_another_prefix_stops_the_install(root):
    root.tool("install", "tiny", "--prefix", "/srv/first")
    before = root.snapshot("/etc", "/srv/first")
    assert "another clbootstrap install, in /srv/first" in root.tool("install", "tiny", "--yes", status=1).stderr
    assert root.snapshot("/etc", "/srv/first") == before


@pytest.mark.full
def test_a_rollback_after_remove_with_no_network_loses_nothing(pocl_root):
    root = pocl_root
    root.tool("install", "tiny", "--conflict", "remove", "--yes")
    root.run("apt-get", "clean")
    before = root.snapshot("/etc", PREFIX)
    result = root.run("unshare", "--net", "clbootstrap", "rollback", "--yes", status=1)
    assert "apt cannot download pocl-opencl-icd" in result.stderr and "Nothing was changed." in result.stderr
    assert root.snapshot("/etc", PREFIX) == before
    assert platforms(root) == ["tiny"]
    root.tool("rollback", "--yes")
    assert platforms(root) == ["debian"]
