"""Builds tar archives and bundles byte by byte, so that tests can make malformed ones."""

import hashlib
import json
import subprocess
import tarfile

MIB = 2**20


def header(name: str, size: int = 0, kind: bytes = tarfile.REGTYPE, link: str = "", mode: int = 0o644) -> bytes:
    entry = tarfile.TarInfo(name)
    entry.size, entry.type, entry.linkname, entry.mode = size, kind, link, mode
    return entry.tobuf(tarfile.GNU_FORMAT)


def file(name: str, contents: bytes = b"", mode: int = 0o644) -> bytes:
    return header(name, len(contents), mode=mode) + contents + bytes(-len(contents) % 512)


def symlink(name: str, target: str) -> bytes:
    return header(name, kind=tarfile.SYMTYPE, link=target)


def zstd(data: bytes) -> bytes:
    """Compresses to one zstd frame. Frames can be concatenated."""
    return subprocess.run(["zstd", "-1"], input=data, capture_output=True, check=True).stdout


def listed(path: str, contents: bytes = b"", link: str = "") -> dict[str, object]:
    """A file's entry in a manifest."""
    return {"path": path, "sha256": "" if link else hashlib.sha256(contents).hexdigest(), "size": len(contents),
            "executable": False, "link": link}


def manifest(*files: dict[str, object]) -> bytes:
    """The manifest of a bundle that has these files, and the empty file lib.so as its library."""
    return json.dumps({
        "format": 1, "name": "made", "title": "Made", "version": "1", "cache_key": "0" * 64, "library": "lib.so",
        "runtime": {"platform": "Made", "library_prefix": "", "environment": {}}, "licenses": [],
        "built": {"tested": True, "vanilla": False, "source_sha256": "", "distribution": "", "llvm": "", "link": "",
                  "cpu": "portable", "patches": [], "switches": {}, "tool_versions": {}},
        "needs": {"architecture": subprocess.getoutput("uname -m"), "glibc": "2.0", "cpu_features": [], "libraries": [],
                  "tools": [], "packages": {}},
        "files": sorted([listed("lib.so"), *files], key=lambda entry: str(entry["path"])),
    }).encode()


def bundle(frames: bytes = b"", manifest_text: bytes | None = None) -> bytes:
    """A bundle with a valid checksum at its end. It holds the manifest, the library, and then the entries in `frames`."""
    packed = zstd(file("manifest.json", manifest_text or manifest()) + file("lib.so")) + frames + zstd(bytes(1024))
    return packed + b"\x50\x2a\x4d\x18\x40\0\0\0" + hashlib.sha256(packed).hexdigest().encode()


def zeros(name: str, mebibytes: int) -> bytes:
    """Compressed frames for a file of zeros. Each mebibyte takes only a few bytes."""
    return zstd(header(name, mebibytes * MIB)) + zstd(bytes(MIB)) * mebibytes
