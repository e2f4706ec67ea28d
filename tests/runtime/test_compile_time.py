"""Kernels that would take exponential time to compile if an analysis had neither memoisation nor a budget."""

import pytest

from scalars import wrapped

STEPS = 60
ITEMS = 64


def chain(step, first="uint a0 = g, a1 = g + n;"):
    return first + "".join(f"const __typeof__(a1) a{at} = {step.format(f'a{at - 1}', f'a{at - 2}')};" for at in range(2, STEPS))


def last_of(step, first, second):
    for _ in range(2, STEPS):
        first, second = second, step(second, first)
    return second


LAST = f"a{STEPS - 1}"
HELPERS = "uint f0(uint x) { return x + get_local_size(0); }" + "".join(
    f"uint f{at}(uint x) {{ return x == 12345 ? f{at - 1}(x + 1) * 3 : f{at - 1}(x); }}" for at in range(1, 9))
PLAIN_HELPERS = "uint h0(uint x) { return x + 1; }" + "".join(
    f"__attribute__((noinline)) uint h{at}(uint x) {{ return x == 12345 ? h{at - 1}(x + 1) * 3 : h{at - 1}(x); }}"
    for at in range(1, STEPS))
# `in` holds its own indices, n is 5, and `out` starts as zeros.
KERNELS = {
    "sums as an index": (chain("{} + {}") + f"out[g] = in[{LAST} - {LAST} / 64 * 64];", lambda g: last_of(int.__add__, g, g + 5) % 64),
    "signed differences as an index": (chain("{} - {}", "int a0 = g, a1 = n;") + f"out[g] = in[64 + {LAST}];",
                                       lambda g: 64 + last_of(int.__sub__, g, 5)),
    "bounds": (chain("min({} + 1, {} + 3)", "int a0 = g, a1 = n;") + f"if ({LAST} < 70) out[g] = in[{LAST}];",
               lambda g: (last := last_of(lambda x, y: min(x + 1, y + 3), g, 5)) * (last < 70)),
    "conditions": (chain("({0} & {1} > 0) | ({1} ^ g < n)", "int a0 = g < 9, a1 = g > n;") + f"if ({LAST}) out[g] = 1;",
                   lambda g: last_of(lambda x, y: x & y | y ^ (g < 5), g < 9, g > 5)),
    "pointers": (chain("in[g] & 1 ? {} + 1 : {}", "global const int *a0 = in, *a1 = in + n;").replace("const __typeof__", "__typeof__")
                 + f"out[g] = *{LAST};", lambda g: last_of(lambda x, y: x + 1 if g & 1 else y, 0, 5)),
    "values across a barrier": (chain("{} * 3 ^ {}") + f"barrier(CLK_GLOBAL_MEM_FENCE); out[g] = {LAST};",
                                lambda g: last_of(lambda x, y: x * 3 ^ y, g, g + 5)),
    "uniform values before a barrier": (chain("{} * 3 ^ {}", "uint a0 = n, a1 = get_num_groups(0);")
                                        + f"if ({LAST} != 1) barrier(CLK_GLOBAL_MEM_FENCE); out[g] = {LAST};",
                                        lambda g: last_of(lambda x, y: x * 3 ^ y, 5, 1)),
    "branches in a row": ("".join(f"if (in[g + {at}] & 4) out[g] += {at}; else out[g + 64] ^= 1;" for at in range(STEPS)),
                          lambda g: sum(at for at in range(STEPS) if g + at & 4)),
    "conditional barriers": ("".join(f"if (in[{at}] & n) barrier(CLK_GLOBAL_MEM_FENCE); out[g] += g;" for at in range(STEPS // 2)),
                             lambda g: g * (STEPS // 2)),
    "nested loops": ("".join(f"for (int i{at} = 0; i{at} < 1 + (in[g] == {at}); i{at}++)" for at in range(STEPS // 3)) + "out[g]++;",
                     lambda g: 1 + (g < STEPS // 3)),
    "calls that ask for a size": ("out[g] = f8(g);", lambda g: g + ITEMS),
    "calls": (f"out[g] = h{STEPS - 1}(g);", lambda g: g + 1),
}


@pytest.mark.parametrize("name", KERNELS)
def test_it_compiles_and_is_right(device, name):
    body, wanted = KERNELS[name]
    source = f"{HELPERS}{PLAIN_HELPERS} kernel void k(global int* out, global const int* in, int n) {{ int g = get_global_id(0); {body} }}"
    numbers = device.buffer(b"".join(at.to_bytes(4, "little") for at in range(256)))
    got = device.ints_from(source, 2 * ITEMS, [ITEMS], [ITEMS], numbers, (5).to_bytes(4, "little"))
    assert got[:ITEMS] == [wrapped("int", wanted(g)) for g in range(ITEMS)]
