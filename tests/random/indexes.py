"""Index arithmetic, aimed at the bounds prover: values that are nearly affine, that wrap, and that
only just stay in range. Nothing here has to be right, since the oracle decides what faults."""

from collections.abc import Callable
from dataclasses import replace

from grammar import Scope
from places import SMALL, Extent, Place, Struct
from scalars import (
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    binary,
    builtin,
    choose,
    common,
    convert,
    integer,
    limits,
    plus,
)
from tree import Node, Scalar

Form = Callable[[], Node]


def retyped(scope: Scope, value: Node) -> Node:
    return convert(value, scope.pick(scope.program.index_types))


def near_wrap(scope: Scope, value: Node) -> Node:
    """Wraps partway through the range."""
    scalar = scope.pick((*scope.program.index_types, I8, U8, I16, U16))
    edge = integer(limits(scalar)[1] - scope.between(0, 40), common(scalar))
    return convert(binary("+", convert(value, common(scalar)), edge), scalar)


def affine(scope: Scope, depth: int = 2) -> Node:
    if depth == 0 or scope.chance(0.15):
        return retyped(scope, scope.counter())
    value = affine(scope, depth - 1)
    small = integer(scope.pick((1, 2, 2, 3, 4, 7, 16, -1, -3)))
    forms: tuple[tuple[float, Form], ...] = (
        (6, lambda: plus(value, scope.between(-4, 4))),
        (4, lambda: binary(scope.pick("+-"), value, affine(scope, depth - 1))),
        (2, lambda: binary("*", value, small)),
        (1, lambda: binary("*", value, retyped(scope, scope.counter()))),
        (1, lambda: binary("-", small, value)),
        (2, lambda: binary(scope.pick(("/", "%", "&", ">>", "<<", "|", "^")), value, small)),
        (1, lambda: builtin(scope.pick(("min", "max", "mod")), value, affine(scope, 0))),
        (0.5, lambda: binary(scope.pick("/%"), value, affine(scope, 0))),
        (0.5, lambda: builtin("abs", value)),
        (1, lambda: retyped(scope, value)),
        (1, lambda: near_wrap(scope, value)),
        (0.5, lambda: binary("*", value, integer(scope.pick((1 << 26, 1 << 30, 0x7FFFFFFF))))),
    )
    [(_, form)] = scope.program.random.choices(forms, [weight for weight, _ in forms])
    return form()


def is_within(scope: Scope, value: Node, extent: Extent) -> Node:
    end = plus(retyped(scope, extent.node), scope.slip())
    if scope.chance(0.3):
        return binary("<", convert(value, U64 if value.type.bits == 64 else U32), end)
    above = scope.pick(((">=", 0), (">", -1))) if value.type.kind == "signed" else (">=", 0)
    below = binary("<", value, end) if scope.chance(0.7) else binary(">", end, value)
    return binary("&&", binary(above[0], value, integer(above[1] - scope.slip())), below)


def confined(scope: Scope, value: Node, extent: Extent) -> Node:
    """Brings any integer into range."""
    length = plus(convert(extent.node, I64 if value.type.bits == 64 else I32), scope.slip())
    first, last = integer(-scope.slip()), plus(length, -1)
    unsigned = value if scope.slip() else convert(value, U64 if value.type.bits == 64 else U32)
    forms: tuple[Form, ...] = (
        lambda: builtin("clamp", value, first, last),
        lambda: builtin("min", builtin("max", value, first), last),
        lambda: builtin("max", first, builtin("min", last, value)),
        lambda: builtin("mod", value, length),
        lambda: binary("%", unsigned, length),
        lambda: binary("&", value, last),
        lambda: choose(is_within(scope, value, extent), value, scope.pick((first, last))),
    )
    return scope.pick(forms)()


def neighbour(scope: Scope, value: Node, extent: Extent) -> Node:
    """Another index in range, from one that is."""
    value, length = retyped(scope, value), retyped(scope, extent.node)
    step, last = scope.between(1, 3), plus(length, scope.slip() - 1)
    forms: tuple[Form, ...] = (
        lambda: binary("-", last, value),
        lambda: binary(scope.pick(("/", ">>", "%")), value, integer(step)),
        lambda: builtin("min", plus(value, step), last),
        lambda: builtin("max", plus(convert(value, I32), -step), integer(-scope.slip())),
        lambda: binary("%", plus(value, step), length),
        lambda: choose(binary(">", value, integer(0)), plus(value, -1 - scope.slip()), last),
        lambda: choose(binary("==", value, last), integer(0), plus(value, 1)),
        lambda: choose(binary("!=", value, integer(0)), plus(value, -1), value),
    )
    return scope.pick(forms)()


def index(scope: Scope, extent: Extent) -> Node:
    if not extent.name and scope.chance(0.5 if extent.offset <= SMALL else 0.1):
        return integer(scope.between(0, extent.offset - 1))
    known = [value for each, value in scope.in_range if each == extent]
    if known and scope.chance(0.85):
        value = scope.pick(known[-1:] if scope.chance(0.5) else known)
        if scope.chance(0.25):
            return neighbour(scope, value, extent)
        return plus(retyped(scope, value), scope.slip() * scope.pick((1, -1)))
    if scope.depth > 0 and scope.chance(0.3):
        return confined(scope, replace(scope, depth=0).integer(), extent)
    return confined(scope, affine(scope, scope.between(0, 2)), extent)


def element(scope: Scope, place: Place) -> Place:
    return place.at(*(index(scope, extent) for extent in place.shape))


def scalar_within(scope: Scope, place: Place) -> tuple[Place, Scalar]:
    place = element(scope, place)
    if isinstance(place.type, Struct):
        return scalar_within(scope, place.member(scope.pick(place.type.members)))
    return place, place.type
