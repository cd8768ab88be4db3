"""Rules for branches and loops. Every loop ends, whatever the data."""

from collections.abc import Sequence
from dataclasses import replace

from grammar import Scope, rule
from indexes import affine, index, is_within, retyped
from places import Extent, load, stand_in, store
from scalars import I32, U32, binary, builtin, convert, integer, limits, plus
from statements import digest_place, statements
from tree import Node, Scalar, block, hole, same

IF = "if ($0) {\n$1\n}"


def some_extent(scope: Scope) -> Extent | None:
    extents = [extent for place in scope.places + scope.program.tables for extent in place.shape]
    return scope.pick(extents) if extents else None


def jump(scope: Scope) -> Node:
    if not scope.leave or (scope.jumps and scope.chance(0.85)):
        return same(f"{scope.pick(scope.jumps)};")
    return scope.leave(scope)


def guarded(scope: Scope, condition: Node, extent: Extent, value: Node) -> Node:
    """Code that may index with `value`: under the condition, in an else, or after a jump."""
    opposite = same("(!$0)", condition, scalar=condition.type)
    if scope.chance(0.15) and (scope.jumps or scope.leave):
        leaving = same(IF, opposite, block([jump(scope)]))
        scope.in_range.append((extent, value))
        return leaving
    inner = scope.inner()
    inner.in_range.append((extent, value))
    body = block([*use_of(scope, extent, value), *statements(inner).children])
    if scope.chance(0.8):
        return same(IF, condition, body)
    return same(IF + " else {\n$2\n}", opposite, statements(scope.inner(), 1), body)


@rule("control", 5)
def branch(scope: Scope) -> Node:
    condition, then = scope.condition(), statements(scope.inner())
    if scope.chance(0.5):
        return same(IF, condition, then)
    return same(IF + " else {\n$2\n}", condition, then, statements(scope.inner()))


@rule("control", 1)
def assigning_condition(scope: Scope) -> Node | None:
    """An assignment that && or || may skip. Its target has no subscript that it could change."""
    plain = [each for each in scope.places if each.is_writable and not each.takes_atomics]
    plain = [each for each in plain if isinstance(each.type, Scalar) and not each.shape]
    if not plain:
        return None
    place, value = scope.pick(plain), scope.value()
    target = stand_in(place, 0)
    c = f"({{ {store(target, hole(1, value.type)).text('c')} {load(target).text('c')}; }})"
    test = Node("(($0 = $1) > 1)", f"({c} > 1)", (place.node, value))
    condition = same(f"$0 {scope.pick(('&&', '||'))} $1", scope.condition(), test)
    return same(IF, condition, statements(scope.inner(), 2))


@rule("control", 2)
def edge_guard(scope: Scope) -> Node | None:
    if not scope.in_range:
        return None
    extent, value = scope.pick(scope.in_range)
    value, end = retyped(scope, value), retyped(scope, extent.node)
    step = scope.between(1, 3)
    reach = step - scope.slip()
    condition, moved = scope.pick(
        (
            (binary(">", value, integer(reach - 1)), -step),
            (binary(">=", value, integer(reach)), -step),
            (binary("!=", value, integer(scope.slip())), -1),
            (binary("<", plus(value, reach), end), step),
            (binary("<", convert(value, I32), plus(convert(end, I32), -reach)), step),
            (binary("!=", value, plus(end, scope.slip() - 1)), 1),
        )
    )
    return guarded(scope, condition, extent, plus(value, moved))


@rule("control", 2)
def range_guard(scope: Scope) -> Node | None:
    if not (extent := some_extent(scope)):
        return None
    value = affine(scope)
    return guarded(scope, is_within(scope, value, extent), extent, value)


@rule("control", 1)
def switch(scope: Scope) -> Node:
    labels = [f"case {value}:" for value in scope.program.random.sample(range(6), 3)]
    if scope.chance(0.6):
        labels.insert(scope.between(0, 3), "default:")
    cases = []
    for label in labels:
        body = statements(replace(scope.inner(), jumps=(*scope.jumps, "break")), 1)
        cases.append(same(label + " {\n$0\n}" + "\nbreak;" * scope.chance(0.6), body))
    subject = binary(scope.pick("&%"), scope.integer(), integer(scope.pick((3, 5, 7))))
    return same("switch ($0) {\n$1\n}", subject, block(cases))


@rule("control", 1)
@rule("statement", 1)
def conditional_jump(scope: Scope) -> Node | None:
    if not scope.jumps and (not scope.leave or scope.chance(0.6)):
        return None
    before = statements(scope.inner(), 1).children if scope.chance(0.3) else ()
    return same(IF, scope.condition(), block([*before, jump(scope)]))


def use_of(scope: Scope, extent: Extent, value: Node) -> list[Node]:
    """Mostly a read that `value` indexes, to test the guard or loop around it."""
    places = [place for place in scope.places if extent in place.shape]
    if not places or scope.chance(0.3):
        return []
    place = scope.pick(places)
    indexes = (value if each == extent else index(scope, each) for each in place.shape)
    return [digest_place(scope, place.at(*indexes))]


def loop(
    scope: Scope, header: str, *children: Node, footer: str = "", first: Sequence[Node] = ()
) -> Node:
    """`scope` is the body's. The oracle counts trips, in case the reducer makes a loop endless."""
    inner = replace(scope, jumps=("break", "continue"), may_repeat=True)
    body = block([*first, *statements(inner).children])
    number = len(children)
    weft, c = (f"{header} {{\n{tally}${number}\n}}{footer}" for tally in ("", "count_trip();\n"))
    if header.startswith("for") and scope.chance(0.1):
        weft = "@unroll " + weft
    return Node(weft, c, (*children, body))


def with_counter(scope: Scope, scalar: Scalar) -> tuple[Scope, Node]:
    inner, counter = scope.inner(), same(scope.name("k"), scalar=scalar)
    inner.counters.append(counter)
    return inner, counter


def small_count(scope: Scope, may_change: bool) -> Node:
    """From 0 to 9."""
    if scope.chance(0.3):
        return integer(scope.between(0, 9))
    value = replace(scope, depth=1).integer() if may_change and scope.chance(0.5) else affine(scope)
    forms = (
        binary("&", value, integer(7)),
        binary("%", convert(value, U32), integer(5)),
        builtin("clamp", value, integer(0), integer(9)),
    )
    return convert(scope.pick(forms), I32)


@rule("control", 3)
def loop_over_extent(scope: Scope) -> Node | None:
    extent = some_extent(scope)
    if not extent or (extent.name and scope.is_in_long_loop):
        return None
    scalar = scope.pick(scope.program.index_types)
    inner, counter = with_counter(scope, scalar)
    inner.in_range.append((extent, counter))
    inner.is_in_long_loop |= bool(extent.name)
    known = [value for each, value in scope.in_range if each == extent]
    end = scope.pick(known) if known and scope.chance(0.25) else extent.node
    start = scope.pick(known) if known and scope.chance(0.15) else integer(scope.pick((0, 0, 0, 1)))
    step = scope.pick((1, 1, 1, 2, 3))
    headers = [
        f"K = $1; K < $0; K += {step}",
        "K = $1; K < $0; K++",
        "K = 0; K != $0; ++K",
        f"K = $1; K + 1 <= $0; K += {step}",
        "K = $0; K-- > 0;",
    ]
    if scalar.kind == "signed":
        headers += [f"K = $0 - 1; K >= 0; K -= {step}", "K = $1; K <= $0 - 1; K++"]
    header = f"for ({scalar.name} {scope.pick(headers).replace('K', counter.weft)})"
    end = convert(plus(end, scope.slip()), scalar)
    return loop(inner, header, end, start, first=use_of(scope, extent, counter))


@rule("control", 3)
def short_loop(scope: Scope) -> Node:
    scalar = scope.pick((scope.integer_type(), *scope.program.index_types))
    inner, counter = with_counter(scope, scalar)
    step = scope.pick((1, 1, 2, 3))
    headers = [
        f"K = $1; K < $0; K += {step}",
        f"K = $1; K <= $0; K += {step}",
        f"K = $1; $0 > K; K = K + {step}",
        "K = $0; K > $1; K--",
        "K = $0; K != 0; K--",
        "K = 1; K <= $0; K *= 2",
        "K = $0; K > 0; K >>= 1",
    ]
    if scalar.kind == "signed":
        headers += [f"K = $0; K >= -$1; K -= {step}", f"K = -$1; K < $0; K += {step}"]
    else:
        headers += [f"K = $0; K < 10; K -= {step}"]
    header = f"for ({scalar.name} {scope.pick(headers).replace('K', counter.weft)})"
    start = integer(0) if scope.chance(0.5) else small_count(scope, may_change=False)
    return loop(inner, header, small_count(scope, may_change=True), start)


@rule("control", 1)
def loop_at_edge(scope: Scope) -> Node:
    """The counter ends at, or wraps past, the limit of its type."""
    scalar = scope.pick((scope.integer_type(), *scope.program.index_types))
    inner, counter = with_counter(scope, scalar)
    least, greatest = (integer(limit, scalar).weft for limit in limits(scalar))
    headers = (
        f"K = {greatest} - $0; K < {greatest}; K++",
        f"K = {greatest} - $0; K != {least} + 2; K++",
        f"K = {greatest} - $0; K > 20; K += 3",
        f"K = {least} + $0; K > {least}; K--",
        f"K = {least} + $0; K != {greatest}; K--",
    )
    header = f"for ({scalar.name} {scope.pick(headers).replace('K', counter.weft)})"
    return loop(inner, header, small_count(scope, may_change=False))


@rule("control", 2)
def uncounted_loop(scope: Scope) -> Node:
    inner, counter = with_counter(scope, I32)
    name, limit, condition = counter.weft, small_count(scope, may_change=True), scope.condition()
    header, footer = scope.pick(
        (
            (f"while ({name}++ < $0 && $1)", ""),
            (f"while ($1 && ++{name} < $0)", ""),
            (f"while ({name}++ < $0 || ($1 && {name} < 9))", ""),
            ("do", f" while (++{name} < $0);"),
            ("do", f" while ($1 && {name}++ < $0);"),
        )
    )
    made = loop(inner, header, limit, condition, footer=footer)
    scope.counters.append(counter)
    return same(f"int {name} = 0;\n$0", made)
