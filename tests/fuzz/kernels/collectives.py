"""Statements that call the collective functions of sub-groups and work-groups. Each has one call, so the order is fixed."""

from expressions import Expressions
from scope import Counter, Scope
from statements import MOST_TRIPS, Statements
from syntax import Node, block, statement

FOLDS = [f"{form}_{operation}(@uint)" for form in ["reduce", "scan_inclusive", "scan_exclusive"] for operation in ["add", "min", "max"]]
SHARED = [*FOLDS, "broadcast(@uint, 0)", "any(@bool) != 0", "all(@bool) != 0"]
OF_SUB_GROUPS = [*SHARED, "ballot(@bool).s0", *["shuffle(@uint, @uint % get_sub_group_size())"] * 4]
WAIT = "sub_group_barrier(CLK_LOCAL_MEM_FENCE);"


class Collectives:
    def __init__(self, statements: Statements) -> None:
        self.statements, self.rng = statements, statements.rng
        self.expressions: Expressions = statements.expressions

    def any(self, scope: Scope) -> Node | None:
        if not scope.barriers:
            return None
        if self.rng.chance(0.25):
            return self.expressions.statement(f"$ ^= work_group_{self.rng.choice(SHARED)};", scope)
        return self.of_sub_group(scope)

    def of_sub_group(self, scope: Scope) -> Node:
        """A statement for a point that all work-items of the sub-group reach."""
        may_nest = scope.depth < self.statements.nesting and scope.trips * 3 <= MOST_TRIPS
        return self.rng.weighted([(5, self.exchange), (1, self.divergent_vote), (2.5 * may_nest, self.divergent_region)])(scope)

    def exchange(self, scope: Scope) -> Node:
        return self.expressions.statement(f"$ ^= sub_group_{self.rng.choice(OF_SUB_GROUPS)};", scope)

    def divergent_vote(self, scope: Scope) -> Node:
        """Votes in both arms of a branch. The barriers fix where the work-items reconverge, which OpenCL leaves open."""
        first, second = (self.rng.choice(["sub_group_ballot(@bool).s0", "sub_group_broadcast_first(@uint)"]) for _ in range(2))
        return self.expressions.statement(f"{WAIT}\nif (@bool) {{\n$ += {first};\n}} else {{\n$ ^= ~{second};\n}}\n{WAIT}", scope)

    def divergent_region(self, scope: Scope) -> Node:
        """A branch or a loop that each sub-group decides for itself."""
        choice, counter = self.rng.name("c"), self.rng.name("j")
        value = self.rng.choice(["sub_group_broadcast(@uint, 0)", "get_sub_group_id()"])
        inner = scope.without_exits().inner(converged=False)
        head = f"if ({choice} & 1u)"
        if self.rng.chance(0.5):
            head = f"for (int {counter} = 0; {counter} < (int)({choice} % 4u); {counter}++)"
            inner = inner.in_loop(Counter(counter, 3, False), jumps=())
        body = [self.of_sub_group(inner), *self.statements.body(inner, 2).parts]
        if self.rng.chance(0.4):
            body.append(self.of_sub_group(inner))
        decision = self.expressions.statement(f"uint {choice} = {value};", scope)
        return statement(f"{{\n@\n{head} {{\n@\n}}\n}}", decision, block(body))
