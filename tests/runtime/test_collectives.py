"""The collective functions of sub-groups and work-groups: reductions, scans, shuffles, votes and barriers."""

import functools
import itertools
import math
import operator
import random
from ctypes import c_size_t

import pytest

import opencl
from opencl import FP16, pack, unpack
from scalars import FLOATS, least, most, wrapped

LARGE = ["int", "uint", "long", "ulong", "half", "float", "double"]
SMALL = ["char", "uchar", "short", "ushort"]
# The required size of a sub-group, the work-group's shape, and the launch's. Some last sub-groups and work-groups are short.
SHAPES = [(None, (40,), (80,)), (8, (5, 4), (10, 4)), (32, (64,), (100,)), (64, (3, 5, 7), (3, 5, 7)), (1, (6,), (6,)), (4, (16,), (19,))]
FOR_NDRANGE = {"size": 0x2033, "count": 0x2034}
LOCAL_SIZE_FOR_COUNT, SUB_GROUP_SIZES, FORWARD_PROGRESS = 0x11B8, 0x4108, 0x105D


def attribute(lanes):
    return f"__attribute__((intel_reqd_sub_group_size({lanes})))" if lanes else ""


def query(device, kernel, key, given, count=1):
    answer = (c_size_t * count)()
    opencl.call("clGetKernelSubGroupInfo", kernel, device.id, key, c_size_t(8 * len(given)), opencl.sizes(given),
                c_size_t(8 * count), answer, None)
    return list(answer)


def work_groups(local, size):
    """Yields the linear global IDs of each work-group, in the order of its linear local IDs."""
    strides = [math.prod(size[:axis]) for axis in range(len(size))]
    for corner in itertools.product(*(range(0, whole, part) for whole, part in zip(size, local))):
        spans = [range(first, min(first + part, whole)) for first, part, whole in zip(corner, local, size)]
        yield [sum(map(operator.mul, place[::-1], strides)) for place in itertools.product(*spans[::-1])]


def check(device, kind, shape, references, of_sub_groups=True):
    """`references` maps code that sets r from x to a function of the group's values and the work-item's place in it."""
    lanes, local, size = shape
    count, choices = math.prod(size), random.Random(kind)
    # Small whole numbers add up exactly in any order, even as halves.
    values = [float(choices.randint(-9, 9)) if kind in FLOATS else wrapped(kind, choices.randint(-99, 99)) for _ in range(count)]
    body = "".join(f"{{ {kind} r = 0; {code}; out[{row * count} + g] = r; }}\n" for row, code in enumerate(references))
    kernel = device.kernel(f"""{FP16} {attribute(lanes)} kernel void k(global {kind}* out, global const {kind}* in) {{
        const size_t g = get_global_linear_id();
        const uint lane = get_sub_group_local_id(), lanes = get_sub_group_size();
        const {kind} x = in[g];
        {body} }}""")
    out = device.buffer(pack(kind, [0] * count * len(references)))
    device.launch(kernel, size, local, out, device.buffer(pack(kind, values)))
    got = device.read(out, kind)
    (step,) = query(device, kernel, FOR_NDRANGE["size"], local) if of_sub_groups else [count]
    groups = [ids[first:first + step] for ids in work_groups(local, size) for first in range(0, len(ids), step)]
    for row, (code, reference) in enumerate(references.items()):
        for ids in groups:
            wanted = [reference([values[each] for each in ids], at) for at in range(len(ids))]
            mine = [None if right is None else got[row * count + each] for each, right in zip(ids, wanted)]
            assert mine == [right if right is None or kind in FLOATS else wrapped(kind, right) for right in wanted], (code, kind, shape)


def scans(prefix, kind):
    lowest, highest = (-math.inf, math.inf) if kind in FLOATS else (least(kind), most(kind))
    ends = {"reduce": lambda at: None, "scan_inclusive": lambda at: at + 1, "scan_exclusive": lambda at: at}
    return {f"r = {prefix}_{name}_{operation}(x)":
            lambda group, at, end=end, combine=combine, identity=identity: functools.reduce(combine, group[:end(at)], identity)
            for name, end in ends.items()
            for operation, combine, identity in [("add", operator.add, 0), ("min", min, highest), ("max", max, lowest)]}


def within(group, at):
    return group[at] if 0 <= at < len(group) else None


SHUFFLES = {
    "r = sub_group_shuffle(x, (lane * 7 + 3) % lanes)": lambda group, at: group[(at * 7 + 3) % len(group)],
    "r = sub_group_shuffle_xor(x, 1)": lambda group, at: within(group, at ^ 1),
    "r = sub_group_non_uniform_broadcast(x, lanes - 1)": lambda group, at: group[-1],
    "r = intel_sub_group_shuffle_down(x, x, 1)": lambda group, at: within(group, at + 1),
    "r = intel_sub_group_shuffle_up(x, x, 1)": lambda group, at: within(group, at - 1),
    "if (lane % 3 == 1) r = sub_group_broadcast_first(x)": lambda group, at: group[1] if at % 3 == 1 else 0,
}


def test_sub_groups_reduce_scan_and_shuffle_every_type(device, subset):
    for kind, shape in subset(itertools.product(LARGE + SMALL, SHAPES), 17):
        prefix = "intel_sub_group" if kind in SMALL else "sub_group"
        check(device, kind, shape, {**scans(prefix, kind), **SHUFFLES, f"r = {prefix}_broadcast(x, 0)": lambda group, at: group[0]})


def test_work_groups_reduce_scan_and_broadcast_every_type(device, subset):
    last = {"r = work_group_broadcast(x, get_local_size(0) - 1, get_local_size(1) - 1, get_local_size(2) - 1)": lambda group, at: group[-1],
            "r = work_group_any(x == 7) + 2 * work_group_all(x != 3)": lambda group, at: (7 in group) + 2 * (3 not in group)}
    for kind, shape in subset(itertools.product(LARGE, SHAPES), 11):
        check(device, kind, shape, {**scans("work_group", kind), **last}, of_sub_groups=False)


def ballot(group, votes):
    return sum(1 << at for at, value in enumerate(group) if votes(value, at))


BALLOT = "as_long(sub_group_ballot({}).xy)".format
DIVERGENT = {
    f"r = {BALLOT('x > 0')}": lambda group, at: ballot(group, lambda x, _: x > 0),
    f"if (x & 1) r = {BALLOT(1)}; else r = ~{BALLOT('x > 0')}":
        lambda group, at: ballot(group, lambda x, _: x & 1) if group[at] & 1 else ~ballot(group, lambda x, _: x > 0 and not x & 1),
    f"for (int n = 0; n < (x & 3); n++) r += {BALLOT(1)}":
        lambda group, at: sum(ballot(group, lambda x, _: n < x & 3) for n in range(group[at] & 3)),
    # They all meet again after the loop.
    f"for (int n = 0; n < (x & 7); n++) sub_group_ballot(1); r = {BALLOT(1)}": lambda group, at: (1 << len(group)) - 1,
    f"switch (x & 3) {{ case 0: r = {BALLOT(1)}; break; case 1: r = 5; break; default: r = {BALLOT('lane & 1')}; }}":
        lambda group,
        at: [ballot(group, lambda x, _: x & 3 == 0), 5, *[ballot(group, lambda x, lane: x & 2 and lane & 1)] * 2][group[at] & 3],
    "if (lane % 2 == 0) r = sub_group_shuffle(x, (lane + 2) % (lanes + lanes % 2))":
        lambda group, at: 0 if at % 2 else group[(at + 2) % (len(group) + len(group) % 2)],
    "r = sub_group_ballot_inclusive_scan(sub_group_ballot(x > 0))": lambda group, at: sum(x > 0 for x in group[:at + 1]),
    "r = sub_group_any(x > 90) + 2 * sub_group_all(x > -90)": lambda group, at: (max(group) > 90) + 2 * (min(group) > -90),
    # Each sub-group has a number of rounds of its own.
    "for (int n = sub_group_broadcast(x, 0) & 3; n > 0; n--) r += sub_group_reduce_add(x)": lambda group, at: (group[0] & 3) * sum(group),
}


@pytest.mark.parametrize("shape", SHAPES[:4], ids=str)
def test_only_the_active_work_items_vote_and_shuffle(device, shape):
    check(device, "long", shape, DIVERGENT)


def test_the_hosts_queries_agree_with_the_kernels(device, subset):
    listed = unpack("ulong", device.info(SUB_GROUP_SIZES))
    assert {8, 16, 32} <= set(listed) and 0 not in listed
    for lanes in subset([None, *listed], 4):
        kernel = device.kernel(attribute(lanes) + """kernel void k(global int4* out) {
            out[get_local_id(0)] = (int4)(get_max_sub_group_size(), get_num_sub_groups(), get_sub_group_id(), get_sub_group_size()); }""")
        (size,), (count,) = (query(device, kernel, key, [100]) for key in FOR_NDRANGE.values())
        assert size == lanes or (lanes is None and 4 <= size <= 64)
        assert device.ints_from(kernel, 400, [100], [100]) == [
            value for at in range(100) for value in [size, count, at // size, min(size, 100 - at // size * size)]]
        assert query(device, kernel, FOR_NDRANGE["count"], query(device, kernel, LOCAL_SIZE_FOR_COUNT, [3], 3)) == [3]


def test_a_size_that_is_not_listed_fails_the_build(device):
    with pytest.raises(opencl.Refused, match="requires sub-groups of 24"):
        device.build(attribute(24) + "kernel void k(void) {}")


def test_a_sub_groups_barrier_holds_only_its_own_work_items(device):
    got = device.ints_from(attribute(8) + """kernel void k(global int* out) {
        local int cells[32];
        const int l = get_local_id(0);
        cells[l] = l;
        for (int round = 0; round < get_sub_group_id(); round++) {
          sub_group_barrier(CLK_LOCAL_MEM_FENCE);
          const int next = cells[l & ~7 | (l + 1) & 7];
          sub_group_barrier(CLK_LOCAL_MEM_FENCE);
          cells[l] = next;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        out[l] = cells[31 - l]; }""", 32, [32], [32])
    assert got[::-1] == [at & ~7 | (at + at // 8) & 7 for at in range(32)]


def test_a_sub_group_may_wait_for_a_later_one(device):
    assert unpack("uint", device.info(FORWARD_PROGRESS)) == [1]
    got = device.ints_from(attribute(8) + """kernel void k(global atomic_int* out) {
        const int mine = get_num_sub_groups() - 1 - get_sub_group_id();
        while (atomic_load(out) < mine) {}
        atomic_store(out + 1 + get_local_id(0), atomic_load(out));
        sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
        if (get_sub_group_local_id() == 0) atomic_fetch_add(out, 1); }""", 33, [32], [32])
    assert got == [4] + [3 - at // 8 for at in range(32)]


@pytest.mark.parametrize("suffix, kind", [("", "uint"), ("_us", "ushort"), ("_uc", "uchar")])
def test_blocks_are_read_and_written_a_lane_apart(device, suffix, kind):
    out, values = device.buffer(pack(kind, [0] * 64)), list(range(100, 164))
    kernel = device.kernel(attribute(8) + f"""kernel void k(global {kind}* out, global const {kind}* in) {{
        const int first = 32 * get_sub_group_id();
        intel_sub_group_block_write{suffix}4(out + first, intel_sub_group_block_read{suffix}4(in + first).wzyx); }}""")
    device.launch(kernel, [16], [16], out, device.buffer(pack(kind, values)))
    assert device.read(out, kind) == [values[at ^ 24] for at in range(64)]
