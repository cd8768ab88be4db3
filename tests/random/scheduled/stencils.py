"""Kernels in which an item reads its neighbours, with every usual treatment of the edges."""

from collections.abc import Sequence
from dataclasses import dataclass

from scalars import binary, integer
from tree import Node, same

from scheduled.contractions import store_results
from scheduled.sketch import Array, Sketch, braces, counting, offset

# Of an index {x} on an axis of extent {n}, which is up to {r} outside it.
EDGES = {
    "clamp": "clamp({x}, 0, {n} - 1)",
    "min": "min(max({x}, 0), {n} - 1)",
    "choice": "({x} < 0 ? 0 : {x} >= {n} ? {n} - 1 : {x})",
    "mod": "mod({x}, {n})",
    "remainder": "({x} + {r} * {n}) % {n}",
    "mirror": "min(abs({x}), {n} - 1)",
    "padded": "{x} + {r}",
    "halving": "min(2 * ({x} + {r}), {n} - 1)",
    # For these, a test or the range keeps the index inside.
    "guard": "{x}",
    "range": "{x}",
    "border": "{x}",
}
USUAL_EDGES = ("clamp", "clamp", "mod", "mod", "guard", "guard")


@dataclass(frozen=True)
class Neighbourhood:
    sketch: Sketch
    source: Array
    edges: list[str]  # for each axis; empty where items keep to their own coordinate
    radius: int

    def read(self, indexes: Sequence[str]) -> Node:
        texts, tests = [], []
        for index, edge, (own, n) in zip(indexes, self.edges, self.sketch.axes, strict=True):
            is_plain = index == own and edge != "padded"
            form = "{x}" if is_plain else EDGES[edge]
            # A side at a time, as people write it.
            if edge == "min" and index[-1].isdigit() and not is_plain:
                form = "max({x}, 0)" if "-" in index else "min({x}, {n} - 1)"
            texts.append(form.format(x=index, n=n, r=self.radius))
            if edge == "guard" and not is_plain:
                tests += [f"{index} >= 0", f"{index} < {n}"]
        value = self.sketch.element(self.source, texts).value
        if not tests:
            return value
        return same(f"({' && '.join(tests)} ? $0 : 1)", value, scalar=value.type)


def make_neighbourhood(sketch: Sketch) -> Neighbourhood:
    axes, radius = sketch.axes, sketch.pick((1, 1, 1, 2, 3))
    usual = sketch.pick((*EDGES, *USUAL_EDGES))
    edges = [sketch.pick(list(EDGES)) if sketch.oddly(0.2) else usual for _ in axes]
    if len(axes) == 4 or (len(axes) > 1 and sketch.chance(0.25)):
        edges[sketch.between(0, len(axes) - 1)] = ""
    extents = []
    for axis, (edge, (_, n)) in enumerate(zip(edges, axes, strict=True)):
        extents.append(offset(n, 2 * radius * (edge == "padded")))
        if edge == "range":
            sketch.bounds[axis] = f"{radius}:{n} - {radius}"
    return Neighbourhood(sketch, sketch.array(sketch.scalar(), extents), edges, radius)


def border_test(around: Neighbourhood) -> str:
    pairs = zip(around.edges, around.sketch.axes, strict=True)
    r = around.radius
    return " || ".join(
        f"{i} < {r} || {i} >= {n} - {r}" for edge, (i, n) in pairs if edge == "border"
    )


def taps(around: Neighbourhood) -> tuple[list[Node], Node]:
    sketch, r = around.sketch, around.radius
    own = [index for index, _ in sketch.axes]
    moving = [axis for axis, edge in enumerate(around.edges) if edge]
    steps = [{axis: side} for axis in moving for side in (-1, r)]
    steps += [{axis: sketch.between(-r, r) for axis in moving} for _ in range(sketch.between(0, 3))]
    total = sketch.variable()
    lines = [total.declare(around.read(own))]
    for step in steps:
        value = around.read([offset(index, step.get(axis, 0)) for axis, index in enumerate(own)])
        value = binary("*", value, sketch.constant()) if sketch.chance(0.3) else value
        lines.append(total.assign(value, sketch.pick(("+=", "+=", "-="))))
    return lines, total.value


def window(around: Neighbourhood) -> tuple[list[Node], Node]:
    sketch, r = around.sketch, around.radius
    moving = [axis for axis, edge in enumerate(around.edges) if edge][-3 if r == 1 else -2 :]
    counters = {axis: sketch.name("d") for axis in moving}
    start = sketch.pick((0, -r))
    indexes = [
        offset(f"{index} + {counters[axis]}", -r - start) if axis in counters else index
        for axis, (index, _) in enumerate(sketch.axes)
    ]
    value, total = around.read(indexes), sketch.variable()
    if sketch.chance(0.7):
        weights = [(offset(counter, -start), str(2 * r + 1)) for counter in counters.values()]
        value = binary("*", sketch.input(weights), value)
    lines = [total.assign(sketch.mix(value) if sketch.oddly(0.3) else value, "+=")]
    for axis, counter in reversed(counters.items()):
        if around.edges[axis] == "guard" and sketch.chance(0.5):
            index, n = indexes[axis], sketch.axes[axis][1]
            lines.insert(0, same(f"if ({index} < 0 || {index} >= {n}) continue;"))
        lines = [counting(counter, start + 2 * r + 1, lines, start)]
    return [total.declare(integer(0)), *lines], total.value


def stencil(sketch: Sketch) -> list[Node]:
    sketch.set_range(sketch.pick((1, 2, 2, 2, 2, 3, 3, 4)))
    around = make_neighbourhood(sketch)
    lines, result = sketch.pick((taps, window))(around)
    test = border_test(around)
    if not test:
        return [*sketch.perhaps_return(), *lines, *store_results(sketch, [result])]
    output = sketch.output(sketch.axes)
    copy = [output.assign(around.read([index for index, _ in sketch.axes]))] * sketch.chance(0.6)
    lines.append(output.assign(result))
    if sketch.chance(0.5):
        return [braces(f"if ({test})", [*copy, same("return;")]), *lines]
    return [braces(f"if ({test})", copy), braces("else", lines)]
