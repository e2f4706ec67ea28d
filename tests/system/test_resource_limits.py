"""Our PoCL stays within the process's affinity mask, cgroup and resource limits."""

import os

import pytest

import kernel_runner
import machines
from roots import host

CPUS = sorted(os.sched_getaffinity(0))
needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="with one CPU, no limit can lower the number")


@pytest.fixture
def root():
    with machines.our_pocl.root() as made:
        kernel_runner.add_program(made, "host_program")
        yield made


def limits(root, *under, **options):
    """The device's compute units and MiB, and the CPUs of each worker."""
    output = root.run(*under, "host_program", "limits", timeout=60, **options).stdout
    (units, mib), *workers = [list(map(int, line.split())) for line in output.splitlines()]
    return units, mib, workers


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
    """About 290 MiB are in use at once. The runtime may keep 1/32 of the 2 GiB limit, which is 64 MiB."""
    assert 16 < int(root.run("prlimit", f"--data={2 * GIB}", "host_program", "replace-buffers").stdout) <= 64 + 4


def test_a_limit_on_threads_gives_fewer_workers_or_an_error_code(root):
    # The limit counts a user's threads on the whole host, so this one must be nobody else's.
    root.run("useradd", "--create-home", "--uid", "61734", "limited")
    options = {"user": "limited", "env": {"POCL_CPU_MAX_CU_COUNT": "8"}}
    assert len(limits(root, "prlimit", "--nproc=3", **options)[2]) == 2
    assert "clEnqueueNDRangeKernel gave -5" in root.run("prlimit", "--nproc=1", "host_program", "run", status=1, **options).stderr
