"""An item's place in its group, and its group's among the others. In C these are in `self`
(groups.h)."""

from math import gcd, prod

from grammar import Scope
from indexes import affine, retyped
from places import Extent
from scalars import BOOL, I32, I64, binary, builtin, convert, integer, plus
from tree import Node

BARRIER = Node("@synchronize();", "synchronize();")
IS_REAL = Node("@inrange()", "self->is_real", scalar=BOOL)
LOCAL = Node("@index(local)", "self->flat_local", scalar=I64)
GROUP = Node("@index(group)", "self->flat_group", scalar=I64)


def coordinate(within: str, axis: int) -> Node:
    return Node(f"@index({within}, {axis})", f"self->{within}[{axis}]", scalar=I64)


def enter_indexes(scope: Scope) -> None:
    """Those that any function may use."""
    for axis, size in enumerate(scope.program.group):
        scope.counters += [
            Node(f"((long)@groupsize({axis}))", f"{size}l", scalar=I64),
            Node(f"@groups({axis})", f"self->groups[{axis}]", scalar=I64),
            coordinate("group", axis),
        ]
        scope.own.counters.append(coordinate("local", axis))
        scope.own.in_range.append((Extent(offset=size), coordinate("local", axis)))
    scope.counters.append(GROUP)
    scope.own.counters.append(LOCAL)
    scope.own.in_range.append((Extent(offset=scope.program.group_items), LOCAL))


def tile_shape(scope: Scope) -> tuple[int, int]:
    """The group, seen as rows along its last axis."""
    return prod(scope.program.group[:-1]), scope.program.group[-1]


def tile_cell(scope: Scope) -> tuple[Node, Node]:
    group = scope.program.group
    row = coordinate("local", 0) if len(group) > 1 else integer(0)
    if len(group) == 3:
        row = binary("+", binary("*", row, integer(group[1])), coordinate("local", 1))
    return retyped(scope, row), retyped(scope, coordinate("local", len(group) - 1))


def shuffled(scope: Scope) -> Node:
    """From 0 up to the group's size, and different for each item."""
    count, local = scope.program.group_items, retyped(scope, LOCAL)
    if scope.chance(0.6):
        return local
    factor = scope.pick([each for each in (1, 3, 5, 7, 11) if gcd(each, count) == 1])
    turn = convert(builtin("mod", scope.counter(), integer(count)), I32)
    forms = [
        binary("-", integer(count - 1), local),
        binary("%", binary("*", local, integer(factor)), integer(count)),
        binary("%", binary("+", local, turn), integer(count)),
    ]
    if count % 2 == 0:
        forms.append(binary("^", local, integer(scope.between(1, (count & -count) - 1))))
    return scope.pick(forms)


def threshold(scope: Scope) -> Node:
    """A uniform integer, which may lie on either side of the group's indexes."""
    count = scope.program.group_items
    if scope.chance(0.3):
        return integer(scope.pick((0, 0, 1, -1, count // 2, count - 1, count, count + 1)))
    if scope.chance(0.4):
        return affine(scope)
    step = scope.pick((1, 1, 1, 5, max(count // 4, 1)))
    return plus(binary("*", scope.counter(), integer(step)), scope.pick((0, 0, -1, -3)))


def first_few(scope: Scope) -> Node:
    """Mostly `local < s`, and otherwise one of its kin."""
    axis = scope.between(0, len(scope.program.group) - 1)
    local = retyped(scope, LOCAL if scope.chance(0.75) else coordinate("local", axis))
    limit = scope.integer() if scope.chance(0.15) else threshold(scope)
    operator = scope.pick(("<", "<", "<", "<", "<=", "==", "==", ">=", ">", "!="))
    test = binary(operator, local, limit) if scope.chance(0.85) else binary(operator, limit, local)
    return binary("&&", test, scope.apart().condition()) if scope.chance(0.15) else test


def only_one(scope: Scope) -> Node:
    """Holds for one item at most."""
    return binary(
        "==", retyped(scope, LOCAL), integer(0) if scope.chance(0.4) else threshold(scope)
    )
