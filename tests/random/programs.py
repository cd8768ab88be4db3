"""Makes a whole program from a seed: its types, its kernel and its launches."""

from random import Random

import collectives  # noqa: F401 (these add their rules)
import control  # noqa: F401
import expressions  # noqa: F401
import functions  # noqa: F401
import strides  # noqa: F401
import together  # noqa: F401
from grammar import Choices, Scope
from grouped_kernels import GroupedKernel
from kernels import Kernel
from launches import launch_texts
from places import Member, Struct, brackets, private
from scalars import BF16, BOOL, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64
from statements import any_type, initialiser, small_shape
from tree import Node, block, same

# The scalars of a program, and the types of its indexes. The widest decides the vectors' width.
NARROW, WIDE = (I32, I32, I32, U32), (I32, U32, I64, I64, U64)
MIXES = (
    ((I32, U32, F32), NARROW),
    ((I32, U32), NARROW),
    ((I32, U32, F32, F32), WIDE),
    ((I32, F32, F32), (I64,)),
    ((I32, U32, I64, U64), WIDE),
    ((I32, I64, U64, F32, F64, F64), WIDE),
    ((BOOL, I8, U8, I16, U16, I32), NARROW),
    ((BOOL, U8, I16, F16, BF16, F32), NARROW),
    ((BOOL, I8, U8, I16, U16, I32, U32, I64, U64, F16, BF16, F32, F64), WIDE),
)
# The rate of slips, and the number of statements. Where there are many of both, one fault would
# hide that another went unreported.
STYLES = ((0, 4), (0, 8), (0, 12), (0, 12), (0, 20), (0.03, 8), (0.15, 3), (0.25, 2))


def define_struct(scope: Scope) -> Node:
    members = []
    for number in range(scope.between(1, 4)):
        of = any_type(scope)
        is_array = not isinstance(of, Struct) and scope.chance(0.25)
        members.append(Member(f"m{number}", of, small_shape(scope) if is_array else ()))
    name = scope.name("S")
    scope.program.structs.append(Struct(name, tuple(members)))
    weft, c = (
        "".join(f"{each.type.name} {each.name}{brackets(each.shape)[side]};\n" for each in members)
        for side in (0, 1)
    )
    return Node(f"struct {name} {{\n{weft}}};", f"typedef struct {{\n{c}}} {name};")


def define_table(scope: Scope) -> Node:
    """In C it is filled by a function, since the arithmetic table's conversions are calls."""
    name, of, shape = scope.name("table"), any_type(scope), small_shape(scope)
    values = initialiser(scope, of, shape, "constant")
    scope.program.tables.append(private(name, of, shape, is_writable=False))
    weft, c = brackets(shape)
    fill = f"memcpy({name}, ({of.name}{c})$0, sizeof {name});"
    c = f"static {of.name} {name}{c};\nAT_LOAD static void fill_{name}(void) {{\n{fill}\n}}"
    return Node(f"const {of.name} {name}{weft} = $0;", c, (values,))


def generate(seed: int, is_grouped: bool) -> Node:
    random = Random(seed)
    scalars, index_types = random.choice(MIXES)
    slip_rate, statement_count = random.choice(STYLES)
    program = Choices(random, scalars, index_types, slip_rate, statement_count)
    scope = Scope(program, private("h", U32), None, depth=random.choice((1, 2, 2, 3)))
    structs = [define_struct(scope) for _ in range(random.choice((0, 0, 1, 2)))]
    tables = [define_table(scope) for _ in range(random.choice((0, 0, 1)))]
    kernel = GroupedKernel(scope) if is_grouped else Kernel(scope)
    body = kernel.body()

    launches = [Node("", text) for text in launch_texts(scope, kernel.parameters, kernel.rank)]
    table = "static const struct launch launches[] = {\n$0\n};"
    entry = f"const struct program program = {{{seed}, fuzz, launches, COUNT(launches)}};"
    return same(
        "$0\n$1\n$2\n$3",
        Node("", '#include "arithmetic.h"\n#include "groups.h"'),
        block([*structs, *tables, *program.functions]),
        Node(kernel.weft_text(), kernel.c_text(), (body,)),
        Node("", f"{table}\n{entry}", (block(launches),)),
    )
