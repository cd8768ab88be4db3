"""What a rewrite must do exactly once for each item, or keep apart for each: atomics, prints and
private arrays."""

from scalars import I32, I64, U32
from tree import Node, same

from scheduled.sketch import Place, Sketch


def atomic(sketch: Sketch, value: Node) -> list[Node]:
    """On integers, with one operation for an array, so that order does not matter."""
    index, extent = sketch.pick(sketch.axes)
    subscripts = sketch.pick(([], [(index, extent)], [(f"{index} % 5", "5")]))
    total = sketch.output(subscripts, sketch.pick((I32, I32, U32, I64)))
    operation = sketch.pick(("add", "add", "add", "xor", "max"))
    return [same(f"atomic_{operation}({total.text}, ({total.type.name})($0 * 8) + 1);", value)]


def printing(sketch: Sketch, value: Node) -> list[Node]:
    call = '@print("%ld %d\\n", @index(global), (int)($0 * 8));'
    return [same(f"if (@index(global) % 37 == 0 && @index(global) < 3000) {call}", value)]


def private_array(sketch: Sketch, value: Node) -> list[Node]:
    name, of, length = sketch.name("own"), sketch.working_type, sketch.pick((2, 4, 16))
    first, last = sketch.axes[0][0], sketch.axes[-1][0]
    result = Place(f"{name}[({first} + {last}) / 2 % {length}]", of)
    return [
        same(f"{of.name} {name}[{length}] = {{1, 2}};"),
        same(f"{name}[{last} % {length}] += $0;", value),
        sketch.output(sketch.axes, of).assign(result.value, "+="),
    ]


def perhaps_effect(sketch: Sketch, value: Node) -> list[Node]:
    if not sketch.oddly(0.12):
        return []
    return sketch.pick((atomic, atomic, printing, private_array))(sketch, value)
