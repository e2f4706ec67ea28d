"""Archives and bundles that no tool of ours would write."""

import hashlib
import json
import subprocess
import tarfile

MIB = 2**20


def header(name, size=0, kind=tarfile.REGTYPE, link="", mode=0o644):
    entry = tarfile.TarInfo(name)
    entry.size, entry.type, entry.linkname, entry.mode = size, kind, link, mode
    return entry.tobuf(tarfile.GNU_FORMAT)


def file(name, contents=b"", **options):
    return header(name, len(contents), **options) + contents + bytes(-len(contents) % 512)


def symlink(name, target):
    return header(name, kind=tarfile.SYMTYPE, link=target)


def zstd(data):
    """One frame. Frames can be joined."""
    return subprocess.run(["zstd", "-1"], input=data, capture_output=True, check=True).stdout


def listed(path, contents=b"", link=""):
    return {"path": path, "sha256": "" if link else hashlib.sha256(contents).hexdigest(), "size": len(contents),
            "executable": False, "link": link}


def manifest(*files):
    """For a bundle whose library is the empty file lib.so."""
    return json.dumps({
        "format": 1, "name": "made", "title": "Made", "version": "1", "cache_key": "0" * 64, "library": "lib.so",
        "runtime": {"platform": "Made", "library_prefix": "", "environment": {}}, "licenses": [],
        "built": {"tested": True, "vanilla": False, "source_sha256": "", "distribution": "", "llvm": "", "link": "",
                  "cpu": "portable", "patches": [], "switches": {}, "tool_versions": {}},
        "needs": {"architecture": subprocess.getoutput("uname -m"), "glibc": "2.0", "cpu_features": [], "libraries": [],
                  "tools": [], "packages": {}},
        "files": sorted([listed("lib.so"), *files], key=lambda entry: entry["path"]),
    }).encode()


def bundle(frames=b"", manifest_text=None):
    """A sealed bundle: the manifest, the library, and then the entries in `frames`."""
    packed = zstd(file("manifest.json", manifest_text or manifest()) + file("lib.so")) + frames + zstd(bytes(1024))
    return packed + b"\x50\x2a\x4d\x18\x40\0\0\0" + hashlib.sha256(packed).hexdigest().encode()


def zeros(name, mebibytes):
    """Frames for a file of zeros, in a few bytes for each mebibyte."""
    return zstd(header(name, mebibytes * MIB)) + zstd(bytes(MIB)) * mebibytes
