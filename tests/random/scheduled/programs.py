"""Makes a whole scheduled program from a seed. To add a family, write a function that sets a
sketch's range and gives the kernel's statements, and list it in FAMILIES."""

import re
from collections.abc import Callable
from random import Random

from scalars import BF16, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64
from tree import Node, block, same

from scheduled import contractions, maps, stencils
from scheduled.layouts import LARGE, SMALL, Memory, Scale, evaluate, pick_sizes, shape_of
from scheduled.sketch import Array, Sketch, braces

# Seeds take these in turn, so that a short run meets them all.
FAMILIES: tuple[Callable[[Sketch], list[Node]], ...] = (
    contractions.contraction,
    stencils.stencil,
    maps.elementwise,
    contractions.reduction,
    maps.small_matrices,
    contractions.contraction,
    maps.permutation,
    maps.escape_time,
    maps.channels,
    contractions.contraction,
    stencils.stencil,
    contractions.running_sum,
    maps.structs,
    contractions.contraction,
    maps.permutation,
    stencils.stencil,
    contractions.contraction,
)
MIXES = (
    *[(F32,)] * 5,
    *[(each,) for each in (F64, F64, I32, I32, U8, F16, I16, U32, I64)],
    (F32, F16, BF16),
    (F32, I32, U8),
    (F64, F32, I32),
    (I32, I8, U8, U16),
    (U8, F32),
    (U64, U32, I16),
)


def integer_parameters(sketch: Sketch) -> list[str]:
    """The sizes that no array's shape gives."""
    given = {extent for array in sketch.arrays for extent in array.extents}
    return [name for name in sketch.sizes if name not in given]


def header(sketch: Sketch) -> str:
    parameters = [array.declaration for array in sketch.arrays]
    parameters += [f"long {name}" for name in integer_parameters(sketch)]
    parameters += [f"{each.type.name} {each.text}" for each in sketch.numbers]
    words = f"@ndrange({', '.join(sketch.bounds)})" + " @nofuse" * sketch.chance(0.1)
    return "@kernel void fuzz(" + ",\n    ".join(parameters) + f")\n    {words}"


def coordinates(sketch: Sketch) -> Node:
    names = [index for index, _ in sketch.axes]
    if len(names) > 1 and sketch.chance(0.7):
        return same(f"auto [{', '.join(names)}] = @index(global);")
    of = sketch.pick(("long", "long", "int"))
    return same("\n".join(f"{of} {x} = @index(global, {axis});" for axis, x in enumerate(names)))


class Launcher:
    """A kernel has at most one way to fault, so that the line is known: a subscript with `shift`
    in it, an array of indexes that stray, or an extent that has become `room`."""

    def __init__(self, sketch: Sketch, body: Node, scale: Scale) -> None:
        self.sketch, self.scale = sketch, scale
        self.shapes = [list(array.extents) for array in sketch.arrays]
        self.strays: Array | None = None
        self.needed = ""  # the extent that `room` stands for
        culprit = self.loosen().name if sketch.slip(1) else "shift"
        lines = body.text("weft").split("\n")
        self.is_one_line = sum(bool(re.search(rf"\b{culprit}\b", line)) for line in lines) < 2

    def loosen(self) -> Array:
        sketch = self.sketch
        tables = [array for array in sketch.arrays if array.indexes]
        if tables and sketch.chance(0.7):
            self.strays = sketch.pick(tables)
            return self.strays
        places = [
            (array, axis)
            for array in sketch.arrays
            for axis, extent in enumerate(array.extents)
            if not extent.isdigit()
        ]
        array, axis = sketch.pick(places)
        self.needed, array.extents[axis] = array.extents[axis], "room"
        return array

    def sizes(self, slips: bool) -> dict[str, int]:
        while True:
            sizes = pick_sizes(self.sketch, self.scale, self.shapes)
            if self.needed:
                spare = self.sketch.pick((-1, -1, -1, -2, -9) if slips else (0, 0, 1, 4))
                sizes["room"] = evaluate(self.needed, sizes) + spare
            if all(n >= 0 for array in self.sketch.arrays for n in shape_of(array, sizes)):
                return sizes

    def launch(self, slips: bool, oddness: float = 0, overlaps: bool = False) -> Node:
        sketch, sizes = self.sketch, self.sizes(slips)
        lines = Memory(sketch, sizes, oddness, overlaps, self.strays if slips else None).lines()
        lines += [f"integer {sizes[name]}" for name in integer_parameters(sketch)]
        lines += [f"integer {sketch.between(2, 5)}" for _ in sketch.numbers]
        lines.append("launch same-line" if self.is_one_line else "launch any-line")
        return same(f"// {sizes}\n" + "\n".join(f"//! {line}" for line in lines))

    def launches(self) -> list[Node]:
        """The first two are dense, and often share a variant."""
        sketch = self.sketch
        overlaps = sketch.chance(0.5)
        oddness = sketch.pick((0, 0, 0.5) if overlaps else (0.3, 0.6, 1))
        dense = [self.launch(slips=False), self.launch(slips=True)]
        return [*dense, self.launch(sketch.chance(0.3), oddness, overlaps)]


def generate(seed: int, is_large: bool) -> Node:
    random = Random(seed)
    oddness = random.choice((0, 0.3, 0.6, 1, 1, 1.5))
    sketch = Sketch(random, random.choice(MIXES), oddness, may_slip=random.random() < 0.3)
    family = FAMILIES[seed % len(FAMILIES)]
    if family is maps.permutation and sketch.chance(0.1):
        family = maps.transpose_in_place
    body = block(family(sketch))
    launches = Launcher(sketch, body, LARGE if is_large else SMALL).launches()
    kernel = braces(header(sketch), [coordinates(sketch), *body.children])
    title = f"// Seed {seed}: {family.__name__}"
    return same(f"{title}\n$0\n$1\n$2", block(sketch.globals), kernel, block(launches))
