"""Rules for the loops that grouped kernels favour, and which the CPU rewrites: those in which items
take turns along an array, and those that halve or double a stride."""

from dataclasses import replace

from control import IF, loop, some_extent, use_of, with_counter
from grammar import Scope, rule
from groups import BARRIER, LOCAL, coordinate, first_few
from indexes import affine
from places import load, private, store, stored
from scalars import I32, U32, binary, builtin, convert, integer, read_as
from sharing import stride_header
from statements import declaration, statements
from tree import Node, block, same


def strided_loop(apart: Scope, together: Scope, may_nest: bool) -> Node:
    program, axis = apart.program, apart.between(0, len(apart.program.group) - 1)
    local, size = apart.pick(
        ((LOCAL, program.group_items), (coordinate("local", axis), program.group[axis]))
    )
    scalar, scale = apart.pick(program.index_types), apart.pick((1, 1, 1, 2, 3))
    start = binary("*", convert(local, scalar), integer(scale))
    if apart.chance(0.3):
        start = binary("+", start, binary("&", apart.pick((apart, together)).counter(), integer(3)))
    step = size * scale + apart.pick((0, 0, 0, 1))
    first: list[Node] = []
    inner, counter = with_counter(apart, scalar)
    extent = some_extent(apart)
    if extent and may_nest and size >= max(program.group_items / 4, 8) and apart.chance(0.5):
        end = extent.node
        inner.in_range.append((extent, counter))
        inner.is_in_long_loop = True
        first += use_of(apart, extent, counter)
    else:
        far = binary("*", affine(apart.pick((apart, together, together))), integer(step // 2 + 1))
        end = builtin("clamp", convert(far, I32), integer(0), integer(3 * step + 1))
    if may_nest and apart.chance(0.25):
        first.append(strided_loop(inner, together, may_nest=False))
    name = counter.weft
    header = f"for ({scalar.name} {name} = $0; {name} < $1; {name} += {step})"
    return loop(inner, header, start, convert(end, scalar), first=first)


@rule("together", 3)
def taking_turns(scope: Scope) -> Node | None:
    if scope.program.statements_left <= 0:
        return None
    made = strided_loop(scope.apart(), scope, may_nest=True)
    if scope.chance(0.25):
        made = same(IF, first_few(scope), block([made]))
    return block([made] + [BARRIER] * scope.chance(0.5))


@rule("together", 1.5)
def halving(scope: Scope) -> Node | None:
    if scope.nesting <= 0 or scope.program.statements_left <= 0:
        return None
    inner, stride = with_counter(scope, I32)
    header, _ = stride_header(scope, stride, scope.program.group_items)
    active = binary("<", convert(LOCAL, I32), stride)
    phase = same(IF, active, statements(inner.apart(), 1))
    return loop(inner, header, first=[phase, BARRIER])


@rule("together", 1.5)
def rotation(scope: Scope) -> Node | None:
    """Variables trade values round a loop with a barrier."""
    if scope.program.statements_left <= 0:
        return None
    scalar, holder = read_as(scope.scalar()), scope.pick((scope, scope.own, scope.own))
    source = replace(scope if holder is scope else scope.apart(), depth=1)
    names = [scope.name("v") for _ in range(scope.between(3, 4))]
    lines = [declaration(name, scalar, (), stored(source.value(), scalar)) for name in names]
    places = [private(name, scalar) for name in names]
    holder.places += places
    moves = [store(to, load(places[(at + 1) % len(places)])) for at, to in enumerate(places)]
    moves.insert(scope.between(0, len(moves)), BARRIER)
    inner, counter = with_counter(scope, I32)
    header = "for (int K = 0; K < $0; K++)".replace("K", counter.weft)
    trips = convert(binary("%", convert(affine(scope), U32), integer(5)), I32)
    return block([*lines, loop(replace(inner, nesting=0), header, trips, first=moves)])
