"""Makes the kernel of a seed. Odd seeds have barriers, and the last four of every eight use OpenCL C 3.0.

Each kernel draws its own few features: with all of them at once, no value would be uniform and no access regular.
"""

from dataclasses import dataclass, replace

import storages
from barriers import Barriers, barrier
from case import Case, Launch
from collectives import Collectives
from expressions import BUILTINS, DIVISIONS, NEWER_BUILTINS, STORED_ONLY, VECTORS, Expressions
from geometry import Geometry
from memory import Memory, Parameter
from scope import Rng, Scope, variable
from statements import Maker, Statements
from syntax import Node, block, source_of, statement


@dataclass(frozen=True)
class Program:
    launch: Launch
    parameters: tuple[Parameter, ...]
    # The word PARAMETERS in it stands for the kernel's parameter list.
    tree: Node

    def case(self) -> Case:
        declarations = ", ".join(parameter.declaration for parameter in self.parameters)
        source = source_of(self.tree).replace("PARAMETERS", declarations)
        return Case(self.launch, tuple(parameter.argument for parameter in self.parameters), source)


@dataclass(frozen=True)
class Size:
    statements: int
    nesting: int
    expression_depth: int
    # The chance of each of the rarer features.
    rare_chance: float
    # Mostly loads and stores of one buffer through two pointers, whose order the vectoriser must keep.
    streaming: bool = False


SMALL, MEDIUM, LARGE = Size(5, 2, 1, 0.06), Size(10, 3, 2, 0.2), Size(22, 4, 2, 0.4)
STREAMING = Size(5, 1, 1, 0, streaming=True)


@dataclass(frozen=True)
class Dialect:
    """What the kernels may use beyond OpenCL C 1.2."""

    opencl_3: bool = True
    half: bool = True
    returns_before_barriers: bool = True


STANDARD_1_2 = Dialect(opencl_3=False, half=False, returns_before_barriers=False)


class Generator:
    def __init__(self, seed: int, dialect: Dialect) -> None:
        self.rng = rng = Rng(seed)
        self.has_barriers = seed % 2 == 1
        self.is_opencl_3 = dialect.opencl_3 and seed % 8 >= 4
        self.has_half = dialect.half and self.is_opencl_3
        self.size = size = rng.weighted([(0.5 if self.has_barriers else 3, STREAMING), (4.5, SMALL),
                                         (3.5, MEDIUM), (1.5, LARGE)])
        self.geometry = Geometry(rng, self.has_barriers, self.is_opencl_3)
        types = [name for name in ["ulong", "float", "double"] if rng.chance(0.25)]
        if self.rare() or rng.chance(0.1):
            types += rng.sample(list(VECTORS), 2)
            types += [VECTORS[name][0] for name in types if name in ["ulong2", "float4"]] + ["uint4"] * ("float4" in types)
        self.memory = Memory(rng, self.geometry, types)
        forms = DIVISIONS * self.rare() + BUILTINS * self.rare() + NEWER_BUILTINS * (self.is_opencl_3 and rng.chance(0.4))
        if not self.has_half:
            forms = [form.replace("(half)", "(float)") for form in forms]
        self.expressions = Expressions(rng, types, forms, size.expression_depth)
        everywhere = self.geometry.ids()
        if self.is_opencl_3 and rng.chance(0.4):
            everywhere += self.memory.add_program_variables()
        self.statements = Statements(self.expressions, self.geometry.preamble(), everywhere, size.statements, size.nesting)
        self.barriers = Barriers(self.statements, self.geometry, dialect.returns_before_barriers)
        self.structs: list[str] = []

    def rare(self) -> bool:
        return self.rng.chance(self.size.rare_chance)

    def choose_statements(self) -> None:
        rng, statements = self.rng, self.statements
        offered: list[tuple[bool, float, Maker]] = [
            (rng.chance(0.8), 3, statements.branch), (rng.chance(0.65), 3, statements.loop),
            (self.rare(), 1.5, statements.switch), (self.rare() or rng.chance(0.1), 1.5, statements.call),
            (self.rare(), 0.7, statements.skip), (rng.chance(0.3), 1, statements.early_return),
            (self.rare() or rng.chance(0.2), 3, statements.jump)]
        statements.compound = [(weight * rng.uniform(0.5, 2), maker) for wanted, weight, maker in offered if wanted]
        if self.size.streaming:
            statements.simple.append((25, statements.load_or_store))
        if self.has_barriers:
            statements.compound.append((3, self.barriers.any))
            statements.simple.append((1.5, lambda scope: self.barriers.single_barrier(scope) if scope.barriers else None))
        if self.has_barriers and self.geometry.sub_group_size and not self.barriers.has_early_returns:
            statements.simple.append((6, Collectives(statements).any))

    def choose_memory(self) -> list[Node]:
        """Returns the statements that initialise it."""
        rng, memory, atomics = self.rng, self.memory, self.rare()
        memory.buffer("global uint*", "result", "uint", self.geometry.items)
        memory.add_scalars()
        for _ in range(rng.randint(1, 2)):
            memory.add_input(regular=not self.rare() and rng.chance(0.7))
        for _ in range(rng.choice([1, 1, 1, 2])):
            memory.add_output(self.size.streaming or rng.chance(0.55), atomics, self.rare())
        if atomics:
            memory.add_counters()
        if self.rare():
            memory.add_table()
        if self.rare():
            self.structs.append(memory.add_struct())
        count = rng.choice([1, 1, 2]) if self.has_barriers else self.rare()
        return [memory.add_shared(atomics, self.rare()) for _ in range(count * self.geometry.known_groups)]

    def choose_variables(self, scope: Scope) -> tuple[list[Node], Scope]:
        rng, expressions, declarations = self.rng, self.expressions, []

        def declare(declared: storages.Declared) -> str:
            nonlocal scope
            declarations.append(declared[0])
            scope = scope.having(declared[1])
            return declared[1].name

        for type_name in expressions.types[1:] + rng.sample(["uint", "uint", *STORED_ONLY], rng.randint(0, 2)):
            declare(storages.scalar(expressions, scope, type_name))
        if rng.chance(0.5):
            declare(storages.scalar(expressions, scope, "uint", uniform=True))
        if rng.chance(0.15):
            declare(storages.flag(expressions, scope))
        if rng.chance(0.15):
            declare(storages.cursor(expressions, scope))
        if self.rare():
            declare(storages.uniform_array(expressions, scope))
        if self.rare() or self.rare():
            # A runtime may refuse a large array in a large work-group that it did not choose.
            large = [600, 3000] if not self.geometry.known_groups or self.geometry.group <= 32 else []
            declare(storages.array(expressions, scope, rng.choice([2, 3, 4, 4, 5, 8, 9, 40, *large])))
        if self.rare():
            self.structs.append(declare(storages.struct(expressions, scope, list(self.structs))))
        if self.structs and rng.chance(0.3):
            declare(storages.struct_pointer(expressions, scope, self.structs))
        if self.rare():
            other = rng.name("x")
            declare((expressions.statement(f"uint {other} = @uint;", scope), variable(other, "uint")))
            declare(storages.pointer(expressions, scope, other))
        return declarations, scope

    def checksum(self, scope: Scope) -> Node:
        """Reads every variable, so that no wrong value goes unseen."""
        total = Node("uint", scope.own)
        memory = {storage.name for storage in self.memory.storages} - {"m", *self.structs}
        for storage in scope.storages:
            for value in self.expressions.words_of(storage, scope)[:6] if storage.name not in {scope.own, *memory} else []:
                total = Node("uint", "@ * 31u + @", (total, value))
        return statement("result[i] = @;", total)

    def work(self, scope: Scope) -> list[Node]:
        rng, statements = self.rng, self.statements
        done: list[Node] = []
        if self.has_barriers:
            converged = replace(scope, barriers=True, may_return_alone=False)
            while not done or (statements.budget > 1 and rng.chance(0.85)):
                done.append(statements.one(converged))
            if "barrier(" not in source_of(block([*statements.functions, *done])):
                done.insert(rng.randint(0, len(done)), self.barriers.any(converged) or barrier())
            if rng.chance(0.4) and (change := self.barriers.next_phase(scope)):
                scope = scope.having(change[1])
                done += [barrier(change[1].fence), self.barriers.use(change[1], scope)]
        guard = rng.weighted([(6, ""), (2, "if (i < n) {\n@\n}"), (1.5, "if (i >= n) return;\n@"),
                              (0.5, "if (i > 0 && i < n - 1) {\n@\n}")])
        last = []
        while statements.budget > 0:
            last.append(statements.one(scope))
        last.append(self.checksum(scope))
        return done + ([statement(guard, block(last))] if guard else last)

    def program(self) -> Program:
        self.choose_statements()
        first_values = self.choose_memory()
        own = self.barriers.kernel_variable = "x"
        scope = Scope((*self.statements.ids, *self.memory.storages), "m", return_statement="return;", may_return_alone=True)
        start = self.expressions.statement(f"uint {own} = (uint)i + @uint;", scope)
        variables, scope = self.choose_variables(replace(scope.having(replace(variable(own, "uint"), weight=2)), own=own))
        work = self.work(scope)
        body = [*self.barriers.declarations, *self.memory.declarations, *self.statements.preamble, *first_values,
                start, *variables, *work]
        local_size = self.geometry.launch.local_size
        required = ""
        if local_size and self.rng.chance(0.08):
            required = f"__attribute__((reqd_work_group_size{(*local_size, 1, 1)[:3]}))\n"
        if self.geometry.sub_group_size:
            required += f"__attribute__((intel_reqd_sub_group_size({self.geometry.sub_group_size})))\n"
        outside = [statement("#pragma OPENCL EXTENSION cl_khr_fp16 : enable")] * self.has_half
        outside += [statement(storages.STRUCT)] * bool(self.structs) + self.memory.outside + self.statements.functions
        kernel = statement(f"{required}kernel void k(PARAMETERS) {{\n@\n}}", block(body))
        return Program(self.geometry.launch, tuple(self.memory.parameters), block([*outside, kernel]))


def generate(seed: int, dialect: Dialect = Dialect()) -> Program:
    return Generator(seed, dialect).program()
