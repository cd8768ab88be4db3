"""Tests the compiler with random programs.

    python3 tests/random/fuzz.py build/tests/random/runner --seeds 0:500 --reduce

Each seed gives one tree (programs.py; grammar.py says how to add a construct), printed as Weft and
as plain C. The runner launches the first, calls the second, and compares every bit of every buffer;
Weft must report a fault exactly when the C met an index out of range. Even seeds give plain kernels
and odd ones grouped kernels, unless --kind is given. A configuration is a name from CONFIGURATIONS,
or several joined by '+', as in clang+avx2. Each failure leaves a folder with both sources and the
command that repeats it.

    python3 tests/random/fuzz.py build/tests/random/runner --kind scheduled --on forced+opencl

Scheduled programs (scheduled/programs.py) have the shapes that tiling, jamming, staging and packing
apply to. Each is compared, bit for bit, with itself under WEFT_OPTIMIZE=0 on the same device, and
many share a process. They are small, so use `forced`, or --large. On `check`, they are only
searched for races. A failure leaves one file, which `runner --against-plain` takes.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from configurations import CONFIGURATIONS, Outcome, variables_of
from programs import generate
from reducer import reduce
from scheduled.batches import Batches
from tree import Node, source

ORACLE_FLAGS = ["-O0", "-fwrapv", "-ffp-contract=off", "-fno-strict-aliasing", "-shared", "-fPIC"]
ORACLE_FLAGS += ["-Werror=implicit-function-declaration"]
HERE = Path(__file__).resolve().parent
SKIPPED = 77
PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class Bench:
    runner: Path
    keep: Path
    configurations: list[str]
    options: list[str]
    reduces: bool
    kind: str | None

    def command(self, folder: Path) -> list[str]:
        files = (self.runner, folder / "program.weft", folder / "oracle.so")
        return [*map(str, files), *self.options]

    def run(self, folder: Path, configuration: str) -> Outcome:
        variables = {**os.environ, "WEFT_CACHE_SIZE": "0", **variables_of(configuration)}
        try:
            done = subprocess.run(
                self.command(folder),
                env=variables,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=PATIENCE_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return Outcome("failed", "it did not end")
        status = {0: "passed", SKIPPED: "skipped"}.get(done.returncode, "failed")
        return Outcome(status, done.stdout.strip() or f"exit status {done.returncode}")

    def reduced(self, program: Node, configuration: str, failure: Outcome, folder: Path) -> Node:
        @cache
        def fails(trial: Node) -> bool:
            if build(trial, folder):
                return False
            return self.run(folder, configuration).symptom == failure.symptom

        return reduce(program, fails)

    def keep_failure(self, seed: int, program: Node, configuration: str, failure: Outcome) -> None:
        folder = self.keep / str(seed)
        build(program, folder)
        print(f"seed {seed}, {configuration}, in {folder}: {failure.text[:1000]}", flush=True)
        if self.reduces:
            folder /= "reduced"
            build(self.reduced(program, configuration, failure, folder), folder)
            failure = self.run(folder, configuration)
            print(f"seed {seed} is reduced, in {folder}", flush=True)
        settings = [f"{name}={value}" for name, value in variables_of(configuration).items()]
        command = shlex.join(settings + self.command(folder))
        (folder / "failure.txt").write_text(f"{command}\n{failure.text}\n")

    def test(self, seed: int) -> list[Outcome]:
        """Stops at the first configuration that fails."""
        is_grouped = self.kind == "grouped" if self.kind else seed % 2 == 1
        program, outcomes = generate(seed, is_grouped), []
        with tempfile.TemporaryDirectory() as scratch:
            if complaint := build(program, Path(scratch)):
                shutil.copytree(scratch, self.keep / str(seed), dirs_exist_ok=True)
                print(f"seed {seed}: the oracle does not compile: {complaint[:1000]}", flush=True)
                return [Outcome("failed")]
            for configuration in self.configurations:
                outcomes.append(self.run(Path(scratch), configuration))
                if outcomes[-1].status == "failed":
                    self.keep_failure(seed, program, configuration, outcomes[-1])
                    break
        return outcomes


def is_available(runner: Path, configuration: str) -> bool:
    variables = {**os.environ, **variables_of(configuration)}
    done = subprocess.run([runner, "--probe"], env=variables, capture_output=True, text=True)
    if done.returncode == SKIPPED:
        print(f"Skipped {configuration}: {done.stdout.strip()}")
    return done.returncode != SKIPPED


def build(program: Node, folder: Path) -> str:
    """Writes both sources and compiles the oracle. Gives the C compiler's complaint, if any."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "program.weft").write_text(source(program, "weft"))
    (folder / "oracle.c").write_text(source(program, "c"))
    command = ["cc", *ORACLE_FLAGS, f"-I{HERE}", "oracle.c", "-o", "oracle.so", "-lm"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return done.stderr if done.returncode else ""


def seed_range(text: str) -> range:
    first, _, end = text.partition(":")
    return range(int(first), int(end or int(first) + 1))


def configuration_list(text: str) -> list[str]:
    if unknown := set(re.split("[,+]", text)) - set(CONFIGURATIONS):
        known = ", ".join(CONFIGURATIONS)
        raise argparse.ArgumentTypeError(f"'{unknown.pop()}' is not one of {known}")
    return text.split(",")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("runner", type=Path, help="the program that Meson builds from runner.c")
    add("--seeds", type=seed_range, default="0:100", help="one seed, or FIRST:END")
    add("--kind", choices=("plain", "grouped", "scheduled"), help="of kernel, for every seed")
    add("--large", action="store_true", help="scheduled programs that need no forcing")
    add("--on", type=configuration_list, default="default", help="configurations, with commas")
    add("--jobs", type=int, default=os.cpu_count())
    add("--keep", type=Path, default=Path(tempfile.gettempdir(), "weft-fuzz"), help="for failures")
    add("--reduce", action="store_true", help="cut each failing program down")
    add("--no-subnormals", action="store_true", help="skip programs that meet a subnormal float")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    options = ["--no-subnormals"] if arguments.no_subnormals else []
    runner, keep = arguments.runner.resolve(), arguments.keep.resolve()
    configurations = [each for each in arguments.on if is_available(runner, each)]
    if not configurations:
        return SKIPPED
    with ThreadPoolExecutor(arguments.jobs) as pool:
        if arguments.kind == "scheduled":
            batches = Batches(runner, keep, configurations, arguments.reduce, arguments.large)
            shares = [arguments.seeds[job :: arguments.jobs] for job in range(arguments.jobs)]
            results = pool.map(batches.test, shares)
        else:
            bench = Bench(runner, keep, configurations, options, arguments.reduce, arguments.kind)
            results = pool.map(bench.test, arguments.seeds)
        outcomes = [each for some in results for each in some]
    notes = Counter(each for each in outcomes if each.status != "failed")
    for outcome, count in notes.most_common():
        print(f"{count} {outcome.status}: {outcome.text}")
    counts = Counter(each.status for each in outcomes)
    print(f"{counts['passed']} passed, {counts['failed']} failed")
    return 1 if counts["failed"] else 0 if counts["passed"] else SKIPPED


if __name__ == "__main__":
    sys.exit(main())
