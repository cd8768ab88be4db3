"""Rules for statements that declare and assign, and the blocks that hold them."""

from dataclasses import replace

from grammar import Scope, rule
from indexes import affine, element, index, scalar_within
from places import (
    Extent,
    Place,
    Shape,
    Struct,
    Type,
    brackets,
    fixed_shape,
    load,
    private,
    stand_in,
    store,
    stored,
)
from scalars import I32, U32, U64, WORDS, binary, bitcast, common, integer, plus, read_as
from tree import Node, Scalar, block, hole, holes, same

COMMUTING_ATOMICS = (("add", "sub"), ("add",), ("min",), ("max",), ("and",), ("or",), ("xor",))


def digest(scope: Scope, value: Node) -> Node:
    if value.type.kind == "float":
        value = bitcast(value, U64 if value.type.bits == 64 else U32)
    if value.type.bits == 64:
        value = same("((u32)((u64)$0 * 0x9e3779b97f4a7c15ul >> 32) + (u32)$0)", value, scalar=U32)
    return store(scope.digest, binary("+", binary("*", load(scope.digest), integer(31)), value))


def digest_place(scope: Scope, place: Place) -> Node:
    return digest(scope, load(scalar_within(replace(scope, depth=0), place)[0]))


def next_kind(scope: Scope) -> str:
    may_nest = scope.nesting > 0 and scope.program.statements_left > 0
    if scope.varying and scope.chance(0.65 if may_nest else 0.85):
        return "together"
    return "control" if may_nest and scope.chance(0.8 if scope.varying else 0.5) else "statement"


def fill(scope: Scope, most: int) -> list[Node]:
    made = []
    for _ in range(scope.between((most + 1) // 2, most)):
        scope.program.statements_left -= 1
        made.append(scope.make(next_kind(scope)))
        if scope.program.statements_left <= 0:
            break
    return made


def statements(scope: Scope, most: int = 3) -> Node:
    """Fills `scope`, and then digests what was declared in it."""
    own_places = scope.varying.places if scope.varying else []
    known, own_known = len(scope.places), len(own_places)
    made = fill(scope, most)
    made += [digest_place(scope, place) for place in scope.places[known:]]
    return block(made + [digest_place(scope.apart(), place) for place in own_places[own_known:]])


def small_shape(scope: Scope) -> Shape:
    return fixed_shape(*scope.pick(((2,), (3,), (3,), (4,), (7,), (2, 2), (2, 3))))


def any_type(scope: Scope) -> Type:
    structs = scope.program.structs
    return scope.pick(structs) if structs and scope.chance(0.25) else scope.scalar()


def initialiser(scope: Scope, of: Type, shape: Shape, kind: str = "leaf") -> Node:
    """Braces that may stop short, which leaves zeros."""
    if shape:
        count = scope.between(1, shape[0].offset) if scope.chance(0.2) else shape[0].offset
        parts = [initialiser(scope, of, shape[1:], kind) for _ in range(count)]
    elif isinstance(of, Struct):
        parts = [initialiser(scope, member.type, member.shape, kind) for member in of.members]
    else:
        return stored(replace(scope, depth=0).make(kind), of)
    return same(f"{{{holes(len(parts))}}}", *parts)


def declaration(name: str, of: Type, shape: Shape, value: Node | None, prefix: str = "") -> Node:
    weft, c = (f"{prefix}{of.name} {name}{extents}" for extents in brackets(shape))
    if value:
        return Node(f"{weft} = $0;", f"{c} = $0;", (value,))
    return Node(f"{weft};", f"{c} = {{0}};")


def target(scope: Scope) -> tuple[Place, Scalar]:
    writable = [place for place in scope.places if place.is_writable]
    return scalar_within(scope, scope.pick(writable or [scope.digest]))


def parts_of(scope: Scope, place: Place) -> list[Place]:
    """The place, and on one random path down from it, each row, element and member."""
    if place.shape:
        return [place, *parts_of(scope, place.at(index(scope, place.shape[0])))]
    if isinstance(place.type, Struct):
        return [place, *parts_of(scope, place.member(scope.pick(place.type.members)))]
    return [place]


def all_parts(scope: Scope) -> list[Place]:
    shallow = replace(scope, depth=0)
    return [
        part for each in scope.places + scope.program.tables for part in parts_of(shallow, each)
    ]


def row_of(scope: Scope, place: Place, length: Extent) -> Place:
    """A row, a column or a piece of one, whose extent is to be called `length`."""
    while len(place.shape) > 2 or (len(place.shape) == 2 and scope.chance(0.6)):
        place = place.at(index(scope, place.shape[0]))
    if len(place.shape) == 2:
        column = index(scope, place.shape[1])
        place = place.cut("$0[:, $1]", "pick($0, 1, $1)", place.shape[:1], column)
    if scope.chance(0.5):
        return replace(place, base=place.node, subscripts=(), shape=(length,))
    extent, middle = place.shape[0], index(scope, place.shape[0])
    ends = ((middle, extent.node), (integer(0), plus(middle, 1)), (middle, plus(middle, 1)))
    return place.cut("$0[$1:$2]", "cut($0, $1, $2)", (length,), *scope.pick(ends))


@rule("statement", 5)
def variable(scope: Scope) -> Node:
    name, scalar = scope.name("v"), scope.scalar()
    value = stored(scope.value(), scalar) if scope.chance(0.9) else None
    scope.places.append(private(name, scalar))
    return declaration(name, scalar, (), value)


@rule("statement", 1.5)
def named_index(scope: Scope) -> Node:
    name, value = scope.name("t"), affine(scope)
    scope.counters.append(same(name, scalar=value.type))
    return declaration(name, value.type, (), value)


@rule("statement", 1.5)
def aggregate(scope: Scope) -> Node:
    name, of = scope.name("a"), any_type(scope)
    shape = small_shape(scope) if isinstance(of, Scalar) else fixed_shape(*scope.pick(((), (2,))))
    value = initialiser(scope, of, shape) if scope.chance(0.7) else None
    scope.places.append(private(name, of, shape))
    return declaration(name, of, shape, value)


@rule("statement", 1)
def named_view(scope: Scope) -> Node | None:
    arrays = [part for part in all_parts(scope) if part.shape]
    if not arrays:
        return None
    name, length = scope.name("w"), scope.name("n")
    row = row_of(scope, scope.pick(arrays), Extent(length))
    scope.places.append(replace(row, base=same(name)))
    weft = f"@view {name} = $0;\nlong {length} = @shape({name}, 0);"
    return Node(weft, f"struct view {name} = $0;\nlong {length} = {name}.extents[0];", (row.node,))


@rule("statement", 5)
def assignment(scope: Scope) -> Node:
    return store(target(scope)[0], scope.value())


@rule("statement", 6)
def update(scope: Scope) -> Node:
    (place, scalar), value = target(scope), scope.value()
    operators = ["+", "+", "+", "-", "*", "/"]
    if common(read_as(scalar), value.type).is_integer:
        operators += ["%", "&", "|", "^", "^", "<<", ">>"]
    operator = scope.pick(operators)
    weft = f"$0 {operator}= $1;"
    if scalar.is_integer and scope.chance(0.15):
        operator, value = scope.pick("+-"), same("1", scalar=I32)
        weft = scope.pick((f"$0{operator * 2};", f"{operator * 2}$0;"))
        operand = value
    else:
        operand = hole(1, value.type)
    old = stand_in(place, 0)
    return Node(
        weft, store(old, binary(operator, load(old), operand)).text("c"), (place.node, value)
    )


@rule("statement", 3)
def observation(scope: Scope) -> Node:
    return digest(scope, scope.value())


@rule("statement", 1.5)
def struct_copy(scope: Scope) -> Node | None:
    structs = [element(scope, each) for each in all_parts(scope) if isinstance(each.type, Struct)]
    if not structs:
        return None
    origin = scope.pick(structs)
    name = origin.type.name
    targets = [each for each in structs if each.is_writable and each.type == origin.type]
    if targets and scope.chance(0.6):
        c = f"STORE({name}, $0, LOAD({name}, $1));"
        return Node("$0 = $1;", c, (scope.pick(targets).node, origin.node))
    copy = scope.name("s")
    scope.places.append(private(copy, origin.type))
    return Node(f"auto {copy} = $0;", f"{name} {copy} = LOAD({name}, $0);", (origin.node,))


@rule("statement", 1.5)
def array_arithmetic(scope: Scope) -> Node | None:
    """The whole right side is read before any store."""
    parts = all_parts(scope)
    arrays = [
        each for each in parts if each.shape and each.is_small and isinstance(each.type, Scalar)
    ]
    if not (targets := [each for each in arrays if each.is_writable]):
        return None
    to = scope.pick(targets)
    left = scope.pick([each for each in arrays if (each.shape, each.type) == (to.shape, to.type)])
    rows, columns = (1, *(extent.offset for extent in to.shape))[-2:]
    at = [same(f"k / {columns}"), same(f"k % {columns}")][-len(to.shape) :]
    if scope.chance(0.5):
        right = scope.pick([each for each in arrays if each.shape == to.shape])
        operand, child = load(stand_in(right, 2).at(*at)), right.node
    else:
        child = load(element(scope, to)) if scope.chance(0.4) else scope.value()
        operand = hole(2, child.type)
    operator = scope.pick("+-*/")
    result = binary(operator, load(stand_in(left, 1).at(*at)), operand)
    keep = store(stand_in(to, 0).at(*at), same("all[k]", scalar=result.type))
    loop = f"for (int k = 0; k < {rows * columns}; k++)"
    c = (
        f"{{\n{result.type.name} all[{rows * columns}];\n"
        f"{loop} all[k] = {result.text('c')};\n"
        f"struct view to = $0;\n{loop} {keep.text('c').replace('$0', 'to')}\n}}"
    )
    return Node(f"$0 = $1 {operator} $2;", c, (to.node, left.node, child))


@rule("statement", 2)
def shared_atomic(scope: Scope) -> Node | None:
    """Each total takes only operations that commute, and its old value goes unused."""
    if not scope.totals:
        return None
    total, operations = scope.pick(scope.totals)
    assert isinstance(total.type, Scalar)
    name = scope.pick(operations)
    value = stored(scope.value(), total.type)
    c = f"ATOMIC({total.type.name}, {name}, $0, $1);"
    return Node(f"atomic_{name}($0, $1);", c, (element(scope, total).node, value))


@rule("statement", 0.3)
def own_atomic(scope: Scope) -> Node | None:
    """On an element that no other item touches, the old value is known."""
    place, scalar = target(scope)
    if not place.takes_atomics or scalar not in WORDS:
        return None
    name = scope.pick(("add", "sub", "min", "max", "and", "or", "xor", "exchange"))
    old, value = scope.name("v"), stored(scope.value(), scalar)
    scope.places.append(private(old, scalar))
    c = f"{scalar.name} {old} = ATOMIC({scalar.name}, {name}, $0, $1);"
    return Node(f"auto {old} = atomic_{name}($0, $1);", c, (place.node, value))
