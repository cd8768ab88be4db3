"""Times the diffusion example on 1, 2, 4... ranks of this machine, and prints docs/mpi.md's table.

Each rank is bound to a hardware thread, and has one thread. WEFT_BACKEND chooses the backend.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
from dataclasses import dataclass

HEADING = """\
| Scaling | Ranks | Cells | Blocks | Step | Range | Efficiency | Without overlap |
|---|--:|--:|--:|--:|--:|--:|--:|"""


@dataclass
class Case:
    scaling: str
    ranks: int
    size: tuple[int, ...]

    def cells(self) -> str:
        return "x".join(map(str, self.size))


def list_cases(size: int, most_ranks: int) -> list[Case]:
    strong, weak = [], []
    for doublings in range(most_ranks.bit_length()):
        grown = tuple(size << (doublings + 2 - axis) // 3 for axis in range(3))
        strong.append(Case("Strong", 2**doublings, (size, size, size)))
        weak.append(Case("Weak", 2**doublings, grown))
    return strong + weak[1:]


def run(options: argparse.Namespace, case: Case, *more: str) -> dict[str, str]:
    command = [options.mpirun, "--use-hwthread-cpus", "--bind-to", "hwthread", "--map-by", "core"]
    command += ["-n", str(case.ranks), options.program, "--size", case.cells()]
    command += ["--steps", str(options.steps), "--no-check", *more]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    report = r"rank 0: (?P<device>.*?)\n.* in (?P<blocks>\S+) blocks.*steps: (?P<ms>\S+) ms"
    found = re.search(report + r".*checksum: (?P<checksum>\w+)", result.stdout, re.DOTALL)
    if result.returncode or not found:
        sys.exit(f"This failed: {' '.join(command)}\n{result.stdout}")
    return found.groupdict()


def times_of(runs: list[dict[str, str]]) -> list[float]:
    return [float(report["ms"]) for report in runs]


def print_table(options: argparse.Namespace) -> None:
    cases = list_cases(options.size, options.ranks)
    # The cases take turns, so that a slow minute falls on them all.
    rounds = [
        [(run(options, case), run(options, case, "--no-overlap")) for case in cases]
        for _ in range(options.rounds)
    ]
    alone = statistics.median(times_of([pairs[0][0] for pairs in rounds]))
    checksums: dict[str, str] = {}
    print(f"Rank 0 has {rounds[0][0][0]['device']}.\n\n{HEADING}")
    for index, case in enumerate(cases):
        overlapped, serial = ([pairs[index][side] for pairs in rounds] for side in range(2))
        for report in overlapped + serial:
            if checksums.setdefault(case.cells(), report["checksum"]) != report["checksum"]:
                sys.exit(f"Two runs on {case.cells()} cells gave different results.")
        times = times_of(overlapped)
        step = statistics.median(times)
        ideal = alone / case.ranks if case.scaling == "Strong" else alone
        print(
            f"| {case.scaling} | {case.ranks} | {case.cells()} | {overlapped[0]['blocks']} "
            f"| {step:.3g} ms | {min(times):.3g} to {max(times):.3g} | {ideal / step:.0%} "
            f"| {statistics.median(times_of(serial)):.3g} ms |"
        )


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="such as build/examples/diffusion")
    parser.add_argument("--size", type=count, default=256, help="of one rank's cube")
    parser.add_argument("--ranks", type=count, default=len(os.sched_getaffinity(0)), help="at most")
    parser.add_argument("--steps", type=count, default=100)
    parser.add_argument("--rounds", type=count, default=5)
    parser.add_argument("--mpirun", default="mpirun")
    try:
        print_table(parser.parse_args())
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
