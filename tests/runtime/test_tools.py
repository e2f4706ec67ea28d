"""The sanitizer's text and exit status, and kernels as real gdb and perf see them."""

import os
import re
import subprocess
import sys
from pathlib import Path

SOURCE = """int twice(int value) {
  return 2 * value;
}
kernel void k(global int* out) {
  local int cells[16];
  const int i = get_global_id(0);
  int kept[2] = {i + 100, 7};
  cells[i % 16] = twice(i);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = cells[15 - i % 16] + kept[0];
}"""
CRASH = "kernel void k(global int* out) {\n  int i = get_global_id(0);\n  out[i + (1L << 44)] = i;\n}"


def run(source, *under, options="", **variables):
    return subprocess.run([*under, sys.executable, "-B", Path(__file__).with_name("one_launch.py"), source, options], text=True,
                          env={**os.environ, **variables}, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300)


def in_gdb(source, *commands, **settings):
    return run(source, "gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-ex", "set breakpoint pending on",
               *(word for command in commands for word in ["-ex", command]), "--args", **settings).stdout


def test_a_finding_is_printed_once_and_fails_a_program_that_would_pass():
    finished = run("kernel void k(global int* out) {\n  int i = get_global_id(0);\n  out[i + 1] = 2 * i;\n}", POCL_SANITIZE="all")
    assert finished.returncode == 66 and "[124, 124]" in finished.stdout
    assert finished.stdout.count("""error: write of 4 bytes past the end of argument 'out' (offset 256, size 256)
  in kernel k, work-item (63, 0, 0), group (3, 0, 0)
  at program.cl:3:14      out[i + 1] = 2 * i;
""") == 1
    assert re.search(r"The sanitizer found:\n  memory in kernel k at program.cl:3:14 .*, 2 times", finished.stdout)


def test_checked_and_plain_kernels_share_no_cache_entry():
    source = "kernel void k(global int* out) { int x; if (get_global_id(0)) x = 1; out[get_global_id(0)] = x; }"
    assert [run(source, POCL_SANITIZE=checks).returncode for checks in ["", "all", "memory", "0", "uninitialised"]] == [0, 66, 0, 0, 66]


def test_gdb_stops_steps_and_prints_in_a_source_given_as_a_string():
    output = in_gdb(SOURCE, "tbreak k", "run", "tbreak program.cl:8 if global_id[0] == 21", "continue", "print i", "step", "print value",
                    "backtrace 2", "tbreak program.cl:10 if global_id[0] == 19", "continue", "print kept",
                    "print cells[2]", "print local_id",
                    "print group_id", "next", "print out[19]", "continue", POCL_DEBUG_KERNELS="1")
    assert re.search(r"Temporary breakpoint 1.*, k \(out=.*program.cl:6\n6\s+const int i", output), output
    assert re.findall(r"^\$\d+ = (.*)", output, re.M) == ["21", "21", "{119, 7}", "36", "{3, 0, 0}", "{1, 0, 0}", "175"], output
    assert re.search(r"#0  twice \(value=21\) at .*program.cl:2\n#1 .*k \(.*program.cl:8", output), output
    assert "[259, 259]" in output


def test_a_crashs_backtrace_names_the_kernel_and_with_debug_information_the_line():
    plain = in_gdb(CRASH, "run", "backtrace")
    assert re.search(r"#0 .* in _pocl_kernel_k_workgroup \(\)\n#1 .*libpocl", plain), plain
    for settings in [{"options": "-g"}, {"POCL_DEBUG_KERNELS": "1"}]:
        output = in_gdb(CRASH, "run", "backtrace", **settings)
        assert "SIGSEGV" in output and re.search(r"#0 .*k \(.*program.cl:3\n", output) and "out[i + (1L << 44)] = i;" in output, output


def test_the_profile_has_launches_and_why_a_kernel_stayed_scalar():
    source = "kernel void k(global int* out) {\n  int i = get_global_id(0);\n  while (((volatile global int*)out)[i] == 12345) {}\n}"
    # The second run takes the kernel from the cache.
    for _ in range(2):
        output = run(source, POCL_PROFILE_KERNELS="1").stdout
        assert re.search(r"^k +2 +[\d.]+ +[\d.]+ (?s:.*) 1: a loop may wait for another work-item \(program.cl:3\)$", output, re.M), output


def test_perf_names_the_kernel(tmp_path):
    source = ("kernel void k(global uint* out) {\n  uint x = get_global_id(0);\n"
              "  for (int i = 0; i < 3000000; i++) x = x * x + i;\n  out[x % 64] = 1;\n}")
    output = run(source, "perf", "record", "--event=cpu-clock:u", f"--output={tmp_path}/data", POCL_PROFILE_KERNELS="1").stdout
    assert re.search(r"^k +2 .*  (4|8|16) \(program.cl:\d\)$", output, re.M), output
    report = subprocess.run(["perf", "report", f"--input={tmp_path}/data", "--stdio", "--sort=dso,symbol"],
                            capture_output=True, text=True).stdout
    process = re.search(r"\[JIT\] tid (\d+) +\[\.\] kernel k\b", report)
    assert process, report
    os.remove(f"/tmp/perf-{process[1]}.map")
