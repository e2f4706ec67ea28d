"""conda-forge for the tests: micromamba, a stand-in channel on loopback, and access from a root to the real channel."""

import contextlib
import functools
import hashlib
import http.server
import io
import json
import os
import shutil
import tarfile
import tempfile
import tomllib
import urllib.parse
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pytest

import tiny
import web
from roots import CHECKOUT, Root, host, layer

CLIENT_PIN = CHECKOUT / "recipes/host/micromamba.toml"
CLIENT: dict[str, Any] = tomllib.loads(CLIENT_PIN.read_text())["x86_64"]
PLACEHOLDER = "/opt/anaconda1anaconda2anaconda3"
# A conda package's index.json, and its archive.
Package = tuple[dict[str, Any], bytes]

needs_micromamba = pytest.mark.skipif(not shutil.which("micromamba"), reason="micromamba is not on PATH, and could not be fetched")


def create_environment(folder: Path, *specs: str, inside: str | None = None) -> None:
    """Makes a conda environment from the real channel. `inside` is the path that the folder will have in a root."""
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        host("micromamba", "create", "--quiet", "--yes", "--override-channels", "-c", "conda-forge", "--always-copy",
             "--root-prefix", scratch, "--prefix", folder, *(["--relocate-prefix", inside] if inside else []), *specs)


@layer(inputs=[CLIENT_PIN])
def pinned_micromamba(folder: Path) -> None:
    """Only a folder, not a machine. It holds the micromamba of conda-forge's package, which is the program that the tool pins."""
    (folder / "empty/conda-meta").mkdir(parents=True)
    (folder / "empty/conda-meta/history").touch()
    host("micromamba", "install", "--quiet", "--yes", "--download-only", "--no-deps", "--override-channels", "-c", "conda-forge",
         "--prefix", folder / "empty", f"micromamba={CLIENT['file'].split('-')[1]}",
         env={**os.environ, "CONDA_PKGS_DIRS": str(folder / "packages")})
    shutil.move(next(folder.rglob("bin/micromamba")), folder / CLIENT["file"])
    (folder / CLIENT["file"]).chmod(0o755)
    shutil.rmtree(folder / "packages")


def micromamba() -> Path:
    return pinned_micromamba.folders()[0] / str(CLIENT["file"])


class FileServer(web.LoopbackServer):
    """Serves `files`, by the path of their URL. A download of a path that is in `cut` stops half way."""

    def __init__(self, files: Mapping[str, bytes | Path], certificate: Path | None) -> None:
        super().__init__(FileHandler, certificate)
        self.files = dict(files)
        self.cut: set[str] = set()
        self.requests: list[str] = []
        self.logins: set[str | None] = set()


class FileHandler(http.server.BaseHTTPRequestHandler):
    server: FileServer

    def do_GET(self, with_body: bool = True) -> None:
        self.server.requests.append(self.path)
        self.server.logins.add(self.headers.get("Authorization"))
        body = self.server.files.get(self.path)
        body = body.read_bytes() if isinstance(body, Path) else body
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        if body and with_body:
            with contextlib.suppress(OSError):
                self.wfile.write(body[:len(body) // 2] if self.path in self.server.cut else body)

    def do_HEAD(self) -> None:
        self.do_GET(with_body=False)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextlib.contextmanager
def serving(files: Mapping[str, bytes | Path], certificate: Path | None = None) -> Iterator[FileServer]:
    server = FileServer(files, certificate)
    with server.running():
        yield server


def add_certificates(root: Root) -> None:
    root.write("/etc/ssl/certs/ca-certificates.crt", Path("/etc/ssl/certs/ca-certificates.crt").read_bytes())


def open_real_channel(root: Root) -> None:
    """Exempts the host's conda-forge, and nothing else, from the root's closed proxy."""
    settings = json.loads(host("micromamba", "info", "--json", capture_output=True).stdout)
    root.environment["no_proxy"] += "".join({"," + urllib.parse.urlparse(url).hostname for url in settings["channels"]})
    # The host may be behind a proxy that has its own certificate authority.
    shutil.copytree("/usr/local/share/ca-certificates", root / "/usr/local/share/ca-certificates", dirs_exist_ok=True)


@functools.cache
def package(name: str, *files: tuple[str, str]) -> Package:
    """Makes a package of these (path, text) pairs. In a text, PLACEHOLDER stands for the folder that it is installed in."""
    index = {"name": name, "version": "1.0", "build": "h0_0", "build_number": 0, "depends": [], "subdir": "linux-64"}
    paths = [{"_path": path, "path_type": "hardlink", "file_mode": "text", "prefix_placeholder": PLACEHOLDER,
              "sha256": hashlib.sha256(text.encode()).hexdigest(), "size_in_bytes": len(text)} for path, text in files]
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:bz2") as archive:
        for path, text in [("info/index.json", json.dumps(index)), ("info/paths.json", json.dumps({"paths": paths, "paths_version": 1})),
                           ("info/licenses/LICENSE", f"The licence of {name}.\n"), *files]:
            member = tarfile.TarInfo(path)
            member.size, member.mode = len(text), 0o775
            archive.addfile(member, io.BytesIO(text.encode()))
    return index, buffer.getvalue()


def tiny_packages() -> list[Package]:
    """A stand-in tool chain. It runs the root's own compiler, but renames the tiny driver's platform, so a test can see it was used."""
    return [package("tiny-cc", ("bin/cc", f'#!/bin/sh\nexec /usr/bin/cc -include {PLACEHOLDER}/include/mark.h "$@"\n')),
            package("tiny-headers", ("include/mark.h", '#define TINY_PLATFORM "Tiny, pinned"\n'), ("lib/libresolv.so.2", ""))]


def path_of(index: Mapping[str, Any]) -> str:
    return f"/conda-forge/linux-64/{index['name']}-1.0-h0_0.tar.bz2"


def channel_files(packages: Sequence[Package]) -> dict[str, bytes]:
    records = {Path(path_of(index)).name: {**index, "size": len(body), "sha256": hashlib.sha256(body).hexdigest(),
                                           "md5": hashlib.md5(body).hexdigest()} for index, body in packages}
    return {"/conda-forge/linux-64/repodata.json": json.dumps({"packages": records, "info": {"subdir": "linux-64"}}).encode(),
            "/conda-forge/noarch/repodata.json": b'{"packages": {}, "info": {"subdir": "noarch"}}',
            **{path_of(index): body for index, body in packages}}


def pins(packages: Sequence[Package], unpacked_mib: int = 1) -> str:
    lines = "".join(f'  {{ name = "{index["name"]}", version = "1.0", build = "h0_0", ending = ".tar.bz2", size = {len(body)}, '
                    f'sha256 = "{hashlib.sha256(body).hexdigest()}" }},\n' for index, body in packages)
    return f'format = 2\nglibc = "2.28"\nunpacked_mib = {unpacked_mib}\n[packages]\nx86_64 = [\n{lines}]\n'


def add_pinned_recipe(root: Root, packages: Sequence[Package], host_toolchain_on: Sequence[str] = ("debian-13",), rule: str = "",
                      unpacked_mib: int = 1) -> None:
    tiny.add_recipe(root, rule='toolchain_licenses = ["tiny-headers"]\n' + rule, format=2)
    file = root / tiny.RECIPES / "tiny.toml"
    release = f'tested = true\ntoolchain = "pins/tiny-1.toml"\nhost_toolchain_on = {json.dumps(host_toolchain_on)}'
    file.write_text(file.read_text().replace("tested = true", release))
    root.write(f"{tiny.RECIPES}/pins/tiny-1.toml", pins(packages, unpacked_mib))
