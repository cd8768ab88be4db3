"""Compares libweft's public ABI with the baseline in this folder, or renews that baseline.

Exits with 0 if they are the same, 1 if programs built for the baseline could break, 2 if they
cannot be compared, and 3 if there are only additions, which the baseline should take in.
"""

import argparse
import copy
import re
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from pathlib import Path

from corpus import public_part

HERE = Path(__file__).resolve().parent
SAME, BROKEN, FAILED, EXTENDED = range(4)
CORPUS_FILE, CONSTANTS_FILE = "libweft.xml", "constants.txt"
ABIDW_OPTIONS = [
    "--drop-private-types",
    "--drop-undefined-syms",  # else a caller's declaration can hide a function's definition
    "--no-architecture",
    "--no-corpus-path",
    "--no-parameter-names",
    "--no-show-locs",
]
# Such as WEFT_MAX_ARGS and WEFT_F32. Programs hold their values, but the library shows no macros.
CONSTANT = re.compile(r"^#define (WEFT_\w+) (\S.*)$", re.MULTILINE)
ABIDIFF_ERROR_BITS = 3


@dataclass
class Abi:
    corpus: ET.Element
    constants: dict[str, str]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def read_constants(headers: Path) -> dict[str, str]:
    text = output_of("cc", "-E", "-dM", "-I", headers.parent, *sorted(headers.glob("*.h")))
    found = CONSTANT.findall(text)
    return {name: value for name, value in sorted(found) if re.search(r"\b\d", value)}


def read_library(library: Path, headers: Path) -> Abi:
    dump = output_of("abidw", *ABIDW_OPTIONS, "--headers-dir", headers, library)
    return Abi(public_part(ET.fromstring(dump)), read_constants(headers))


def read_baseline(folder: Path) -> Abi:
    constants = CONSTANT.findall((folder / CONSTANTS_FILE).read_text())
    return Abi(ET.parse(folder / CORPUS_FILE).getroot(), dict(constants))


def write_corpus(corpus: ET.Element, path: Path) -> None:
    ET.indent(corpus)
    path.write_text(ET.tostring(corpus, encoding="unicode") + "\n")


def write_baseline(abi: Abi, folder: Path) -> None:
    write_corpus(abi.corpus, folder / CORPUS_FILE)
    lines = [f"#define {name} {value}\n" for name, value in abi.constants.items()]
    (folder / CONSTANTS_FILE).write_text("".join(lines))


def drop_new_names(parent: ET.Element, tag: str, old: ET.Element) -> list[str]:
    known = {node.get("name") for node in old.iter(tag)}
    added = [node for node in parent.findall(tag) if node.get("name") not in known]
    for node in added:
        parent.remove(node)
    return [node.attrib["name"] for node in added]


def drop_new_members(struct: ET.Element, old: ET.Element) -> list[str]:
    """A member in the old padding stays, as a break: `size` could not tell whether it is there."""
    before = old.find(f".//class-decl[@id='{struct.get('id')}']")
    if before is None or before.find("data-member[1]/var-decl[@name='size']") is None:
        return []
    end = before.attrib["size-in-bits"]
    added = [node for node in struct if int(node.attrib["layout-offset-in-bits"]) >= int(end)]
    for node in added:
        struct.remove(node)
        struct.set("size-in-bits", end)
    return [f"{struct.get('name')}.{node[0].get('name')}" for node in added]


def drop_additions(corpus: ET.Element, old: ET.Element) -> list[str]:
    """abidiff's own rule for structs that grow would hide every other change in them too."""
    added: list[str] = []
    for parent in list(corpus.iter()):
        drop_new_names(parent, "function-decl", old)
        added += drop_new_names(parent, "elf-symbol", old)
        added += drop_new_names(parent, "enumerator", old)
        added += drop_new_members(parent, old) if parent.tag == "class-decl" else []
    return added


def abidiff(old: ET.Element, new: ET.Element) -> list[str]:
    """What it calls harmless, such as a renamed member, would still break a program's source."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "old.xml"), Path(folder, "new.xml")]
        write_corpus(old, paths[0])
        write_corpus(new, paths[1])
        options = ["--harmless", "--no-default-suppression"]
        result = subprocess.run(["abidiff", *options, *paths], stdout=subprocess.PIPE, text=True)
    if result.returncode < 0 or result.returncode & ABIDIFF_ERROR_BITS:
        result.check_returncode()
    return [result.stdout] if result.returncode else []


def differences(old: Abi, new: Abi) -> tuple[list[str], list[str]]:
    """Gives the breaks, and the names of the additions."""
    rest = copy.deepcopy(new.corpus)
    added = drop_additions(rest, old.corpus) + sorted(new.constants.keys() - old.constants.keys())
    changed = [
        f"{name} was {value}, and is now {new.constants.get(name, 'gone')}"
        for name, value in old.constants.items()
        if new.constants.get(name) != value
    ]
    return abidiff(old.corpus, rest) + changed, added


def compare(new: Abi, baseline: Path, renews: bool) -> int:
    old = read_baseline(baseline)
    breaks, added = differences(old, new)
    has_new_soname = old.corpus.get("soname") != new.corpus.get("soname")
    if breaks and not (renews and has_new_soname):
        print(*breaks, sep="\n")
        print("This breaks the ABI. Only a library with a new soname may renew the baseline so.")
        return BROKEN
    if renews:
        write_baseline(new, baseline)
        print("The baseline is renewed.")
    elif added:
        print(f"The ABI has gained {', '.join(added)}. Run this again with --renew, and commit.")
        return EXTENDED
    else:
        print("The ABI is the baseline's.")
    return SAME


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="libweft.so, with debug information")
    parser.add_argument("--renew", action="store_true", help="take in the additions")
    parser.add_argument("--headers", type=Path, default=HERE.parents[1] / "include/weft")
    parser.add_argument("--baseline", type=Path, default=HERE)
    options = parser.parse_args()
    try:
        new = read_library(options.library, options.headers)
        return compare(new, options.baseline, options.renew)
    except (OSError, ValueError, ET.ParseError, subprocess.CalledProcessError) as error:
        print(f"Cannot compare {options.library} with the baseline: {error}", file=sys.stderr)
        return FAILED


if __name__ == "__main__":
    sys.exit(main())
