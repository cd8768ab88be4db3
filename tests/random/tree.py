"""The tree of a program. A node holds its text in both languages, where $N stands for child N.

Since both texts come from one tree, any tree that compiles is a fair test, however it was cut down.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Language = Literal["weft", "c"]


@dataclass(frozen=True)
class Scalar:
    name: str
    bits: int
    kind: Literal["bool", "signed", "unsigned", "float", "half"]

    @property
    def is_integer(self) -> bool:
        return self.kind in ("signed", "unsigned")


@dataclass(frozen=True)
class Node:
    weft: str
    c: str
    children: tuple["Node", ...] = ()
    scalar: Scalar | None = None  # of an expression, which any other of that type may replace
    is_block: bool = False  # its children are lines, and it has no text of its own

    @property
    def type(self) -> Scalar:
        assert self.scalar
        return self.scalar

    def text(self, language: Language) -> str:
        parts = [child.text(language) for child in self.children]
        if self.is_block:
            return "\n".join(parts)
        template = self.weft if language == "weft" else self.c
        return re.sub(r"\$(\d+)", lambda hole: parts[int(hole[1])], template) if parts else template


def same(text: str, *children: Node, scalar: Scalar | None = None) -> Node:
    """A node that both languages spell alike."""
    return Node(text, text, children, scalar)


def block(statements: Iterable[Node]) -> Node:
    return Node("", "", tuple(statements), is_block=True)


def hole(number: int, scalar: Scalar | None = None) -> Node:
    """Prints as $number, so that the text of a tree over holes is itself a template."""
    return same(f"${number}", scalar=scalar)


def holes(count: int, first: int = 0) -> str:
    return ", ".join(f"${number}" for number in range(first, first + count))


def source(root: Node, language: Language) -> str:
    lines, depth = [], 0
    for line in filter(None, root.text(language).split("\n")):
        depth -= line.startswith("}")
        lines.append("    " * depth + line + "\n")
        depth += line.endswith("{")
    return "".join(lines)
