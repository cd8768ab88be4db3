"""Rules for expressions. None has a side effect, so C's order of evaluation does not matter."""

from grammar import Scope, rule
from indexes import affine, scalar_within
from places import load
from scalars import (
    BOOL,
    COMPARISONS,
    F32,
    F64,
    I32,
    I64,
    U32,
    U64,
    binary,
    bitcast,
    builtin,
    choose,
    common,
    convert,
    integer,
    limits,
    noted,
    read_as,
    real,
    without_nan,
)
from tree import Node, Scalar, holes, same

REALS = (
    *("0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "-0.5", "0.1", "3.0", "2.5", "-7.25", "255.5"),
    *("65520.0", "16777216.0", "2147483648.0", "-2147483904.0", "4294967296.0", "1e19", "3e38"),
    *("1e-10", "INFINITY", "-INFINITY", "NAN"),
)
EXACT_FUNCTIONS = {
    **dict.fromkeys(("sqrt", "floor", "ceil", "trunc", "rint", "round", "fabs", "logb"), 1),
    **dict.fromkeys(("fmod", "remainder", "fdim", "nextafter"), 2),
    "fma": 3,
}


def literal(scope: Scope, scalar: Scalar) -> Node:
    if read_as(scalar).kind == "float":
        return real(scope.pick(REALS[:12] if scope.chance(0.7) else REALS), read_as(scalar))
    if scope.chance(0.7):
        return integer(scope.between(-3, 9), scalar)
    edge = scope.pick((*limits(scalar), 1 << scope.between(0, scalar.bits - 1)))
    return integer(edge + scope.between(-1, 1), scalar)


def float_value(scope: Scope) -> Node | None:
    floats = [each for each in scope.program.scalars if each.kind == "float"]
    if not floats:
        return None
    value = scope.value()
    return value if value.type.kind == "float" else convert(value, scope.pick(floats))


def operands(scope: Scope, count: int) -> list[Node]:
    """Mostly of one type: otherwise nearly everything would end up a float."""
    first = scope.value()
    rest = [scope.value() for _ in range(count - 1)]
    return [first, *(each if scope.chance(0.3) else convert(each, first.type) for each in rest)]


@rule("constant", 1)
@rule("leaf", 2)
def constant(scope: Scope) -> Node:
    return literal(scope, scope.scalar())


@rule("leaf", 8)
def read(scope: Scope) -> Node | None:
    places = [*scope.places, *scope.program.tables]
    return load(scalar_within(scope, scope.pick(places))[0]) if places else None


@rule("leaf", 2)
def position(scope: Scope) -> Node:
    return affine(scope, scope.between(0, 3))


@rule("value", 10)
def arithmetic(scope: Scope) -> Node:
    return binary(scope.pick("++--**"), *operands(scope, 2))


@rule("value", 1.5)
def division(scope: Scope) -> Node:
    left, right = operands(scope, 2)
    right = literal(scope, left.type) if scope.chance(0.6) else right
    return binary(
        scope.pick("/%" if common(left.type, right.type).is_integer else "/"), left, right
    )


@rule("value", 4)
def bitwise(scope: Scope) -> Node:
    left = scope.integer()
    right = literal(scope, left.type) if scope.chance(0.4) else scope.integer()
    return binary(scope.pick(("&", "|", "^", "<<", ">>")), left, right)


@rule("value", 1.5)
def unary(scope: Scope) -> Node:
    value = scope.value()
    operator = scope.pick("--+" if value.type.kind == "float" else "--~~+")
    return same(f"({operator}$0)", value, scalar=common(value.type))


@rule("value", 3)
def cast(scope: Scope) -> Node:
    return convert(scope.value(), scope.scalar())


@rule("value", 3)
def conditional(scope: Scope) -> Node:
    return choose(scope.condition(), *operands(scope, 2))


@rule("value", 1)
def truth(scope: Scope) -> Node:
    return scope.condition()


@rule("value", 3)
def numeric_builtin(scope: Scope) -> Node:
    name, count = scope.pick((("min", 2), ("max", 2), ("abs", 1), ("clamp", 3), ("mod", 2)))
    return builtin(name, *operands(scope, count))


@rule("value", 1)
def bit_builtin(scope: Scope) -> Node:
    """These work in their operands' own width."""
    scalar = scope.integer_type()
    name, cast = scope.pick(("popcount", "clz", "ctz", "mulhi")), f"({scalar.name})"
    if name != "mulhi":
        c = f"{name}({cast}$0, {scalar.bits})"
        return Node(f"{name}({cast}$0)", c, (scope.integer(),), I32)
    left, right = scope.integer(), scope.integer()
    c = f"({cast}mulhi({cast}$0, {cast}$1, {scalar.bits}))"
    return Node(f"mulhi({cast}$0, {cast}$1)", c, (left, right), scalar)


@rule("value", 2)
def float_builtin(scope: Scope) -> Node | None:
    if not (first := float_value(scope)):
        return None
    name = scope.pick((*EXACT_FUNCTIONS, "copysign", "ldexp"))
    rest = [convert(scope.value(), first.type) for _ in range(EXACT_FUNCTIONS.get(name, 2) - 1)]
    weft = c = holes(1 + len(rest))
    if name == "copysign":
        guard = without_nan(first)
        weft, c = ("$0, " + text.replace("$0", "$1") for text in (guard.weft, guard.c))
    elif name == "ldexp":
        rest = [convert(scope.integer(), I32)]
    suffix = "f" if first.type == F32 else ""
    return noted(Node(f"{name}({weft})", f"{name}{suffix}({c})", (first, *rest), first.type))


@rule("value", 0.7)
def reinterpretation(scope: Scope) -> Node | None:
    value = scope.value()
    peers = {32: (I32, U32, F32), 64: (I64, U64, F64)}.get(value.type.bits, ())
    allowed = [each for each in peers if each in scope.program.scalars]
    return bitcast(value, scope.pick(allowed)) if allowed else None


@rule("condition", 5)
def comparison(scope: Scope) -> Node:
    return binary(scope.pick(COMPARISONS), *operands(scope, 2))


@rule("condition", 4)
def index_comparison(scope: Scope) -> Node:
    right = integer(scope.between(-1, 20)) if scope.chance(0.5) else affine(scope, 1)
    return binary(scope.pick(COMPARISONS), affine(scope), right)


@rule("condition", 2)
def bit_test(scope: Scope) -> Node:
    return binary("&", scope.integer(), integer(scope.between(1, 7)))


@rule("condition", 3)
def logical(scope: Scope) -> Node | None:
    if scope.depth < 0:
        return None
    if scope.chance(0.2):
        return same("(!$0)", scope.pick((scope.condition, scope.value))(), scalar=BOOL)
    return binary(scope.pick(("&&", "||")), scope.condition(), scope.condition())


@rule("condition", 0.5)
def float_test(scope: Scope) -> Node | None:
    if not (value := float_value(scope)):
        return None
    name = scope.pick(("isnan", "isinf", "isfinite", "isnormal", "signbit"))
    guard = without_nan(value) if name == "signbit" else same("$0")
    return Node(f"{name}({guard.weft})", f"(!!{name}({guard.c}))", (value,), BOOL)
