"""Throwaway machines for the system tests and the benchmarks.

A Root is a Debian file system that programs run in through chroot. It is an overlay mount over read-only Layers,
which are prepared once and cached. tests/isolated gives Python its own mount namespace, so no mount outlives a run.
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
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

CHECKOUT = Path(__file__).resolve().parents[2]
FIXTURES = CHECKOUT / "tests" / "fixtures"
TOOL_FOLDER = Path(os.environ.get("CLBOOTSTRAP_TEST_BUILD", CHECKOUT / "build" / "checked"))
WORK = Path(os.environ.get("CLBOOTSTRAP_TEST_WORK", CHECKOUT / "build" / "roots"))
RUN_ID = os.environ.get("PYTEST_XDIST_TESTRUNUID") or uuid.uuid4().hex

ENVIRONMENT = {
    "PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    "HOME": "/root",
    "DEBIAN_FRONTEND": "noninteractive",
    # Every upstream URL is https, so a proxy on a closed port keeps the tests from reaching any of them.
    "https_proxy": "http://127.0.0.1:9",
    **{name: os.environ[name] for name in ["http_proxy"] if name in os.environ},
    "no_proxy": "127.0.0.1,localhost",
}

T = TypeVar("T")
Process = subprocess.Popen[str]
# For each path: its mode, owner and group, and a file's hash or a link's target.
Snapshot = dict[str, tuple[str, int, int, str | None]]


def host(*argv: object, **options: Any) -> subprocess.CompletedProcess[str]:
    """Runs a program on the host, outside any root, and raises if it fails."""
    return subprocess.run([str(word) for word in argv], check=True, text=True, **options)


def wait_until(condition: Callable[[], T], seconds: float = 120) -> T:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return value


class Result(subprocess.CompletedProcess[str]):
    @property
    def text(self) -> str:
        return self.stdout + self.stderr

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)


class Root:
    """One throwaway machine. `root / "/etc/x"` is the path on the host to its /etc/x."""

    def __init__(self, lowers: Sequence[Path], upper: Path | None = None, disk: str | None = None) -> None:
        """`disk` is the options of a tmpfs that takes all writes, such as size=64m."""
        (WORK / "live").mkdir(parents=True, exist_ok=True)
        self.folder = Path(tempfile.mkdtemp(dir=WORK / "live"))
        self.disk = disk
        if disk:
            host("mount", "-t", "tmpfs", "-o", disk, "tmpfs", self.folder)
        self.path = self.folder / "root"
        self.environment = dict(ENVIRONMENT)
        # A tmpfs lists its newest file first. Our .icd would come before any driver that a test has added, and the
        # tool would refuse to install.
        if host("stat", "-f", "-c", "%T", self.folder, capture_output=True).stdout.strip() == "tmpfs":
            self.environment["CLBOOTSTRAP_ALLOW_FIRST"] = "1"
        self.children: list[Process] = []
        upper = upper or self.folder / "upper"
        for folder in [self.path, upper, self.folder / "work"]:
            folder.mkdir()
        options = f"lowerdir={':'.join(map(str, lowers))},upperdir={upper},workdir={self.folder}/work,volatile"
        host("mount", "-t", "overlay", "overlay", "-o", options, self.path)
        host("mount", "-t", "proc", "proc", self / "proc")
        for name in ["dev", "sys"]:
            host("mount", "--rbind", "--make-rslave", f"/{name}", self / name)

    def __truediv__(self, path: str | Path) -> Path:
        return self.path / str(path).lstrip("/")

    def __enter__(self) -> "Root":
        return self

    def __exit__(self, *_: object) -> None:
        for child in self.children:
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)
                child.wait()
        host("umount", "--lazy", self.folder if self.disk else self.path)
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self, *argv: object, user: str | None = None, env: Mapping[str, str | None] | None = None, cwd: str = "/",
              **options: Any) -> Process:
        """Starts a program, with no terminal. `user` is a name from the root's own passwd."""
        environment: dict[str, str | None] = {
            **self.environment, **({"HOME": f"/home/{user}"} if user else {}), **(env or {})}
        become = ["setpriv", "--reuid", user, "--regid", user, "--init-groups"] if user else []
        assignments = [f"{name}={value}" for name, value in environment.items() if value is not None]
        command = [shutil.which("chroot"), self.path, *become, "/usr/bin/env", "-i", "--default-signal", "-C", cwd,
                   *assignments, *argv]
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        child = subprocess.Popen(
            [str(word) for word in command], env=ENVIRONMENT, text=True, errors="replace",
            start_new_session=True, **{**streams, **options})
        self.children.append(child)
        return child

    def run(self, *argv: object, status: int | None = 0, timeout: float = 3000, **options: Any) -> Result:
        """Runs a program and asserts its exit status, unless that is None."""
        return finish(self.start(*argv, **options), status, timeout)

    def tool(self, *argv: object, **options: Any) -> Result:
        """Runs clbootstrap. The options are those of run()."""
        return self.run("clbootstrap", *argv, **options)

    def write(self, path: str | Path, contents: str | bytes, mode: int = 0o644) -> None:
        (self / path).parent.mkdir(parents=True, exist_ok=True)
        (self / path).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        (self / path).chmod(mode)

    def mount_tmpfs(self, path: str, options: str) -> None:
        (self / path).mkdir(parents=True, exist_ok=True)
        host("mount", "-t", "tmpfs", "-o", options, "tmpfs", self / path)

    def mount_ext4(self, path: str) -> None:
        """ext4 lists a folder in the order of its names' hashes. A fixed hash seed makes that order repeatable."""
        image = self.folder / f"{uuid.uuid4().hex}.img"
        host("mkfs.ext4", "-q", "-E", f"hash_seed={uuid.UUID(int=1)}", image, "32M", stdout=subprocess.DEVNULL)
        (self / path).mkdir(parents=True, exist_ok=True)
        host("mount", "-o", "loop", image, self / path)

    def fill_disk(self, folder: str = "/srv") -> Path:
        """Uses up every free block, and every inode too if there are few. Returns the folder to delete afterwards."""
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

    def make_read_only(self, path: str) -> None:
        host("mount", "--bind", "-o", "ro", self / path, self / path)

    def apt_install(self, *packages: str) -> None:
        self.run("apt-get", "install", "-qq", "--yes", "--no-install-recommends", *packages)

    def add_tool(self) -> None:
        """Copies the build under test into /usr/local/bin."""
        for name in ["clbootstrap", "clbootstrap-probe", "clbootstrap-watcher.so"]:
            shutil.copy(TOOL_FOLDER / name, self / "/usr/local/bin")

    def packages(self) -> dict[str, str]:
        """Each package that dpkg knows, with its state."""
        listed = self.run("dpkg-query", "--show", "--showformat", "${Package} ${db:Status-Status}\n").stdout
        return dict(line.split() for line in listed.splitlines())

    def snapshot(self, *paths: str) -> Snapshot:
        """Records all files under these paths, for a comparison later. It leaves out ld.so.cache, which is generated."""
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

    def processes(self) -> list[str]:
        """The command lines of the processes that are running in this root."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.readlink(process / "root") == str(self.path):
                    found.append((process / "cmdline").read_text().replace("\0", " ").strip())
        return [line for line in found if line]


def finish(child: Process, status: int | None = 0, timeout: float = 3000) -> Result:
    """Waits for a process, and asserts its exit status unless `status` is None."""
    stdout, stderr = child.communicate(timeout=timeout)
    result = Result(child.args, child.returncode, stdout, stderr)
    assert status is None or result.returncode == status, f"{child.args!r} exited {result.returncode}\n{result.text}"
    return result


def digest_of(*paths: Path) -> str:
    digest = hashlib.sha256()
    for top in paths:
        for file in sorted(top.rglob("*")) if top.is_dir() else [top]:
            if file.is_file():
                digest.update(str(file.relative_to(CHECKOUT)).encode() + file.read_bytes())
    return digest.hexdigest()


class Layer:
    """A prepared file system. It is made on first use, and kept until its function's text, its inputs or its parent change.

    The function gets a Root on top of the parent layer. If there is no parent, it gets the path of a folder to create.
    """

    def __init__(self, prepare: Callable[[Any], None], parent: "Layer | None", inputs: Sequence[Path]) -> None:
        self.prepare, self.parent, self.inputs = prepare, parent, inputs

    def key(self) -> str:
        text = inspect.getsource(self.prepare) + digest_of(*self.inputs) + (self.parent.key() if self.parent else "")
        return f"{self.prepare.__name__}-{hashlib.sha256(text.encode()).hexdigest()[:10]}"

    def folders(self) -> list[Path]:
        """The folders of this layer and of those below it, topmost first. Any that are missing are made."""
        below = self.parent.folders() if self.parent else []
        folder = WORK / "layers" / self.key()
        folder.parent.mkdir(parents=True, exist_ok=True)
        with open(folder.parent / f"{self.prepare.__name__}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.exists():
                # Try once per run. Otherwise every test that needs a broken layer would wait for it to fail again.
                attempt = folder.parent / f"{self.prepare.__name__}.attempt"
                assert not attempt.exists() or attempt.read_text() != RUN_ID, f"{folder.name} failed in an earlier test"
                attempt.write_text(RUN_ID)
                self.create(folder, below)
        return [folder, *below]

    def create(self, folder: Path, below: list[Path]) -> None:
        unfinished = folder.parent / f"{self.prepare.__name__}.unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        if self.parent:
            with Root(below, unfinished) as root:
                self.prepare(root)
        else:
            self.prepare(unfinished)
        unfinished.rename(folder)

    def root(self, disk: str | None = None) -> Root:
        return Root(self.folders(), disk=disk)


def layer(parent: Layer | None = None, inputs: Sequence[Path] = ()) -> Callable[[Callable[[Any], None]], Layer]:
    """Turns a function into a Layer. `inputs` are the files and folders of the checkout that its result depends on."""
    return lambda prepare: Layer(prepare, parent, inputs)
