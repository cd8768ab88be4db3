"""Makes a whole program from a seed: its types, its kernel and its launches.

A work-item writes only its own cell of each output, and totals only by atomics, so nothing races.
"""

from dataclasses import replace
from random import Random

import control  # noqa: F401 (these three add their rules)
import expressions  # noqa: F401
import functions  # noqa: F401
from grammar import Choices, Scope
from launches import Parameter, launch_texts
from places import Extent, Member, Place, Shape, Struct, Type, brackets, load, private, store
from scalars import (
    BF16,
    BOOL,
    F16,
    F32,
    F64,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    WORDS,
    binary,
    convert,
    integer,
    plus,
)
from statements import any_type, declaration, initialiser, small_shape, statements
from tree import Node, block, same

# The scalars of a program, and the types of its indexes. The widest decides the vectors' width.
NARROW, WIDE = (I32, I32, I32, U32), (I32, U32, I64, I64, U64)
MIXES = (
    ((I32, U32, F32), NARROW),
    ((I32, U32), NARROW),
    ((I32, U32, F32, F32), WIDE),
    ((I32, F32, F32), (I64,)),
    ((I32, U32, I64, U64), WIDE),
    ((I32, I64, U64, F32, F64, F64), WIDE),
    ((BOOL, I8, U8, I16, U16, I32), NARROW),
    ((BOOL, U8, I16, F16, BF16, F32), NARROW),
    ((BOOL, I8, U8, I16, U16, I32, U32, I64, U64, F16, BF16, F32, F64), WIDE),
)
# The rate of slips, and the number of statements. Where there are many of both, one fault would
# hide that another went unreported.
STYLES = ((0, 4), (0, 8), (0, 12), (0, 12), (0, 20), (0.03, 8), (0.15, 3), (0.25, 2))
COMMUTING_ATOMICS = (("add", "sub"), ("add",), ("min",), ("max",), ("and",), ("or",), ("xor",))
ROOM, FEW = Extent("room"), Extent("few")


def define_struct(scope: Scope) -> Node:
    members = []
    for number in range(scope.between(1, 4)):
        of = any_type(scope)
        is_array = not isinstance(of, Struct) and scope.chance(0.25)
        members.append(Member(f"m{number}", of, small_shape(scope) if is_array else ()))
    name = scope.name("S")
    scope.program.structs.append(Struct(name, tuple(members)))
    weft, c = (
        "".join(f"{each.type.name} {each.name}{brackets(each.shape)[side]};\n" for each in members)
        for side in (0, 1)
    )
    return Node(f"struct {name} {{\n{weft}}};", f"typedef struct {{\n{c}}} {name};")


def define_table(scope: Scope) -> Node:
    """In C it is filled by a function, since the arithmetic table's conversions are calls."""
    name, of, shape = scope.name("table"), any_type(scope), small_shape(scope)
    values = initialiser(scope, of, shape, "constant")
    scope.program.tables.append(private(name, of, shape, is_writable=False))
    weft, c = brackets(shape)
    fill = f"memcpy({name}, ({of.name}{c})$0, sizeof {name});"
    c = f"static {of.name} {name}{c};\nAT_LOAD static void fill_{name}(void) {{\n{fill}\n}}"
    return Node(f"const {of.name} {name}{weft} = $0;", c, (values,))


class Kernel:
    """Builds the parameters and the range, and enters them in the scope."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.rank = scope.pick((1, 1, 1, 2, 2, 3))
        self.shape = tuple(Extent(f"n_{axis}") for axis in range(self.rank))
        self.shift = same("shift", scalar=scope.pick((I32, I64)))
        self.parameters = [Parameter("shift", self.shift.type)]
        self.spans: list[tuple[str, str]] = []
        self.cells: list[Node] = []  # the item's place in self.shape
        scope.counters += [self.shift, FEW.node, ROOM.node, *(each.node for each in self.shape)]
        for axis, extent in enumerate(self.shape):
            self.add_axis(axis, extent)
        scope.counters.insert(0, self.position())
        self.result = self.add_buffer("result", U32, self.shape, True).at(*self.cells)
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
        scope.counters += [coordinate] * 2
        scope.in_range += [(ROOM, binary("+", cell, self.shift)), (ROOM, cell), (extent, cell)]
        scope.in_range += [(replace(extent, offset=2), plus(cell, step)) for step in range(3)]
        doubled = binary("*", cell, integer(2))
        scope.in_range += [(replace(extent, scale=2), plus(doubled, step)) for step in range(2)]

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
        return Place(base, of, shape, is_writable=is_writable, is_global=True)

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
        scope.places.append(self.add_buffer(scope.name("y"), of, tuple(shape), True).at(*cells))
        if scope.chance(0.25):
            twin = len(self.parameters) - 1
            again = self.add_buffer(scope.name("y"), of, tuple(shape), scope.chance(0.5), twin)
            scope.places.append(again.at(*cells))

    def add_total(self) -> None:
        scope = self.scope
        of = scope.pick([each for each in WORDS if each in scope.program.scalars] or [I32])
        total = self.add_buffer(scope.name("total"), of, scope.pick(((), (FEW,), (ROOM,))), True)
        scope.totals.append((total, scope.pick(COMMUTING_ATOMICS)))

    def weft_text(self) -> str:
        parameters = ",\n".join(
            f"{each.type.name} {each.name}"
            if each.shape is None
            else f"{'' if each.is_writable else 'const '}{each.type.name} {each.name}"
            + (brackets(each.shape)[0] or "[]")
            for each in self.parameters
        )
        spans = ", ".join(end if first == "0" else f"{first}:{end}" for first, end in self.spans)
        lines = [f"long i_{axis} = @index(global, {axis});" for axis in range(self.rank)]
        head = f"@kernel void fuzz({parameters})\n@ndrange({spans}) @nofuse"
        return "\n".join([head + " {", *lines, "$0", "}"])

    def c_text(self) -> str:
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
        lines += extents.values()
        for axis, (first, end) in enumerate(self.spans):
            lines.append(f"for (long i_{axis} = {first}; i_{axis} < {end}; i_{axis}++)")
        head = "static void fuzz(const struct view *arguments)"
        return "\n".join([head + " {", *lines, "{", "start_item();", "$0", "}", "}"])


def generate(seed: int) -> Node:
    random = Random(seed)
    scalars, index_types = random.choice(MIXES)
    slip_rate, statement_count = random.choice(STYLES)
    program = Choices(random, scalars, index_types, slip_rate, statement_count)

    def leave(_: Scope) -> Node:
        return Node("$0\nreturn;", "$0\ngoto next_item;", (keep_digest,))

    scope = Scope(program, private("h", U32), leave, depth=random.choice((1, 2, 2, 3)))
    structs = [define_struct(scope) for _ in range(random.choice((0, 0, 1, 2)))]
    tables = [define_table(scope) for _ in range(random.choice((0, 0, 1)))]
    kernel = Kernel(scope)
    keep_digest = store(kernel.result, load(scope.digest))
    parts = (declaration("h", U32, (), None), statements(scope, 8), keep_digest)
    body = Node("$0\n$1\n$2", "$0\n$1\n$2\nnext_item:;", parts)

    launches = [Node("", text) for text in launch_texts(scope, kernel.parameters, kernel.rank)]
    table = "static const struct launch launches[] = {\n$0\n};"
    entry = f"const struct program program = {{{seed}, fuzz, launches, COUNT(launches)}};"
    return same(
        "$0\n$1\n$2\n$3",
        Node("", '#include "arithmetic.h"\n#include "oracle.h"'),
        block([*structs, *tables, *program.functions]),
        Node(kernel.weft_text(), kernel.c_text(), (body,)),
        Node("", f"{table}\n{entry}", (block(launches),)),
    )
