"""Runs scheduled programs, many to a process, since opening a GPU is slow."""

import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from configurations import Outcome, variables_of
from reducer import reduce
from tree import Node, source

from scheduled.programs import generate

BATCH_SIZE = 100


def write(program: Node, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(source(program, "weft"))
    return path


@dataclass(frozen=True)
class Batches:
    runner: Path
    keep: Path
    configurations: list[str]
    reduces: bool
    is_large: bool

    def command(self, paths: Sequence[Path]) -> list[str]:
        return [str(self.runner), "--against-plain", *map(str, paths)]

    def run_until_failure(self, paths: Sequence[Path], configuration: str) -> list[Outcome]:
        done = subprocess.run(
            self.command(paths),
            env={**os.environ, "WEFT_CACHE_SIZE": "0", **variables_of(configuration)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        outcomes: list[Outcome] = []
        remarks: list[str] = []
        for line in done.stdout.splitlines():
            status, _, text = line.partition(": ")
            if status in ("passed", "skipped"):
                outcomes.append(Outcome(status, text))
                remarks = []
            else:
                remarks.append(line)
        if done.returncode < 0:
            remarks.append(f"ended by a signal: {signal.strsignal(-done.returncode)}")
        if done.returncode or len(outcomes) < len(paths):
            # A failure on the way out, such as a leak, is put down to the last program.
            outcomes[len(paths) - 1 :] = []
            outcomes.append(Outcome("failed", "\n".join(remarks)))
        return outcomes

    def run(self, paths: Sequence[Path], configuration: str) -> Iterator[Outcome]:
        while paths:
            outcomes = self.run_until_failure(paths[:BATCH_SIZE], configuration)
            yield from outcomes
            paths = paths[len(outcomes) :]

    def reduced(self, program: Node, configuration: str, failure: Outcome, path: Path) -> Node:
        @cache
        def fails(trial: Node) -> bool:
            [outcome] = self.run([write(trial, path)], configuration)
            if outcome.symptom != failure.symptom:
                return False
            # A cut can bring in a race, which would explain any difference.
            return self.is_large or next(self.run([path], "check")).status == "passed"

        return reduce(program, fails)

    def keep_failure(self, seed: int, configuration: str, failure: Outcome) -> None:
        program, folder = generate(seed, self.is_large), self.keep / f"{seed}-{configuration}"
        path = write(program, folder / "program.weft")
        print(f"seed {seed}, {configuration}, in {folder}: {failure.text[:1000]}", flush=True)
        if self.reduces:
            path = folder / "reduced.weft"
            write(self.reduced(program, configuration, failure, path), path)
            [failure] = self.run([path], configuration)
            print(f"seed {seed} is reduced, in {path}", flush=True)
        settings = [f"{name}={value}" for name, value in variables_of(configuration).items()]
        command = shlex.join(settings + self.command([path]))
        (folder / "failure.txt").write_text(f"{command}\n{failure.text}\n")

    def test(self, seeds: range) -> list[Outcome]:
        outcomes = []
        with tempfile.TemporaryDirectory() as scratch:
            paths = [write(generate(n, self.is_large), Path(scratch, f"{n}.weft")) for n in seeds]
            for configuration in self.configurations:
                for seed, outcome in zip(seeds, self.run(paths, configuration), strict=True):
                    outcomes.append(outcome)
                    if outcome.status == "failed":
                        self.keep_failure(seed, configuration, outcome)
        return outcomes
