"""Rules for calls. Each makes a new function to suit the arguments at hand."""

from collections.abc import Sequence
from dataclasses import replace

from grammar import Scope, rule
from indexes import affine, element
from places import Extent, Place, Struct, brackets, layout, load, private, stored
from scalars import U32, binary, convert, read_as
from statements import all_parts, declaration, row_of, statements
from tree import Node, Scalar, holes, same


def pass_value(scope: Scope, body: Scope) -> tuple[Node, Node]:
    """Like the others of its kind, gives the parameter and the argument."""
    name, scalar = scope.name("p"), scope.scalar()
    body.places.append(private(name, scalar))
    return same(f"{scalar.name} {name}"), stored(scope.value(), scalar)


def pass_counter(scope: Scope, body: Scope) -> tuple[Node, Node]:
    name, value = scope.name("p"), affine(scope, 1)
    body.counters.append(same(name, scalar=value.type))
    return same(f"{value.type.name} {name}"), value


def pass_view(scope: Scope, body: Scope, place: Place, may_write: bool) -> tuple[Node, Node]:
    name, length = scope.name("p"), scope.name("n")
    row = row_of(scope, place, Extent(length))
    is_writable = may_write and row.is_writable
    body.places.append(replace(row, base=same(name), is_writable=is_writable, takes_atomics=False))
    weft = f"{'' if is_writable else 'const '}{row.type.name} {name}[{length}]"
    argument = Node("$0", "$0, $0.extents[0]", (row.node,))
    return Node(weft, f"struct view {name}, long {length}"), argument


def pass_copy(scope: Scope, body: Scope, place: Place) -> tuple[Node, Node]:
    name = scope.name("p")
    if isinstance(place.type, Struct):
        place, kind = element(scope, place), place.type.name
        body.places.append(private(name, place.type))
        return same(f"{kind} {name}"), Node("$0", f"LOAD({kind}, $0)", (place.node,))
    body.places.append(Place(same(name), place.type, place.shape, is_writable=True))
    room = f"({place.type.name}[{'*'.join(map(str, place.shape))}]){{0}}"
    copy = f"copy(whole({room}, {layout(place.type, place.shape)}), $0, sizeof({place.type.name}))"
    parameter = Node(f"{place.type.name}{brackets(place.shape)[0]} {name}", f"struct view {name}")
    return parameter, Node("$0", copy, (place.node,))


def pass_something(scope: Scope, body: Scope, may_write: bool) -> tuple[Node, Node]:
    parts = all_parts(scope)
    arrays = [each for each in parts if each.shape]
    values = [
        each for each in parts if isinstance(each.type, Struct) or (each.shape and each.is_small)
    ]
    if arrays and scope.chance(0.4):
        return pass_view(scope, body, scope.pick(arrays), may_write)
    if values and scope.chance(0.25):
        return pass_copy(scope, body, scope.pick(values))
    return scope.pick((pass_value, pass_counter))(scope, body)


def define(
    scope: Scope, name: str, result: Scalar, parts: Sequence[Node], passed: list[tuple[Node, Node]]
) -> Node:
    """Adds a function whose body has those parts, and gives a call to it."""
    head = f"static {result.name} {name}({holes(len(passed), len(parts))})"
    body = "".join(f"${number}\n" for number in range(len(parts)))
    weft, c = (f"{head}{mark} {{\n{body}}}" for mark in (" @nofuse", ""))
    scope.program.functions.append(Node(weft, c, (*parts, *(each for each, _ in passed))))
    return same(f"{name}({holes(len(passed))})", *(each for _, each in passed), scalar=result)


def call(scope: Scope, result: Scalar, may_write: bool) -> Node:
    def leave(at: Scope) -> Node:
        value = binary("+", convert(load(at.digest), result), replace(at, depth=1).value())
        return same("return $0;", stored(value, result))

    name, digest = scope.name("call"), scope.name("h")
    body = Scope(scope.program, private(digest, U32), leave, depth=2, nesting=2)
    body.calls, body.is_in_long_loop = scope.calls - 1, scope.is_in_long_loop
    shallow = replace(scope, depth=min(scope.depth, 1))
    passed = [pass_something(shallow, body, may_write) for _ in range(scope.between(1, 3))]
    parts = (declaration(digest, U32, (), None), statements(body), leave(body))
    return define(scope, name, result, parts, passed)


def may_call(scope: Scope) -> bool:
    return scope.calls > 0 and scope.program.statements_left > 0


@rule("value", 0.6)
def pure_call(scope: Scope) -> Node | None:
    return call(scope, read_as(scope.scalar()), may_write=False) if may_call(scope) else None


@rule("statement", 1)
def writing_call(scope: Scope) -> Node | None:
    if not may_call(scope):
        return None
    name, result = scope.name("v"), read_as(scope.scalar())
    value = call(scope, result, may_write=True)
    scope.places.append(private(name, result))
    return declaration(name, result, (), value)
