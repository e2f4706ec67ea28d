"""Statements with barriers. Between two barriers, shared memory is in one phase: owned cell by cell, read, or counted in."""

from dataclasses import replace

from geometry import Geometry
from scope import Counter, Scope, Storage
from statements import MOST_TRIPS, Maker, Statements
from syntax import Node, block, statement

LOCAL, GLOBAL = "CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE"


def wait(fence: str = LOCAL) -> Node:
    return statement(f"barrier({fence});")


class Barriers:
    def __init__(self, statements: Statements, geometry: Geometry) -> None:
        self.statements, self.expressions, self.dice = statements, statements.expressions, statements.dice
        self.geometry = geometry
        # The local variables that the idioms need, which the kernel must declare.
        self.declarations: list[Node] = []
        self.kernel_variable = ""
        # The idioms need every work-item, so a kernel has either them or early returns.
        self.has_leavers = self.dice.chance(0.25)

    def any(self, scope: Scope) -> Node | None:
        if not scope.barriers:
            return None
        makers: list[tuple[float, Maker]] = [(2, self.lone), (5, self.phase), (0.7, self.uneven_loop)]
        if self.has_leavers and scope.own == self.kernel_variable:
            makers.append((5, self.leave))
        elif self.geometry.known_groups and scope.own == self.kernel_variable:
            makers += [(0.7, self.broadcast), (0.5, self.reduction), (0.4, self.scan),
                       (0.5, self.double_buffer), (0.5, self.copy)]
        return self.dice.weighted(makers)(scope) or self.lone(scope)

    def lone(self, _: Scope) -> Node:
        return wait(self.dice.choice([LOCAL, LOCAL, GLOBAL, f"{LOCAL} | {GLOBAL}"]))

    def leave(self, scope: Scope) -> Node:
        """OpenCL leaves this undefined, but programs count on it. The comment tells the oracle to allow it."""
        condition = self.dice.choice(["i >= n", "i >= n", "@bool && @bool", "@uint % 5u == 1u"])
        departure = self.expressions.statement(f"if ({condition}) {{\nresult[i] = $;\nreturn; // early\n}}", scope)
        return statement("@", block([departure, self.phase(scope) or wait()]))

    def next_phase(self, scope: Scope) -> tuple[Storage, Storage] | None:
        shared = [storage for storage in scope.storages if storage.phases]
        if not shared:
            return None
        now = self.dice.choice(shared)
        return now, replace(self.dice.choice([phase for phase in now.phases if phase.places != now.places]), phases=now.phases)

    def use(self, storage: Storage, scope: Scope) -> Node:
        """A statement that is sure to touch the storage."""
        forms = [*storage.actions, *(f"{place.text} = ({place.type})(@uint + $);" if place.writable else f"$ += {place.text};"
                                     for place in storage.places if "#" not in place.text)]
        return self.expressions.statement(self.dice.choice(forms), scope)

    def phase(self, scope: Scope) -> Node | None:
        if not (change := self.next_phase(scope)):
            return None
        before, during = change
        inner = scope.inner().sealed().having(during)
        more = self.statements.body(inner, 2).parts if self.dice.chance(0.5) else ()
        first = [self.use(before, scope)] if self.dice.chance(0.8) else []
        return statement("@", block([*first, wait(before.fence), self.use(during, inner), *more, wait(before.fence)]))

    def uneven_loop(self, scope: Scope) -> Node | None:
        """All work-items meet the barriers in the first trips, and then some go on alone."""
        shared_trips, name = self.dice.randint(1, 3), self.dice.name("j")
        if scope.trips * (shared_trips + 3) > MOST_TRIPS or scope.depth >= self.statements.nesting:
            return None
        together = scope.inner().sealed().in_loop(Counter(name, shared_trips, True), jumps=())
        apart = scope.sealed().inner(together=False).in_loop(Counter(name, shared_trips + 3, False), jumps=())
        text = (f"for (int {name} = 0; {name} < {shared_trips} + (int)(@ % 4u); {name}++) {{\n"
                f"if ({name} < {shared_trips}) {{\n@\n}}\n@\n}}")
        return statement(text, self.expressions.make("uint", scope), block([self.phase(together) or wait()]),
                         self.statements.body(apart, 2))

    def declare(self, extent: str) -> str:
        name = self.dice.name("t")
        self.declarations.append(statement(f"local uint {name}{extent};"))
        return name

    def steps(self, scope: Scope, *templates: str) -> Node:
        return block(self.expressions.statement(template, scope) for template in templates)

    def broadcast(self, scope: Scope) -> Node:
        name = self.declare("")
        uniform = [place.text for storage in scope.storages for place in storage.places
                   if place.uniform and place.writable and "@" not in place.text]
        return statement("@", self.steps(
            scope, f"if (l == {self.dice.randrange(self.geometry.group)}) {name} = @uint;", wait().text,
            f"{self.dice.choice([*uniform, '$'])} ^= {name};", wait().text))

    def reduction(self, scope: Scope) -> Node:
        size, count = self.geometry.group, self.geometry.group_text
        name, step = self.declare(f"[{size}]"), self.dice.name("j")
        head, active = self.dice.choice([
            (f"int {step} = {count} / 2; {step} > 0; {step} >>= 1", f"l < {step}"),
            (f"int {step} = 1; {step} < {count}; {step} *= 2", f"l % (2 * {step}) == 0 && l + {step} < {count}")])
        add = f"if ({active}) {name}[l] += {name}[l + {step}];"
        if self.dice.chance(0.5):
            start, each, end = [wait().text], [add, wait().text], [f"$ += {name}[0];", wait().text]
        else:
            start, each, end = [], [wait().text, add], [f"if (l == 0) $ += {name}[0];", wait().text]
        return statement(f"@\nfor ({head}) {{\n@\n}}\n@", self.steps(scope, f"{name}[l] = @uint;", *start),
                         self.steps(scope, *each), self.steps(scope, *end))

    def scan(self, scope: Scope) -> Node:
        name, step, left = self.declare(f"[{self.geometry.group}]"), self.dice.name("j"), self.dice.name("x")
        each = self.steps(scope, wait().text, f"uint {left} = l >= {step} ? {name}[l - {step}] : 0u;", wait().text,
                          f"{name}[l] += {left};")
        return statement(f"@\nfor (int {step} = 1; {step} < {self.geometry.group_text}; {step} <<= 1) {{\n@\n}}\n@",
                         self.steps(scope, f"{name}[l] = @uint;"), each, self.steps(scope, f"$ ^= {name}[l];"))

    def double_buffer(self, scope: Scope) -> Node:
        """One barrier a trip."""
        name, step = self.declare(f"[2][{self.geometry.group}]"), self.dice.name("j")
        each = self.steps(scope, f"{name}[{step} & 1][l] = $ + @uint;", wait().text,
                          f"$ += {name}[{step} & 1][(l + {step} + 1) % {self.geometry.group_text}];")
        return statement(f"for (int {step} = 0; {step} < (int)(@ % 5u); {step}++) {{\n@\n}}\n@",
                         self.expressions.make("uint", scope, uniform=True), each, block([wait()]))

    def copy(self, scope: Scope) -> Node | None:
        """A builtin that waits like a barrier."""
        inputs = [storage.name for storage in scope.storages if storage.parameter.startswith("global const uint*")]
        if not inputs:
            return None
        name, event, count = self.declare(f"[{self.geometry.group}]"), self.dice.name("e"), self.geometry.group_text
        start = self.expressions.statement(
            f"event_t {event} = async_work_group_copy({name}, {inputs[0]} + @uint % 8u, {count}, 0);\n"
            f"wait_group_events(1, &{event});", scope, uniform=True)
        return statement("@", block([start, *self.steps(scope, f"$ += {name}[{count} - 1 - l];", wait().text).parts]))
