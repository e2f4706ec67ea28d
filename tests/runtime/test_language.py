"""Work-groups of unequal size, variables of a program, address spaces and printf."""

import ctypes
import itertools
import math

import pytest

import opencl
from opencl import CL3, FP16, Local, pack

IDS = ["get_global_id", "get_local_id", "get_group_id", "get_local_size", "get_enqueued_local_size", "get_num_groups",
       "get_global_size", "get_global_offset"]
INVALID_WORK_GROUP_SIZE = -54


@pytest.mark.parametrize("size, local, offset",
                         [([100], [16], [5]), ([3], [8], [0]), ([13, 9], [4, 3], [0, 7]), ([5, 7, 3], [2, 4, 2], [1, 2, 3])])
def test_the_last_work_groups_may_be_smaller(device, size, local, offset):
    columns = 4 * len(IDS) + 1
    asks = "".join(f"*row++ = {name}(d);" for name in IDS)
    source = f"""kernel void k(global int* out, local int* cells, int dimensions) {{
        global int* row = out + {columns} * get_global_linear_id();
        for (int d = 0; d < dimensions; d++) {{ {asks} }}
        cells[get_local_linear_id()] = get_global_linear_id();
        barrier(CLK_LOCAL_MEM_FENCE);
        *row = cells[get_local_size(0) * get_local_size(1) * get_local_size(2) - 1]; }}"""
    got = device.ints_from(source, columns * math.prod(size), size, local, Local(4 * math.prod(local)), pack("int", [4]), offset=offset)
    axes = [*zip(size, local, offset), *[(1, 1, 0)] * 3][:4]
    wanted = []
    for place in itertools.product(*(range(whole) for whole, _, _ in axes[::-1])):
        last = 0
        for axis, (at, (whole, part, start)) in enumerate(zip(place[::-1], axes)):
            first = at - at % part
            wanted += [start + at, at % part, at // part, min(part, whole - first), part, -(-whole // part), whole, start]
            last += (min(first + part, whole) - 1) * math.prod(size[:axis])
        wanted.append(last)
    assert got == wanted


@pytest.mark.parametrize("options", ["-cl-std=CL1.2", f"{CL3} -cl-uniform-work-group-size"])
def test_smaller_work_groups_are_refused_where_the_program_needs_uniform_ones(device, options):
    with pytest.raises(opencl.Refused) as refusal:
        device.ints_from(device.kernel("kernel void k(global int* out) {}", options), 1, [10], [4])
    assert refusal.value.status == INVALID_WORK_GROUP_SIZE


@pytest.mark.parametrize("options", [CL3, f"{CL3} -cl-opt-disable"])
def test_a_programs_variables_may_point_to_each_other_and_outlast_a_launch(device, options):
    program = device.build("""
        typedef struct Node { int value; global struct Node* next; constant char* name; } Node;
        global Node third = {3, 0, "c"}, nodes[2] = {{1, nodes + 1, "a"}, {2, &third, "b"}};
        global int numbers[5] = {10, 20, 30, 40, 50}, *global inner = numbers + 3, zeros[999];
        global char odd = 1;
        global long16 aligned = 7;
        constant int fixed[] = {4, 5}, *constant to_fixed = fixed + 1;
        int next_ticket(void) { static global int ticket = 100; return ticket++; }
        kernel void change(global int* out) { third.value += *inner; inner -= 2; *out = next_ticket(); }
        kernel void k(global int* out) {
          for (global Node* node = nodes; node != 0; node = node->next) *out++ = node->value * 1000 + *node->name;
          *out++ = *inner + zeros[998] + *to_fixed;
          *out++ = (size_t)&aligned % 128 + aligned.sf + odd;
          *out++ = next_ticket();
        }""", options)
    assert device.ints_from(device.kernel(program), 6, [1]) == [1097, 2098, 3099, 45, 8, 100]
    assert device.ints_from(device.kernel(program, name="change"), 1, [1]) == [101]
    assert device.ints_from(device.kernel(program), 6, [1]) == [1097, 2098, 43099, 25, 8, 102]


def test_a_generic_pointer_knows_its_address_space(device):
    got = device.ints_from("""global int variable;
        kernel void k(global int* out, local int* given) {
          local int own[8];
          int kept[8], l = get_local_id(0);
          int* pointers[] = {out + 1, &variable, given + l, own + l, kept + l};
          barrier(CLK_LOCAL_MEM_FENCE);
          for (int at = 0; at < 5; at++) {
            int* p = pointers[(at + l) % 5];
            out[5 * l + (at + l) % 5] = (to_global(p) == p) + 2 * (to_local(p) == p) + 4 * (to_private(p) == p);
          } }""", 40, [8], [8], Local(32))
    assert got == [1, 1, 2, 2, 4] * 8


def test_a_kernel_may_call_one_that_has_local_variables(device):
    got = device.ints_from("""kernel void inner(global int* out) {
          local int cells[8];
          cells[get_local_id(0)] = get_global_id(0);
          barrier(CLK_LOCAL_MEM_FENCE);
          out[get_global_id(0)] = cells[7 - get_local_id(0)];
        }
        kernel void k(global int* out) { inner(out); }""", 4096, [4096], [8])
    assert got == [at ^ 7 for at in range(4096)]


@pytest.mark.parametrize("options", [CL3, "-cl-opt-disable"])
def test_halves_are_printed(device, capfd, options):
    device.ints_from(device.kernel(FP16 + r"""kernel void k(global int* out) {
        const half h = out[0] + 1.5h;
        printf("%.2f|%v2hf|%.1v3hf|%v4hg|%.0v8hf|%.0v16hf|%d\n", h, (half2)(h, -h), (half3)(1, 2, h), (half4)(h, 65504, INFINITY, 0),
               (half8)(h * 2), (half16)(h * 4), 7); }""", options), 1, [1])
    ctypes.CDLL(None).fflush(None)
    assert capfd.readouterr().out == f"1.50|1.500000,-1.500000|1.0,2.0,1.5|1.5,65504,inf,0|{','.join('3' * 8)}|{','.join('6' * 16)}|7\n"
