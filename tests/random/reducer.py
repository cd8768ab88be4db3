"""Cuts a failing program down: drops statements, unwraps blocks and simplifies expressions, keeping
each change after which it still fails. The oracle refuses one that breaks the program."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from scalars import integer, real
from tree import Node, block

Test = Callable[[Node], bool]


def with_child(node: Node, number: int, *children: Node) -> Node:
    return replace(
        node, children=(*node.children[:number], *children, *node.children[number + 1 :])
    )


def descendants(node: Node) -> Iterator[Node]:
    for child in node.children:
        yield child
        yield from descendants(child)


def shorten_block(node: Node, fails: Test) -> Node:
    """From the end, so that uses go before their declarations."""
    if node.children and fails(block([])):
        return block([])
    for number in reversed(range(len(node.children))):
        inner = [child.children for child in node.children[number].children if child.is_block]
        trials = (with_child(node, number, *lines) for lines in [(), *filter(None, inner)])
        node = next(filter(fails, trials), node)
    return node


def simplify_expression(node: Node, fails: Test) -> Node:
    one = real("1.0", node.type) if node.type.kind == "float" else integer(1, node.type)
    parts = [each for each in descendants(node) if each.scalar == node.scalar]
    trials = [one, *sorted(parts, key=lambda each: -len(each.text("weft")))[:3]]
    shorter = (each for each in trials if len(each.text("weft")) < len(node.text("weft")))
    found = next(filter(fails, shorter), None)
    return simplify_expression(found, fails) if found and found.children else found or node


def sweep(node: Node, fails: Test, in_expressions: bool) -> Node:
    if node.is_block:
        node = shorten_block(node, fails)
    elif in_expressions and node.scalar and node.children:
        node = simplify_expression(node, fails)
    for number in reversed(range(len(node.children))):

        def fails_within(child: Node, parent: Node = node, number: int = number) -> bool:
            return fails(with_child(parent, number, child))

        node = with_child(node, number, sweep(node.children[number], fails_within, in_expressions))
    return node


def reduce(program: Node, fails: Test) -> Node:
    for in_expressions in (False, True):
        while (smaller := sweep(program, fails, in_expressions)) != program:
            program = smaller
    return program
