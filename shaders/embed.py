"""Writes the C file that holds the standard library: embed.py OUTPUT ROOT FILE...

The result is one array of characters, laid out as core/lang/source.h says, so that loading
the library relocates nothing and runs nothing.
"""

import os
import sys
from pathlib import Path

# A question mark could start a trigraph.
PLAIN = set(range(ord(" "), ord("~") + 1)) - set(b'"\\?')


def c_string(data: bytes) -> str:
    return '"' + "".join(chr(b) if b in PLAIN else f"\\{b:03o}" for b in data) + '"'


def main(output: str, root: str, *files: str) -> None:
    pieces = []
    for file in files:
        pieces.append(os.fsencode(os.path.relpath(file, root)) + b"\0")
        pieces += (Path(file).read_bytes() + b"\0").splitlines(keepends=True)
    body = "".join(f"    {c_string(piece)}\n" for piece in pieces)
    Path(output).write_text(
        f'#include "lang/source.h"\n\nconst char source_library[] =\n{body}    "";\n',
        encoding="ascii",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
