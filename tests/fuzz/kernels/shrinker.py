"""Makes a failing program smaller, one change at a time, for as long as it still fails."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from expressions import VECTORS, constant
from generator import Program
from geometry import CL3
from syntax import BLOCK, STATEMENT, Node, flat_text

Path = tuple[int, ...]
VALUES = {"uint", "ulong", "float", "bool", *VECTORS}
# The generator's names, and what declares one.
NAME = r"\b([ilmnxSk]|result|[a-z]+\d+)\b"
DECLARED = re.compile(rf"(?:\b(?:u?(?:char|short|int|long)\d*|float\d*|bool|event_t|size_t|void|S)\*?(?: restrict)? |\}} (?=S;)){NAME}")


def descendants(node: Node) -> Iterator[Node]:
    for part in node.parts:
        yield part
        yield from descendants(part)


def node_at(node: Node, path: Path) -> Node:
    return node_at(node.parts[path[0]], path[1:]) if path else node


def with_node(node: Node, path: Path, new: Node) -> Node:
    if not path:
        return new
    at = path[0]
    return replace(node, parts=(*node.parts[:at], with_node(node.parts[at], path[1:], new), *node.parts[at + 1:]))


def bodies(node: Node) -> Iterator[tuple[Node, ...]]:
    """What can stand in a statement's place: a block from inside it, with a loop's counter fixed."""
    counter = re.match(r"(?:#pragma.*\n)?(?:for \()?\w+ (j\d+) =", node.text)
    first = (Node(STATEMENT, f"int {counter[1]} = 0;"),) if counter else ()
    for part in node.parts:
        # A break that is lifted out of its loop would leave an outer loop, which the work-items may have to leave together.
        captures = re.search(r"\b(for|while|switch)\b", node.text) and re.search(r"\b(break|continue)\b", flat_text(part))
        if part.kind == BLOCK and part.parts and not captures and not re.search(r"\b(k|f\d+)\(", node.text):
            yield first + part.parts


def simpler_blocks(node: Node) -> Iterator[Node]:
    parts, length = node.parts, len(node.parts)
    while length > 0:
        for start in reversed(range(0, len(parts), length)):
            yield replace(node, parts=parts[:start] + parts[start + length:])
        length //= 2
    for at, part in enumerate(parts):
        for body in bodies(part):
            yield replace(node, parts=parts[:at] + body + parts[at + 1:])


def simpler_values(node: Node) -> Iterator[Node]:
    """Constants and subexpressions to try in a value's place. A part of a uniform value is uniform, so barriers stay valid."""
    if node.kind in VALUES and node not in (simplest := [constant(node.kind, 1), constant(node.kind, 0)]):
        yield from simplest
        alike = [inner for inner in descendants(node) if inner.kind == node.kind]
        yield from sorted(alike, key=lambda inner: len(flat_text(inner)))[:8]


def simpler_launches(program: Program) -> Iterator[Program]:
    launch = program.launch
    launches = [replace(launch, options=CL3 * (CL3 in launch.options)), replace(launch, offset=(0,) * len(launch.offset))]
    if local := launch.local_size:
        launches.append(replace(launch, global_size=local))
        for size in [4, 8, 16]:
            if size < local[0] and "reqd_work_group_size" not in flat_text(program.tree):
                groups = launch.global_size[0] // local[0]
                launches.append(replace(launch, local_size=(size, *local[1:]),
                                        global_size=(size * groups, *launch.global_size[1:])))
    yield from (replace(program, launch=other) for other in launches if other != launch)
    text = flat_text(program.tree)
    used = {parameter.argument.name for parameter in program.parameters if re.search(rf"\b{parameter.argument.name}\b", text)}
    used |= {parameter.argument.words[0] for parameter in program.parameters if parameter.argument.name in used}
    if kept := tuple(parameter for parameter in program.parameters if parameter.argument.name in used):
        yield replace(program, parameters=kept)


class Shrinker:
    def __init__(self, program: Program, still_fails: Callable[[Program], bool], attempts: int) -> None:
        self.best, self.still_fails, self.attempts = program, still_fails, attempts
        self.tried = {program.case()}
        self.names = set(DECLARED.findall(program.case().source))

    def accepts(self, candidate: Program) -> bool:
        if self.attempts <= 0 or (case := candidate.case()) in self.tried:
            return False
        self.tried.add(case)
        # A candidate that uses an undeclared name cannot compile, so it is not worth an attempt.
        if ({"k", *re.findall(NAME, case.source.replace(".x", ""))} & self.names) - set(DECLARED.findall(case.source)):
            return False
        self.attempts -= 1
        if not self.still_fails(candidate):
            return False
        self.best = candidate
        return True

    def simplify(self, path: Path, values: bool) -> None:
        def candidates() -> Iterator[Program]:
            node = node_at(self.best.tree, path)
            for simpler in simpler_blocks(node) if node.kind == BLOCK else simpler_values(node) if values else ():
                yield replace(self.best, tree=with_node(self.best.tree, path, simpler))

        while any(map(self.accepts, candidates())):
            pass
        # Work from the end, so that a use is removed before its declaration is tried.
        for at in reversed(range(len(node_at(self.best.tree, path).parts))):
            self.simplify((*path, at), values)

    def run(self) -> Program:
        before = None
        while before != self.best:
            before = self.best
            for values in [False, True]:
                self.simplify((), values)
            while any(map(self.accepts, simpler_launches(self.best))):
                pass
        return self.best
