"""Kernels in which an item has a few elements of its own: maps, permutations, small matrices,
structs and escape times."""

from scalars import F32, F64, I32, I64, U32, binary, integer
from tree import Node, Scalar, block, same

from scheduled.contractions import disguised, store_results
from scheduled.effects import perhaps_effect
from scheduled.sketch import Array, Place, Sketch, Subscript, braces, counting, offset


def elementwise(sketch: Sketch) -> list[Node]:
    axes = sketch.set_range(sketch.pick((1, 1, 1, 2, 2, 3, 4)))
    lines = sketch.perhaps_return()
    values = [sketch.input([disguised(sketch, each) for each in axes])]
    for _ in range(sketch.between(0, 2)):
        values.append(sketch.input([each for each in axes if not sketch.oddly(0.3)]))
    for _ in range(sketch.pick((1, 1, 2, 3))):
        output = sketch.output(axes)
        twin = [sketch.twin(output)] if sketch.chance(0.4) else []
        store = output.assign(sketch.mix(*values, *twin), sketch.mostly("=", "+="))
        lines += sketch.perhaps_under_if([store], *values) + perhaps_effect(sketch, values[0])
        # What follows reads again what this has stored.
        values = [values[0], sketch.pick([output.value, *twin])]
    return lines


def perhaps_reversed(sketch: Sketch, axes: list[Subscript]) -> list[Subscript]:
    return [(f"{n} - 1 - {index}" if sketch.oddly(0.15) else index, n) for index, n in axes]


def permutation(sketch: Sketch) -> list[Node]:
    axes = sketch.set_range(sketch.pick((2, 2, 2, 3, 3, 4)))
    swapped = [*axes[:-2], axes[-1], axes[-2]]
    orders = sketch.shuffled([axes, sketch.pick((swapped, sketch.shuffled(axes)))])
    output = sketch.output(perhaps_reversed(sketch, orders[0]))
    values = [sketch.input([disguised(sketch, each) for each in orders[1]], output.type)]
    if sketch.chance(0.3):
        values.append(sketch.twin(output) if sketch.chance(0.5) else sketch.input(swapped))
    store = output.assign(sketch.mix(*values), sketch.mostly("=", "+="))
    lines = sketch.perhaps_return() + sketch.perhaps_under_if([store], *values)
    return lines + perhaps_effect(sketch, values[0])


def transpose_in_place(sketch: Sketch) -> list[Node]:
    n = sketch.size("wide")
    sketch.axes, sketch.bounds = [("i", n), ("j", n)], [n, n]
    square = sketch.array(sketch.scalar(), [n, n], is_writable=True)
    upper, lower = sketch.element(square, "ij"), sketch.element(square, "ji")
    held = sketch.variable(upper.type)
    swap = [
        held.declare(upper.value),
        upper.assign(lower.value),
        lower.assign(sketch.mix(held.value)),
    ]
    return [braces("if (i < j)", swap)]


def channels(sketch: Sketch) -> list[Node]:
    """Constant strides: interleaves, takes apart, or both. Some channels may be left alone."""
    *others, (index, n) = sketch.set_range(sketch.pick((1, 1, 2)))

    def some_channels(is_writable: bool) -> list[Place]:
        count, is_flat = sketch.pick((1, 2, 2, 3, 3, 4, 5, 8)), sketch.chance(0.5)
        used = [each for each in range(count) if not sketch.oddly(0.2)] or [0]
        # The array may end with the last element that is used.
        last = [offset(f"{count} * {n}", used[-1] + 1 - count)] if is_flat else [n, str(count)]
        array = sketch.array(sketch.scalar(), [each for _, each in others] + last, is_writable)
        ends = [[offset(f"{count} * {index}", c)] if is_flat else [index, str(c)] for c in used]
        return [sketch.element(array, [each for each, _ in others] + end) for end in ends]

    values = [each.value for each in some_channels(False)]
    lines = sketch.perhaps_return()
    for output in some_channels(True):
        store = output.assign(sketch.mix(*sketch.shuffled(values)[:3]), sketch.mostly("=", "+="))
        lines += sketch.perhaps_under_if([store], *values)
    return lines


def small_matrices(sketch: Sketch) -> list[Node]:
    axes = sketch.set_range(sketch.pick((1, 1, 1, 2)))
    own, extents = [index for index, _ in axes], [extent for _, extent in axes]
    rows, inner, columns = (str(sketch.pick((1, 2, 3, 3, 3, 4, 5))) for _ in range(3))
    inner = sketch.size("few") if sketch.oddly(0.1) else sketch.pick((inner, columns))
    result = sketch.array(sketch.scalar(), [*extents, rows, columns], is_writable=True)
    output, total = sketch.element(result, [*own, "r", "c"]), sketch.variable()
    if inner == columns and sketch.chance(0.5):
        left = sketch.element(sketch.twin_of(result), [*own, "r", "k"]).value
    else:
        left = sketch.input([*axes, ("r", rows), ("k", inner)])
    owners = [disguised(sketch, each) for each in axes if not sketch.oddly(0.2)]
    right = sketch.input([*owners, *sketch.shuffled([("k", inner), ("c", columns)])])
    product = binary("*", left, right) if sketch.chance(0.7) else sketch.mix(left, right)
    lines, last = sketch.perhaps_return(), []
    if sketch.chance(0.3):
        lines.append(same(f"{result.type_name} whole[{rows}, {columns}];"))
        last = [same(f"{result.name}[{', '.join(own)}, :, :] {sketch.mostly('=', '+=')} whole;")]
        output = Place("whole[r, c]", output.type)
    store = [output.assign(total.value, sketch.mostly("=", "+="))]
    body = [total.declare(integer(0)), counting("k", inner, [total.assign(product, "+=")])]
    body += sketch.perhaps_under_if(store, total.value) + perhaps_effect(sketch, total.value)
    start = "r" if sketch.oddly(0.15) else "0"
    return [*lines, counting("r", rows, [counting("c", columns, body, start)]), *last]


def define_struct(sketch: Sketch) -> tuple[str, list[tuple[str, Scalar]]]:
    """Gives its name, and the path and type of each scalar in it."""
    name, members, fields = sketch.name("S"), "", []
    for number in range(sketch.between(2, 4)):
        of, length = sketch.scalar(), sketch.pick((0, 0, 0, 2, 3))
        members += f"{of.name} m{number}{f'[{length}]' if length else ''};\n"
        ends = [f"[{each}]" for each in range(length)] or [""]
        fields += [(f".m{number}{end}", of) for end in ends]
    sketch.globals.append(same(f"struct {name} {{\n{members}}};"))
    return name, fields


def structs(sketch: Sketch) -> list[Node]:
    axes = sketch.set_range(sketch.pick((1, 1, 2)))
    name, fields = define_struct(sketch)
    result = sketch.array(name, [extent for _, extent in axes], is_writable=True)
    source = sketch.twin_of(result)

    def element(array: Array) -> str:
        return f"{array.name}[{', '.join(index for index, _ in axes)}]"

    is_whole = sketch.chance(0.5)
    to, of = ("copy", "copy") if is_whole else (element(result), element(source))
    values = [Place(of + path, scalar).value for path, scalar in fields]
    lines = [same(f"{name} copy = {element(source)};")] * is_whole + sketch.perhaps_return(*values)
    for path, scalar in fields:
        store = Place(to + path, scalar).assign(sketch.mix(*sketch.shuffled(values)[:2]))
        lines += sketch.perhaps_under_if([store], *values) if sketch.chance(0.8) else []
    lines += [same(f"{element(result)} = copy;")] * is_whole
    return lines + (store_results(sketch, values[:1]) if sketch.chance(0.3) else [])


def orbit(sketch: Sketch) -> tuple[list[Node], str, list[Node], Place]:
    """Gives declarations, the condition to go on, a step, and a variable of the state."""
    (row, rows), (column, columns) = sketch.axes[0], sketch.axes[-1]
    if sketch.working_type.is_integer:
        of = sketch.pick((I32, U32, I64))
        start = Place("x", of).declare(binary("+", sketch.input(sketch.axes), sketch.coordinate()))
        return [start], "x > 1", [same("x = x % 2 ? 3 * x + 1 : x / 2;")], Place("x", of)
    of = F64 if sketch.working_type == F64 else F32
    along = same(f"2.5f * {column} / {columns} - 2", scalar=F32)
    before = [
        Place("re", of).declare(sketch.input(sketch.axes) if sketch.chance(0.3) else along),
        same(f"{of.name} im = 1.2f * {row} / {rows} - 0.3f, x = 0, y = 0;"),
    ]
    step = [f"{of.name} next = x * x - y * y + re;", "y = 2 * x * y + im;", "x = next;"]
    return before, "x * x + y * y <= 4", [same(each) for each in step], Place("x", of)


def escape_time(sketch: Sketch) -> list[Node]:
    axes = sketch.set_range(sketch.pick((1, 2, 2, 2, 3)))
    limit = sketch.pick((sketch.size("trips"), "30"))
    before, goes_on, step, state = orbit(sketch)
    count, extra = Place("count", I32), sketch.variable()
    if sketch.chance(0.3):
        weight = sketch.input([*sketch.pick(([], axes[:1])), ("count", f"{limit} + 1")])
        step += sketch.perhaps_under_if([extra.assign(weight, "+=")], state.value)
    if sketch.oddly(0.15):
        step.append(sketch.output(axes).assign(state.value))
    step += perhaps_effect(sketch, count.value) + sketch.perhaps_return(state.value)
    test = f"count < {limit} && {goes_on}"
    # Each loop counts in its own text, where the reducer cannot make the loop endless.
    loop = sketch.pick(
        (
            braces(f"for (; {test}; count++)", step),
            braces(f"for (; count < {limit}; count++)", [same(f"if (!({goes_on})) break;"), *step]),
            same(f"while ({test}) {{\n$0\ncount++;\n}}", block(step)),
            same(f"do {{\n$0\n}} while (++{test});", block(step)),
        )
    )
    if sketch.oddly(0.2):
        loop = counting("again", 2, [loop, state.assign(sketch.coordinate())])
    before += [count.declare(integer(0)), extra.declare(integer(0))]
    results = [count.value, binary("+", state.value, extra.value)][: sketch.pick((1, 2, 2))]
    return [*before, *sketch.perhaps_under_if([loop]), *store_results(sketch, results)]
