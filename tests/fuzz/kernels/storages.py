"""A work-item's private variables: each as its declaration, and the ways to use it."""

from collections.abc import Callable

from expressions import VECTORS, Expressions
from scope import Place, Scope, Storage, variable
from syntax import Node

# The most iterations of one loop. It is more than the compiler ever unrolls in full.
ROWS = 36
STRUCT = "typedef struct { uint a[4]; ushort h; uchar b; char c; struct { uint x; int y; } in; } S;"
STRUCT_WORDS = 7

Declared = tuple[Node, Storage]


def scalar(expressions: Expressions, scope: Scope, type_name: str, uniform: bool = False) -> Declared:
    rng = expressions.rng
    name = rng.name("u" if uniform else "v" if type_name in VECTORS else "x")
    storage = variable(name, type_name, uniform)
    qualifier = "volatile " * (type_name not in VECTORS and rng.chance(0.03))
    if type_name in VECTORS:
        element, lanes = VECTORS[type_name]
        shuffled = "".join(str(rng.randrange(lanes)) for _ in range(lanes))
        places = (*storage.places * 2, Place(f"{name}.s{shuffled}", type_name, writable=False),
                  Place(f"{name}.s{rng.randrange(lanes)}", element))
        updates = [f"{name} = @{type_name} - {name};", f"{name} = {name} * @{type_name};"] * (element != "float")
        storage = Storage(name, places, tuple(updates))
    return expressions.statement(f"{qualifier}{type_name} {name} = @{type_name};", scope, uniform), storage


def array(expressions: Expressions, scope: Scope, length: int) -> Declared:
    rng = expressions.rng
    name, element = rng.name("a"), rng.choice(["uint", "uint", "uint", "uchar", "short"])
    if length <= 4:
        text = f"{element} {name}[{length}] = {{{', '.join([f'@{element}'] * length)}}};"
    elif rng.chance(0.3):
        text = f"{element} {name}[{length}] = {{{rng.choice(['0', '3, 1, 4, 1, 5'])}}};"
    else:
        text = f"{element} {name}[{length}];\nfor (int at = 0; at < {length}; at++) {name}[at] = ({element})(@uint + at * 7u);"
    places = (Place(f"{name}[@uint % {length}u]", element), Place(f"{name}[{rng.randrange(length)}]", element),
              Place(f"{name}[#]", element, counter_limit=length))
    return expressions.statement(text, scope), Storage(name, places, parameter=f"{element}* {name}", weight=1.5)


def struct_storage(name: str, by_pointer: bool = False) -> Storage:
    """The ways to use a struct's fields. A helper function gets a copy of the struct, or of the pointer to it."""
    fields = [("a[@uint % 4u]", "uint"), ("a[@uint % 4u]", "uint"), ("a[1]", "uint"), ("a[#]", "uint"), ("h", "ushort"),
              ("b", "uchar"), ("c", "char"), ("in.x", "uint"), ("in.y", "int")]
    places = tuple(Place(f"{name}{'->' if by_pointer else '.'}{field}", kind, counter_limit=4) for field, kind in fields)
    return Storage(name, places, parameter=f"S{'*' * by_pointer} {name}", weight=2)


def struct(expressions: Expressions, scope: Scope, others: list[str]) -> Declared:
    name = expressions.rng.name("s")
    start = expressions.rng.choice([*others, "{{@uint, 1u, @uint, 2u}, @ushort, 3, @char, {@uint, -4}}"])
    storage = struct_storage(name)
    copies = tuple(text for other in others for text in [f"{name} = {other};", f"if (@bool) {other} = {name};"])
    # The copies name a second struct, which a helper function would lack.
    parameter = "" if copies else storage.parameter
    return expressions.statement(f"S {name} = {start};", scope), Storage(name, storage.places, copies, parameter)


def struct_pointer(expressions: Expressions, scope: Scope, structs: list[str]) -> Declared:
    name = expressions.rng.name("p")
    return expressions.statement(f"S* {name} = @bool ? &{structs[0]} : &{structs[-1]};", scope), struct_storage(name, True)


def pointer(expressions: Expressions, scope: Scope, other: str) -> Declared:
    name = expressions.rng.name("p")
    declaration = expressions.statement(f"uint* {name} = @bool ? &$ : &{other};", scope)
    return declaration, Storage(name, (Place(f"*{name}", "uint"),), (f"{name} = @bool ? &{scope.own} : &{other};",))


def flag(expressions: Expressions, scope: Scope) -> Declared:
    name = expressions.rng.name("b")
    return expressions.statement(f"bool {name} = @bool;", scope), Storage(name, (Place(name, "bool"),), (f"{name} = @bool;",))


def uniform_array(expressions: Expressions, scope: Scope) -> Declared:
    """A private array that is the same in all work-items. A barrier may depend on it, though a compiler can hardly prove that."""
    name = expressions.rng.name("u")
    declaration = expressions.statement(f"uint {name}[3] = {{@uint, @uint, @uint}};", scope, uniform=True)
    return declaration, Storage(name, (Place(f"{name}[@uint % 3u]", "uint", uniform=True),), weight=2)


def own_cells(scope: Scope) -> list[Place]:
    """The elements of global memory that stay the work-item's own throughout."""
    return [place for storage in scope.storages if storage.parameter.startswith("global") and not storage.fence
            for place in storage.places if place.writable and not {"@", "#"} & set(place.text)]


def cursor(expressions: Expressions, scope: Scope) -> Declared:
    rng = expressions.rng
    name, first = rng.name("p"), rng.choice(own_cells(scope))
    moves = tuple(f"{name} = &{cell.text};" for cell in own_cells(scope) if cell.type == first.type)
    declaration = expressions.statement(f"global {first.type}* {name} = &{first.text};", scope)
    return declaration, Storage(name, (Place(f"*{name}", first.type),), moves)


def short_lived(expressions: Expressions, scope: Scope) -> Declared:
    """A variable for a nested block."""
    rng = expressions.rng
    makers: list[tuple[float, Callable[[], Declared]]] = [
        (3, lambda: scalar(expressions, scope, rng.choice(expressions.types))),
        (2 * scope.converged, lambda: scalar(expressions, scope, "uint", uniform=True)),
        (1.5, lambda: array(expressions, scope, rng.choice([2, 3, 4, 9]))),
        (1, lambda: flag(expressions, scope))]
    return rng.weighted(makers)()
