"""An install that is interrupted by a signal or killed, during its build or during a package transaction."""

import signal

import pytest

import tiny
from machines import CACHE, PREFIX
from paused_runs import start_paused_build
from roots import finish, wait_until


def start_paused_dpkg(root):
    """Starts an install with a package whose postinst waits until /tmp/go exists."""
    root.write("/tmp/slow/DEBIAN/control", "Package: slow\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: waits\n")
    root.write("/tmp/slow/DEBIAN/postinst", "#!/bin/sh\necho $PPID > /tmp/dpkg\nuntil [ -e /tmp/go ]; do sleep 0.05; done\necho done\n",
               0o755)
    root.run("sh", "-c", """mkdir /srv/repo && cd /srv/repo && dpkg-deb --build /tmp/slow slow.deb &&
        { dpkg-deb --field slow.deb; echo "Filename: ./slow.deb\nSize: $(stat -c %s slow.deb)"
          echo "SHA256: $(sha256sum <slow.deb | cut -c -64)"; } >Packages &&
        echo 'deb [trusted=yes] file:/srv/repo ./' >/etc/apt/sources.list && apt-get update""")
    tiny.add_recipe(root, rule='build_packages = ["slow"]')
    child = root.start("clbootstrap", "install", "tiny", "--yes")
    wait_until(lambda: (root / "/tmp/dpkg").exists() and (root / "/tmp/dpkg").read_text())
    return child


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
def test_a_signal_stops_the_whole_build_and_cleans_up(root, number):
    child = start_paused_build(root)
    child.send_signal(number)
    output = finish(child, 130).stderr
    assert f"interrupted by {number.name}" in output and "Nothing was changed." in output
    wait_until(lambda: not root.processes())
    assert not (root / PREFIX).exists() and not list((root / CACHE).glob("work/*/*"))


def test_after_sigkill_the_build_stops_and_the_next_run_clears_its_folder(root):
    child = start_paused_build(root)
    child.kill()
    wait_until(lambda: not root.processes())
    assert list((root / CACHE).glob("work/tiny/build-*"))
    root.tool("install", "tiny")
    assert not list((root / CACHE).glob("work/*/*"))


def test_an_interrupt_lets_dpkg_finish(root):
    child = start_paused_dpkg(root)
    root.run("sh", "-c", f"kill -INT -{child.pid}")
    root.write("/tmp/go", "")
    assert "1 package was added" in finish(child, 130).stderr
    assert root.packages()["slow"] == "installed"


@pytest.mark.parametrize("dpkg_too", [False, True], ids=["dpkg-lives", "dpkg-dies"])
def test_a_kill_during_a_package_transaction_is_recovered(root, dpkg_too):
    child = start_paused_dpkg(root)
    child.kill()
    if dpkg_too:
        root.run("sh", "-c", "kill -KILL $(cat /tmp/dpkg)")
    root.write("/tmp/go", "")
    assert "its package transaction is now complete" in root.tool("install", "tiny", "--yes").stderr
    assert root.packages()["slow"] == "installed"
    root.tool("uninstall", "tiny", "--purge", "--yes")
    assert "slow" not in root.packages()


def test_a_compiler_killed_for_memory_is_explained(root):
    # Kills cc1 with SIGKILL, as Linux's out-of-memory killer would.
    root.write("/srv/wrapper", '#!/bin/sh\ncase "$*" in *cc1*tiny.c*) kill -KILL $$ ;; esac\nexec "$@"\n', 0o755)
    output = root.tool("install", "tiny", "-DCMAKE_C_FLAGS=-wrapper /srv/wrapper", status=1).stderr
    assert "lack of memory" in output and "--jobs 1" in output and "Nothing was changed." in output
