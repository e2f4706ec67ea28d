"""--toolchain, with the real micromamba and the tiny recipe, against a stand-in channel on loopback."""

import json
import shutil
import signal
from pathlib import Path

import pytest

import channel
import fedora
import tiny_toolchain
import web
from channel import CLIENT, add_pinned_recipe, tiny_packages
from machines import CACHE, PREFIX
from roots import finish, host, wait_until
from tiny_toolchain import COMPILER, FAULTS, HEADERS, add_users_conda, other_clients, used_the_login

pytestmark = channel.needs_micromamba
DOWNLOADS = f"{CACHE}/toolchains/downloads"


@pytest.fixture
def server(root):
    with tiny_toolchain.serving(root) as made:
        yield made


def platform(root, **options):
    return root.tool("info", "--json", **options).json["platforms"][0]["name"]


def planned(root, *options, **run_options):
    return root.tool("install", *options, "--dry-run", "--json", **run_options).json


def test_auto_takes_the_pinned_one_on_an_unknown_pairing_and_a_purge_leaves_no_trace(root, server):
    before = root.snapshot("/etc", "/opt", "/root", "/var/cache"), root.packages()
    size = CLIENT["size"] + sum(len(body) for _, body in tiny_packages())
    assert planned(root, "tiny")["toolchain_download_bytes"] == size and server.requests == []
    output = root.tool("install", "tiny").stderr
    assert "Download 2 packages of the tool chain tiny-1 from conda-forge" in output
    assert "with the pinned tool chain tiny-1, since that of Debian GNU/Linux 12 (bookworm) is not known to work" in output
    assert platform(root) == "Tiny, pinned" and root.packages() == before[1]

    (entry,) = (root / PREFIX).glob("store/*")
    assert json.loads((entry / "manifest.json").read_text())["needs"]["glibc"] == "2.28"
    assert (entry / "licenses/tiny-headers/LICENSE").read_text() == "The licence of tiny-headers.\n"
    assert root.tool("status", "--json").json["active"][0]["toolchain"] == "pinned"
    root.tool("uninstall", "tiny", "--purge")
    assert (root.snapshot("/etc", "/opt", "/root", "/var/cache"), root.packages()) == before


def test_auto_keeps_the_hosts_on_a_known_pairing_unless_it_lacks_something_that_cannot_be_installed(root, server):
    add_pinned_recipe(root, tiny_packages(), ["Debian-12"])
    assert planned(root, "tiny", "--user", user="ordinary")["components"][0]["toolchain"] == "host"
    root.tool("install", "tiny", "--toolchain", "pinned")
    assert "Nothing to do" in root.tool("install", "tiny").stdout
    root.tool("install", "tiny", "--toolchain", "host")
    assert platform(root) == "Tiny"

    (root / "/usr/bin/cc").rename(root / "/usr/bin/not-cc")
    (component,) = planned(root, "tiny", "--user", user="ordinary")["components"]
    assert (component["toolchain"], component["toolchain_reason"]) == ("pinned", "this host lacks cc, and --user rules out packages")
    assert "cc is not installed" in root.tool("install", "tiny", "--user", "--no-deps", user="ordinary", status=1).stderr


def test_a_pinned_build_has_the_same_key_on_every_distribution_and_another_when_a_pin_changes(root, server):
    key = planned(root, "tiny")["cache_key"]
    fedora.os_release(root, ID="arch")
    assert planned(root, "tiny", "--user", env={"CC": "icx"})["cache_key"] == key
    add_pinned_recipe(root, tiny_packages()[:1])
    assert planned(root, "tiny")["cache_key"] != key


@pytest.mark.parametrize("user", [None, "ordinary"])
def test_fetch_serves_an_offline_build_even_after_gc_and_a_move(root, server, user):
    def tool(*argv, **options):
        return root.tool("--user", *argv, user=user, **options)

    cache = root / (f"/home/{user}" if user else "/root") / ".cache/clbootstrap"
    assert "clbootstrap fetch" in tool("install", "tiny", "--offline", status=1).stderr
    assert "Download 2 packages" in tool("fetch", "tiny", "--dry-run").stdout and not cache.exists()
    assert tool("fetch", "tiny", "--json").json["toolchains"][0]["cached"]
    server.files.clear()
    tool("install", "tiny", "--offline")
    (cache / "toolchains/downloads/old-0.1-0.conda").write_text("no recipe pins this")
    assert len(tool("gc", "--json").json["toolchain_files"]) == 2
    assert not (cache / "toolchains/unpacked").exists() and "nothing to drop" in tool("gc").stdout
    tool("run", "--", "user_program")

    assert "Unpacking the pinned" in tool("install", "tiny", "--offline", "--rebuild").stderr
    moved = cache.rename(cache.with_name("moved"))
    assert "Unpacking the pinned" in tool("install", "tiny", "--offline", "--rebuild", "--cache-dir",
                                          f"/{moved.relative_to(root.path)}").stderr
    assert platform(root, user=user) == "Tiny, pinned"


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_of_the_channel_is_named_and_the_next_run_goes_on_from_what_arrived(root, server, fault):
    cause_fault, words = FAULTS[fault]
    good = dict(server.files)
    cause_fault(server)
    output = root.tool("install", "tiny", status=1).stderr
    assert words in output and "Nothing was changed." in output
    assert not (root / DOWNLOADS / Path(COMPILER).name).exists()
    arrived = [path for path in good if (root / DOWNLOADS / Path(path).name).exists()]
    assert HEADERS in arrived or fault != "changed hash"

    server.files, server.cut, server.requests = good, set(), []
    root.tool("install", "tiny")
    assert platform(root) == "Tiny, pinned" and not set(arrived) & set(server.requests)


def test_a_package_that_was_damaged_in_the_cache_is_fetched_again(root, server):
    root.tool("fetch", "tiny")
    file = root / DOWNLOADS / Path(COMPILER).name
    file.write_bytes(bytes(file.stat().st_size))
    assert "does not have the pinned SHA-256" in root.tool("install", "tiny").stderr
    assert (server.requests.count(COMPILER), server.requests.count(HEADERS)) == (2, 1)


def test_a_tool_chain_that_a_killed_run_half_unpacked_is_not_used(root, server):
    root.tool("fetch", "tiny")
    root.write("/usr/local/bin/micromamba",
               f'#!/bin/sh\n{DOWNLOADS}/{CLIENT["file"]} "$@"\nrm "$5/bin/cc"; touch /tmp/half; exec sleep 600\n', 0o755)
    child = root.start("clbootstrap", "install", "tiny")
    wait_until((root / "/tmp/half").exists)
    child.kill()
    finish(child, -signal.SIGKILL)
    (root / "/usr/local/bin/micromamba").unlink()
    root.tool("install", "tiny", "--offline")
    assert platform(root) == "Tiny, pinned"


def test_a_full_disk_is_named_before_the_download_or_when_it_fills(root, server):
    shutil.copy(channel.micromamba(), root / "/usr/local/bin/micromamba")
    root.mount_tmpfs(CACHE, "size=20m,mode=755")
    add_pinned_recipe(root, tiny_packages(), unpacked_mib=64)
    assert "has too little space" in root.tool("install", "tiny", status=1).stderr and server.requests == []

    packages = [*tiny_packages(), channel.package("tiny-ballast", ("share/ballast", "x" * (30 << 20)))]
    server.files |= channel.channel_files(packages)
    add_pinned_recipe(root, packages)
    assert "the disk is full" in root.tool("install", "tiny", status=1).stderr
    host("mount", "-o", "remount,size=200m", root / CACHE)
    root.tool("install", "tiny")
    assert server.requests.count(COMPILER) == 1


def test_root_ignores_a_conda_client_that_another_user_can_change(root, server):
    root.write("/home/ordinary/bin/micromamba", "#!/bin/sh\ntouch /tmp/ran\n", 0o755)
    root.tool("fetch", "tiny", env={"PATH": "/home/ordinary/bin:/usr/local/bin:/usr/bin"})
    assert not (root / "/tmp/ran").exists() and f"/{CLIENT['file']}" in server.requests


@pytest.mark.parametrize("name", ["micromamba", "mamba", "conda", "llvm-config", "pkg-config", "cc"])
def test_root_runs_no_world_writable_program_that_it_finds_on_path(root, server, name):
    root.write(f"/usr/local/bin/{name}", "#!/bin/sh\ntouch /tmp/ran\n", 0o777)
    root.tool("fetch", "tiny")
    for command in ["check", "doctor", "install pocl --toolchain host --dry-run"]:
        root.tool(*command.split(), status=None)
    assert not (root / "/tmp/ran").exists()


def test_the_users_conda_settings_choose_the_mirror_and_break_nothing(root, server):
    add_users_conda(root, server)
    before = root.snapshot("/home/ordinary/packages")
    root.tool("install", "tiny", "--user", user="ordinary")
    assert platform(root, user="ordinary") == "Tiny, pinned" and used_the_login(server)
    assert root.snapshot("/home/ordinary/packages") == before


def test_the_users_conda_settings_choose_the_proxy(root, server):
    server.files |= {f"http://127.0.0.2:9{path}": body for path, body in server.files.items()}
    root.write("/root/.condarc", f"channel_alias: http://127.0.0.2:9\nproxy_servers:\n  http: {server.url}\n")
    root.tool("fetch", "tiny", env={"http_proxy": None})
    assert f"http://127.0.0.2:9{COMPILER}" in server.requests


@pytest.mark.parametrize("named_in", ["ssl_verify", "SSL_CERT_FILE"])
def test_the_users_certificates_hold_for_the_channel(root, server, tmp_path, named_in):
    certificate, public = web.make_certificate(tmp_path)
    root.write("/srv/ours.pem", public)
    with channel.serving(server.files, certificate) as secure:
        settings = f"channel_alias: {secure.url}\nremote_max_retries: 0\n"
        root.write("/root/.condarc", settings)
        assert "could not fetch" in root.tool("fetch", "tiny", status=1).stderr
        root.write("/root/.condarc", settings + "ssl_verify: /srv/ours.pem\n" * (named_in == "ssl_verify"))
        root.tool("fetch", "tiny",
                  env={"SSL_CERT_FILE": "/srv/ours.pem" if named_in == "SSL_CERT_FILE" else "/etc/ssl/certs/ca-certificates.crt"})


def test_a_build_that_would_depend_on_the_cache_is_refused(root, server):
    output = root.tool("install", "tiny", "-D", "CMAKE_SHARED_LINKER_FLAGS=-Wl,--no-as-needed -lresolv", status=1).stderr
    assert "needs libresolv.so.2, which only the pinned tool chain has" in output


@pytest.mark.parametrize("options, status, words", [
    (["tiny", "--cache-dir", "/srv/my cache"], 1, "has a space in its path"),
    (["pocl", "--llvm", "18"], 2, "--llvm does not go with --toolchain pinned"),
    (["pocl", "--link", "shared"], 2, "--link shared does not go"), (["pocl", "--vanilla"], 2, "--vanilla does not go"),
    (["pocl", "--from", "distro"], 2, "--toolchain is for builds from source"),
    (["pocl@7.2", "--vanilla"], 1, "no tool chain is pinned for PoCL 7.2")])
def test_options_that_conflict_with_the_pinned_tool_chain_are_refused(root, server, options, status, words):
    assert words in root.tool("install", *options, "--toolchain", "pinned", status=status).stderr and server.requests == []


def test_check_says_which_tool_chain_and_why(root):
    assert "would be built with the host's tool chain, since it is known to work on Debian" in root.tool("check").stdout
    fedora.os_release(root, ID="ubuntu", VERSION_ID="26.04", PRETTY_NAME="Ubuntu 26.04")
    (release,) = root.tool("check", "pocl@7.1", "--json").json["releases"]
    assert (release["llvm"], release["toolchain"], release["toolchain_reason"]) == (19, "pinned",
                                                                                    "that of Ubuntu 26.04 is not known to work")
    assert root.tool("check", "pocl@7.1", "--toolchain", "host", "--json").json["releases"][0]["llvm"] == 19


@pytest.mark.full
@pytest.mark.parametrize("client", ["mamba", "conda"])
def test_mamba_and_conda_work_as_clients(root, server, client):
    shutil.copytree(other_clients.folders()[0], root / "/opt/conda", symlinks=True)
    add_users_conda(root, server, f"/opt/conda/bin/{client}")
    root.tool("install", "tiny", "--user", user="ordinary", env={f"{client.upper()}_EXE": f"/opt/conda/bin/{client}"})
    assert platform(root, user="ordinary") == "Tiny, pinned" and f"/{CLIENT['file']}" not in server.requests and used_the_login(server)


@pytest.mark.full
def test_conda_works_with_a_package_cache_that_the_machines_settings_name(root, server):
    shutil.copytree(other_clients.folders()[0], root / "/opt/conda", symlinks=True)
    add_users_conda(root, server, "/opt/conda/bin/conda")
    root.write("/etc/conda/.condarc", "pkgs_dirs: [/home/ordinary/packages]\n")
    root.tool("install", "tiny", "--user", user="ordinary", env={"CONDA_EXE": "/opt/conda/bin/conda"})
