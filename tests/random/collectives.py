"""Rules for collectives. A float sum has no set order, so its terms are whole and small."""

from dataclasses import replace

from grammar import Scope, rule
from indexes import affine, index
from places import Extent, private
from scalars import BOOL, U32, binary, common, noted
from statements import declaration
from tree import Node

SUBGROUP = 32
LANE = f"self->flat_local % {SUBGROUP}"


def operand(scope: Scope) -> Node:
    scope.program.statements_left -= 1
    return replace(scope.apart(), depth=1).value()


def combined(scope: Scope, name: str, span: int) -> Node:
    """A sum, a scan, a minimum or a maximum."""
    value, operation = operand(scope), name.partition("_")[2]
    result, term = common(value.type), "$0"
    if operation in ("sum", "scan") and result.kind == "float":
        value, term = replace(scope.apart(), depth=1).integer(), f"({result.name})(i8)$0"
    upto = f"self->flat_local % {span}" if operation == "scan" else span - 1
    combine = f"{result.name}_{operation.replace('scan', 'sum')}_of"
    c = f"(({result.name})collect({combine}, {span}, {term}, {upto}))"
    return noted(Node(f"{name}({term})", c, (value,), result))


def picked(scope: Scope, name: str, span: int, item: Node) -> Node:
    value = operand(scope)
    result, upto = common(value.type), "$1" if name == "group_broadcast" else f"$1 & {span - 1}"
    c = f"(({result.name})collect(latest_of, {span}, $0, {upto}))"
    return Node(f"{name}($0, $1)", c, (value, item), result)


def voted(scope: Scope, prefix: str, span: int) -> Node:
    name, operation = scope.pick((("any", "max"), ("all", "min")))
    c = f"((bool)collect(u32_{operation}_of, {span}, (bool)$0, {span - 1}))"
    return Node(f"{prefix}_{name}($0)", c, (scope.apart().condition(),), BOOL)


def ballot(scope: Scope) -> Node:
    c = f"((u32)collect(u32_sum_of, {SUBGROUP}, (u32)(bool)$0 << {LANE}, {SUBGROUP - 1}))"
    return Node("subgroup_ballot($0)", c, (scope.apart().condition(),), U32)


def declared(scope: Scope, value: Node) -> Node:
    """For a result that is not uniform."""
    if scope.chance(0.3):
        value = binary(scope.pick("+-*"), operand(scope), value)
    name = scope.name("v")
    scope.own.places.append(private(name, value.type))
    return declaration(name, value.type, (), value)


@rule("collective", 3)
def reduction(scope: Scope) -> Node:
    return combined(scope, f"group_{scope.pick(('sum', 'min', 'max'))}", scope.program.group_items)


@rule("collective", 1)
def broadcast(scope: Scope) -> Node:
    count = scope.program.group_items
    return picked(scope, "group_broadcast", count, index(scope, Extent(offset=count)))


@rule("vote", 1)
@rule("collective", 1)
def vote(scope: Scope) -> Node:
    return voted(scope, "group", scope.program.group_items)


@rule("together", 4)
def uniform_result(scope: Scope) -> Node:
    name, value = scope.name("v"), scope.make("collective")
    scope.places.append(private(name, value.type))
    return declaration(name, value.type, (), value)


@rule("together", 1.5)
def scan(scope: Scope) -> Node:
    return declared(scope, combined(scope, "group_scan", scope.program.group_items))


@rule("together", 8)
def subgroup_result(scope: Scope) -> Node | None:
    if scope.program.group_items % SUBGROUP:
        return None
    name = scope.pick(("sum", "min", "max", "scan", "broadcast", "shuffle", "vote", "ballot"))
    if name in ("broadcast", "shuffle"):
        lane = affine(scope if name == "broadcast" else scope.apart())
        return declared(scope, picked(scope, f"subgroup_{name}", SUBGROUP, lane))
    if name == "vote":
        return declared(scope, voted(scope, "subgroup", SUBGROUP))
    if name == "ballot":
        return declared(scope, ballot(scope))
    return declared(scope, combined(scope, f"subgroup_{name}", SUBGROUP))
