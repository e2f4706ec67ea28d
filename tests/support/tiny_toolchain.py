"""The tiny recipe's pinned tool chain on a stand-in channel, the channel's faults, and a user's own conda settings."""

import base64
import contextlib
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import channel
import tiny
from channel import CLIENT, FileServer, add_pinned_recipe, path_of, tiny_packages
from roots import Root, layer

COMPILER, HEADERS = (path_of(index) for index, _ in tiny_packages())


@contextlib.contextmanager
def serving(root: Root) -> Iterator[FileServer]:
    """Serves the channel and a mirror. The root gets a .condarc that names the channel's address, but no conda client."""
    files: dict[str, bytes | Path] = {
        **channel.channel_files(tiny_packages()), f"/{CLIENT['file']}": channel.micromamba(),
        **{f"/tiny-{version}.tar.gz": tiny.source() for version in ["8.0", "9.0"]}}
    with channel.serving(files) as made:
        for home in ["/root", "/home/ordinary"]:
            root.write(f"{home}/.condarc", f"channel_alias: {made.url}\nremote_max_retries: 0\n")
        root.environment["CLBOOTSTRAP_MIRROR"] = made.url
        add_pinned_recipe(root, tiny_packages())
        channel.add_certificates(root)  # micromamba will not start without them
        yield made


def serve_other_bytes(server: FileServer) -> None:
    server.files |= channel.channel_files([channel.package("tiny-cc", ("bin/cc", "#!/bin/sh\n")), tiny_packages()[1]])


# For each fault: how to cause it, and what the tool must say.
FAULTS: dict[str, tuple[Callable[[FileServer], object], str]] = {
    "changed hash": (serve_other_bytes, "wrong SHA-256: conda-forge has other bytes than were pinned"),
    "cut download": (lambda server: server.cut.add(COMPILER), "could not fetch tiny-cc-1.0-h0_0.tar.bz2"),
    "gone from the server": (lambda server: server.files.pop(COMPILER), "could not fetch tiny-cc-1.0-h0_0.tar.bz2"),
    "gone from the index": (lambda server: server.files.update(channel.channel_files(tiny_packages()[1:])), "tiny-cc"),
    "changed client": (lambda server: server.files.update({f"/{CLIENT['file']}": b"#!/bin/sh\n"}), "wrong SHA-256"),
}

# Any one of these settings would break a download or the unpacking, if the tool let it through.
OTHER_SETTINGS = """pkgs_dirs:
- /home/ordinary/packages
offline: true
dry_run: true
always_softlink: true
platform: osx-arm64
pinned_packages: [tiny-cc=2]
"""


def add_users_conda(root: Root, server: FileServer, client: str = "/usr/local/bin/micromamba") -> None:
    """Gives the user a package cache that already has a pinned package, and a mirror that needs a login."""
    shutil.copy(channel.micromamba(), root / "/usr/local/bin/micromamba")
    root.write("/home/ordinary/.condarc", f"channel_alias: {server.url}\npkgs_dirs: [/home/ordinary/packages]\n")
    root.run(client, "create", "--yes", "--prefix", "/home/ordinary/env", "--override-channels", "-c", "conda-forge",
             "tiny-cc", user="ordinary")
    if client != "/usr/local/bin/micromamba":
        (root / "/usr/local/bin/micromamba").unlink()
    root.write("/home/ordinary/.condarc", f"{OTHER_SETTINGS}channel_alias: {server.url.replace('//', '//me:secret@')}\n")
    root.write("/etc/conda/.condarc", "channel_alias: http://127.0.0.1:9\nalways_softlink: true\ndry_run: true\n")
    root.environment |= {"CONDA_OFFLINE": "true", "MAMBA_DRY_RUN": "true"}
    server.logins.clear()


def used_the_login(server: FileServer) -> bool:
    return "Basic " + base64.b64encode(b"me:secret").decode() in server.logins


@layer()
def other_clients(folder: Path) -> None:
    channel.create_environment(folder, "conda", "mamba", inside="/opt/conda")
