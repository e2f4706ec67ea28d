"""Statements with barriers.

Between two barriers, shared memory is in one phase, which rules out races: each work-item uses only its own cell,
or all only read, or all only update it atomically.
"""

from dataclasses import replace

from geometry import Geometry
from scope import Counter, Scope, Storage
from statements import MOST_TRIPS, Maker, Statements
from syntax import Node, block, statement

LOCAL, GLOBAL = "CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE"


def barrier(fence: str = LOCAL) -> Node:
    return statement(f"barrier({fence});")


class Barriers:
    def __init__(self, statements: Statements, geometry: Geometry, allows_early_returns: bool) -> None:
        self.statements, self.expressions, self.rng = statements, statements.expressions, statements.rng
        self.geometry = geometry
        # The local variables that the idioms need, which the kernel must declare.
        self.declarations: list[Node] = []
        self.kernel_variable = ""
        # The idioms (broadcast, reduction, scan and so on) need every work-item, so a kernel has either them or early returns.
        self.has_early_returns = self.rng.chance(0.25) and allows_early_returns

    def any(self, scope: Scope) -> Node | None:
        if not scope.barriers:
            return None
        makers: list[tuple[float, Maker]] = [(2, self.single_barrier), (5, self.phase), (0.7, self.uneven_loop)]
        if self.has_early_returns and scope.own == self.kernel_variable:
            makers += [(5, self.return_before_barrier), (2, self.group_return)]
        elif self.geometry.known_groups and scope.own == self.kernel_variable:
            makers += [(0.7, self.broadcast), (0.5, self.reduction), (0.4, self.scan),
                       (0.5, self.double_buffer), (0.5, self.copy)]
        return self.rng.weighted(makers)(scope) or self.single_barrier(scope)

    def single_barrier(self, _: Scope) -> Node:
        return barrier(self.rng.choice([LOCAL, LOCAL, GLOBAL, f"{LOCAL} | {GLOBAL}"]))

    def return_before_barrier(self, scope: Scope) -> Node:
        """OpenCL leaves this undefined, but programs rely on it. The comment "// early" tells the oracle to allow it."""
        condition = self.rng.choice(["i >= n", "i >= n", "i % 4u == 0u", "@bool && @bool", "@uint % 5u == 1u"])
        early_return = self.expressions.statement(f"if ({condition}) {{\nresult[i] = $;\nreturn; // early\n}}", scope)
        return statement("@", block([early_return, self.phase(scope) or barrier()]))

    def group_return(self, scope: Scope) -> Node:
        """A return that all remaining work-items take or none, after some have returned already."""
        condition = self.expressions.fill("bool", "@uint % 5u == 1u", scope, True, 0)
        return statement("@", block([self.return_before_barrier(scope), statement("if (@) return;", condition), barrier()]))

    def next_phase(self, scope: Scope) -> tuple[Storage, Storage] | None:
        shared = [storage for storage in scope.storages if storage.phases]
        if not shared:
            return None
        now = self.rng.choice(shared)
        return now, replace(self.rng.choice([phase for phase in now.phases if phase.places != now.places]), phases=now.phases)

    def use(self, storage: Storage, scope: Scope) -> Node:
        """A statement that is sure to touch the storage."""
        forms = [*storage.actions, *(f"{place.text} = ({place.type})(@uint + $);" if place.writable else f"$ += {place.text};"
                                     for place in storage.places if "#" not in place.text)]
        return self.expressions.statement(self.rng.choice(forms), scope)

    def phase(self, scope: Scope) -> Node | None:
        if not (change := self.next_phase(scope)):
            return None
        before, during = change
        inner = scope.inner().without_exits().having(during)
        more = self.statements.body(inner, 2).parts if self.rng.chance(0.5) else ()
        first = [self.use(before, scope)] if self.rng.chance(0.8) else []
        return statement("@", block([*first, barrier(before.fence), self.use(during, inner), *more, barrier(before.fence)]))

    def uneven_loop(self, scope: Scope) -> Node | None:
        """A loop in which all work-items reach the barriers during the first iterations, and only some run the later ones."""
        shared_trips, name = self.rng.randint(1, 3), self.rng.name("j")
        if scope.trips * (shared_trips + 3) > MOST_TRIPS or scope.depth >= self.statements.nesting:
            return None
        converged = scope.inner().without_exits().in_loop(Counter(name, shared_trips, True), jumps=())
        diverged = scope.without_exits().inner(converged=False).in_loop(Counter(name, shared_trips + 3, False), jumps=())
        text = (f"for (int {name} = 0; {name} < {shared_trips} + (int)(@ % 4u); {name}++) {{\n"
                f"if ({name} < {shared_trips}) {{\n@\n}}\n@\n}}")
        return statement(text, self.expressions.make("uint", scope), block([self.phase(converged) or barrier()]),
                         self.statements.body(diverged, 2))

    def declare(self, extent: str) -> str:
        name = self.rng.name("t")
        self.declarations.append(statement(f"local uint {name}{extent};"))
        return name

    def steps(self, scope: Scope, *templates: str) -> Node:
        return block(self.expressions.statement(template, scope) for template in templates)

    def broadcast(self, scope: Scope) -> Node:
        name = self.declare("")
        uniform = [place.text for storage in scope.storages for place in storage.places
                   if place.uniform and place.writable and "@" not in place.text]
        return statement("@", self.steps(
            scope, f"if (l == {self.rng.randrange(self.geometry.group)}) {name} = @uint;", barrier().text,
            f"{self.rng.choice([*uniform, '$'])} ^= {name};", barrier().text))

    def reduction(self, scope: Scope) -> Node:
        size, count = self.geometry.group, self.geometry.group_text
        name, step = self.declare(f"[{size}]"), self.rng.name("j")
        head, active = self.rng.choice([
            (f"int {step} = {count} / 2; {step} > 0; {step} >>= 1", f"l < {step}"),
            (f"int {step} = 1; {step} < {count}; {step} *= 2", f"l % (2 * {step}) == 0 && l + {step} < {count}")])
        add = f"if ({active}) {name}[l] += {name}[l + {step}];"
        if self.rng.chance(0.5):
            start, each, end = [barrier().text], [add, barrier().text], [f"$ += {name}[0];", barrier().text]
        else:
            start, each, end = [], [barrier().text, add], [f"if (l == 0) $ += {name}[0];", barrier().text]
        return statement(f"@\nfor ({head}) {{\n@\n}}\n@", self.steps(scope, f"{name}[l] = @uint;", *start),
                         self.steps(scope, *each), self.steps(scope, *end))

    def scan(self, scope: Scope) -> Node:
        name, step, left = self.declare(f"[{self.geometry.group}]"), self.rng.name("j"), self.rng.name("x")
        each = self.steps(scope, barrier().text, f"uint {left} = l >= {step} ? {name}[l - {step}] : 0u;", barrier().text,
                          f"{name}[l] += {left};")
        return statement(f"@\nfor (int {step} = 1; {step} < {self.geometry.group_text}; {step} <<= 1) {{\n@\n}}\n@",
                         self.steps(scope, f"{name}[l] = @uint;"), each, self.steps(scope, f"$ ^= {name}[l];"))

    def double_buffer(self, scope: Scope) -> Node:
        """A loop that alternates between two buffers, and so needs only one barrier per iteration."""
        name, step = self.declare(f"[2][{self.geometry.group}]"), self.rng.name("j")
        each = self.steps(scope, f"{name}[{step} & 1][l] = $ + @uint;", barrier().text,
                          f"$ += {name}[{step} & 1][(l + {step} + 1) % {self.geometry.group_text}];")
        return statement(f"for (int {step} = 0; {step} < (int)(@ % 5u); {step}++) {{\n@\n}}\n@",
                         self.expressions.make("uint", scope, uniform=True), each, block([barrier()]))

    def copy(self, scope: Scope) -> Node | None:
        """async_work_group_copy, a built-in function that waits as a barrier does."""
        inputs = [storage.name for storage in scope.storages if storage.parameter.startswith("global const uint*")]
        if not inputs:
            return None
        name, event, count = self.declare(f"[{self.geometry.group}]"), self.rng.name("e"), self.geometry.group_text
        start = self.expressions.statement(
            f"event_t {event} = async_work_group_copy({name}, {inputs[0]} + @uint % 8u, {count}, 0);\n"
            f"wait_group_events(1, &{event});", scope, uniform=True)
        return statement("@", block([start, *self.steps(scope, f"$ += {name}[{count} - 1 - l];", barrier().text).parts]))
