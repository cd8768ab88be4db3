"""Prints docs/mpi.md's model of the diffusion example on many GPUs. It measures nothing."""

import argparse
import math
from dataclasses import dataclass

CELL_BYTES = 4
# The benchmark's 512 cubed, without its outer layer.
MEASURED_CELLS = 510**3
# Each cell of a face across the rows lies in a 32-byte sector of its own.
SECTOR_BYTES = 32
# A face's launch reads three layers and writes one. Filling the halo reads one and writes one.
LAYERS_FOR_FACE = 6
CASES = [
    (5100, (10, 10, 10)),
    (5100, (1000, 1, 1)),
    (10200, (10, 10, 10)),
    (2550, (10, 10, 10)),
    (1020, (10, 10, 10)),
]
HEADING = """\
| Cells | Blocks | Block's work | Faces' work | Exchange | Step | Efficiency | Without overlap |
|--:|--:|--:|--:|--:|--:|--:|--:|"""


@dataclass
class Step:
    """In microseconds, for the largest block, with neighbours along every axis that is cut."""

    block: float
    faces: float
    exchange: float


def model(machine: argparse.Namespace, size: int, blocks: tuple[int, int, int]) -> Step:
    sides = [math.ceil(size / count) for count in blocks]
    cells = math.prod(sides)
    per_cell = machine.kernel_us / MEASURED_CELLS
    per_byte = per_cell / (2 * CELL_BYTES)
    step = Step(cells * per_cell, 0, 2 * machine.copy_us + machine.latency_us)
    for axis in (axis for axis in range(3) if blocks[axis] > 1):
        face = cells / sides[axis]
        touched = face * LAYERS_FOR_FACE * (SECTOR_BYTES if axis == 2 else CELL_BYTES)
        step.faces += 2 * (2 * machine.launch_us + touched * per_byte)
        step.exchange += 2 * face * CELL_BYTES / 1e3 * (2 / machine.pcie + 1 / machine.network)
    return step


def print_table(machine: argparse.Namespace) -> None:
    print(HEADING)
    for size, blocks in CASES:
        step = model(machine, size, blocks)
        ideal = size**3 / math.prod(blocks) * machine.kernel_us / MEASURED_CELLS
        total = step.faces + max(step.block, step.exchange)
        times = " | ".join(f"{us:,.0f} µs" for us in (step.block, step.faces, step.exchange, total))
        print(
            f"| {size:,}³ | {'x'.join(map(str, blocks))} | {times} | {ideal / total:.0%} "
            f"| {ideal / (step.faces + step.block + step.exchange):.0%} |"
        )


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default, meaning in [
        ("kernel-us", 335, "a step of 510 cubed cells"),
        ("launch-us", 3.15, "an empty launch"),
        ("pcie", 50, "GB/s between a GPU and pinned memory"),
        ("copy-us", 10, "to start such a copy, and learn of its end"),
        ("network", 40, "GB/s for each GPU, in each direction"),
        ("latency-us", 10, "of an exchange's messages together"),
    ]:
        parser.add_argument(
            f"--{name}", type=positive, default=default, help=f"{meaning} ({default})"
        )
    print_table(parser.parse_args())


if __name__ == "__main__":
    main()
