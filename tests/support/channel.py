"""micromamba, a stand-in for conda-forge on loopback, and the way from a root to the real channel."""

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
import threading
import tomllib
import urllib.parse
from pathlib import Path

import pytest

import tiny
import web
from roots import CHECKOUT, host, layer

CLIENT_PIN = CHECKOUT / "recipes/host/micromamba.toml"
CLIENT = tomllib.loads(CLIENT_PIN.read_text())["x86_64"]
PLACEHOLDER = "/opt/anaconda1anaconda2anaconda3"

needs_micromamba = pytest.mark.skipif(not shutil.which("micromamba"), reason="micromamba is not on PATH, and could not be fetched")


def create_environment(folder, *specs, inside=None):
    """From the real channel. `inside` is the path that the folder will have in a root."""
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        host("micromamba", "create", "--quiet", "--yes", "--override-channels", "-c", "conda-forge", "--always-copy",
             "--root-prefix", scratch, "--prefix", folder, *(["--relocate-prefix", inside] if inside else []), *specs)


@layer(inputs=[CLIENT_PIN])
def pinned_micromamba(folder):
    """No machine, only a folder. The release that the tool fetches is the program from conda-forge's package."""
    (folder / "empty/conda-meta").mkdir(parents=True)
    (folder / "empty/conda-meta/history").touch()
    host("micromamba", "install", "--quiet", "--yes", "--download-only", "--no-deps", "--override-channels", "-c", "conda-forge",
         "--prefix", folder / "empty", f"micromamba={CLIENT['file'].split('-')[1]}",
         env={**os.environ, "CONDA_PKGS_DIRS": str(folder / "packages")})
    shutil.move(next(folder.rglob("bin/micromamba")), folder / CLIENT["file"])
    (folder / CLIENT["file"]).chmod(0o755)
    shutil.rmtree(folder / "packages")


def micromamba():
    return pinned_micromamba.folders()[0] / CLIENT["file"]


class Files(http.server.BaseHTTPRequestHandler):
    """Serves the server's `files`, each bytes or a Path. Those named in its `cut` stop half way."""

    def do_GET(self, with_body=True):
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

    def do_HEAD(self):
        self.do_GET(with_body=False)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(files, certificate=None):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        server.files, server.cut, server.requests, server.logins = files, set(), [], set()
        web.set_address(server, certificate)
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def add_certificates(root):
    root.write("/etc/ssl/certs/ca-certificates.crt", Path("/etc/ssl/certs/ca-certificates.crt").read_bytes())


def open_real_channel(root):
    """Lets the root past its closed proxy to the host's channel, and to nowhere else."""
    settings = json.loads(host("micromamba", "info", "--json", capture_output=True).stdout)
    root.environment["no_proxy"] += "".join({"," + urllib.parse.urlparse(url).hostname for url in settings["channels"]})
    # The host may be behind a proxy with an authority of its own.
    shutil.copytree("/usr/local/share/ca-certificates", root / "/usr/local/share/ca-certificates", dirs_exist_ok=True)


@functools.cache
def package(name, *files):
    """An archive with these (path, text), in which PLACEHOLDER stands for the folder that it is installed in."""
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


def tiny_packages():
    """A compiler that is the root's own, but gives the tiny driver a platform name that tells it apart."""
    return [package("tiny-cc", ("bin/cc", f'#!/bin/sh\nexec /usr/bin/cc -include {PLACEHOLDER}/include/mark.h "$@"\n')),
            package("tiny-headers", ("include/mark.h", '#define TINY_PLATFORM "Tiny, pinned"\n'), ("lib/libresolv.so.2", ""))]


def path_of(index):
    return f"/conda-forge/linux-64/{index['name']}-1.0-h0_0.tar.bz2"


def channel_files(packages):
    records = {Path(path_of(index)).name: {**index, "size": len(body), "sha256": hashlib.sha256(body).hexdigest(),
                                           "md5": hashlib.md5(body).hexdigest()} for index, body in packages}
    return {"/conda-forge/linux-64/repodata.json": json.dumps({"packages": records, "info": {"subdir": "linux-64"}}).encode(),
            "/conda-forge/noarch/repodata.json": b'{"packages": {}, "info": {"subdir": "noarch"}}',
            **{path_of(index): body for index, body in packages}}


def pins(packages, unpacked_mib=1):
    lines = "".join(f'  {{ name = "{index["name"]}", version = "1.0", build = "h0_0", ending = ".tar.bz2", size = {len(body)}, '
                    f'sha256 = "{hashlib.sha256(body).hexdigest()}" }},\n' for index, body in packages)
    return f'format = 2\nglibc = "2.28"\nunpacked_mib = {unpacked_mib}\n[packages]\nx86_64 = [\n{lines}]\n'


def add_pinned_recipe(root, packages, host_toolchain_on=("debian-13",), rule="", **options):
    tiny.add_recipe(root, rule='toolchain_licenses = ["tiny-headers"]\n' + rule, format=2)
    file = root / tiny.RECIPES / "tiny.toml"
    release = f'tested = true\ntoolchain = "pins/tiny-1.toml"\nhost_toolchain_on = {json.dumps(host_toolchain_on)}'
    file.write_text(file.read_text().replace("tested = true", release))
    root.write(f"{tiny.RECIPES}/pins/tiny-1.toml", pins(packages, **options))
