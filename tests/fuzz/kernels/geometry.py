"""The shape of a launch, and how a kernel finds its place in it: `i` in the launch, and `l` in its work-group."""

import math
from dataclasses import replace

from case import Launch
from scope import Rng, Place, Storage
from syntax import Node, statement

WIDTHS = [1, 2, 3, 4, 5, 7, 8, 8, 9, 13, 16, 16, 17, 24, 31, 32, 32, 33, 48, 64, 64, 65, 100, 128]
CL3 = "-cl-std=CL3.0"
OPTIONS = [(20, ""), (1, "-cl-opt-disable"), (1, "-cl-std=CL1.2"), (1, "-cl-mad-enable"), (1, "-g")]


def linear(index: str, size: str, dimensions: int) -> str:
    text = index.format(dimensions - 1)
    for dimension in reversed(range(dimensions - 1)):
        text = f"{index.format(dimension)} + {size.format(dimension)} * ({text})"
    return text


class Geometry:
    def __init__(self, rng: Rng, barriers: bool, is_opencl_3: bool) -> None:
        self.rng = rng
        self.dimensions = rng.weighted([(6, 1), (2.5, 2), (1.5, 3)])
        local = [rng.choice(WIDTHS)]
        for _ in range(1, self.dimensions):
            local.append(rng.choice([size for size in [1, 2, 2, 3, 4, 5] if size * math.prod(local) <= 200]))
        groups = [rng.randint(1, 4), *(rng.randint(1, 2) for _ in local[1:])]
        offset = [rng.choice([0, 1, 5, 1000, 70000, 1 << 33]) for _ in local] if rng.chance(0.2) else [0] * self.dimensions
        # Where the runtime picks the local size, no result may depend on it.
        self.known_groups = rng.chance(0.96 if barriers else 0.8)
        self.launch = Launch(tuple(size * count for size, count in zip(local, groups)),
                             tuple(local) if self.known_groups else None, tuple(offset), rng.weighted(OPTIONS))
        self.sub_group_size = rng.choice([2, 4, 8, 8, 16, 16, 32]) if is_opencl_3 and self.known_groups else 0
        if is_opencl_3:
            self.launch = replace(self.launch, options=f"{CL3} {self.launch.options.replace('-cl-std=CL1.2', '')}".strip())
        if is_opencl_3 and self.known_groups and rng.chance(0.3):
            # The last groups are smaller, so no array has a cell for each work-item of a group.
            self.known_groups = False
            self.launch = replace(self.launch, global_size=tuple(
                whole - rng.randrange(part) for whole, part in zip(self.launch.global_size, local)))
        self.group, self.items = math.prod(local), math.prod(self.launch.global_size)
        self.group_text = rng.choice([str(self.group), self.product("get_local_size")])
        self.items_text = rng.choice([str(self.items), self.product("get_global_size")])

    def product(self, function: str) -> str:
        factors = " * ".join(f"{function}({dimension})" for dimension in range(self.dimensions))
        return f"(int){factors}" if self.dimensions == 1 else f"(int)({factors})"

    def group_index(self) -> str:
        return f"({linear('get_group_id({0})', 'get_num_groups({0})', self.dimensions)})"

    def preamble(self) -> list[Node]:
        spellings = ["(get_global_id({0}) - get_global_offset({0}))" if any(self.launch.offset) else "get_global_id({0})"] * 4
        size = "get_enqueued_local_size" if CL3 in self.launch.options else "get_local_size"
        spellings += [f"(get_group_id({{0}}) * {size}({{0}}) + get_local_id({{0}}))"]
        found = [("i", linear(self.rng.choice(spellings), "get_global_size({0})", self.dimensions))]
        found += [("l", linear("get_local_id({0})", "get_local_size({0})", self.dimensions))] * self.known_groups
        return [statement(f"{self.rng.choice(['int', 'int', 'uint', 'size_t'])} {name} = {value};") for name, value in found]

    def ids(self) -> list[Storage]:
        axes = range(self.dimensions)
        varying = ["i", "i", *(f"get_global_id({axis})" for axis in axes)]
        uniform = [f"get_global_size({axis})" for axis in axes] + ["get_work_dim()"]
        tests = [f"i < {self.rng.randint(1, self.items)}", f"i >= {self.rng.randint(0, self.items)}"]
        if self.known_groups:
            varying += ["l", "l", *(f"get_local_id({axis})" for axis in axes), f"get_local_id(@uint % {self.dimensions}u)"]
            uniform += [f"get_group_id({axis})" for axis in axes] * 5 + ["get_local_size(0)", "get_num_groups(0)"]
            # The same for a whole group, though it does not look so.
            uniform += ["((get_global_id(0) - get_global_offset(0)) / get_local_size(0))"] * 2
            tests += ["l == 0", f"l < {self.rng.randint(1, self.group)}", f"l == {self.group_text} - 1"]
        if self.sub_group_size:
            varying += ["get_local_linear_id()", "get_sub_group_id()", "get_sub_group_local_id()", "get_sub_group_size()"]
            uniform += [f"{name}({axis})" for axis in axes for name in ["get_local_size", "get_group_id", "get_num_groups"]]
        return [Storage("varying ids", tuple(Place(f"(uint){text}", "uint", False) for text in varying)),
                Storage("uniform ids", tuple(Place(f"(uint){text}", "uint", False, True) for text in uniform)),
                Storage("id tests", tuple(Place(text, "bool", False) for text in tests))]
