"""A kernel in the making: its sizes, arrays and range, and the expressions over them.

Kernels are free of races by construction: an item stores only at subscripts made of all its
coordinates, and reads a writable array, or its twin, only where it may store.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Literal, TypeVar

from scalars import F32, binary, builtin, choose, common, convert, integer, read_as, real
from tree import Node, Scalar, block, same

Item = TypeVar("Item")
# What a size is for, which decides its values. A margin is added to an index or a bound.
Role = Literal["long", "wide", "trips", "few", "table", "margin", "shift"]
Subscript = tuple[str, str]  # an index, and an extent that holds it


@dataclass
class Array:
    name: str
    type: Scalar | str  # or a struct's name
    extents: list[str]
    is_writable: bool = False
    twin: "Array | None" = None  # a writable array, whose view this one may be given too
    indexes: str | None = None  # the extent that its elements are indexes into

    @property
    def type_name(self) -> str:
        return self.type if isinstance(self.type, str) else self.type.name

    @property
    def declaration(self) -> str:
        const = "" if self.is_writable else "const "
        return f"{const}{self.type_name} {self.name}[{', '.join(self.extents)}]"


@dataclass(frozen=True)
class Place:
    """An element of an array, or a variable."""

    text: str
    type: Scalar

    @property
    def value(self) -> Node:
        return same(self.text, scalar=read_as(self.type))

    def assign(self, value: Node, operator: str = "=") -> Node:
        return same(f"{self.text} {operator} $0;", value)

    def declare(self, value: Node) -> Node:
        return same(f"{self.type.name} {self.text} = $0;", value)


def braces(header: str, lines: Sequence[Node], *holes: Node) -> Node:
    return same(f"{header} {{\n${len(holes)}\n}}", *holes, block(lines))


def counting(counter: str, end: object, lines: Sequence[Node], start: object = 0) -> Node:
    return braces(f"for (int {counter} = {start}; {counter} < {end}; {counter}++)", lines)


def offset(index: str, amount: int) -> str:
    return f"{index} {'+' if amount > 0 else '-'} {abs(amount)}" if amount else index


@dataclass
class Sketch:
    random: Random
    scalars: Sequence[Scalar]  # the first is the usual one
    oddness: float  # scales the chance of all that may keep a rewrite from applying
    may_slip: bool  # whether one access may yet be made to go out of range
    sizes: dict[str, Role] = field(default_factory=dict)
    arrays: list[Array] = field(default_factory=list)
    axes: list[Subscript] = field(default_factory=list)  # the coordinates
    bounds: list[str] = field(default_factory=list)  # of @ndrange
    numbers: list[Place] = field(default_factory=list)  # parameters that are no sizes
    globals: list[Node] = field(default_factory=list)
    name_count: int = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def oddly(self, probability: float) -> bool:
        return self.chance(probability * self.oddness)

    def pick(self, items: Sequence[Item]) -> Item:
        return self.random.choice(items)

    def mostly(self, usual: Item, *others: Item) -> Item:
        return self.pick(others) if self.oddly(0.35) else usual

    def between(self, least: int, greatest: int) -> int:
        return self.random.randint(least, greatest)

    def shuffled(self, items: Sequence[Item]) -> list[Item]:
        return self.random.sample(items, len(items))

    def name(self, prefix: str) -> str:
        self.name_count += 1
        return f"{prefix}{self.name_count}"

    def scalar(self) -> Scalar:
        return self.scalars[0] if self.chance(0.6) else self.pick(self.scalars)

    @property
    def working_type(self) -> Scalar:
        return common(read_as(self.scalars[0]))

    def size(self, role: Role) -> str:
        name = self.name("p" if role == "trips" else "n")
        self.sizes[name] = role
        return name

    def slip(self, probability: float) -> bool:
        slips = self.may_slip and self.chance(probability)
        self.may_slip &= not slips
        return slips

    def set_range(self, rank: int, first_role: Role = "long") -> list[Subscript]:
        """Coordinates stay below their extents, though they need not cover them."""
        roles: list[Role] = [first_role] if rank == 1 else ["wide", "wide"]
        while len(roles) < rank:
            roles.insert(self.mostly(0, 1, len(roles)), self.pick(("few", "few", "trips")))
        for index, role in zip(("g", "h", "i", "j")[-max(rank, 2) :], roles, strict=False):
            extent = self.size(role)
            self.axes.append((index, extent))
            start = self.pick(("1", "3", "4", "16", ""))
            if self.oddly(0.2):
                extent = f"{start or self.size('margin')}:{offset(extent, -self.between(0, 2))}"
            self.bounds.append(extent)
        return list(self.axes)

    def array(self, of: Scalar | str, extents: Sequence[str], is_writable: bool = False) -> Array:
        name = self.name("y" if is_writable else "x")
        self.arrays.append(Array(name, of, list(extents), is_writable))
        return self.arrays[-1]

    def element(self, array: Array, indexes: Sequence[str]) -> Place:
        assert isinstance(array.type, Scalar)
        indexes = list(indexes)
        if indexes and not array.is_writable and not array.twin and self.slip(0.12):
            self.sizes["shift"] = "shift"
            indexes[self.between(0, len(indexes) - 1)] += " + shift"
        return Place(f"{array.name}[{', '.join(indexes)}]", array.type)

    def flattened(self, subscripts: Sequence[Subscript]) -> list[Subscript]:
        """Now and then, joins the last two axes, as C programmers do."""
        if len(subscripts) < 2 or not self.oddly(0.1):
            return list(subscripts)
        *others, (row, rows), (column, columns) = subscripts
        return [*others, (f"({row}) * ({columns}) + ({column})", f"({rows}) * ({columns})")]

    def input(self, subscripts: Sequence[Subscript], of: Scalar | None = None) -> Node:
        subscripts = self.flattened(subscripts)
        array = self.array(of or self.scalar(), [extent for _, extent in subscripts])
        return self.element(array, [index for index, _ in subscripts]).value

    def output(self, subscripts: Sequence[Subscript], of: Scalar | None = None) -> Place:
        subscripts = self.flattened(subscripts)
        array = self.array(of or self.scalar(), [extent for _, extent in subscripts], True)
        return self.element(array, [index for index, _ in subscripts])

    def twin_of(self, array: Array) -> Array:
        twin = self.array(array.type, array.extents)
        twin.twin = array
        return twin

    def twin(self, output: Place) -> Node:
        """The same element of an input that some launches make the output itself."""
        name, bracket, rest = output.text.partition("[")
        [array] = [each for each in self.arrays if each.name == name]
        return Place(self.twin_of(array).name + bracket + rest, output.type).value

    def gathered(self, subscript: Subscript, of: Scalar) -> Subscript:
        """An index that is read from memory."""
        table = self.array(of, [subscript[1]])
        table.indexes = self.size("table")
        return f"{table.name}[{subscript[0]}]", table.indexes

    def variable(self, of: Scalar | None = None) -> Place:
        return Place(self.name("v"), of or self.working_type)

    def constant(self) -> Node:
        of = self.working_type
        if self.chance(0.3) and len(self.numbers) < 3:
            self.numbers.append(self.variable(of))
            return self.numbers[-1].value
        if of.is_integer:
            return integer(self.pick((2, 3, 5, 7, 37)))
        return real(self.pick(("0.5", "0.3", "-1.25", "0.75")), F32)

    def coordinate(self) -> Node:
        index = self.pick(self.axes)[0]
        return same(f"({self.working_type.name})({index} % 13)", scalar=self.working_type)

    def unary(self, value: Node) -> Node:
        of = common(value.type)
        forms = ["(-$0)", "($0 * $0)", "max($0, 1)", "clamp($0, 1, 50)"]
        if of.is_integer:
            forms += ["($0 >> 2)", "($0 / 3)", "($0 % 7)", "(~$0)"]
        else:
            forms += ["fabs($0)", "sqrt(fabs($0))", "(1 / (1 + fabs($0)))", "floor($0)"]
            forms += ["exp(-fabs($0))"]
        return same(self.pick(forms), value, scalar=of)

    def combine(self, left: Node, right: Node) -> Node:
        operators = ["+", "+", "-", "*", "*", "min", "max", "?"]
        if common(left.type, right.type).is_integer:
            operators += ["^", "^"]
        operator = self.pick(operators)
        if operator == "?":
            return choose(binary("<", left, right), binary("+", left, right), left)
        return (
            builtin(operator, left, right) if operator[0] == "m" else binary(operator, left, right)
        )

    def mix(self, *values: Node) -> Node:
        """A random expression that uses them all."""
        parts = [self.unary(each) if self.chance(0.15) else each for each in values]
        if self.chance(0.3):
            parts.append(self.coordinate() if self.oddly(0.3) else self.constant())
        while len(parts) > 1:
            at = self.between(0, len(parts) - 2)
            parts[at : at + 2] = [self.combine(*parts[at : at + 2])]
        return convert(parts[0], self.scalar()) if self.oddly(0.05) else parts[0]

    def condition(self, *values: Node) -> Node:
        """On the coordinates, on a size or on one of the values."""
        if values and self.chance(0.5):
            value = self.pick(values)
            return same("($0 & 3) != 0" if value.type.is_integer else "$0 > -0.5f", value)
        index, extent = self.pick(self.axes)
        forms = [f"{index} % 3 != 1", f"{index} > 2", f"{index} + 2 < {extent}", f"{extent} > 8"]
        forms += [f"{index} < {extent} / 2"]
        for other, _ in self.axes[-2:]:
            forms += [f"{index} <= {other}", f"({index} + {other}) % 4 != 1"] * (other != index)
        return same(self.pick(forms))

    def perhaps_under_if(self, lines: Sequence[Node], *values: Node) -> list[Node]:
        if self.oddly(0.15):
            return [braces("if ($0)", lines, self.condition(*values))]
        return list(lines)

    def perhaps_return(self, *values: Node) -> list[Node]:
        return [same("if (!($0)) return;", self.condition(*values))] if self.oddly(0.1) else []
