"""A kernel's parameters, and the sizes, strides and sharing of its arguments in each launch, as the
tables that oracle.h describes."""

from dataclasses import dataclass
from itertools import product
from math import prod

from grammar import Scope
from places import Shape, Struct, Type


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Type
    shape: Shape | None = None  # None if passed by value
    is_writable: bool = False
    twin: int | None = None  # an earlier parameter, whose buffer this one may be given too


LENGTHS = {
    1: ((1, 3, 16, 17, 40, 64, 130, 130, 257, 1000, 5003),),
    2: ((1, 2, 3, 9, 17), (1, 3, 8, 17, 40, 40, 130)),
    3: ((1, 2, 3), (2, 3, 9), (2, 3, 17, 40)),
}


def lengths_around(scope: Scope, size: int) -> tuple[int, ...]:
    """For an axis on which groups have that size."""
    program = scope.program
    most = size * min(max(2, int((1500 / program.group_items) ** (1 / len(program.group)))), 20)
    return (max(size - 1, 1), size, size + 1, 2 * size, most - 1, most, scope.between(1, most))


def pick_sizes(scope: Scope, rank: int) -> dict[str, int]:
    """`room` holds any coordinate plus `shift`, and `teams` the index of any group."""
    group = scope.program.group
    options = [lengths_around(scope, size) for size in group] or LENGTHS[rank]
    sizes = {f"n_{axis}": scope.pick(lengths) for axis, lengths in enumerate(options)}
    shift = scope.between(0, 3)
    room = max(sizes.values()) + shift + scope.pick((0, 0, 1, 30))
    if group:
        sizes["teams"] = prod(sizes[f"n_{axis}"] // size + 1 for axis, size in enumerate(group))
    return sizes | {"room": room, "shift": shift, "few": scope.pick((1, 2, 5, 8, 19))}


def tightened(scope: Scope, sizes: dict[str, int]) -> dict[str, int]:
    """Sizes so alike that the same variant would serve, were it not for its guards."""
    longest = max(length for name, length in sizes.items() if name.startswith("n_"))
    changes = (
        {"room": longest + sizes["shift"] - 1},
        {"room": longest - 1},
        {"shift": sizes["room"] - longest + 1},
        {"shift": -1},
        {"few": 0},
    )
    return sizes | scope.pick(changes)


def fields(of: Type, shape: Shape = (), path: str = "") -> list[tuple[str, str]]:
    """The type and path of each scalar within."""
    found = []
    for indexes in product(*(range(extent.offset) for extent in shape)):
        here = path + "".join(f"[{index}]" for index in indexes)
        if isinstance(of, Struct):
            for member in of.members:
                found += fields(member.type, member.shape, f"{here}.{member.name}")
        else:
            found.append((of.name, here))
    return found


def type_text(of: Type) -> str:
    entries = [
        f"{{TYPE_{name.upper()}, {f'offsetof({of.name}, {path[1:]})' if path else 0}}}"
        for name, path in fields(of)
    ]
    return f'"{of.name}", sizeof({of.name}), {len(entries)}, {{{", ".join(entries)}}}'


def axes_text(scope: Scope, lengths: list[int], is_dense: bool) -> str:
    axes = []
    for length in lengths:
        step = 1 if is_dense else scope.pick((1, 1, 1, -1, 2, 3, -2))
        before, after = (0, 0) if is_dense else (scope.between(0, 3), scope.between(0, 3))
        span = max(length - 1, 0) * abs(step) + 1
        start = before if step > 0 else before + span - 1
        axes.append(f"{{{length}, {start}, {step}, {before + span + after}}}")
    is_transposed = not is_dense and scope.chance(0.3)
    return f".is_transposed = {int(is_transposed)}, .axes = {{{', '.join(axes) or '{0}'}}}"


def launch_text(
    scope: Scope, parameters: list[Parameter], sizes: dict[str, int], density: float
) -> str:
    rows = []
    for parameter in parameters:
        row = type_text(parameter.type)
        if parameter.name in sizes:
            row += f", .is_given = 1, .value = {sizes[parameter.name]}"
        elif parameter.shape is not None:
            lengths = [extent.value(sizes) for extent in parameter.shape]
            row += f", .is_buffer = 1, .rank = {len(lengths)}, "
            row += axes_text(scope, lengths, scope.chance(density))
        if parameter.twin is not None and scope.chance(0.7):
            row += f", .has_twin = 1, .twin = {parameter.twin}"
        rows.append(f"/* {parameter.name} */ {{{row}}},\n")
    return f"/* {sizes} */\n{{{len(rows)}, {{\n{''.join(rows)}}}}},"


def launch_texts(scope: Scope, parameters: list[Parameter], rank: int) -> list[str]:
    sizes, density = pick_sizes(scope, rank), scope.pick((1, 1, 0.7, 0.2))
    plans = [(sizes, density)]
    if scope.chance(0.25):
        plans.append((pick_sizes(scope, rank), scope.pick((density, 0.7))))
    if density == 1 and scope.chance(0.6):
        plans += [(tightened(scope, sizes), density) for _ in range(2)]
    return [launch_text(scope, parameters, *plan) for plan in plans]
