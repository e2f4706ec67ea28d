"""Statements and control flow. Every loop has a counter that nothing else changes, so it ends."""

from collections.abc import Callable
from dataclasses import replace

import storages
from expressions import Expressions
from scope import Counter, Place, Scope, Storage, variable
from syntax import Node, block, statement

Maker = Callable[[Scope], Node | None]
MOST_TRIPS = 160


class Statements:
    def __init__(self, expressions: Expressions, preamble: list[Node], ids: list[Storage], budget: int, nesting: int) -> None:
        """Each function starts with `preamble`, which declares what `ids` names."""
        self.expressions, self.rng = expressions, expressions.rng
        self.preamble, self.ids, self.budget, self.nesting = preamble, ids, budget, nesting
        self.simple: list[tuple[float, Maker]] = [(6, expressions.assignment), (1.5, self.action)]
        self.compound: list[tuple[float, Maker]] = []
        self.functions: list[Node] = []
        self.callable: list[tuple[str, list[Storage], bool]] = []

    def one(self, scope: Scope) -> Node:
        self.budget -= 1
        makers = self.simple + (self.compound if scope.depth < self.nesting and self.budget > 0 else [])
        return self.rng.weighted(makers)(scope) or self.expressions.assignment(scope)

    def body(self, scope: Scope, most: int = 3) -> Node:
        statements, last_use = [], []
        if self.rng.chance(0.2):
            declaration, storage = storages.short_lived(self.expressions, scope)
            statements.append(declaration)
            scope = scope.having(storage)
            last_use += [statement(f"{scope.own} += @;", value) for value in self.expressions.words_of(storage, scope)[:1]]
        count = self.rng.randint(1, most) if self.budget > 0 else 1
        return block([*statements, *(self.one(scope) for _ in range(count)), *last_use])

    def action(self, scope: Scope) -> Node | None:
        actions = [storage.actions for storage in scope.storages if storage.actions]
        return self.expressions.statement(self.rng.choice(self.rng.choice(actions)), scope) if actions else None

    def load_or_store(self, scope: Scope) -> Node | None:
        if not (cells := storages.own_cells(scope)):
            return None
        cell = self.rng.choice(cells)
        forms = [f"$ = $ * 3u + (uint)(int){cell.text};", f"{cell.text} = ({cell.type})($ & 1023u);"]
        return self.expressions.statement(self.rng.choice(forms), scope)

    def fork(self, scope: Scope) -> tuple[bool, Scope]:
        """Whether a choice is the same for the whole group, and the scope of what is chosen."""
        uniform = self.rng.chance(0.65 if scope.barriers else 0.35)
        return uniform, scope.inner(converged=uniform)

    def branch(self, scope: Scope) -> Node:
        uniform, inner = self.fork(scope)
        condition = self.expressions.make("bool", scope, uniform)
        otherwise = self.body(inner) if self.rng.chance(0.45) else block([])
        return statement("if (@) {\n@\n} else {\n@\n}", condition, self.body(inner), otherwise)

    def switch(self, scope: Scope) -> Node:
        uniform, inner = self.fork(scope)
        labels = [f"case {number}:" for number in self.rng.sample(range(5), self.rng.randint(1, 3))]
        labels += ["default:"] * self.rng.chance(0.6)
        arms = "".join(f"{label} {{\n@\n}}{' break;' * self.rng.chance(0.7)}\n" for label in labels)
        return statement(f"switch (@ % 5u) {{\n{arms}}}", self.expressions.make("uint", scope, uniform),
                         *(self.body(inner, 2) for _ in labels))

    def jump(self, scope: Scope) -> Node | None:
        if not scope.jumps:
            return None
        last = [self.one(scope.inner())] if self.rng.chance(0.4) else []
        condition = self.expressions.make("bool", scope, scope.converged)
        return statement("if (@) {\n@\n}", condition, block([*last, statement(self.rng.choice(scope.jumps))]))

    def early_return(self, scope: Scope) -> Node | None:
        if not scope.return_statement:
            return None
        uniform = not scope.may_return_alone or self.rng.chance(0.25)
        inner = scope.inner(converged=uniform)
        if self.rng.chance(0.5):
            inner = replace(inner, barriers=False, jumps=(), may_return_alone=True)
        last = self.body(inner, 2).parts if self.rng.chance(0.6) else ()
        # A rare return leaves more of the kernel to run.
        condition = self.expressions.fill("bool", self.rng.choice(["@bool && @bool", "@uint % 5u == 1u"]), scope, uniform, 0)
        return statement("if (@) {\n@\n}", condition, block([*last, self.expressions.statement(scope.return_statement, scope)]))

    def loop(self, scope: Scope) -> Node | None:
        limit = self.rng.choice([2, 3, 3, 4, 4, 5, 8, 12, storages.ROWS])
        if scope.trips * limit > MOST_TRIPS:
            return None
        uniform = self.rng.chance(0.8 if scope.barriers else 0.6)
        # With a uniform bound, work-items may still diverge through break and continue.
        converged = uniform and self.rng.chance(0.85 if scope.barriers else 0.6)
        name = self.rng.name("j")
        bounds = [f"(int)(@uint % {limit + 1}u)", f"1 + (int)(@uint % {limit}u)", *[str(limit)] * (2 * uniform)]
        bound = self.expressions.fill("bound", self.rng.choice(bounds), scope, uniform, self.rng.randint(0, 1))
        body = self.body(scope.inner(converged).in_loop(Counter(name, limit, uniform)))
        up = f"for ({self.rng.choice(['int', 'int', 'uint', 'long'])} {name} = 0; {name} < @; {name}++) {{\n@\n}}"
        form = self.rng.weighted([
            (8, up), (0.5, f"#pragma unroll 2\n{up}"),
            (1, f"for (int {name} = @ - 1; {name} >= 0; {name}--) {{\n@\n}}"),
            (1, f"for (int {name} = 0, end = @; {name} < end; {name} += 2) {{\n@\n}}"),
            (1.5, f"int {name} = -1;\nwhile (++{name} < @) {{\n@\n}}\n{scope.own} += {name};"), (1.5, "")])
        if form:
            return statement(form, bound, body)
        return statement(f"int {name} = 0;\ndo {{\n@\n}} while (++{name} < @);\n{scope.own} ^= {name};", body, bound)

    def skip(self, scope: Scope) -> Node:
        """A block that goto can leave, from any depth."""
        label = self.rng.name("done")
        inner = scope.inner(converged=self.fork(scope)[0])
        body = self.body(replace(inner, jumps=(*inner.jumps, f"goto {label};")))
        return statement(f"{{\n@\n}}\n{label}:;", body)

    def call(self, scope: Scope) -> Node:
        usable = [(name, passed) for name, passed, barriers in self.callable
                  if (scope.barriers or not barriers) and all(storage in scope.storages for storage in passed)]
        name, passed = self.rng.choice(usable) if usable and self.rng.chance(0.6) else self.define_function(scope)
        arguments = "".join(f", {storage.argument or storage.name}" for storage in passed)
        return statement(f"{scope.own} = {name}(@, @, &{scope.own}{arguments});",
                         self.expressions.make("uint", scope, uniform=True), self.expressions.make("uint", scope))

    def define_function(self, caller: Scope) -> tuple[str, list[Storage]]:
        # Shared memory is always passed, so that the function's barriers have something to guard.
        passed = [storage for storage in caller.storages if storage.parameter and (storage.fence or self.rng.chance(0.5))]
        name, uniform, own, pointer = (self.rng.name(prefix) for prefix in "fuxp")
        visible = (*self.ids, *passed, variable(uniform, "uint", uniform=True), variable(own, "uint"),
                   Storage(pointer, (Place(f"*{pointer}", "uint"),)))
        # Without barriers, it may also be called by only some work-items; nothing uniform comes back.
        scope = Scope(visible, own, barriers=caller.barriers, return_statement="return @uint;", may_return_alone=not caller.barriers,
                      depth=caller.depth + 1, trips=max(caller.trips, 8))
        prefix = self.rng.choice(["", "", "static ", "static inline ", "__attribute__((noinline)) "])
        parameters = "".join(f", {storage.parameter}" for storage in passed)
        body = block([*self.preamble, *self.body(scope).parts])
        self.functions.append(statement(
            f"{prefix}uint {name}(uint {uniform}, uint {own}, uint* {pointer}{parameters}) {{\n@\nreturn @;\n}}",
            body, self.expressions.fill("uint", f"{own} + *{pointer} + @uint", scope)))
        self.callable.append((name, passed, caller.barriers))
        return name, passed
