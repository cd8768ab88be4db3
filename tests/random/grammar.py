"""The table of rules, and the scope that they draw on.

To add a construct, write a function from a Scope to a Node (None where it does not apply) and mark
it with @rule. Each program weighs the rules afresh and drops some, so that rare ones get to meet.

Where a whole group runs together, the scope holds only uniform values, so that whatever branch or
loop the rules make from it may hold a barrier. The items' own values wait in `Scope.varying`, and
the rules of the kind "together" bring them in.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from random import Random
from typing import TypeVar

from places import Extent, Place, Struct
from scalars import I32, convert, integer
from tree import Node, Scalar

Item = TypeVar("Item")
Rule = Callable[["Scope"], Node | None]
RULES: dict[str, list[tuple[Rule, float]]] = defaultdict(list)


def rule(kind: str, weight: float) -> Callable[[Rule], Rule]:
    def add(function: Rule) -> Rule:
        RULES[kind].append((function, weight))
        return function

    return add


@dataclass
class Choices:
    """What holds for a whole program."""

    random: Random
    scalars: Sequence[Scalar]
    index_types: Sequence[Scalar]
    slip_rate: float  # how often an index or its guard is a little wrong
    statements_left: int
    group: tuple[int, ...] = ()  # its shape, if the kernel is grouped
    local_bytes_left: int = 16 * 1024
    weights: dict[Rule, float] = field(default_factory=dict)
    structs: list[Struct] = field(default_factory=list)
    tables: list[Place] = field(default_factory=list)
    functions: list[Node] = field(default_factory=list)
    name_count: int = 0

    @property
    def group_items(self) -> int:
        return prod(self.group)

    def weight(self, function: Rule, usual: float) -> float:
        if function not in self.weights:
            self.weights[function] = usual * self.random.choice((0.01, 0.5, 1, 1, 2))
        return self.weights[function]


@dataclass
class Scope:
    program: Choices
    digest: Place  # a u32 into which values are mixed, so that they reach the results
    leave: Callable[["Scope"], Node] | None  # makes a return statement, where one may stand
    places: list[Place] = field(default_factory=list)
    counters: list[Node] = field(default_factory=list)  # integers that do not change in this scope
    in_range: list[tuple[Extent, Node]] = field(default_factory=list)  # and what each may index
    totals: list[tuple[Place, Sequence[str]]] = field(default_factory=list)  # with their atomics
    depth: int = 3  # left for expressions
    nesting: int = 3  # left for statements
    calls: int = 2  # left for functions
    jumps: tuple[str, ...] = ()
    is_in_long_loop: bool = False
    may_repeat: bool = False
    varying: "Scope | None" = None  # None unless a whole group runs this scope together
    unpadded: "Scope | None" = None  # what an item may use besides, if it is not padding
    shared: list[Place] = field(default_factory=list)  # arrays that a phase may write

    def chance(self, probability: float) -> bool:
        return self.program.random.random() < probability

    def pick(self, items: Sequence[Item]) -> Item:
        return self.program.random.choice(items)

    def between(self, least: int, greatest: int) -> int:
        return self.program.random.randint(least, greatest)

    def slip(self) -> int:
        return int(self.chance(self.program.slip_rate))

    def name(self, prefix: str) -> str:
        self.program.name_count += 1
        return f"{prefix}{self.program.name_count}"

    def scalar(self) -> Scalar:
        return self.pick(self.program.scalars)

    def integer_type(self) -> Scalar:
        return self.pick([each for each in self.program.scalars if each.is_integer] or [I32])

    def inner(self) -> "Scope":
        return replace(
            self,
            places=[*self.places],
            counters=[*self.counters],
            in_range=[*self.in_range],
            nesting=self.nesting - 1,
            varying=self.varying and self.varying.inner(),
            shared=[*self.shared],
        )

    @property
    def own(self) -> "Scope":
        assert self.varying
        return self.varying

    def apart(self) -> "Scope":
        """For code in which items go their own ways. It cannot change what is uniform, nor jump
        past a barrier."""
        return replace(
            self,
            digest=self.own.digest,
            leave=None,
            places=[replace(each, is_writable=False) for each in self.places] + self.own.places,
            counters=self.counters + self.own.counters,
            in_range=self.in_range + self.own.in_range,
            totals=self.own.totals,
            nesting=2,
            jumps=(),
            varying=None,
        )

    def make(self, kind: str) -> Node:
        rules = [function for function, _ in RULES[kind]]
        weights = [self.program.weight(*entry) for entry in RULES[kind]]
        while True:
            [number] = self.program.random.choices(range(len(rules)), weights)
            if node := rules[number](self):
                return node
            weights[number] = 0

    def value(self) -> Node:
        if self.depth <= 0 or self.chance(0.25):
            return replace(self, depth=self.depth - 1).make("leaf")
        kind = "collective" if self.varying and self.chance(0.1) else "value"
        return replace(self, depth=self.depth - 1).make(kind)

    def condition(self) -> Node:
        kind = "vote" if self.varying and self.depth > 0 and self.chance(0.1) else "condition"
        return replace(self, depth=min(self.depth, 2) - 1).make(kind)

    def integer(self) -> Node:
        value = self.value()
        return convert(value, self.integer_type()) if value.type.kind == "float" else value

    def counter(self) -> Node:
        """Favours the latest, which belong to the innermost loop or guard."""
        if not self.counters:
            return integer(self.between(0, 3))
        return self.pick(self.counters[-2:] if self.chance(0.5) else self.counters)
