"""./bootstrap's pinned route, with a stand-in compiler from a channel on loopback. test_real_toolchains.py runs it for real."""

import shutil

import pytest

import channel
import machines
import tiny_toolchain
import web
from channel import CLIENT, tiny_packages
from roots import CHECKOUT
from tiny_toolchain import FAULTS, HEADERS, add_users_conda, other_clients, used_the_login

pytestmark = channel.needs_micromamba
BUILT = "built by /src/build/pinned/prefix/bin/cmake\n"


@pytest.fixture
def server(root):
    with tiny_toolchain.serving(root) as made:
        yield made


def add_stand_in_checkout(root):
    """./bootstrap and its pinned route, with a CMake that only says that it ran."""
    for name in ["bootstrap", "packaging/pinned-tools", "packaging/conda-client.sh", "packaging/fetch-micromamba",
                 "recipes/host/micromamba.toml", "recipes/host/conda-settings.txt", "tests/isolated"]:
        root.write(f"/src/{name}", (CHECKOUT / name).read_bytes(), 0o755)
    cmake = channel.package("cmake", ("bin/cmake", "#!/bin/sh\nprintf '#!/bin/sh\\necho \"built by %s\"' \"$0\" >/src/build/clbootstrap\n"
                                      "chmod +x /src/build/clbootstrap\n"))
    packages = [*tiny_packages(), cmake]
    root.write("/src/recipes/toolchains/clbootstrap.toml", channel.pins(packages))
    root.run("chown", "-R", "ordinary", "/src")
    (root / "/usr/bin/sudo").unlink(missing_ok=True)
    return packages


@pytest.mark.parametrize("fault", [None, "changed hash", "cut download", "changed client"])
def test_bootstrap_takes_the_pinned_route_for_a_user_who_can_install_nothing(root, server, fault):
    packages = add_stand_in_checkout(root)
    good = server.files | channel.channel_files(packages)
    server.files = dict(good)
    bootstrap = ["/src/bootstrap", "--mirror", server.url, "list"]
    del root.environment["CLBOOTSTRAP_MIRROR"]
    assert "--offline forbids" in root.run(*bootstrap, "--offline", user="ordinary", status=1).stderr
    assert "these are missing: " in root.run(*bootstrap, "--toolchain=host", user="ordinary", status=1).stderr
    if fault == "changed hash":
        server.files |= channel.channel_files([channel.package("tiny-cc", ("bin/cc", "")), *packages[1:]])
    elif fault:
        FAULTS[fault][0](server)
    if fault:
        assert ("could be fetched" if fault == "cut download" else "wrong SHA-256") in root.run(*bootstrap,
                                                                                                user="ordinary", status=1).stderr
        server.files, server.cut = good, set()
    assert root.run(*bootstrap, user="ordinary").stdout == BUILT
    assert fault != "changed hash" or server.requests.count(HEADERS) == 1


@pytest.mark.parametrize("debian, downloader", [
    (machines.minimal, None), pytest.param(machines.bullseye, None, marks=pytest.mark.full),
    pytest.param(machines.minimal, "wget", marks=pytest.mark.full), pytest.param(machines.minimal, "curl", marks=pytest.mark.full)],
    ids=["12", "11", "wget", "curl"])
def test_the_first_downloads_trust_ssl_cert_file_on_a_host_with_no_certificates(debian, downloader, tmp_path):
    certificate, public = web.make_certificate(tmp_path)
    with debian.root() as root, channel.serving({f"/{CLIENT['file']}": channel.micromamba()}, certificate) as mirror:
        if downloader:
            root.run("apt-get", "update")
            root.apt_install(downloader)
        root.run("useradd", "--create-home", "ordinary")
        mirror.files |= channel.channel_files(add_stand_in_checkout(root))
        root.write("/home/ordinary/.condarc", f"channel_alias: {mirror.url}\n")
        root.write("/etc/apt/apt.conf.d/no-retries", 'Acquire::Retries "0";\n')
        root.write("/srv/ours.pem", public)
        root.write("/srv/another.pem", web.make_certificate(tmp_path)[1])
        # apt mistakes a server for its proxy if the two have the same address, even with no_proxy.
        root.environment["https_proxy"] = "http://127.0.0.2:9"
        bootstrap = ["/src/bootstrap", "--mirror", mirror.url, "list"]
        output = root.run(*bootstrap, user="ordinary", env={"SSL_CERT_FILE": "/srv/another.pem"}, status=1).stderr
        assert "cannot fetch micromamba" in output and "certificate" in output.lower() and mirror.requests == []
        assert root.run(*bootstrap, user="ordinary", env={"SSL_CERT_FILE": "/srv/ours.pem"}).stdout == BUILT


@pytest.mark.parametrize("client", ["micromamba", pytest.param("conda", marks=pytest.mark.full)])
def test_bootstrap_takes_the_mirror_from_the_users_conda_settings_and_nothing_else(root, server, client):
    server.files |= channel.channel_files(add_stand_in_checkout(root))
    if client == "conda":
        shutil.copytree(other_clients.folders()[0], root / "/opt/conda", symlinks=True)
        root.environment["CONDA_EXE"] = "/opt/conda/bin/conda"
    add_users_conda(root, server, root.environment.get("CONDA_EXE", "/usr/local/bin/micromamba"))
    assert root.run("/src/bootstrap", "list", user="ordinary").stdout == BUILT and used_the_login(server)


@pytest.mark.parametrize("writable", ["/srv/conda/micromamba", "/srv/conda", "/usr/local/bin", None])
def test_as_root_bootstrap_ignores_a_conda_client_that_another_user_can_change(root, server, writable):
    server.files |= channel.channel_files(add_stand_in_checkout(root))
    root.write("/srv/conda/micromamba", "#!/bin/sh\ntouch /tmp/ran\nexit 1\n", 0o775)
    (root / "/usr/local/bin/micromamba").symlink_to("../../../srv/conda/micromamba")
    if writable:
        (root / writable).chmod(0o777)
    root.run("/src/packaging/pinned-tools", "/srv/pinned", status=0 if writable else 1)
    assert (root / "/tmp/ran").exists() == (not writable)


def test_the_tests_fetch_micromamba_for_themselves(root, server):
    add_stand_in_checkout(root)
    root.write("/usr/local/bin/unshare", "#!/bin/sh\nexec micromamba --version\n", 0o755)
    for _ in range(2):
        assert root.run("/src/tests/isolated").stdout.strip() in CLIENT["file"].split("-")
    assert server.requests == [f"/{CLIENT['file']}"]
