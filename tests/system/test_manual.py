"""The commands of the README and the reference, run as they are written."""

import re
import shutil

import pytest

import built_runtimes
import channel
import machines
import sdk
import tiny
from machines import PREFIX, VENDORS
from roots import CHECKOUT, FIXTURES

RECIPES_PAGE = "docs/reference/recipes.md"


def blocks(page, language="sh"):
    return re.findall(rf"```{language}\n(.*?)```", (CHECKOUT / page).read_text(), re.S)


def run_block(root, text, **options):
    """Where a reader would answer a question, the variable does."""
    return root.run("bash", "-exc", text, env={"CLBOOTSTRAP_YES": "1"}, **options)


def test_the_example_recipe_from_source_installs(machine):
    root = machine(sdk.sdk_built)
    sdk.add_sdk_cache(root, "/root/.cache/clbootstrap")
    shutil.copytree(FIXTURES / "tiny", root / "/root/tests/fixtures/tiny")
    make_archive, install = blocks(RECIPES_PAGE)[:2]
    digest = run_block(root, make_archive, cwd="/root").stdout.split()[0]
    root.write("/root/my-recipes/tiny.toml", blocks(RECIPES_PAGE, "toml")[0].replace("HASH", digest))
    assert "Every result is right" in run_block(root, install, cwd="/root").stdout


@pytest.mark.full
@channel.needs_micromamba
def test_the_example_recipe_from_conda_forge_installs(machine):
    root = machine(built_runtimes.real_packages)
    channel.open_real_channel(root)
    shutil.copytree(CHECKOUT / "packaging", root / "/root/packaging")
    shutil.copytree(root / built_runtimes.DOWNLOADS, root / "/root/.cache/clbootstrap/toolchains/downloads")
    _, pins, recipe = blocks(RECIPES_PAGE, "toml")
    root.write("/root/my-recipes/pins/upstream-6.0.toml", pins)
    root.write("/root/my-recipes/upstream.toml", recipe)
    said = run_block(root, "".join(blocks(RECIPES_PAGE)[2:]), cwd="/root").stdout
    assert "Upstream PoCL 6.0 is installed and verified" in said


def test_the_way_out_of_a_damaged_state_leads_to_an_install(root):
    tiny.add_driver(root, "/usr/lib/libpocl-other.so", f"{VENDORS}/other.icd")
    before = root.snapshot(VENDORS)
    root.tool("install", "tiny", "--yes")
    root.write(f"{PREFIX}/.clbootstrap/state.json", "{")
    root.tool("status", status=1)
    run_block(root, blocks("docs/reference/recovery.md")[0])
    assert root.snapshot(VENDORS) == before
    assert not root.tool("install", "tiny", "--yes", "--json").json["components"][0]["builds"]


@pytest.mark.full
@channel.needs_micromamba
def test_the_readmes_tour_and_the_pages_on_bundles_and_the_sdk():
    with machines.first_install.root() as root:
        sdk.add_sdk_cache(root)
        shutil.copytree(built_runtimes.real_packages.folders()[0] / built_runtimes.DOWNLOADS.lstrip("/"), root / built_runtimes.DOWNLOADS)
        root.apt_install("sudo", "clinfo")
        said = run_block(root, blocks("README.md")[2], cwd="/src/clbootstrap").stdout
        assert "OpenCL works" in said and "Intel(R) OpenCL" in said and "Uninstalled and purged" in said

        run_block(root, blocks("docs/contributing/packaging.md")[0], cwd="/src/clbootstrap")
        machines.add_real_bundle(root)
        sdk.add_sdk_cache(root)
        root.apt_install("pkg-config")
        root.write("/root/main.c", (FIXTURES / "user_program.c").read_text())
        said = run_block(root, blocks("docs/reference/bundles.md")[0] + blocks("docs/reference/sdk.md")[0] + "./a.out", cwd="/root").stdout
        assert "Wrote /root/pocl.tar.zst" in said and "-lOpenCL" in said and "PoCL 7.1" in said.splitlines()[-1]
