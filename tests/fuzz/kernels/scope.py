"""What the code at one point of a kernel may do without a data race, or a barrier that only some work-items reach."""

import itertools
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

T = TypeVar("T")


class Rng(random.Random):
    """A seeded random number generator, which also hands out unique names."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.numbers = itertools.count()

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def weighted(self, options: Sequence[tuple[float, T]]) -> T:
        return self.choices([option for _, option in options], [weight for weight, _ in options])[0]

    def name(self, prefix: str) -> str:
        return f"{prefix}{next(self.numbers)}"


@dataclass(frozen=True)
class Place:
    """Something to read, and perhaps to write. In the text, @TYPE is any expression, and # a loop's counter."""

    text: str
    type: str
    writable: bool = True
    # The same for a whole work-group, if the expressions in it are.
    uniform: bool = False
    # The counter must stay below this.
    counter_limit: int = 0


@dataclass(frozen=True)
class Storage:
    """A variable or a buffer, with every safe way to use it."""

    name: str
    places: tuple[Place, ...]
    # Whole statements. $ is a variable of the work-item's own.
    actions: tuple[str, ...] = ()
    # Its declaration as a helper function's parameter, if it can be one, and the argument for that.
    parameter: str = ""
    argument: str = ""
    weight: float = 1
    # For memory that a work-group shares: the fence that orders it, and what a barrier can turn it into.
    fence: str = ""
    phases: tuple["Storage", ...] = ()


@dataclass(frozen=True)
class Counter:
    name: str
    limit: int
    uniform: bool


def variable(name: str, type_name: str, uniform: bool = False, writable: bool = True) -> Storage:
    return Storage(name, (Place(name, type_name, writable, uniform),))


@dataclass(frozen=True)
class Scope:
    storages: tuple[Storage, ...]
    # The plain uint variable that $ stands for.
    own: str
    counters: tuple[Counter, ...] = ()
    # All work-items of the group that have not returned are here.
    converged: bool = True
    barriers: bool = False
    jumps: tuple[str, ...] = ()
    # The statement that leaves the function, if it may be left here.
    return_statement: str = ""
    # No barrier can follow, so one work-item may leave without the others.
    may_return_alone: bool = False
    depth: int = 0
    # How often the loops around this point may repeat it.
    trips: int = 1

    def having(self, *storages: Storage) -> "Scope":
        """This scope with these storages added. Each replaces any of the same name."""
        names = {storage.name for storage in storages}
        return replace(self, storages=(*(old for old in self.storages if old.name not in names), *storages))

    def inner(self, converged: bool = True) -> "Scope":
        """The scope of a nested block, which all work-items enter together or not."""
        deeper = replace(self, depth=self.depth + 1)
        if converged or not self.converged:
            return deeper
        return replace(deeper, converged=False, barriers=False, jumps=(),
                       return_statement=self.return_statement if self.may_return_alone else "")

    def in_loop(self, counter: Counter, jumps: tuple[str, ...] = ("break;", "continue;")) -> "Scope":
        inside = self.having(variable(counter.name, "int", counter.uniform, writable=False))
        return replace(inside, counters=(*self.counters, counter), jumps=jumps, trips=self.trips * counter.limit)

    def without_exits(self) -> "Scope":
        """The scope of a block that must run to its end, because a barrier follows it."""
        return replace(self, jumps=(), return_statement="", may_return_alone=False)
