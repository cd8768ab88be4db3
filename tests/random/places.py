"""Places: variables, arrays, views and their parts. In C each is a `struct view` (oracle.h)."""

from dataclasses import dataclass, replace
from math import prod

from scalars import I32, I64, implicit, noted, read_as
from tree import Node, Scalar, hole, same

SMALL = 12  # elements


@dataclass(frozen=True)
class Extent:
    """scale * name + offset; with no name, a constant."""

    name: str = ""
    offset: int = 0
    scale: int = 1

    def __str__(self) -> str:
        if not self.name:
            return str(self.offset)
        scaled = self.name if self.scale == 1 else f"{self.scale} * {self.name}"
        return f"{scaled} + {self.offset}" if self.offset else scaled

    @property
    def node(self) -> Node:
        text = str(self)
        return same(f"({text})" if " " in text else text, scalar=I64 if self.name else I32)

    def value(self, sizes: dict[str, int]) -> int:
        return self.scale * sizes.get(self.name, 0) + self.offset


Shape = tuple[Extent, ...]


def fixed_shape(*lengths: int) -> Shape:
    return tuple(Extent(offset=length) for length in lengths)


def count_of(shape: Shape) -> int:
    return prod(extent.offset for extent in shape)


def brackets(shape: Shape) -> tuple[str, str]:
    """A declarator's extents, in Weft and in C."""
    weft = f"[{', '.join(map(str, shape))}]" if shape else ""
    return weft, "".join(f"[{extent}]" for extent in shape)


@dataclass(frozen=True)
class Member:
    name: str
    type: "Scalar | Struct"
    shape: Shape


@dataclass(frozen=True)
class Struct:
    name: str
    members: tuple[Member, ...]


Type = Scalar | Struct


@dataclass(frozen=True)
class Place:
    base: Node
    type: Type
    shape: Shape = ()  # of the axes that are still open
    subscripts: tuple[Node, ...] = ()  # of the base's first axes
    is_writable: bool = False
    takes_atomics: bool = False  # it is in a buffer or in local memory
    shared_as: str = ""  # the name of the array that it is part of, if a group's items share that

    @property
    def is_small(self) -> bool:
        """Whether to use it as a value."""
        return not any(extent.name for extent in self.shape) and count_of(self.shape) <= SMALL

    @property
    def node(self) -> Node:
        if not self.subscripts:
            return self.base
        parts = [f"${number + 1}" for number in range(len(self.subscripts))]
        c = "$0"
        for part in parts:
            c = f"pick({c}, 0, {part})"
        weft = f"$0[{', '.join(parts + [':'] * len(self.shape))}]"
        return Node(weft, c, (self.base, *self.subscripts))

    def at(self, *indexes: Node) -> "Place":
        return replace(self, subscripts=self.subscripts + indexes, shape=self.shape[len(indexes) :])

    def cut(self, weft: str, c: str, shape: Shape, *bounds: Node) -> "Place":
        """A view of this one, from templates in which $0 is this one."""
        return replace(self, base=Node(weft, c, (self.node, *bounds)), shape=shape, subscripts=())

    def member(self, member: Member) -> "Place":
        offset = f"offsetof({self.type.name}, {member.name})"
        c = f"part($0, {offset}, {layout(member.type, member.shape)})"
        return replace(self.cut(f"$0.{member.name}", c, member.shape), type=member.type)


def layout(element: Type, shape: Shape) -> str:
    rows, columns = (*shape, *fixed_shape(1, 1))[:2]
    return f"sizeof({element.name}), {rows}, {columns}"


def private(name: str, element: Type, shape: Shape = (), is_writable: bool = True) -> Place:
    base = Node(name, f"whole(&{name}, {layout(element, shape)})")
    return Place(base, element, shape, is_writable=is_writable)


def load(place: Place) -> Node:
    assert isinstance(place.type, Scalar)
    c = f"LOAD({place.type.name}, $0)"
    if place.type.kind == "half":
        c = f"from_{place.type.name}({c})"
    return noted(Node("$0", c, (place.node,), read_as(place.type)))


def stored(value: Node, to: Scalar) -> Node:
    """`value` as a place of type `to` holds it."""
    if to.kind == "half":
        return Node("$0", f"to_{to.name}($0)", (value,))
    return implicit(value, to)


def store(place: Place, value: Node) -> Node:
    assert isinstance(place.type, Scalar)
    c = f"STORE({place.type.name}, $0, {stored(hole(1, value.type), place.type).text('c')});"
    return Node("$0 = $1;", c, (place.node, value))


def stand_in(place: Place, number: int) -> Place:
    """`place` as a hole in a template."""
    return replace(place, base=hole(number), subscripts=())
