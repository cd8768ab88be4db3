"""The sizes of a launch, and where its arrays lie in memory, as script.h describes them."""

from dataclasses import dataclass, field, replace
from math import prod

from tree import Scalar

from scheduled.sketch import Array, Role, Sketch


@dataclass(frozen=True)
class Scale:
    lengths: dict[Role, tuple[int, ...]]
    most_trips: int  # of all items together
    most_elements: int  # in one array


SMALL = Scale(
    {
        "long": (1, 15, 64, 130, 257, 1000, 1024, 2051, 4096, 5003),
        "wide": (1, 5, 17, 31, 32, 33, 40, 47, 64, 65, 67, 70, 96, 100, 131),
        "trips": (0, 1, 3, 7, 8, 9, 12, 16, 17, 19, 24, 33, 37),
        "few": (1, 2, 3, 4, 5),
        "table": (1, 7, 40, 100),
        "margin": (0, 1, 2, 4, 5, 16),
        "shift": (0, 0, -1, 1),
    },
    most_trips=400_000,
    most_elements=150_000,
)
LARGE = Scale(
    SMALL.lengths
    | {
        "long": (70_001, 262_144, 1_000_003, 3_000_000, 9_000_001),
        "wide": (200, 256, 300, 383, 512, 515, 640, 777, 1001, 1024, 2050, 3001),
        "trips": (5, 64, 100, 255, 256, 300, 515, 1030),
    },
    most_trips=150_000_000,
    most_elements=10_000_000,
)
COSTLY: tuple[Role, ...] = ("long", "wide", "trips", "few")
SENTINELS = 64  # elements at each end of a block, which leave any type aligned


def evaluate(extent: str, sizes: dict[str, int]) -> int:
    """Extents use only the operators that Python and Weft share."""
    return int(eval(extent, {}, dict(sizes)))


def shape_of(array: Array, sizes: dict[str, int]) -> list[int]:
    return [evaluate(extent, sizes) for extent in array.extents]


def pick_sizes(sketch: Sketch, scale: Scale, shapes: list[list[str]]) -> dict[str, int]:
    sizes = {name: sketch.pick(scale.lengths[role]) for name, role in sketch.sizes.items()}
    costly = [name for name, role in sketch.sizes.items() if role in COSTLY]
    while prod(max(sizes[name], 1) for name in costly) > scale.most_trips or any(
        prod(evaluate(each, sizes) for each in shape) > scale.most_elements for shape in shapes
    ):
        longest = max(costly, key=lambda name: sizes[name])
        sizes[longest] = sizes[longest] * 2 // 3
    multiple = sketch.pick((1, 1, 1, 4, 16, 32))
    for name in costly:
        if sizes[name] > multiple:
            sizes[name] -= sizes[name] % multiple
    return sizes


@dataclass(frozen=True)
class Axis:
    place: int
    room: int
    start: int
    extent: int
    step: int

    def __str__(self) -> str:
        return f"{self.place}:{self.room}:{self.start}:{self.extent}:{self.step}"


@dataclass(frozen=True)
class View:
    block: int
    offset: int
    axes: list[Axis]

    @property
    def end(self) -> int:
        return self.offset + prod(axis.room for axis in self.axes)

    def __str__(self) -> str:
        return " ".join(map(str, ["view", self.block, self.offset, *self.axes]))


def odd_axis(sketch: Sketch, place: int, extent: int, may_step: bool) -> Axis:
    step = sketch.pick((1, -1, 2, 3, -2)) if may_step else 1
    unit = sketch.pick((1, 1, 4))
    before, after = unit * sketch.between(0, 2), unit * sketch.between(0, 2)
    span = max(extent - 1, 0) * abs(step) + 1
    return Axis(
        place, before + span + after, before if step > 0 else before + span - 1, extent, step
    )


def make_view(sketch: Sketch, block: int, shape: list[int], is_odd: bool) -> View:
    kind = sketch.pick(("offset", "padded", "transposed", "strided", "any")) if is_odd else "dense"
    places = list(range(len(shape)))
    if kind in ("transposed", "any"):
        places = sketch.pick((places[::-1], sketch.shuffled(places)))
    axes = [Axis(place, max(n, 1), 0, n, 1) for place, n in zip(places, shape, strict=True)]
    if kind in ("padded", "strided", "any"):
        for number in sketch.shuffled(range(len(shape)))[: sketch.between(1, 2)]:
            axes[number] = odd_axis(sketch, places[number], shape[number], kind != "padded")
    misalignment = sketch.pick((1, 2, 3, 4, 8)) if kind in ("offset", "any") else 0
    return View(block, SENTINELS + misalignment, axes)


def side_by_side(sketch: Sketch, block: int, shapes: list[list[int]]) -> list[View]:
    """Two views whose spans overlap, though they share no element."""
    rooms = [max(*extents, 1) for extents in zip(*shapes, strict=True)]
    shared, alternates = sketch.between(0, len(rooms) - 1), sketch.chance(0.4)
    views = []
    for side, shape in enumerate(shapes):
        axes = [Axis(place, rooms[place], 0, extent, 1) for place, extent in enumerate(shape)]
        start, step = (side, 2) if alternates else (side * rooms[shared], 1)
        axes[shared] = replace(axes[shared], room=2 * rooms[shared], start=start, step=step)
        views.append(View(block, SENTINELS, axes))
    return views


@dataclass
class Memory:
    sketch: Sketch
    sizes: dict[str, int]
    oddness: float  # the chance that a view is not dense and aligned
    overlaps: bool
    strays: Array | None  # an array of indexes, some of which are out of range
    owners: list[Array] = field(default_factory=list)  # the first array in each block
    views: dict[str, View] = field(default_factory=dict)

    def partner(self, array: Array) -> Array | None:
        """An array that has a block to itself, which this one could share."""
        blocks = [view.block for view in self.views.values()]
        found = [
            owner
            for number, owner in enumerate(self.owners)
            if blocks.count(number) == 1 and owner.type == array.type
            if not owner.indexes and not array.indexes
            if len(owner.extents) == len(array.extents) > 0
        ]
        return self.sketch.pick(found) if found and self.sketch.chance(0.6) else None

    def place(self, array: Array) -> None:
        sketch, shape = self.sketch, shape_of(array, self.sizes)
        if self.overlaps and array.twin and shape == shape_of(array.twin, self.sizes):
            self.views[array.name] = self.views[array.twin.name]
            return
        partner = self.partner(array) if self.overlaps else None
        block = self.views[partner.name].block if partner else len(self.owners)
        if partner and (partner.is_writable or array.is_writable):
            shapes = [shape_of(partner, self.sizes), shape]
            if prod(map(max, *shapes)) <= 2 * max(map(prod, shapes)):
                pair = side_by_side(sketch, block, shapes)
                self.views[partner.name], self.views[array.name] = pair
                return
            block = len(self.owners)
        self.owners += [array] * (block == len(self.owners))
        self.views[array.name] = make_view(sketch, block, shape, sketch.chance(self.oddness))

    def contents(self, array: Array) -> str:
        if array.indexes:
            return f"0 {self.sizes[array.indexes] - (array is not self.strays)} 0"
        if isinstance(array.type, Scalar) and array.type.is_integer:
            return self.sketch.pick(("0 100 0", "-9 30 0", "-30000 30000 0"))
        return f"-2 3 {self.sketch.pick((0, 0, 0, 0, 0, 2))}"

    def lines(self) -> list[str]:
        for array in self.sketch.arrays:
            self.place(array)
        lines = []
        for number, owner in enumerate(self.owners):
            end = max(view.end for view in self.views.values() if view.block == number)
            lines.append(f"block {owner.type_name} {end + SENTINELS} {self.contents(owner)}")
        return lines + [str(self.views[array.name]) for array in self.sketch.arrays]
