"""A grouped kernel. Only `result` has cells for padding items."""

from dataclasses import replace

from control import IF
from grammar import Scope
from groups import GROUP, IS_REAL, enter_indexes
from kernels import Kernel
from places import Extent, Shape, load, private, store
from scalars import BOOL, I64, U32, binary, builtin, plus
from sharing import bytes_of, local_memory, share, shared_shape
from statements import any_type, statements
from together import digests, unpadded_statements
from tree import Node, block, same

GROUPS = (
    *((1,), (2,), (3,), (7,), (8,), (16,), (17,), (33,), (100,), (255,), (1000,)),
    *((32,), (32,), (64,), (64,), (96,), (128,), (256,), (1024,)),
    *((1, 1), (2, 2), (3, 5), (5, 1), (1, 24), (4, 4), (7, 9), (3, 20), (2, 33)),
    *((8, 4), (8, 8), (16, 16), (2, 32), (32, 1), (32, 3), (2, 48), (32, 32)),
    *((2, 3, 5), (3, 1, 2), (2, 2, 1), (1, 2, 17), (4, 4, 4), (2, 2, 8), (4, 8, 1), (2, 3, 16)),
)
MOST_ITEMS_FOR_LONG_LOOPS = 32
MOST_EXCHANGED_BYTES = 32 * 1024  # by one group, through one buffer


class GroupedKernel(Kernel):
    def __init__(self, scope: Scope) -> None:
        program = scope.program
        self.group = program.group = scope.pick(GROUPS)
        program.statements_left += 8
        scope.varying = Scope(program, scope.digest, None)
        scope.unpadded = Scope(program, scope.digest, None)
        scope.digest = private("g", U32)
        scope.is_in_long_loop = program.group_items > MOST_ITEMS_FOR_LONG_LOOPS
        super().__init__(scope)
        for axis, (extent, cell) in enumerate(zip(self.shape, self.cells, strict=True)):
            self.own.in_range.append((extent, builtin("min", cell, plus(extent.node, -1))))
            self.own.counters.append(same(f"local_{axis}", scalar=I64))
            scope.counters += [same(f"group_{axis}", scalar=I64), self.length(axis)]
        enter_indexes(scope)
        for _ in range(scope.pick((0, 1, 1, 2))):
            self.add_exchange()

    def length(self, axis: int) -> Node:
        first, end = self.spans[axis]
        return Node(f"@ndrange({axis})", f"({end} - ({first}))", scalar=I64)

    def padded_shape(self) -> Shape:
        pairs = zip(self.shape, self.group, strict=True)
        return tuple(replace(extent, offset=size - 1) for extent, size in pairs)

    def position(self) -> Node:
        """Above rank 1, that of a padding item is only known to be past the range."""
        position = super().position()
        if self.rank == 1:
            return position
        lengths = [self.length(axis) for axis in range(self.rank)]
        weft = f"min(@index(global), {' * '.join(each.weft for each in lengths)})"
        c = f"({IS_REAL.c} ? {position.c} : {' * '.join(each.c for each in lengths)})"
        return Node(weft, c, scalar=I64)

    def add_exchange(self) -> None:
        """A buffer with a part for each group."""
        scope = self.scope
        name, of, shape = scope.name("z"), any_type(scope), shared_shape(scope)
        if bytes_of(of, shape) <= MOST_EXCHANGED_BYTES:
            buffer = self.add_buffer(name, of, (Extent("teams"), *shape), True)
            share(scope, replace(buffer.at(GROUP), shared_as=name))

    def is_padding(self) -> Node:
        if self.scope.chance(0.7):
            return same("(!$0)", IS_REAL, scalar=BOOL)
        tests = (f"i_{axis} >= {end}" for axis, (_, end) in enumerate(self.spans))
        return same(f"({' || '.join(tests)})", scalar=BOOL)

    def body(self) -> Node:
        """After the last barrier, items may return on their own."""
        scope = self.scope
        keep_digests = store(self.result, binary("^", load(scope.digest), load(self.own.digest)))
        leaving = same("$0\nreturn;", keep_digests)
        scope.leave = lambda _: leaving
        first = local_memory(scope) if scope.chance(0.8) else None
        lines = [first or block([]), *statements(scope, 8).children]
        if scope.chance(0.6):
            last = unpadded_statements(scope, replace(scope.apart(), leave=scope.leave))
            lines += [same(IF, self.is_padding(), block([leaving])), *last.children]
        return same("$0\n$1\n$2", digests(scope), block(lines), keep_digests)

    def weft_text(self) -> str:
        lines = []
        for prefix, within in (("i", "global"), ("local", "local"), ("group", "group")):
            names = [f"{prefix}_{axis}" for axis in range(self.rank)]
            if self.scope.chance(0.5):
                lines.append(f"auto [{', '.join(names)}] = @index({within});")
            else:
                lines += [f"long {name} = @index({within}, {d});" for d, name in enumerate(names)]
        head = f"{self.weft_head()} @groupsize({', '.join(map(str, self.group))})"
        return "\n".join([head + " {", *lines, "$0", "}"])

    def c_text(self) -> str:
        item = ["static void item(const struct view *arguments) {", *self.c_parameters()]
        for axis, (first, _) in enumerate(self.spans):
            item.append(f"long i_{axis} = {first} + self->offsets[{axis}];")
            item += [f"long {each}_{axis} = self->{each}[{axis}];" for each in ("local", "group")]
        sizes = ", ".join(map(str, self.group))
        lengths = ", ".join(self.length(axis).c for axis in range(self.rank))
        grid = f"(struct grid){{{self.rank}, {{{sizes}}}, {{{lengths}}}}}"
        whole = ["static void fuzz(const struct view *arguments) {", *self.c_parameters()]
        return "\n".join([*item, "$0", "}", *whole, f"run_groups({grid}, item, arguments);", "}"])
