"""A plain kernel: its parameters, its range and its body.

A work-item writes only its own cell of each output, and totals only by atomics, so nothing races.
"""

from dataclasses import replace

from grammar import Scope
from launches import Parameter
from places import Extent, Place, Shape, Struct, Type, brackets, load, private, store
from scalars import I32, I64, U32, WORDS, binary, convert, integer, plus
from statements import COMMUTING_ATOMICS, any_type, declaration, statements
from tree import Node, same

ROOM, FEW = Extent("room"), Extent("few")


class Kernel:
    """Builds the parameters and the range, and enters them in the scope."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.own, self.unpadded = scope.varying or scope, scope.unpadded or scope
        self.rank = len(scope.program.group) or scope.pick((1, 1, 1, 2, 2, 3))
        self.shape = tuple(Extent(f"n_{axis}") for axis in range(self.rank))
        self.shift = same("shift", scalar=scope.pick((I32, I64)))
        self.parameters = [Parameter("shift", self.shift.type)]
        self.spans: list[tuple[str, str]] = []
        self.cells: list[Node] = []  # the item's place in self.shape
        scope.counters += [self.shift, FEW.node, ROOM.node, *(each.node for each in self.shape)]
        for axis, extent in enumerate(self.shape):
            self.add_axis(axis, extent)
        self.own.counters.insert(0, self.position())
        self.result = self.add_buffer("result", U32, self.padded_shape(), True).at(*self.cells)
        self.add_inputs()
        for _ in range(scope.between(1, 2)):
            self.add_output()
        if scope.chance(0.25):
            self.add_total()

    def add_axis(self, axis: int, extent: Extent) -> None:
        scope, n = self.scope, extent.name
        spans = [("0", n, 0)] * 6
        spans += [("1", f"{n} - 1", 0), ("2", n, 0), ("0", f"{n} - 1", 0), ("shift", n, 0)]
        spans += [("-5", f"{n} - 5", 5), ("100", f"{n} + 100", -100)]
        first, end, offset = scope.pick(spans)
        self.spans.append((first, end))
        coordinate = same(f"i_{axis}", scalar=I64)
        cell = plus(coordinate, offset)
        self.cells.append(cell if scope.chance(0.5) else convert(cell, I32))
        self.own.counters += [coordinate] * 2
        in_range = self.unpadded.in_range
        in_range += [(ROOM, binary("+", cell, self.shift)), (ROOM, cell), (extent, cell)]
        in_range += [(replace(extent, offset=2), plus(cell, step)) for step in range(3)]
        doubled = binary("*", cell, integer(2))
        in_range += [(replace(extent, scale=2), plus(doubled, step)) for step in range(2)]

    def padded_shape(self) -> Shape:
        return self.shape

    def position(self) -> Node:
        c = "i_0" if self.rank == 1 else "0"
        for axis, (first, end) in enumerate(self.spans if self.rank > 1 else ()):
            c = f"({c} * ({end} - ({first})) + i_{axis} - ({first}))"
        return Node("@index(global)", c, scalar=I64)

    def add_buffer(
        self, name: str, of: Type, shape: Shape, is_writable: bool, twin: int | None = None
    ) -> Place:
        self.parameters.append(Parameter(name, of, shape, is_writable, twin))
        base = same(name) if shape else Node(f"{name}[]", name)
        return Place(base, of, shape, is_writable=is_writable, takes_atomics=True)

    def add_inputs(self) -> None:
        scope, last = self.scope, self.shape[-1]
        others = (
            *(self.shape, self.shape, self.shape[::-1], (last,), (FEW, last), (last, FEW), ()),
            *((replace(last, offset=2),), (replace(last, scale=2),), (last, Extent(offset=3))),
        )
        shapes = [self.shape, (ROOM,), (FEW,), *(scope.pick(others) for _ in range(2))]
        for shape in shapes:
            scope.places.append(self.add_buffer(scope.name("x"), any_type(scope), shape, False))
        for _ in range(scope.between(0, 2)):
            name, of = scope.name("given"), any_type(scope)
            self.parameters.append(Parameter(name, of))
            scope.places.append(private(name, of, is_writable=False))
            if of in WORDS and not isinstance(of, Struct):
                scope.counters.insert(0, same(name, scalar=of))

    def add_output(self) -> None:
        scope, of = self.scope, any_type(self.scope)
        shape, cells = list(self.shape), list(self.cells)
        if scope.chance(0.15):
            cells[-1] = binary("-", plus(shape[-1].node, -1), cells[-1])
        if scope.chance(0.15):
            shape[-1] = replace(shape[-1], scale=2)
            cells[-1] = plus(binary("*", cells[-1], integer(2)), scope.between(0, 1))
        if scope.chance(0.15):
            shape, cells = shape[::-1], cells[::-1]
        shape += scope.pick(([], [], [], [FEW], [Extent(offset=3)], [Extent(offset=4)]))
        output = self.add_buffer(scope.name("y"), of, tuple(shape), True)
        self.unpadded.places.append(output.at(*cells))
        if scope.chance(0.25):
            twin = len(self.parameters) - 1
            again = self.add_buffer(scope.name("y"), of, tuple(shape), scope.chance(0.5), twin)
            self.unpadded.places.append(again.at(*cells))

    def add_total(self) -> None:
        scope = self.scope
        of = scope.pick([each for each in WORDS if each in scope.program.scalars] or [I32])
        total = self.add_buffer(scope.name("total"), of, scope.pick(((), (FEW,), (ROOM,))), True)
        self.own.totals.append((total, scope.pick(COMMUTING_ATOMICS)))

    def body(self) -> Node:
        scope, keep_digest = self.scope, store(self.result, load(self.scope.digest))
        scope.leave = lambda _: Node("$0\nreturn;", "$0\ngoto next_item;", (keep_digest,))
        parts = (declaration("h", U32, (), None), statements(scope, 8), keep_digest)
        return Node("$0\n$1\n$2", "$0\n$1\n$2\nnext_item:;", parts)

    def weft_head(self) -> str:
        parameters = ",\n".join(
            f"{each.type.name} {each.name}"
            if each.shape is None
            else f"{'' if each.is_writable else 'const '}{each.type.name} {each.name}"
            + (brackets(each.shape)[0] or "[]")
            for each in self.parameters
        )
        spans = ", ".join(end if first == "0" else f"{first}:{end}" for first, end in self.spans)
        return f"@kernel void fuzz({parameters})\n@ndrange({spans}) @nofuse"

    def weft_text(self) -> str:
        lines = [f"long i_{axis} = @index(global, {axis});" for axis in range(self.rank)]
        return "\n".join([self.weft_head() + " {", *lines, "$0", "}"])

    def c_parameters(self) -> list[str]:
        lines, extents = [], {}
        for number, each in enumerate(self.parameters):
            name, kind = each.name, each.type.name
            if each.shape is None:
                lines.append(f"{kind} {name} = LOAD({kind}, arguments[{number}]);")
                continue
            lines.append(f"struct view {name} = arguments[{number}];")
            for axis, extent in enumerate(each.shape):
                if extent.name and extent == Extent(extent.name):
                    extents[extent.name] = f"long {extent} = {name}.extents[{axis}];"
        return [*lines, *extents.values()]

    def c_text(self) -> str:
        lines = self.c_parameters()
        for axis, (first, end) in enumerate(self.spans):
            lines.append(f"for (long i_{axis} = {first}; i_{axis} < {end}; i_{axis}++)")
        head = "static void fuzz(const struct view *arguments)"
        return "\n".join([head + " {", *lines, "{", "start_group();", "$0", "}", "}"])
