"""The scalar types, and typed nodes for literals, conversions, operators and built-ins.

Conversions that C makes unasked stay unwritten in Weft, so that they are tested too.
"""

from tree import Node, Scalar, hole, holes, same

BOOL = Scalar("bool", 8, "bool")
I8, I16, I32, I64 = (Scalar(f"i{bits}", bits, "signed") for bits in (8, 16, 32, 64))
U8, U16, U32, U64 = (Scalar(f"u{bits}", bits, "unsigned") for bits in (8, 16, 32, 64))
F16, BF16 = Scalar("f16", 16, "half"), Scalar("bf16", 16, "half")
F32, F64 = Scalar("f32", 32, "float"), Scalar("f64", 64, "float")
WORDS = (I32, U32, I64, U64)

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
SUFFIXES = {I32: "", U32: "u", I64: "l", U64: "ul"}


def limits(scalar: Scalar) -> tuple[int, int]:
    if scalar.kind == "signed":
        return -(1 << scalar.bits - 1), (1 << scalar.bits - 1) - 1
    return 0, 1 if scalar == BOOL else (1 << scalar.bits) - 1


def read_as(scalar: Scalar) -> Scalar:
    return F32 if scalar.kind == "half" else scalar


def common(*scalars: Scalar) -> Scalar:
    """C's usual arithmetic conversions."""
    order = (I32, U32, I64, U64, F32, F64)
    return max((scalar if scalar in order else I32 for scalar in scalars), key=order.index)


def integer(value: int, scalar: Scalar = I32) -> Node:
    least, greatest = limits(scalar)
    value = (value - least) % (greatest - least + 1) + least
    if scalar not in SUFFIXES:
        return same(f"(({scalar.name}){value})", scalar=scalar)
    suffix = SUFFIXES[scalar]
    text = f"{value + 1}{suffix} - 1" if value == least < 0 else f"{value}{suffix}"
    return same(f"({text})" if value < 0 else text, scalar=scalar)


def real(text: str, scalar: Scalar) -> Node:
    """Never a bare literal, which in Weft would take the type of what it meets."""
    if scalar == F32 and text[-1].isdigit():
        return noted(same(f"({text}f)", scalar=F32))
    return noted(same(f"(({scalar.name}){text})", scalar=scalar))


def noted(node: Node) -> Node:
    """Has the oracle watch a float for subnormals."""
    if node.type.kind != "float":
        return node
    return Node(node.weft, f"note_{node.type.name}({node.c})", node.children, node.scalar)


def convert(value: Node, to: Scalar) -> Node:
    if value.type == to:
        return value
    if to.kind == "half":
        c = f"from_{to.name}(to_{to.name}($0))"
    elif to.is_integer and value.type.kind == "float":
        c = "(({})saturate($0, {}.0L, {}.0L))".format(to.name, *limits(to))
    else:
        c = f"(({to.name})$0)"
    return noted(Node(f"(({to.name})$0)", c, (value,), read_as(to)))


def implicit(value: Node, to: Scalar) -> Node:
    """Left for Weft to make. The node has no type, since it cannot stand just anywhere."""
    return Node("$0", convert(hole(0, value.type), to).text("c"), (value,))


def binary(operator: str, left: Node, right: Node) -> Node:
    weft = c = f"($0 {operator} $1)"
    result = common(left.type, right.type)
    if operator in (*COMPARISONS, "&&", "||"):
        result = BOOL
    elif operator in ("<<", ">>"):
        result = common(left.type)
        shifted = "u64" if operator == "<<" else result.name
        c = f"(({result.name})(({shifted})$0 {operator} ($1 & {result.bits - 1})))"
    elif operator in "/%" and result.is_integer:
        function = "quotient" if operator == "/" else "rest"
        c = f"(({result.name}){function}(({result.name})$0, ({result.name})$1))"
    return noted(Node(weft, c, (left, right), result))


def plus(value: Node, amount: int) -> Node:
    return binary("+" if amount > 0 else "-", value, integer(abs(amount))) if amount else value


def choose(condition: Node, left: Node, right: Node) -> Node:
    return same("($0 ? $1 : $2)", condition, left, right, scalar=common(left.type, right.type))


def builtin(name: str, *arguments: Node) -> Node:
    """min, max, abs, clamp or mod, which take integers and floats."""
    result = common(*(argument.type for argument in arguments))
    family = "integer" if result.is_integer else result.name
    converted = ", ".join(f"({result.name})${number}" for number in range(len(arguments)))
    c = f"(({result.name}){family}_{name}({converted}))"
    return noted(Node(f"{name}({holes(len(arguments))})", c, arguments, result))


def without_nan(value: Node) -> Node:
    """For where a NaN's sign or payload, which are unspecified, would show."""
    name = value.type.name
    return Node(f"fmax($0, ({name})-7e30f)", f"{name}_max($0, -7e30f)", (value,), value.type)


def bitcast(value: Node, to: Scalar) -> Node:
    """The guard against NaN and the operand's type are in the node's own text, out of reach of the
    reducer."""
    name = value.type.name
    weft, c = f"({name})$0", "$0"
    if value.type.kind == "float":
        guard = without_nan(value)
        weft, c = guard.weft, guard.c
    c = f"BITCAST({to.name}, {name}, {c})"
    return noted(Node(f"bitcast<{to.name}>({weft})", c, (value,), to))
