"""Our PoCL lives in other people's processes, and takes from them only what it may."""

import os
import re
import shutil

import pytest

import channel
import kernel_runner
import machines
import sdk
import shipped
import stacks
from roots import host, layer

CPUS = sorted(os.sched_getaffinity(0))
needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="with one CPU, no limit can lower the number")


@pytest.fixture
def root():
    with machines.our_pocl.root() as made:
        for program in ["host_program", "busy_queues"]:
            kernel_runner.add_program(made, program)
        yield made


def limits(root, *under, **options):
    """The device's compute units and MiB, and the CPUs of each worker."""
    said = root.run(*under, "host_program", "limits", timeout=60, **options).stdout
    (units, mib), *workers = [list(map(int, line.split())) for line in said.splitlines()]
    return units, mib, workers


@pytest.mark.parametrize("case", ["handlers", "sigwait", "sigchld", "float-traps", "lone-groups", "fork-after-listing",
                                  "fork-after-use", "fork-during-a-command"])
def test_the_program_keeps_its_signals_and_modes_and_may_fork(root, case):
    root.run("host_program", case, timeout=60)


def test_the_process_neither_dies_nor_hangs_nor_swells(root):
    kernel_runner.add_program(root, "process_life")
    for case in kernel_runner.cases_of("process_life"):
        root.run("process_life", case, timeout=120)


def test_a_cache_that_fills_up_at_any_point_of_a_build_only_costs_time(root):
    for kib in [8, 16, 24, 32, 48]:
        root.mount_tmpfs(f"/srv/{kib}", f"size={kib}k")
        root.run("host_program", "binary", env={"POCL_CACHE_DIR": f"/srv/{kib}"})


@pytest.mark.parametrize("options", ["-w", "-w -cl-opt-disable"])
def test_a_division_that_would_trap_gives_a_value_and_spoils_no_other(root, options):
    lines = ["int d = in[g] % 5 - 2, x = in[g] - 37, least = INT_MIN + n - 5; volatile long any = 0; out += 8 * g;"]
    for kind in ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"]:
        lines.append(f"any = ({kind})x / ({kind})d; any = ({kind})x % ({kind})d; any = (({kind}4)(x) / ({kind}4)(1, d, 0, -1)).y;")
    lines += ["any = least / d; any = least % d; any = (LONG_MIN + n - 5) / d; any = x / 0; any = x / (n - 5);",
              "int q = x / d, r = x % d; uint u = (uint)x / d, v = (uint)x % d; int4 w = (int4)(x) / (int4)(d, 0, -1, 7);",
              "if (d) { out[0] = q; out[1] = r; out[2] = u; out[3] = v; out[4] = w.x; } out[5] = w.z; out[6] = w.w; out[7] = x / -1;"]
    source = f"kernel void k(global int* out, global int* in, int n) {{ int g = get_global_id(0); {' '.join(lines)} }}"

    def wanted(x, d):
        signed = [int(x / d), x - int(x / d) * d, *divmod(x % 2**32, d % 2**32), int(x / d)] if d else [0] * 5
        return [value % 2**32 for value in [*signed, -x, int(x / 7), -x]]

    _, out = kernel_runner.launch(root, source, (128,), (64,), options=options)
    assert [value % 2**32 for value in out[:1024]] == [value for g in range(128) for value in wanted(g - 37, g % 5 - 2)]


@pytest.mark.parametrize("sources", [["int gone(int); kernel void k(global int* o) { *o = gone(1); }"],
                                     ["extern constant int gone; kernel void k(global int* o) { *o = gone; }"],
                                     ["int gone(void) { return 1; }", "int gone(void) { return 2; } kernel void k(void) {}"]],
                         ids=["function", "variable", "defined-twice"])
def test_a_failed_link_gives_a_program_whose_log_names_the_symbol(root, sources):
    assert "gone" in root.run("host_program", "link", *sources).stdout


def test_each_extension_is_of_the_version_that_the_sdks_headers_call(root):
    bundle = sdk.sdk_built.folders()[0] / sdk.BUNDLE.lstrip("/")
    headers = host("tar", "-xOf", bundle, "--wildcards", "*include/CL/*.h", capture_output=True).stdout
    declared = {name.lower(): version for name, *version in
                re.findall(r"(CL_\w+)_EXTENSION_VERSION CL_MAKE_VERSION\((\d+), (\d+), (\d+)\)", headers) if version != ["0"] * 3}
    offered = [line.split() for line in root.run("host_program", "extensions").stdout.splitlines()]
    pairs = {name: (version, declared[name]) for name, *version in offered if name in declared}
    assert {"cl_khr_subgroups", "cl_khr_command_buffer", "cl_ext_buffer_device_address"} <= set(pairs)
    # A draft, below 1.0, may change anything from one version to the next.
    assert [name for name, (ours, theirs) in pairs.items() if ours != theirs and "0" in [ours[0], theirs[0]]] == []


@needs_two_cpus
def test_workers_stay_within_the_affinity_mask(root):
    for pinned in ["0", "1"]:
        units, _, workers = limits(root, "taskset", "--cpu-list", CPUS[-1], env={"POCL_AFFINITY": pinned})
        assert (units, workers) == (1, [CPUS[-1:]])
    _, _, workers = limits(root, "taskset", "--cpu-list", f"{CPUS[0]},{CPUS[-1]}", env={"POCL_AFFINITY": "1", "POCL_CPU_MAX_CU_COUNT": "3"})
    assert sorted(workers) == [CPUS[:1], CPUS[:1], CPUS[-1:]]


GIB = 1 << 30
UNIFIED = "30 20 0:26 {} /srv/c\\040g rw shared:4 - cgroup2 cgroup2 rw\n"
SPLIT = ("31 20 0:27 / /srv/c\\040g/set rw - cgroup cgroup rw,cpuset\n32 20 0:28 /job /srv/c\\040g/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
         "33 20 0:29 / /srv/c\\040g/memory rw - cgroup cgroup rw,memory\n")
CGROUPS = {
    "version-2": (UNIFIED.format("/"), "0::/a/b\n", {"a/b/cpu.max": "50000 100000", "a/b/memory.max": GIB}, 1, 768),
    "limit-above": (UNIFIED.format("/"), "0::/a/b\n", {"a/cpu.max": "100000 100000", "a/b/cpu.max": "max 100000",
                                                      "a/memory.high": GIB, "a/b/memory.max": "max"}, 1, 768),
    "container": (UNIFIED.format("/pod/a"), "0::/pod/a\n", {"cpu.max": "150000 100000", "memory.max": GIB // 8}, 2, 128),
    "version-1": (SPLIT, "5:cpuset:/\n4:cpu,cpuacct:/job/step\n3:memory:/job\n0::/\n", {
        "cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 1000, "cpu/step/cpu.cfs_quota_us": 1000, "cpu/step/cpu.cfs_period_us": 1000,
        "memory/memory.limit_in_bytes": 2**63 - 4096, "memory/job/memory.limit_in_bytes": GIB}, 1, 768),
    "another-cgroup": (UNIFIED.format("/"), "0::/a\n", {"ab/cpu.max": "1000 100000", "a/b/cpu.max": "1000 100000", "a/memory.max": GIB},
                       len(CPUS), 768),
}


@needs_two_cpus
@pytest.mark.parametrize("name", CGROUPS)
def test_the_device_is_as_large_as_the_cgroup_allows(root, name):
    """Plain files stand in for the kernel's, since a real cgroup would be a change to the host."""
    mounts, own, files, *wanted = CGROUPS[name]
    host("umount", "--lazy", root / "/proc")
    root.write("/proc/self/mountinfo", "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n" + mounts)
    root.write("/proc/self/cgroup", own)
    for path, value in files.items():
        root.write(f"/srv/c g/{path}", f"{value}\n")
    assert list(limits(root)[:2]) == wanted


@pytest.mark.parametrize("limit", ["as", "data"])
def test_too_little_address_space_gives_fewer_workers_or_an_error_code(root, limit):
    outcomes = []
    for mib in [40, 80, 160, 240, 320, 400, 480, 1000]:
        env = {"POCL_CPU_MAX_CU_COUNT": "64", "POCL_CACHE_DIR": f"/tmp/{mib}"}
        outcomes.append(root.run("prlimit", f"--{limit}={mib << 20}", "host_program", "run", env=env, status=None, timeout=60))
    assert [each.text for each in outcomes if each.returncode != 0 and not (each.returncode == 1 and " gave -" in each.stderr)] == []
    assert outcomes[0].returncode == 1 and outcomes[-2].returncode == outcomes[-1].returncode == 0


def test_a_buffer_that_does_not_fit_gives_an_error_code(root):
    assert "clEnqueueWriteBuffer gave -5" in root.run("prlimit", f"--as={GIB}", "host_program", "fill-memory", status=1).stderr


def test_buffers_that_reuse_memory_keep_their_contents_and_little_of_it_stays(root):
    """Some 290 MiB are in use at once. Of 2 GiB, a thirty-second may be kept."""
    assert 16 < int(root.run("prlimit", f"--data={2 * GIB}", "host_program", "replace-buffers").stdout) <= 64 + 4


def test_a_limit_on_threads_gives_fewer_workers_or_an_error_code(root):
    # The limit counts a user's threads on the whole host, so this one must be nobody else's.
    root.run("useradd", "--create-home", "--uid", "61734", "limited")
    options = {"user": "limited", "env": {"POCL_CPU_MAX_CU_COUNT": "8"}}
    assert len(limits(root, "prlimit", "--nproc=3", **options)[2]) == 2
    assert "clEnqueueNDRangeKernel gave -5" in root.run("prlimit", "--nproc=1", "host_program", "run", status=1, **options).stderr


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


def test_asking_for_a_binary_compiles_no_kernel_and_spoils_no_variable(root):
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
    # The compiler may split it into words.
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


@pytest.mark.parametrize("units, under, parts", [(1, [], 0), (2, [], 0), (7, [], 3), (7, ["prlimit", f"--as={1 << 30}"], 3)])
def test_busy_queues_run_each_work_group_once_and_in_order(root, units, under, parts):
    env = {"POCL_CPU_MAX_CU_COUNT": str(units), "MALLOC_ARENA_MAX": "2"}
    assert root.run(*under, "busy_queues", "300", env=env, timeout=120).stdout == f"{parts} sub-devices\n"


@layer(machines.builder)
def glibc_and_a_program(root):
    """Its /srv/only has no shell, package manager or os-release. The program brings its loader."""
    for name in ["ld-linux-x86-64.so.2", "libc.so.6", "libm.so.6", "libdl.so.2", "librt.so.1", "libpthread.so.0", "libresolv.so.2",
                 "libOpenCL.so.1"]:
        root.write(f"/srv/only/lib/x86_64-linux-gnu/{name}", (root / "/usr/lib/x86_64-linux-gnu" / name).read_bytes(), 0o755)
    (root / "/srv/only/lib64").symlink_to("lib/x86_64-linux-gnu")
    (root / "/srv/only/tmp").mkdir()
    shutil.copy(root / "/usr/local/bin/user_program", root / "/srv/only")


@pytest.fixture
def only_glibc():
    with glibc_and_a_program.root() as root:
        shutil.copy(stacks.bundle_of(stacks.pinned), root / "/srv/only/pocl.tar.zst")
        yield root


@pytest.mark.full
@channel.needs_micromamba
def test_a_pinned_bundle_runs_on_a_root_that_has_only_glibc(only_glibc):
    """Merely unpacked, with no /proc, /sys, /dev or home."""
    top = only_glibc / "/srv/only"
    host("tar", "-xf", top / "pocl.tar.zst", "-C", top)
    (library,) = top.rglob("libpocl-*.so")
    env = {"OCL_ICD_VENDORS": f"/{library.relative_to(top)}"}
    assert "PoCL 7.1" in only_glibc.run("chroot", "/srv/only", "/user_program", "maths", env=env).stdout


@pytest.mark.full
@channel.needs_micromamba
def test_importing_it_there_takes_no_package(only_glibc):
    shipped.add_standalone_tool(only_glibc, "/srv/only/tool")
    # A release's tarball carries these too. There, only the tool finds them.
    for name in ["libstdc++.so.6", "libgcc_s.so.1"]:
        shutil.copy(only_glibc / "/usr/lib/x86_64-linux-gnu" / name, only_glibc / "/srv/only/tool/lib/clbootstrap")
    for name in ["proc", "dev"]:
        (only_glibc / "/srv/only" / name).mkdir()
        host("mount", "--bind", only_glibc / name, only_glibc / "/srv/only" / name)
    said = only_glibc.run("chroot", "/srv/only", "/tool/bin/clbootstrap", "import", "/pocl.tar.zst", "--yes").stdout
    assert "installed and verified" in said
    assert "PoCL 7.1" in only_glibc.run("chroot", "/srv/only", "/user_program", "maths").stdout
