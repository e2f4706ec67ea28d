"""Each atomic function, at each type and in each kind of memory, alone and under contention."""

import itertools
import math
import operator

from opencl import pack
from references import ANY, agrees, extreme
from scalars import FLOATS, from_bits, rounded, samples, to_bits, wrapped

COUNT = 128
BITWISE = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}
ARITHMETIC = {"add": operator.add, "sub": operator.sub, "min": min, "max": max}
SPACES = {"global": "global", "local": "local", "generic": ""}
WHOLE = ["int", "uint", "long", "ulong"]


def of_opencl_1(kind):
    """Calls on the cell p with the operand y, and the cell's new value."""
    prefix = "atom" if "long" in kind else "atomic"
    if kind in FLOATS:
        return {"atomic_xchg(p, y)": lambda x, y: y}
    return {**{f"{prefix}_{name}(p, y)": function for name, function in {**ARITHMETIC, **BITWISE}.items()},
            f"{prefix}_inc(p)": lambda x, y: x + 1, f"{prefix}_dec(p)": lambda x, y: x - 1, f"{prefix}_xchg(p, y)": lambda x, y: y,
            f"{prefix}_cmpxchg(p, x | 1, y)": lambda x, y: y if x & 1 else x}


def of_c11(kind):
    functions = {**ARITHMETIC, **BITWISE}
    if kind in FLOATS:
        functions = {**ARITHMETIC, "min": lambda x, y: extreme(min, x, y), "max": lambda x, y: extreme(max, x, y)}
    calls = {f"atomic_fetch_{name}{form}": function for name, function in functions.items()
             for form in ["(p, y)", "_explicit(p, y, memory_order_relaxed, memory_scope_work_group)"]}
    # A compare-exchange looks at the bits, so a NaN equals itself.
    return {**calls, "atomic_exchange(p, y)": lambda x, y: y, "atomic_load(p)": lambda x, y: x,
            "(atomic_store(p, y), x)": lambda x, y: y, "(seen = x, atomic_compare_exchange_strong(p, &seen, y), seen)": lambda x, y: y,
            "(seen = y, atomic_compare_exchange_strong(p, &seen, 0), seen)": lambda x, y: ANY if x != x else 0 if repr(x) == repr(y) else x}


def check(device, kind, space, cell, calls):
    first, second = samples(kind, COUNT), samples(kind, COUNT)[::-1][COUNT // 3:] + samples(kind, COUNT)[:COUNT // 3]
    memory = "cells" if space == "local" else "scratch"
    body = "".join(f"{memory}[i] = x; out[{2 * row * COUNT} + i] = {call}; out[{(2 * row + 1) * COUNT} + i] = {memory}[i];\n"
                   for row, call in enumerate(calls))
    out = device.buffer(pack(kind, [0] * 2 * COUNT * len(calls)))
    device.launch(device.kernel(f"""kernel void k(global {kind}* out, global {kind}* scratch, global {kind}* xs, global {kind}* ys) {{
        local {kind} cells[{COUNT}];
        const int i = get_local_id(0);
        volatile {SPACES[space]} {cell}* p = (volatile {SPACES[space]} {cell}*)({memory} + i);
        {kind} x = xs[i], y = ys[i], seen;
        {body} }}"""), [COUNT], [COUNT], out, *(device.buffer(pack(kind, values)) for values in [first, first, second]))
    got = device.read(out, kind)
    for row, (call, function) in enumerate(calls.items()):
        for at, (x, y) in enumerate(zip(first, second)):
            wanted = function(x, y)
            if isinstance(wanted, (int, float)):
                wanted = rounded(kind, wanted) if kind in FLOATS else wrapped(kind, wanted)
            before, after = got[2 * row * COUNT + at], got[(2 * row + 1) * COUNT + at]
            assert agrees(before, x) and agrees(after,
                                                wanted), f"{call} on a {space} {kind} of {x}, with {y}, gave {before} and left {after}"


def test_the_functions_of_opencl_1(device, subset):
    for kind, space in subset(itertools.product([*WHOLE, "float"], ["global", "local"]), 3):
        check(device, kind, space, kind, of_opencl_1(kind))


def test_the_functions_of_c11(device, subset):
    for kind, space in subset(itertools.product([*WHOLE, "float", "double"], SPACES), 4):
        check(device, kind, space, f"atomic_{kind}", of_c11(kind))


def test_no_update_is_lost_between_work_groups(device):
    count = 1 << 18
    got = device.ints_from("""kernel void k(global int* out) {
        const int g = get_global_id(0);
        atomic_inc(out);
        atomic_fetch_add((global atomic_float*)out + 1, 1.0f);
        atomic_fetch_max((global atomic_float*)out + 2, (float)(g * 7919u % get_global_size(0)));
        atomic_fetch_min((global atomic_float*)out + 3, -(float)g);
        for (int seen = 0; !atomic_compare_exchange_weak((global atomic_int*)out + 4, &seen, seen + 3);) {}
        while (atomic_flag_test_and_set((global atomic_flag*)out + 5)) {}
        out[6] += 2;
        atomic_flag_clear((global atomic_flag*)out + 5); }""", 7, [count], [64])
    as_int = [from_bits("int", to_bits("float", value)) for value in [count, count - 1, math.copysign(count - 1, -1)]]
    assert got == [count, *as_int, 3 * count, 0, 2 * count]
