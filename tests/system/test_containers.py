"""The Debian Dockerfile, built by buildah on a base image made from the minimal root. No registry is asked."""

import re
import subprocess

import pytest

import built_runtimes
import machines
import shipped
from machines import CACHE
from roots import CHECKOUT, ENVIRONMENT, finish, host

DOCKERFILE = CHECKOUT / "docker/Dockerfile.debian"


class Buildah:
    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *argv):
        command = ["buildah", "--root", self.folder / "images", "--runroot", self.folder / "run",
                   "--storage-driver", "overlay", *argv]
        return finish(subprocess.Popen(
            command, env={**ENVIRONMENT, "BUILDAH_ISOLATION": "chroot", "TMPDIR": self.folder}, text=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)).stdout.strip()

    def image(self, name, parent, folders):
        container = self("from", "--pull-never", parent)
        for destination, source in folders.items():
            self("copy", container, source, destination)
        self("commit", "--rm", container, name)

    def build(self, name, dockerfile, *options):
        return self("build", "--pull-never", "--tag", name, "--file", dockerfile, *options, CHECKOUT)

    def run(self, image, *argv, users=("0",)):
        """Runs as each user in turn, in one container, with no home that it could write to."""
        container = self("from", "--pull-never", image)
        self("copy", container, machines.builder.folders()[0] / "usr/local/bin/user_program", "/usr/local/bin/")
        self("copy", container, CHECKOUT / "tests/fixtures/user_program.c", "/srv/")
        return [self("run", "--user", user, "--env", "HOME=/dev/null", container, "--", *argv) for user in users]


@pytest.fixture
def buildah(tmp_path):
    """Has the image `base`, a minimal Debian."""
    # In memory, since buildah syncs every layer.
    host("mount", "-t", "tmpfs", "tmpfs", tmp_path)
    made = Buildah(tmp_path)
    made.image("base", "scratch", {"/": machines.minimal.folders()[0]})
    yield made
    host("umount", "--lazy", tmp_path)


def real_cache():
    """The cached bundle of our PoCL, so that the image's build need not compile it again."""
    return {f"{CACHE}/bundles": machines.real_cache() / "bundles"}


def with_the_built_tool(buildah):
    buildah.image("built", "base", {shipped.STANDALONE: shipped.tool_package("unpacked"), **real_cache()})
    return ["--build-arg", "BASE=localhost/base", "--build-arg", "TOOL=localhost/built"]


@pytest.mark.full
def test_a_kernel_runs_in_the_runtime_image_for_any_user(buildah):
    buildah.build("opencl", DOCKERFILE, *with_the_built_tool(buildah))
    for output in buildah.run("opencl", "user_program", users=["0", "12345:12345"]):
        assert "PoCL 7.1" in output
    [left] = buildah.run("opencl", "find", "/opt", "/tmp", "/var/tmp", "/var/lib/apt/lists", "-mindepth", "1", "-maxdepth", "1")
    assert left == "/opt/clbootstrap"


@pytest.mark.full
def test_the_dockerfile_compiles_the_tool_itself(buildah):
    buildah.image("cached", "base", real_cache())
    buildah.build("building", DOCKERFILE, "--build-arg", "BASE=localhost/cached", "--target", "build")
    assert "manifest.json" in buildah.run("building", "sh", "-c", f"{shipped.TOOL} verify && ls {machines.PREFIX}/store/*")[0]


@pytest.mark.full
def test_the_development_target_and_the_documented_copy(buildah):
    buildah.build("opencl", DOCKERFILE, *with_the_built_tool(buildah), "--target", "development")
    [output] = buildah.run("opencl", "sh", "-c", "cc /srv/user_program.c -o /tmp/a -lOpenCL && /tmp/a maths && clbootstrap verify",
                           users=["12345:12345"])
    assert "PoCL 7.1" in output

    snippet = re.search(r"```dockerfile\n(FROM debian:12-slim\nCOPY --from.*?)```",
                        (CHECKOUT / "docs/guide/ci-and-containers.md").read_text(), re.S)[1]
    (buildah.folder / "Dockerfile").write_text(snippet.replace("debian:12-slim", "localhost/base"))
    buildah.build("own", buildah.folder / "Dockerfile")
    assert "PoCL 7.1" in buildah.run("own", "user_program", "maths", users=["12345:12345"])[0]


@pytest.mark.full
@pytest.mark.parametrize("runtime, version", [("pocl@7.1+conda-forge", "PoCL 7.1"), ("intel --accept-license", "LINUX")])
def test_an_image_with_another_runtime(buildah, runtime, version):
    packages = built_runtimes.real_packages.folders()[0] / CACHE.lstrip("/")
    buildah.image("built", "base", {shipped.STANDALONE: shipped.tool_package("unpacked"), CACHE: packages})
    buildah.build("opencl", DOCKERFILE, "--build-arg", "BASE=localhost/base", "--build-arg", "TOOL=localhost/built",
                  "--build-arg", f"RUNTIME={runtime}")
    assert version in buildah.run("opencl", "user_program", users=["12345:12345"])[0]
