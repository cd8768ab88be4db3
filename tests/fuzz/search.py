"""Searches for inputs that break a fuzz target, with libFuzzer and the sanitizers.

usage: search.py source|emit|npy|cache MINUTES [FOLDER]

It needs clang and libclang-rt-dev. FOLDER, by default build-fuzz, gets the build, each target's
corpus, and in found/, the inputs that failed. Once one is mended, add it to inputs/.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
LONGEST_INPUT = 4096
COMMENT = re.compile(r"//.*")
DECLARED_NAME = re.compile(r"\w+(?=\s*[(<{=\[])")
CONDITIONAL = re.compile(r"^#\s*(?:if|else|elif|endif).*$", re.MULTILINE)


def kernels_apart(text: str) -> Iterator[str]:
    """Each kernel, after the includes and declarations that it names."""
    bare = CONDITIONAL.sub("\n", COMMENT.sub("", text))
    earlier: list[str] = []
    for part in re.split(r"\n\s*\n(?=\S)", bare):
        if not re.search(r"@kernel|@einsum", part):
            earlier.append(part)
            continue
        for other in reversed(earlier):
            name = DECLARED_NAME.search(other)
            if other.lstrip().startswith("#") or (name and name[0] in part):
                part = f"{other}\n{part}"
        yield part


def sow_sources(corpus: Path) -> None:
    macros = (ROOT / "tests/kernels/check.h").read_text(encoding="utf-8")
    for folder in "tests/kernels", "examples", "bench/kernels":
        for path in (ROOT / folder).rglob("*.weft"):
            text = path.read_text(encoding="utf-8", errors="replace")
            text = text.replace('#include "../check.h"', macros)
            for index, seed in enumerate([COMMENT.sub("", text), *kernels_apart(text)]):
                if len(seed) <= LONGEST_INPUT:
                    name = f"{path.parent.name}-{path.stem}-{index}"
                    (corpus / name).write_text(seed, encoding="utf-8")


def build(target: str, folder: Path) -> Path:
    if not (folder / "build.ninja").exists():
        options = ["-Dtests=enabled", "-Doptimization=1", "-Db_lundef=false"]
        options += ["-Db_sanitize=address,undefined", "-Dc_args=-fsanitize=fuzzer-no-link"]
        compilers = {"CC": "clang", "CXX": "clang++"}
        subprocess.run(
            ["meson", "setup", folder, ROOT, *options], env=os.environ | compilers, check=True
        )
    program = f"tests/fuzz/search-{target}"
    subprocess.run(["ninja", "-C", folder, program], check=True)
    return folder / program


def search(target: str, minutes: float, folder: Path) -> int:
    program = build(target, folder)
    corpus, found = folder / "corpus" / target, folder / "found" / target
    corpus.mkdir(parents=True, exist_ok=True)
    found.mkdir(parents=True, exist_ok=True)
    if target in ("source", "emit"):
        sow_sources(corpus)
    options = [f"-max_total_time={int(60 * minutes)}", f"-max_len={LONGEST_INPUT}", "-timeout=25"]
    options += ["-fork=1", "-ignore_crashes=1", "-ignore_timeouts=1", "-ignore_ooms=1"]
    # With this many edges, the default schedule's own accounts take nine tenths of the time.
    options += ["-entropic=0"]
    variables = {
        "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
        "WEFT_TEST_EVERY_REWRITE": "1",
    }
    subprocess.run(
        [program, *options, f"-artifact_prefix={found}/", corpus, HERE / "inputs" / target],
        env=os.environ | variables,
        check=False,
    )
    failures = [path for path in found.iterdir() if not path.name.startswith("slow-")]
    print(f"{len(failures)} inputs failed; they are in {found}")
    return bool(failures)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    place = Path(sys.argv[3] if len(sys.argv) > 3 else "build-fuzz").resolve()
    sys.exit(search(sys.argv[1], float(sys.argv[2]), place))
