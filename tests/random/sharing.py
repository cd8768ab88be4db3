"""Rules for the arrays that a group's items share, in local or global memory.

Such an array is wholly written before its first use, and from then on any item may read any of it.
It changes only in a phase: code between two barriers, which no jump leaves, and in which each item
sees only its own part of that array, or only applies atomics that commute. So nothing races.
"""

from dataclasses import replace

from control import IF
from grammar import Scope, rule
from groups import BARRIER, LOCAL, first_few, only_one, shuffled, tile_cell, tile_shape
from indexes import element, retyped, scalar_within
from launches import fields
from places import (
    Place,
    Shape,
    Struct,
    Type,
    brackets,
    count_of,
    fixed_shape,
    load,
    private,
    store,
)
from scalars import I32, I64, WORDS, binary, integer, plus
from statements import (
    COMMUTING_ATOMICS,
    any_type,
    digest_place,
    initialiser,
    shared_atomic,
    statements,
)
from tree import Node, block, same


def bytes_of(of: Type, shape: Shape) -> int:
    """At most, however a backend pads or widens the elements."""
    size = 8 * len(fields(of)) if isinstance(of, Struct) else max(of.bits // 8, 4)
    return size * count_of(shape) + 16


def shared_shape(scope: Scope) -> Shape:
    count, (rows, columns) = scope.program.group_items, tile_shape(scope)
    shapes = [(count,)] * 4 + [(count + 1,), (2 * count,), (count, 2), (count // 2 + 1,), (5,), ()]
    if rows > 1:
        shapes += [(rows, columns)] * 3 + [(columns, rows), (rows, columns + 1)]
    return fixed_shape(*scope.pick(shapes))


def share(scope: Scope, place: Place) -> None:
    scope.shared.append(place)
    scope.places.append(replace(place, is_writable=False))
    count = scope.program.group_items
    scope.own.in_range += [(each, LOCAL) for each in place.shape if each.offset > count]


def without(scope: Scope, place: Place) -> Scope:
    """For a phase that changes `place`."""
    inner = replace(scope.inner(), leave=None, jumps=())
    for places in (inner.places, inner.own.places, inner.shared):
        places[:] = [each for each in places if each.shared_as != place.shared_as]
    return inner


def own_part(scope: Scope, place: Place) -> tuple[Place, Node | None]:
    """A part that is no other item's, and what must hold for an item to have one."""
    count, tile = scope.program.group_items, tile_shape(scope)
    lengths = tuple(extent.offset for extent in place.shape)
    if not lengths:
        return place, only_one(scope)
    if lengths in (tile, (tile[0], tile[1] + 1)):
        return place.at(*tile_cell(scope)), None
    if lengths == tile[::-1]:
        return place.at(*tile_cell(scope)[::-1]), None
    cell = shuffled(scope)
    if lengths[0] < count:
        return place.at(cell), binary("<", cell, integer(lengths[0]))
    if lengths[0] >= 2 * count and scope.chance(0.5):
        cell = binary("*", cell, integer(2))
    elif lengths[0] > count:
        cell = plus(cell, scope.pick((0, lengths[0] - count)))
    return place.at(cell), None


def overwrite(scope: Scope, place: Place) -> Node:
    """One whole element."""
    place = element(scope, place)
    if isinstance(place.type, Struct):
        name, value = place.type.name, initialiser(scope, place.type, ())
        return Node(f"$0 = ({name})$1;", f"STORE({name}, $0, (({name})$1));", (place.node, value))
    return store(place, binary("+", scope.value(), retyped(scope, LOCAL)))


def under(condition: Node | None, lines: list[Node]) -> Node:
    return same(IF, condition, block(lines)) if condition else block(lines)


def first_writes(scope: Scope, place: Place) -> Node:
    apart, total, count = scope.apart(), count_of(place.shape), scope.program.group_items
    if not place.shape:
        writer = integer(scope.between(0, count - 1))
        return under(binary("==", LOCAL, writer), [overwrite(apart, place)])
    part, condition = own_part(scope, place)
    if total == count and not part.shape:
        return under(condition, [overwrite(apart, part)])
    at = same(scope.name("k"), scalar=scope.pick(scope.program.index_types))
    columns = place.shape[-1].node
    cells = (at,) if len(place.shape) == 1 else (binary("/", at, columns), binary("%", at, columns))
    apart.counters.append(at)
    header = f"for ({at.type.name} {at.weft} = $0; {at.weft} < {total}; {at.weft} += {count})"
    return same(header + " {\n$1\n}", LOCAL, block([overwrite(apart, place.at(*cells))]))


def owning_phase(scope: Scope, place: Place) -> Node:
    if scope.chance(0.15):
        return guarded_writes(scope, place, only_one(scope))
    part, needed = own_part(scope, place)
    if needed:
        return guarded_writes(scope, part, needed)
    if scope.chance(0.4):
        return guarded_writes(scope, part, first_few(scope))
    scope.own.places += [part] * 2
    return block([overwrite(scope.apart(), part), *statements(scope, 2).children])


def guarded_writes(scope: Scope, part: Place, condition: Node) -> Node:
    apart = scope.apart()
    apart.places += [part] * 2
    return under(condition, [overwrite(apart, part), *statements(apart, 2).children])


def atomic_phase(scope: Scope, place: Place) -> Node:
    scope.own.totals = [(place, scope.pick(COMMUTING_ATOMICS))]
    first = shared_atomic(scope.apart())
    assert first
    return block([first, *statements(scope, 2).children])


def may_add_phase(scope: Scope) -> bool:
    return bool(scope.shared) and scope.program.statements_left > 0


@rule("together", 3)
def local_memory(scope: Scope) -> Node | None:
    of, shape = any_type(scope), shared_shape(scope)
    if bytes_of(of, shape) > scope.program.local_bytes_left:
        return None
    scope.program.local_bytes_left -= bytes_of(of, shape)
    name = scope.name("tile")
    place = replace(private(name, of, shape), takes_atomics=True, shared_as=name)
    weft, c = (f"{of.name} {name}{extents};" for extents in brackets(shape))
    lines = [Node(f"@localmem {weft}", f"static {c}\nwatch_local(&{name}, sizeof {name});")]
    lines += [BARRIER] * scope.may_repeat + [first_writes(scope, place), BARRIER]
    share(scope, place)
    return block([*lines, digest_place(scope.apart(), place)])


@rule("together", 10)
def phases(scope: Scope) -> Node | None:
    """Each reads what the one before it wrote, unless it writes the same array."""
    lines, last = [BARRIER], None
    while may_add_phase(scope) and (not last or scope.chance(0.35)):
        place = scope.pick(scope.shared)
        inner = without(scope, place)
        if last and last != place:
            lines.append(digest_place(inner.apart(), last))
        phase = atomic_phase if place.type in WORDS and scope.chance(0.5) else owning_phase
        lines += [phase(inner, place), BARRIER]
        last = place
    return block([*lines, digest_place(scope.apart(), last)]) if last else None


def fold(scope: Scope, to: Place, other: Place) -> Node:
    (to, _), (other, _) = scalar_within(scope, to), scalar_within(scope, other)
    return store(to, binary(scope.pick("++-*"), load(to), load(other)))


def stride_header(scope: Scope, stride: Node, length: int) -> tuple[str, int]:
    """Also gives the greatest stride."""
    half, step = max(length // 2, 1), length // 4 + 1
    power = 1 << (length - 1).bit_length() >> 1
    start, rest, greatest = scope.pick(
        (
            (half, "S > 0; S >>= 1", half),
            (power, "S > 0; S /= 2", power),
            (1, f"S < {length}; S *= 2", length),
            (length + 2, f"S > -{step + 1}; S -= {step}", length + 2),
        )
    )
    header = f"for ({stride.type.name} S = {start}; {rest})"
    return header.replace("S", stride.weft), greatest


@rule("together", 3)
def tree(scope: Scope) -> Node | None:
    """As in a tree sum: items below a stride write, and read what lies that far on."""
    rows = [each for each in scope.shared if each.shape]
    if not rows or not may_add_phase(scope):
        return None
    place = scope.pick(rows)
    length, inner = place.shape[0].offset, without(scope, place)
    stride = same(scope.name("k"), scalar=scope.pick((I32, I32, I64)))
    local = Node(f"(int){LOCAL.weft}", f"(int){LOCAL.c}", scalar=I32)
    header, greatest = stride_header(scope, stride, length)
    inner.counters.append(stride)
    active, far = binary("<", local, stride), binary("+", local, stride)
    if 2 * greatest - scope.slip() > length:
        active = binary("&&", active, binary("<", far, integer(length)))
    apart, mine, other = inner.apart(), place.at(local), replace(place.at(far), is_writable=False)
    apart.places += [mine, other]
    work = [fold(apart, mine, other), *(statements(apart, 1).children if scope.chance(0.4) else ())]
    if scope.chance(0.8):
        lines = [BARRIER, repeated(header, [under(active, work), BARRIER])]
    else:
        skip = under(same("(!$0)", active), [same("continue;")])
        lines = [repeated(header, [BARRIER, skip, *work]), BARRIER]
    return block([*lines, digest_place(scope.apart(), place)])


def repeated(header: str, lines: list[Node]) -> Node:
    return same(header + " {\n$0\n}", block(lines))
