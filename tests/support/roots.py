"""Throwaway machines: overlay mounts over cached layers, entered with chroot.

tests/run starts pytest in a mount namespace of its own, so no mount outlives it.
"""

import contextlib
import fcntl
import hashlib
import inspect
import json
import os
import shutil
import signal
import stat
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
FIXTURES = CHECKOUT / "tests" / "fixtures"
TOOL_FOLDER = Path(os.environ.get("CLBOOTSTRAP_TEST_BUILD", CHECKOUT / "build" / "checked"))
WORK = Path(os.environ.get("CLBOOTSTRAP_TEST_WORK", CHECKOUT / "build" / "roots"))
RUN_ID = os.environ.get("PYTEST_XDIST_TESTRUNUID") or uuid.uuid4().hex

ENVIRONMENT = {
    "PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    "HOME": "/root",
    "DEBIAN_FRONTEND": "noninteractive",
    # Upstream URLs are all https. A closed port keeps any test from trying one.
    "https_proxy": "http://127.0.0.1:9",
    **{name: os.environ[name] for name in ["http_proxy"] if name in os.environ},
    "no_proxy": "127.0.0.1,localhost",
}


def host(*argv, **options):
    return subprocess.run([str(word) for word in argv], check=True, text=True, **options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return value


class Result(subprocess.CompletedProcess):
    @property
    def text(self):
        return self.stdout + self.stderr

    @property
    def json(self):
        return json.loads(self.stdout)


class Root:
    """One machine. `root / "/etc/x"` is the host's path to its /etc/x."""

    def __init__(self, lowers, upper=None, disk=None):
        """`disk` is the options of a tmpfs that takes all writes, such as size=64m."""
        (WORK / "live").mkdir(parents=True, exist_ok=True)
        self.folder = Path(tempfile.mkdtemp(dir=WORK / "live"))
        self.disk = disk
        if disk:
            host("mount", "-t", "tmpfs", "-o", disk, "tmpfs", self.folder)
        self.path = self.folder / "root"
        self.environment = dict(ENVIRONMENT)
        # A tmpfs lists the newest file first, so there no install can come after a driver that a test has just added.
        if host("stat", "-f", "-c", "%T", self.folder, capture_output=True).stdout.strip() == "tmpfs":
            self.environment["CLBOOTSTRAP_ALLOW_FIRST"] = "1"
        self.children = []
        upper = upper or self.folder / "upper"
        for folder in [self.path, upper, self.folder / "work"]:
            folder.mkdir()
        options = f"lowerdir={':'.join(map(str, lowers))},upperdir={upper},workdir={self.folder}/work,volatile"
        host("mount", "-t", "overlay", "overlay", "-o", options, self.path)
        host("mount", "-t", "proc", "proc", self / "proc")
        for name in ["dev", "sys"]:
            host("mount", "--rbind", "--make-rslave", f"/{name}", self / name)

    def __truediv__(self, path):
        return self.path / str(path).lstrip("/")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for child in self.children:
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)
                child.wait()
        host("umount", "--lazy", self.folder if self.disk else self.path)
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self, *argv, user=None, env=None, cwd="/", **options):
        """Starts a program, with no terminal. `user` is a name from the root's own passwd."""
        environment = {**self.environment, **({"HOME": f"/home/{user}"} if user else {}), **(env or {})}
        become = ["setpriv", "--reuid", user, "--regid", user, "--init-groups"] if user else []
        assignments = [f"{name}={value}" for name, value in environment.items() if value is not None]
        command = [shutil.which("chroot"), self.path, *become, "/usr/bin/env", "-i", "--default-signal", "-C", cwd,
                   *assignments, *argv]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        child = subprocess.Popen(
            [str(word) for word in command], env=ENVIRONMENT, text=True, errors="replace",
            start_new_session=True, **{**streams, **options})
        self.children.append(child)
        return child

    def run(self, *argv, status=0, timeout=3000, **options):
        """Runs a program and asserts its exit status, unless that is None."""
        return finish(self.start(*argv, **options), status, timeout)

    def tool(self, *argv, **options):
        return self.run("clbootstrap", *argv, **options)

    def write(self, path, contents, mode=0o644):
        (self / path).parent.mkdir(parents=True, exist_ok=True)
        (self / path).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        (self / path).chmod(mode)

    def mount_tmpfs(self, path, options):
        (self / path).mkdir(parents=True, exist_ok=True)
        host("mount", "-t", "tmpfs", "-o", options, "tmpfs", self / path)

    def mount_ext4(self, path):
        """It lists a folder by a hash of each name, and with a fixed seed always in the same way."""
        image = self.folder / f"{uuid.uuid4().hex}.img"
        host("mkfs.ext4", "-q", "-E", f"hash_seed={uuid.UUID(int=1)}", image, "32M", stdout=subprocess.DEVNULL)
        (self / path).mkdir(parents=True, exist_ok=True)
        host("mount", "-o", "loop", image, self / path)

    def fill_disk(self, folder="/srv"):
        """Takes every block and, where they are few, every inode. Returns the folder to delete afterwards."""
        filler = self / folder / "filler"
        filler.mkdir(exist_ok=True)
        with contextlib.suppress(OSError), open(filler / "blocks", "ab", buffering=0) as file:
            while file.write(bytes(2**20)):
                pass
        with contextlib.suppress(OSError):
            for _ in range(os.statvfs(filler).f_ffree if os.statvfs(filler).f_files < 10000 else 0):
                (filler / uuid.uuid4().hex).touch()
        assert shutil.disk_usage(filler).free == 0
        return filler

    def make_read_only(self, path):
        host("mount", "--bind", "-o", "ro", self / path, self / path)

    def apt_install(self, *packages):
        self.run("apt-get", "install", "-qq", "--yes", "--no-install-recommends", *packages)

    def add_tool(self):
        for name in ["clbootstrap", "clbootstrap-probe", "clbootstrap-watcher.so"]:
            shutil.copy(TOOL_FOLDER / name, self / "/usr/local/bin")

    def packages(self):
        """Each package that dpkg knows, with its state."""
        listed = self.run("dpkg-query", "--show", "--showformat", "${Package} ${db:Status-Status}\n").stdout
        return dict(line.split() for line in listed.splitlines())

    def snapshot(self, *paths):
        """Names, modes, owners and contents. The linker's cache is derived, and left out."""
        found = {}
        for top in [self / path for path in paths if os.path.lexists(self / path)]:
            for path in [top, *top.rglob("*")]:
                info = path.lstat()
                contents = os.readlink(path) if path.is_symlink() else None
                if stat.S_ISREG(info.st_mode):
                    contents = hashlib.sha256(path.read_bytes()).hexdigest()
                found[f"/{path.relative_to(self.path)}"] = (oct(info.st_mode), info.st_uid, info.st_gid, contents)
        found.pop("/etc/ld.so.cache", None)
        return found

    def processes(self):
        """The command lines of all that runs in this root."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.readlink(process / "root") == str(self.path):
                    found.append((process / "cmdline").read_text().replace("\0", " ").strip())
        return [line for line in found if line]


def finish(child, status=0, timeout=3000):
    result = Result(child.args, None, *child.communicate(timeout=timeout))
    result.returncode = child.returncode
    assert status is None or result.returncode == status, f"{child.args} exited {result.returncode}\n{result.text}"
    return result


def digest_of(*paths):
    digest = hashlib.sha256()
    for top in paths:
        for file in sorted(top.rglob("*")) if top.is_dir() else [top]:
            if file.is_file():
                digest.update(str(file.relative_to(CHECKOUT)).encode() + file.read_bytes())
    return digest.hexdigest()


class Layer:
    """A prepared machine, made on first use and kept until its function, its inputs or its parent change.

    The function gets a Root over the parent; with no parent, a folder to create.
    """

    def __init__(self, prepare, parent, inputs):
        self.prepare, self.parent, self.inputs = prepare, parent, inputs

    def key(self):
        text = inspect.getsource(self.prepare) + digest_of(*self.inputs) + (self.parent.key() if self.parent else "")
        return f"{self.prepare.__name__}-{hashlib.sha256(text.encode()).hexdigest()[:10]}"

    def folders(self):
        """Topmost first."""
        below = self.parent.folders() if self.parent else []
        folder = WORK / "layers" / self.key()
        folder.parent.mkdir(parents=True, exist_ok=True)
        with open(folder.parent / f"{self.prepare.__name__}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.exists():
                # One attempt a run, or every test that needs a broken layer would wait for it to fail again.
                attempt = folder.parent / f"{self.prepare.__name__}.attempt"
                assert not attempt.exists() or attempt.read_text() != RUN_ID, f"{folder.name} failed in an earlier test"
                attempt.write_text(RUN_ID)
                self.create(folder, below)
        return [folder, *below]

    def create(self, folder, below):
        unfinished = folder.parent / f"{self.prepare.__name__}.unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        if self.parent:
            with Root(below, unfinished) as root:
                self.prepare(root)
        else:
            self.prepare(unfinished)
        unfinished.rename(folder)

    def root(self, **options):
        return Root(self.folders(), **options)


def layer(parent=None, inputs=()):
    return lambda prepare: Layer(prepare, parent, inputs)
