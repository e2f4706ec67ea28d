"""Our PoCL's kernel cache, and the program binaries that it hands out."""

import os

import pytest

import kernel_runner
import machines


@pytest.fixture
def root():
    with machines.our_pocl.root() as made:
        kernel_runner.add_program(made, "host_program")
        yield made


def test_a_cache_that_fills_up_at_any_point_of_a_build_only_costs_time(root):
    for kib in [8, 16, 24, 32, 48]:
        root.mount_tmpfs(f"/srv/{kib}", f"size={kib}k")
        root.run("host_program", "binary", env={"POCL_CACHE_DIR": f"/srv/{kib}"})


def test_a_cache_that_cannot_be_written_only_costs_time(root):
    spare = root / "/tmp/pocl-cache-0"
    root.run("host_program", "run")
    assert not spare.exists()
    root.make_read_only("/root")
    root.mount_tmpfs("/srv/full", "size=4k")
    root.write("/srv/full/ballast", "x")
    for env in [{}, {"HOME": "/dev/null"}, {"HOME": None}, {"POCL_CACHE_DIR": "/srv/full"}, {"POCL_KERNEL_CACHE": "0"}]:
        root.run("host_program", "run", env=env)
    assert list(spare.rglob("k.so")) and not (root / "/tmp/pocl").exists()

    os.chown(spare, 1, 1)
    root.run("host_program", "run")
    assert list((root / "/var/tmp/pocl-cache-0").rglob("k.so"))

    root.make_read_only("/var/tmp")
    root.mount_tmpfs("/dev/shm", "ro")
    assert "name one in POCL_CACHE_DIR" in root.run("host_program", "run", status=1).stderr


def test_a_cached_program_that_was_cut_short_is_built_again(root):
    env = {"POCL_CACHE_DIR": "/tmp/cache"}
    root.run("host_program", "run", env=env)
    (program,) = (root / "/tmp/cache").rglob("program.bc")
    whole = program.read_bytes()
    for size in [0, 3, 100, len(whole) // 8 * 4, len(whole) - 4]:
        program.write_bytes(whole[:size])
        root.run("host_program", "run", env=env)
        assert program.stat().st_size > size


def test_asking_for_a_binary_compiles_no_kernel_and_corrupts_no_variable(root):
    for setting, compiled in [(None, 1), ("", 2)]:
        cache = f"/tmp/{compiled}"
        root.run("host_program", "binary", env={"POCL_CACHE_DIR": cache, "POCL_BINARY_SPECIALIZE_WG": setting})
        assert len(list((root / cache).rglob("k.so"))) == compiled
    root.run("host_program", "binary", env={"POCL_KERNEL_CACHE": "0"})


def test_a_binary_from_another_build_is_refused(root):
    """The other build is a copy of this one's library, with another build id in it."""
    root.run("host_program", "save-binary")
    root.run("host_program", "load-binary", env={"POCL_CACHE_DIR": "/tmp/empty"})
    (library,) = (root / "/opt/clbootstrap").rglob("libpocl-*.so")
    # The compiler may store the id in separate 8-byte words, so only its first word is replaced.
    build_id = library.stem.removeprefix("libpocl-").encode()[:8]
    library.write_bytes(library.read_bytes().replace(build_id, build_id[::-1]))
    assert "clCreateProgramWithBinary gave -42" in root.run("host_program", "load-binary", status=1).stderr
    root.run("host_program", "binary")


def test_the_cache_drops_its_oldest_programs_to_stay_within_its_limit(root):
    def stored(limit):
        for number in range(8):
            source = f"kernel void k(global int* out, global int* in, int n) {{ *out = {number}; }}"
            env = {"POCL_CACHE_DIR": f"/tmp/{limit}", "POCL_CACHE_MAX_SIZE": str(limit)}
            assert kernel_runner.launch(root, source, (1,), env=env)[1][0] == number
        return len(list((root / f"/tmp/{limit}").rglob("program.bc")))

    assert stored(0) == 8 and 1 <= stored("100K") < 8
