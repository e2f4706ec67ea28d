"""Today's tool reads what each earlier release wrote, and still prints every field that it printed."""

import json
import shutil

import pytest

import machines
import releases
from machines import PREFIX, VENDORS

ICD = f"{VENDORS}/clbootstrap-frozen.icd"
# Fields whose values a script may test, and which do not depend on the machine.
STABLE = {"schema", "ok", "command", "changed", "dry_run", "generation", "action", "needs_consent", "from", "kind", "builds",
          "scope", "prefix", "unfinished", "cached", "format", "conflict", "registration", "number", "parent"}


def releases_with(name):
    return pytest.mark.parametrize("release", [found.parent for found in sorted(releases.RELEASED.glob(f"*/{name}"))],
                                   ids=lambda folder: folder.name)


@pytest.fixture(params=sorted(releases.RELEASED.iterdir()), ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def root(machine, release):
    made = machine(machines.debian_pocl)
    releases.add_inputs(made, release)
    made.original = made.snapshot("/etc/OpenCL", "/opt")
    return made


def restore(root, folder):
    """Copies recorded files into the root. It sets modes itself, since git keeps only the executable bit and no owner."""
    if (folder / "etc").exists():
        shutil.rmtree(root / "/etc/OpenCL")
    for file in folder.rglob("*"):
        if file.suffix == ".symlink":
            (root / file.relative_to(folder).with_suffix("")).symlink_to(file.read_text())
        elif file.is_file():
            root.write(file.relative_to(folder), file.read_bytes(), 0o755 if file.stat().st_mode & 0o100 else 0o644)


def has_todays_cache_keys(release):
    return "\nformat=2\n" in next((release / "cached").rglob("*.key")).read_text()


def incompatibilities(then, now, path):
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key not in now:
                yield f"{path}.{key} is gone"
            elif key in STABLE and not isinstance(value, (list, dict)) and now[key] != value:
                yield f"{path}.{key} was {value!r}, and is {now[key]!r}"
            else:
                yield from incompatibilities(value, now[key], f"{path}.{key}")
    elif isinstance(then, list) and isinstance(now, list):
        # Lists may grow, so each old item needs only some item that honours it.
        for item in then:
            if isinstance(item, dict):
                yield from min((list(incompatibilities(item, other, f"{path}[]")) for other in now), key=len,
                               default=[f"{path} is empty"])
    elif then is not None and type(then) is not type(now) and {type(then), type(now)} != {int, float}:
        yield f"{path} was {then!r}, and is {now!r}"


def test_the_comparison_notices_a_lost_field_a_changed_type_and_a_changed_verdict(release):
    then = next(record["json"] for record in json.loads((release / "tour.json").read_text()) if record["command"] == "list")
    now = {**then, "ok": False, "warnings": "", "recipes": [{"name": "x"}]}
    found = "\n".join(incompatibilities(then, now, ""))
    assert ".ok was True" in found and ".warnings was []" in found and ".recipes[].releases is gone" in found


def test_each_command_keeps_its_exit_status_and_its_json_fields(root, release):
    problems = []
    for then in json.loads((release / "tour.json").read_text()):
        now = root.tool("--json", *then["command"].split(), status=then["status"]).json
        problems += incompatibilities(then["json"], now, then["command"] + ": ")
    assert problems == []


def test_each_command_keeps_its_options_and_their_choices(root, release):
    today = releases.options_by_command(root)
    for command, options in json.loads((release / "options.json").read_text()).items():
        for spellings, value in options:
            now = dict(today[command])[spellings]
            assert set(value.split("|")) <= set(now.split("|")) if "|" in value else bool(value) == bool(now), spellings


def test_an_install_opens_rolls_back_and_goes_without_a_trace(root, release):
    restore(root, release / "installed")
    status = root.tool("status", "--json").json
    assert (status["generation"], status["active"][0]["version"], status["warnings"]) == (2, "9.0", [])
    assert status["active"][0]["set_aside"] == [{"file": f"{VENDORS}/pocl.icd", "owner": "pocl-opencl-icd", "back": False}]
    root.tool("doctor")
    assert ("Nothing to do" in root.tool("install", "frozen@9", "--dry-run").stdout) == has_todays_cache_keys(release)
    root.tool("rollback", "--yes")
    assert "frozen-8.0-" in (root / ICD).read_text()
    root.run("user_program")
    root.tool("uninstall", "frozen", "--purge", "--yes")
    assert root.snapshot("/etc/OpenCL", "/opt") == root.original


def test_upgrade_rebuilds_only_a_build_with_an_older_cache_key(root, release):
    restore(root, release / "installed")
    assert root.tool("upgrade", "--yes", "--json").json["changed"] != has_todays_cache_keys(release)
    assert not root.tool("status", "--json").json["active"][0]["outdated"]
    root.run("user_program")


def test_a_half_done_switch_is_undone(root, release):
    restore(root, release / "installed")
    restore(root, release / "half-done")
    own = root / PREFIX / "vendors/clbootstrap-frozen.icd"
    assert root.tool("status", "--json").json["unfinished"] and "frozen-8.0-" in own.read_text()
    assert "its switch is undone, and generation 2 is current" in root.tool("gc").stderr
    assert "frozen-9.0-" in own.read_text() and own.read_text() == (root / ICD).read_text()
    root.run("user_program")


def test_a_bundle_imports_and_exports_to_the_same_files(root, release):
    shutil.copy(release / "frozen.tar.zst", root / releases.BUNDLE)
    assert "Frozen 8.0 is installed and verified" in root.tool("import", releases.BUNDLE, "--yes").stdout
    exported = root.tool("export", "frozen", "-o", "/tmp/again.tar.zst", "--json").json
    assert (release / f"installed{PREFIX}/store/frozen-8.0-{exported['id']}").is_dir()


def test_a_cached_build_serves_if_its_key_has_todays_format_and_is_otherwise_built_again(root, release):
    restore(root, release / "cached")
    output = root.tool("install", "frozen@8", "--yes", "--offline").stderr
    assert ("Unpack Frozen 8.0 from the cache" in output) == has_todays_cache_keys(release)
    root.run("user_program")


@releases_with("linked")
def test_links_open_follow_a_switch_and_go_without_a_trace(root, release):
    restore(root, release / "installed")
    releases.add_environments(root)
    unlinked = root.snapshot("/cl", "/srv/venv")
    restore(root, release / "linked")
    assert {link["environment"] for link in root.tool("status", "--json").json["links"]} == {"/cl", "/srv/venv"}
    root.tool("rollback", "--yes")
    assert [link["standing"] for link in root.tool("status", "--json").json["links"]] == ["linked", "linked"]
    assert "/store/frozen-8.0-" in root.run("/cl/program", env={"LD_DEBUG": "libs"}).stderr
    root.tool("uninstall", "frozen", "--purge", "--yes")
    assert root.snapshot("/cl", "/srv/venv") == unlinked


@releases_with("channel.tar.zst")
def test_a_bundle_of_conda_forges_packages_imports(root, release):
    shutil.copy(release / "channel.tar.zst", root / releases.BUNDLE)
    root.tool("import", releases.BUNDLE, "--yes")
    assert root.tool("status", "--json").json["active"][0]["from"] == "conda-forge"
    root.run("user_program")
