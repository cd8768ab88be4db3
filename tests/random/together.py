"""Rules for code that a whole group runs together: barriers, what the items do between them, and
functions that hold them."""

from collections.abc import Callable
from dataclasses import replace

from control import IF
from functions import define, may_call, pass_something
from grammar import Scope, rule
from groups import BARRIER, IS_REAL, enter_indexes, first_few
from places import Place, brackets, load, private, stored
from scalars import U32, binary, convert, read_as
from sharing import overwrite, share
from statements import declaration, fill, statements
from tree import Node, Scalar, block, same


def unpadded_statements(scope: Scope, apart: Scope) -> Node:
    """For where `apart` is known to be no padding item."""
    assert scope.unpadded
    apart.places += scope.unpadded.places
    apart.in_range += scope.unpadded.in_range
    outputs = [each for each in scope.unpadded.places if each.is_writable]
    first = overwrite(apart, scope.pick(outputs))
    return block([first, *statements(apart).children])


def digests(scope: Scope) -> Node:
    return block(declaration(each.digest.base.weft, U32, (), None) for each in (scope, scope.own))


@rule("together", 3)
def barrier(_: Scope) -> Node:
    return BARRIER


@rule("together", 8)
def item_statements(scope: Scope) -> Node:
    """What they declare lives on, across barriers."""
    before, apart = scope.apart(), scope.apart()
    made = fill(apart, 2)
    scope.own.places += apart.places[len(before.places) :]
    scope.own.counters += apart.counters[len(before.counters) :]
    return block(made + [BARRIER] * scope.chance(0.4))


@rule("together", 3)
def some_items(scope: Scope) -> Node:
    parts = [first_few(scope), statements(scope.apart(), 2)]
    if scope.chance(0.2):
        return same(IF + " else {\n$2\n}", *parts, statements(scope.apart(), 1))
    return block([same(IF, *parts)] + [BARRIER] * scope.chance(0.5))


@rule("together", 2)
def real_items(scope: Scope) -> Node | None:
    if not scope.unpadded:
        return None
    return same(IF, IS_REAL, unpadded_statements(scope, scope.apart()))


def pass_shared(scope: Scope, body: Scope, place: Place) -> tuple[Node, Node]:
    name = scope.name("p")
    share(body, replace(place, base=same(name), subscripts=()))
    weft = f"{place.type.name} {name}{brackets(place.shape)[0]}"
    return Node(weft, f"struct view {name}"), place.node


def pass_arguments(scope: Scope, body: Scope) -> list[tuple[Node, Node]]:
    shallow = replace(scope, depth=min(scope.depth, 1))
    passed = [pass_something(shallow, body, True) for _ in range(scope.between(0, 2))]
    passed += [pass_something(shallow.apart(), body.own, True) for _ in range(scope.between(1, 2))]
    arrays = [each for each in scope.shared if each.shape]
    if arrays and scope.chance(0.7):
        passed.append(pass_shared(scope, body, scope.pick(arrays)))
    return passed


def returner(body: Scope, result: Scalar, is_uniform: bool) -> Callable[[Scope], Node]:
    own = load(body.own.digest)
    if is_uniform:
        count = body.program.group_items
        c = f"(u32)collect(u32_sum_of, {count}, $0, {count - 1})"
        own = Node("group_sum($0)", c, (own,), U32)
    both = convert(binary("^", load(body.digest), own), result)
    return lambda at: same(
        "return $0;", stored(binary("+", both, replace(at, depth=0).value()), result)
    )


@rule("together", 2.5)
def cooperative_call(scope: Scope) -> Node | None:
    """After its last barrier, a function whose result is not uniform lets items return early."""
    if not may_call(scope):
        return None
    program, result, is_uniform = scope.program, read_as(scope.scalar()), scope.chance(0.3)
    body = Scope(program, private(scope.name("g"), U32), None, depth=2, nesting=2)
    body.varying = Scope(program, private(scope.name("h"), U32), None)
    body.leave = leave = returner(body, result, is_uniform)
    body.calls, body.is_in_long_loop = scope.calls - 1, scope.is_in_long_loop
    body.may_repeat = True
    enter_indexes(body)
    passed, local_bytes_before = pass_arguments(scope, body), program.local_bytes_left
    parts = [digests(body), statements(body, 4)]
    if not is_uniform and scope.chance(0.5):
        parts.append(statements(replace(body.apart(), leave=leave), 2))
    value = define(scope, scope.name("call"), result, [*parts, leave(body)], passed)

    # Each call has local memory of its own.
    names, taken = [scope.name("v")], local_bytes_before - program.local_bytes_left
    if taken <= program.local_bytes_left and scope.chance(0.2):
        program.local_bytes_left -= taken
        names.append(scope.name("v"))
    (scope if is_uniform else scope.own).places.extend(private(name, result) for name in names)
    return block(declaration(name, result, (), value) for name in names)
