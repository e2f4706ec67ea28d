"""Valid kernels of the kinds that upstream's PoCL miscompiles, each with the values that it must leave at the start of `out`.

tests/fixtures/launch_once.c runs them, with n = 5. In each kernel, g is the global ID and l is the local ID.
"""

from dataclasses import dataclass

N = 1024
IDS = range(N)
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"


@dataclass
class Case:
    body: str
    wanted: list[int]
    before: str = ""
    parameters: str = "global int* out, global int* in, int n"
    size: tuple[int, ...] = (N,)
    local: tuple[int, ...] = (64,)
    offset: tuple[int, ...] = (0,)
    options: str = ""

    @property
    def source(self) -> str:
        text = (f"{self.before}\nkernel void k({self.parameters}) {{\n"
                f"int g = get_global_id(0), l = get_local_id(0);\n{self.body}\n}}\n")
        return text.replace("BARRIER", BARRIER)


def with_struct(body: str, wanted: list[int], before: str = "") -> Case:
    return Case(body, wanted, "typedef struct { int a[4]; } S;" + before, Case.parameters + ", S s")


def private_array(ints: int, between: str = "") -> str:
    return f"int a[{ints}]; for (int i = 0; i < {ints}; i++) a[i] = g + i * n; {between} out[g] = a[g * n % {ints}];"


def read_from_private_array(ints: int, count: int = N) -> list[int]:
    return [g + g * 5 % ints * 5 for g in range(count)]


CASES = {
    # `same` points to `out`, but the compiler cannot know that.
    "load after an aliasing store": Case(
        "global int* same = out + n - 5; int a = out[2 * g]; same[2 * g + 1] = g + 1; out[2048 + g] = a + out[2 * g + 1];",
        [x for g in IDS for x in (0, g + 1)] + [g + 1 for g in IDS]),
    "store before an aliasing load": Case(
        "size_t i = get_global_id(0); global int* same = out + n - 5; out[2 * i] = i + 1; out[2 * i + 1] = same[2 * i];",
        [g + 1 for g in IDS for _ in "ab"]),
    "store before an aliasing store": Case(
        "size_t i = get_global_id(0); global int* same = out + n - 5; out[2 * i] = 1; same[2 * i] = i; out[2 * i + 1] = 2;",
        [x for g in IDS for x in (g, 2)]),
    "private array of a helper": Case(
        "out[g] = pick(g, in[g]);", [g + (g + 1) % 4 for g in IDS],
        "int pick(int g, int i) { int a[4] = {g, g + 1, g + 2, g + 3}; a[i & 3] = 0; return a[(i + 1) & 3]; }"),

    "struct argument, changed": with_struct(
        "s.a[g & 3] = g; out[g] = s.a[in[g] & 3] + s.a[(in[g] + 1) & 3];", [g + (g + 1) % 4 + 1 for g in IDS]),
    "struct argument, changed by a helper before a barrier": with_struct(
        "add(&s, g); BARRIER out[g] = s.a[in[g] & 3];", [g + g % 4 + 1 for g in IDS],
        "__attribute__((noinline)) void add(S* s, int g) { s->a[g & 3] += g; }"),

    "barrier on some trips of an uneven loop": Case(
        """local int t[8]; int sum = 0;
           for (int i = 0; i < 2 + l; i++) { if (i == 0) t[l] = l + 1; if (i < 2) BARRIER sum += i < 1 ? 0 : t[(l + i) % 8]; }
           out[g] = sum;""",
        [sum((g + i) % 8 + 1 for i in range(1, 2 + g % 8)) for g in IDS], local=(8,)),
    "barriers in an else": Case(
        """local int s[64]; int a = g; out[1024 + g] = in[g];
           if (get_group_id(0) * n > 9) { out[1024 + g] = a; } else { s[l] = a; BARRIER a += s[l ^ 1]; BARRIER }
           out[g] = a;""",
        [g + (g ^ 1) if g < 128 else g for g in IDS]),
    "barriers under two conditions and a loop": Case(
        """local int s[64]; int a = g;
           if (get_group_id(0) > n)
             for (uint j = 0; j < (uint)n % 6; j++)
               if (j < 3) { s[l] = a; BARRIER a += s[l ^ 1]; BARRIER } else { a = in[g] * (j | n); }
           out[g] = a;""",
        [5 * g if g >= 384 else g for g in IDS]),
    "the distance between two parts of a local variable": Case(
        "local struct { int a, b, c; } s;" + "".join(f"out[g] += (uint)((local char*)&s.{part} - (local char*)&s);" for part in "abc"),
        [12] * N, options="-cl-opt-disable"),
    "whole groups return before a barrier": Case(
        "local int s[64]; if (g >= 128 * n) return; s[l] = g; BARRIER out[g] = s[63 - l];",
        [g ^ 63 if g < 640 else 0 for g in IDS]),
    # OpenCL forbids this, but it is common and works on GPUs.
    "part of a group returns before a barrier": Case(
        "local int s[64]; if (l < 2 * n) return; s[l] = g; BARRIER out[g] = s[l ^ 1];",
        [g ^ 1 if g % 64 >= 10 else 0 for g in IDS]),
    "a loop's bound comes from local memory": Case(
        """local int left; int sum = 0; if (l == 0) left = n; BARRIER
           while (left > 0) { sum += left + g; BARRIER if (l == 7) left--; BARRIER }
           out[g] = sum;""",
        [15 + 5 * g for g in IDS]),
    "values swap places round a barrier, in three dimensions": Case(
        """local int s[30]; int me = l + 5 * (get_local_id(1) + 3 * get_local_id(2)), a = in[me], b = 100;
           for (int i = 0; i < n; i++) { s[me] = a; BARRIER a = b; b = s[29 - me]; BARRIER }
           out[me] = a * 1000 + b;""",
        [100_000 + 29 - me for me in range(30)], size=(5, 3, 2), local=(5, 3, 2)),
    "a lock before a barrier": Case(
        """local int lock, count; if (l == 0) lock = count = 0; BARRIER
           while (atomic_xchg(&lock, 1)) {} int mine = count++; atomic_xchg(&lock, 0);
           BARRIER out[g - l + mine] = 1;""",
        [1] * N),
    "a dimension chosen at run time": Case(
        "int d = in[g] & 1; BARRIER out[g] = get_group_id(d) + get_local_id(d) + get_num_groups(d);",
        [1 if g % 2 else g // 64 + g % 64 + 16 for g in IDS]),

    "a local variable that all set, and one changes": Case(
        "local int x; x = 0; BARRIER if (l == 3) x = n; BARRIER out[g] = x;", [5] * N),
    "a restrict pointer across a barrier": Case(
        "int before = in[g - l]; BARRIER if (l == 3) in[g - l] = -1; BARRIER out[g] = before + in[g - l];",
        [g // 64 * 64 - 1 for g in IDS], parameters="global int* restrict out, global int* restrict in, int n"),
    "a short asynchronous copy": Case(
        """local int s[2]; event_t copied = async_work_group_copy(s, in + g - l, 2, 0); wait_group_events(1, &copied);
           out[g] = s[1] + s[l & 1];""",
        [g // 64 * 128 + 1 + g % 2 for g in IDS]),
    "a work-group function in a loop": Case(
        "int a = g; for (int i = 0; i < n + g / 1024; i++) a += work_group_broadcast(a, i) & 1; out[g] = a;",
        [g + 4 for g in IDS], options="-cl-std=CL3.0"),

    "a sub-group function under a condition": Case(
        "int a = g; if (get_group_id(0) * n > 9) a = sub_group_reduce_add(1) - get_sub_group_size() - g; out[g] = a;",
        [g if g < 128 else -g for g in IDS], options="-cl-std=CL3.0"),
    "sub-group functions in a loop": Case(
        """int a = 0, lane = get_sub_group_local_id();
           for (int i = 0; i < n; i++) {
             a += sub_group_scan_exclusive_add(i) - i * lane + 1;
             if (i & 1) a += sub_group_broadcast(g, i) - (g - lane); else a += sub_group_all(lane >= 0) != 0;
           }
           out[g] = a;""",
        [5 + 4 + 3] * N, options="-cl-std=CL3.0"),
    "variables of the program, unoptimised": Case(
        "if (g == 0) counter = 0; out[g] = table[g & 3] * scale + next(g);", [(g % 4 + 1) * 7 + (g + 1) % 4 + 1 for g in IDS],
        "global int counter = 3, scale = 7, table[] = {1, 2, 3, 4}; int next(int g) { return table[(g + 1) & 3]; }",
        options="-cl-std=CL3.0 -cl-opt-disable"),
    "each index comes from the two before it": Case(
        "int x0 = g + in[0], x1 = 2 * g + in[0], sum = 0; global int* middle = in + 4096;"
        + "".join(f"int x{j} = x{j - 1} - x{j - 2} + out[{2048 + j}]; sum += middle[x{j}];" for j in range(2, 62)) + "out[g] = sum;",
        # The indices repeat after six steps, and their offsets add up to zero.
        [60 * 4096] * N),

    "a large global offset": Case(
        "out[g - get_global_offset(0)] = get_global_offset(0) >> 20;", [3] * N, offset=(3 << 20,)),
    "many work-groups along z": Case(
        "if (get_global_id(2) == 0) out[0] = get_num_groups(2) >> 17;", [1], size=(1, 1, 1 << 17), local=(1, 1, 1)),

    "a private array, with the local size left open": Case(private_array(4096), read_from_private_array(4096), local=(0,)),
    "a private array across a barrier": Case(private_array(4096, "BARRIER"), read_from_private_array(4096), local=(1024,)),
    "a private array larger than a thread's stack": Case(
        private_array(4 << 20), read_from_private_array(4 << 20, 4), size=(4,), local=(2,)),
}
