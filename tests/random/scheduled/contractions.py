"""Kernels in which each item folds operands over a loop: products of matrices and their kin, and
sums along rows or columns."""

from collections.abc import Sequence
from dataclasses import dataclass

from scalars import I32, I64, U8, binary, builtin, integer, limits
from tree import Node, same

from scheduled.effects import perhaps_effect
from scheduled.sketch import Place, Role, Sketch, Subscript, braces


@dataclass(frozen=True)
class Loop:
    header: str
    counter: Subscript


def make_loop(sketch: Sketch, role: Role = "trips", extent: str = "") -> Loop:
    """The counter stays below the extent."""
    k = sketch.name("k")
    p = extent or (sketch.pick(("3", "8", "20", "64")) if sketch.oddly(0.1) else sketch.size(role))
    index = sketch.pick(sketch.axes)[0]
    usual = f"0; {k} < {p}; {k}++"
    form = sketch.mostly(
        usual,
        f"{sketch.between(1, 5)}; {k} < {p}; {k}++",
        f"{p} / 3; {k} < {p} - 1; {k}++",
        f"{sketch.between(0, 2)}; {k} < {p}; {k} += {sketch.between(2, 4)}",
        f"0; {k} <= {p} - 1; {k}++",
        f"{p} - 1; {k} >= 0; {k}--",
        f"0; {k} < min({index} + 1, {p}); {k}++",
        f"{index}; {k} < {p}; {k}++",
    )
    of = sketch.pick(("long", "long", "int", "int", "unsigned" if form == usual else "int"))
    return Loop(f"for ({of} {k} = {form})", (k, p))


def disguised(sketch: Sketch, subscript: Subscript) -> Subscript:
    if not sketch.oddly(0.15):
        return subscript
    if sketch.chance(0.25):
        return sketch.gathered(subscript, sketch.pick((I32, I32, I64, U8)))
    (index, extent), (other, others) = subscript, sketch.pick(sketch.axes)
    return sketch.pick(
        (
            (f"{index} + 1", f"{extent} + 1"),
            (f"{index} + 4", f"{extent} + 8"),
            (f"2 * {index}", f"2 * {extent}"),
            (f"{index} / 2", extent),
            (f"{extent} - 1 - {index}", extent),
            (f"min({index} + 1, {extent} - 1)", extent),
            (f"mod({index} + 3, {extent})", extent),
            (f"{index} + {other}", f"{extent} + {others}"),
        )
    )


def operand(sketch: Sketch, axes: Sequence[Subscript], counters: Sequence[Subscript]) -> Node:
    subscripts = list(axes)
    for counter in counters:
        subscripts.insert(sketch.between(max(len(subscripts) - 1, 0), len(subscripts)), counter)
    if sketch.oddly(0.2):
        subscripts = sketch.shuffled(subscripts)
    value = sketch.input([disguised(sketch, each) for each in subscripts])
    if sketch.oddly(0.15):
        return binary("*", value, sketch.input(counters[-1:]))
    return sketch.unary(value) if sketch.oddly(0.1) else value


def operand_axes(sketch: Sketch, count: int) -> list[list[Subscript]]:
    """The first two operands each lack an axis, so that items share them."""
    axes = sketch.axes
    lacking = axes[-2:] if not sketch.oddly(0.2) else sketch.shuffled(axes)[:2]
    if len(axes) == 1:
        chosen = [axes, []]
    else:
        chosen = [[each for each in axes if each != gone] for gone in reversed(lacking)]
    if len(axes) > 2 and sketch.chance(0.3):
        chosen[1] = chosen[1][1:]
    return [*chosen, [each for each in axes if sketch.chance(0.5)]][:count]


@dataclass(frozen=True)
class Fold:
    before: list[Node]
    step: list[Node]
    results: list[Node]


def term(sketch: Sketch, values: Sequence[Node]) -> Node:
    if len(values) != 2 or sketch.chance(0.4):
        return sketch.mix(*values)
    return binary(sketch.pick("***+-"), *values)


def start_value(sketch: Sketch) -> Node:
    if sketch.chance(0.7):
        return integer(0)
    return sketch.input([each for each in sketch.axes if sketch.chance(0.6)])


def summing(sketch: Sketch, values: Sequence[Node], _counter: str) -> Fold:
    total = sketch.variable(sketch.scalar() if sketch.oddly(0.15) else None)
    step = total.assign(term(sketch, values), sketch.mostly("+=", "-="))
    return Fold([total.declare(start_value(sketch))], [step], [total.value])


def squaring(sketch: Sketch, values: Sequence[Node], _counter: str) -> Fold:
    total, gap = sketch.variable(), sketch.variable()
    step = [
        gap.declare(term(sketch, values)),
        total.assign(binary("*", gap.value, gap.value), "+="),
    ]
    return Fold([total.declare(integer(0))], step, [total.value])


def greatest(sketch: Sketch) -> Node:
    of = sketch.working_type
    return integer(limits(of)[1], of) if of.is_integer else same("INFINITY")


def least(sketch: Sketch, values: Sequence[Node], _counter: str) -> Fold:
    best = sketch.variable()
    step = best.assign(builtin("min", best.value, term(sketch, values)))
    return Fold([best.declare(greatest(sketch))], [step], [best.value])


def place_of_least(sketch: Sketch, values: Sequence[Node], counter: str) -> Fold:
    best, here, where = (
        sketch.variable(),
        sketch.variable(),
        sketch.variable(sketch.pick((I32, I64))),
    )
    note = [best.assign(here.value), where.assign(same(counter))]
    test = binary(sketch.pick(("<", "<=")), here.value, best.value)
    return Fold(
        [best.declare(greatest(sketch)), where.declare(integer(-1))],
        [here.declare(term(sketch, values)), braces("if ($0)", note, test)],
        [best.value, where.value],
    )


def recurrence(sketch: Sketch, values: Sequence[Node], counter: str) -> Fold:
    """Any change in the order of the trips shows, even in integers."""
    state, previous = sketch.variable(), sketch.variable()
    scale = "3" if state.type.is_integer else "0.875f"
    extra = sketch.pick((previous.text, f"({state.type.name})({counter} % 4)"))
    step = same(f"{state.text} = {state.text} * {scale} + $0 + {extra};", term(sketch, values))
    before = [state.declare(start_value(sketch)), previous.declare(integer(1))]
    return Fold(before, [step, previous.assign(values[0])], [state.value])


def in_memory(sketch: Sketch, values: Sequence[Node], _counter: str) -> Fold:
    total = sketch.output(sketch.axes)
    step = [total.assign(term(sketch, values), "+=")]
    if sketch.oddly(0.2):
        step.append(total.assign(binary("/", sketch.twin(total), integer(4)), "-="))
    return Fold([total.assign(integer(0))] if sketch.chance(0.3) else [], step, [])


def in_private_array(sketch: Sketch, values: Sequence[Node], counter: str) -> Fold:
    name, of = sketch.name("own"), sketch.working_type
    step = Place(f"{name}[{counter} % 2]", of).assign(term(sketch, values), "+=")
    result = same(f"({name}[0] - {name}[1])", scalar=of)
    return Fold([same(f"{of.name} {name}[2];")], [step], [result])


FOLDS = (summing, summing, summing, squaring, least, place_of_least, recurrence, in_memory)


def hindered(sketch: Sketch, lines: list[Node], counter: Subscript, value: Node) -> list[Node]:
    """Perhaps skips some trips: the same for all items, or not."""
    if not sketch.oddly(0.25):
        return lines
    k, p = counter
    shared = sketch.pick((f"{k} % 5 != 3", f"{k} + 2 < {p}", f"{k} != {sketch.axes[-1][0]}"))
    test = same(shared) if sketch.chance(0.5) else sketch.condition(value)
    if sketch.chance(0.6):
        return [braces("if ($0)", lines, test)]
    return [same(f"if (!($0)) {sketch.pick(('continue', 'break'))};", test), *lines]


def folding(sketch: Sketch, loops: Sequence[Loop], axes: Sequence[Sequence[Subscript]]) -> Fold:
    counters = [loop.counter for loop in loops]
    values = [operand(sketch, each, counters) for each in axes]
    lines = []
    if sketch.chance(0.4):
        names = [sketch.variable(each.type) for each in values]
        lines = [name.declare(value) for name, value in zip(names, values, strict=True)]
    used = [name.value for name in names] if lines else values
    kinds = [
        in_private_array if sketch.oddly(0.05) else sketch.pick(FOLDS)
        for _ in range(sketch.pick((1, 1, 1, 2, 3)))
    ]
    folds = [kind(sketch, used, counters[-1][0]) for kind in kinds]
    lines += [line for fold in folds for line in fold.step]
    if sketch.chance(0.4):
        lines += perhaps_effect(sketch, used[0])
    lines = hindered(sketch, lines, counters[-1], values[0])
    for loop in reversed(loops):
        lines = [braces(loop.header, lines)]
    before = [line for fold in folds for line in fold.before]
    return Fold(before, sketch.perhaps_under_if(lines), [r for fold in folds for r in fold.results])


def store_results(sketch: Sketch, results: Sequence[Node]) -> list[Node]:
    lines = []
    groups = [results] if len(results) > 2 or sketch.chance(0.3) else [[each] for each in results]
    for group in filter(None, groups):
        axes = sketch.shuffled(sketch.axes) if sketch.oddly(0.15) else sketch.axes
        output = sketch.output(axes, group[0].type if sketch.chance(0.6) else None)
        value = group[0]
        for each in group[1:]:
            value = binary("+", value, each)
        if sketch.chance(0.3):
            other = sketch.twin(output) if sketch.chance(0.5) else sketch.input(axes[-1:])
            value = sketch.mix(value, other)
        store = output.assign(value, sketch.pick(("=", "=", "=", "+=")))
        lines += sketch.perhaps_under_if([store], group[0]) + perhaps_effect(sketch, group[0])
    return lines


def contraction(sketch: Sketch) -> list[Node]:
    sketch.set_range(sketch.pick((1, 2, 2, 2, 2, 2, 2, 3, 3, 4)), "wide")
    loops = [make_loop(sketch)]
    if sketch.chance(0.15):
        loops.insert(sketch.between(0, 1), make_loop(sketch, "few"))
    fold = folding(sketch, loops, operand_axes(sketch, sketch.pick((1, 2, 2, 2, 2, 2, 3))))
    lines, results = [*sketch.perhaps_return(), *fold.before, *fold.step], fold.results
    if sketch.chance(0.15):
        loop = make_loop(sketch, extent=loops[-1].counter[1])
        second = folding(sketch, [loop], operand_axes(sketch, 2))
        lines += [*sketch.perhaps_return(*results), *second.before, *second.step]
        results = results + second.results
    return lines + store_results(sketch, results)


def reduction(sketch: Sketch) -> list[Node]:
    """Each item has a row or a column of its own."""
    axes = sketch.set_range(sketch.pick((1, 1, 1, 2)), "wide")
    loop = make_loop(sketch, sketch.pick(("wide", "trips")) if len(axes) == 1 else "trips")
    fold = folding(sketch, [loop], [axes, sketch.pick((axes, []))][: sketch.pick((1, 1, 2))])
    return [
        *sketch.perhaps_return(),
        *fold.before,
        *fold.step,
        *store_results(sketch, fold.results),
    ]


def running_sum(sketch: Sketch) -> list[Node]:
    """Stores along its row or column: as it goes, or in a second pass, as a softmax does."""
    axes = sketch.set_range(sketch.pick((1, 1, 1, 2)), "wide")
    loop = make_loop(sketch, "wide" if len(axes) == 1 else "trips")
    k, p = loop.counter
    at = sketch.pick((len(axes), len(axes), len(axes) - 1, 0))
    subscripts = [*axes[:at], loop.counter, *axes[at:]]
    output = sketch.output(subscripts)
    value = sketch.twin(output) if sketch.chance(0.6) else operand(sketch, axes, [loop.counter])
    fold = sketch.pick((summing, summing, least, recurrence))(sketch, [value], k)
    [total] = fold.results
    if sketch.chance(0.35):
        second = [output.assign(sketch.mix(value, total))]
        again = braces(f"for (long {k} = 0; {k} < {p}; {k}++)", second)
        return [*fold.before, braces(loop.header, fold.step), again]
    step = [*fold.step]
    step.insert(sketch.pick((0, len(step), len(step))), output.assign(total))
    if sketch.oddly(0.3):
        earlier = Place(output.text.replace(k, f"max((long){k} - 1, 0)"), output.type)
        step.append(output.assign(binary("/", earlier.value, integer(2)), "+="))
    step = hindered(sketch, step + perhaps_effect(sketch, total), loop.counter, value)
    last = store_results(sketch, [total]) if sketch.chance(0.3) else []
    return [*sketch.perhaps_return(), *fold.before, braces(loop.header, step), *last]
