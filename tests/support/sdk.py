"""A machine that has compilers and no OpenCL package. Its cache holds the SDK's sources and build."""

import shutil

import machines
from machines import CACHE, PREFIX
from roots import CHECKOUT, Root, layer

BUNDLE = "/srv/sdk.tar.zst"
WINDOWS = "x86_64-w64-mingw32"


@layer(machines.bare, [CHECKOUT / "recipes/sdk.toml", *machines.FIRST_COMMAND_INPUTS])
def sdk_built(root: Root) -> None:
    root.add_tool()
    root.tool("install", "sdk", "--yes")
    root.tool("export", "sdk", "-o", BUNDLE)
    shutil.rmtree(root / PREFIX)
    root.apt_install("pkg-config", "make")
    assert not [name for name in root.packages() if "opencl" in name.lower()]


def add_sdk_cache(root: Root, cache: str = CACHE, part: str = "") -> None:
    shutil.copytree(sdk_built.folders()[0] / CACHE.lstrip("/") / part, root / cache / part, dirs_exist_ok=True)
