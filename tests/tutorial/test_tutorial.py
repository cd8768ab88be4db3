"""Follows docs/tutorial.md as a reader would.

A `c` block names a file in its first line. It is either an excerpt of that file in examples/, or a
file for the reader to save. A `console` block holds commands, each with all that it prints.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs/tutorial.md").read_text()
BLOCKS = re.findall(r"^```(\w*)\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)

SOURCES = [(text.split("\n")[0].removeprefix("// "), text) for kind, text in BLOCKS if kind == "c"]
EXCERPTS = [(name, text) for name, text in SOURCES if name.startswith("examples/")]
FILES = [source for source in SOURCES if source not in EXCERPTS]
SESSIONS = [text for kind, text in BLOCKS if kind == "console"]


def commands(session):
    """Gives each command with its output."""
    return [step.split("\n", 1) for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]]


@pytest.fixture(scope="module", params=["cpu", "check"])
def shell(request, tmp_path_factory):
    """Runs a command in the reader's folder, as if this build were installed."""
    folder = tmp_path_factory.mktemp("reader")
    build = Path(os.environ["WEFT_BUILD"])
    for name, text in FILES:
        (folder / name).write_text(text)
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / "weft.pc").write_text(
        "Name: weft\nDescription: The build under test\nVersion: 0\n"
        f'Cflags: "-I{ROOT}/include"\nLibs: "-L{build}" -lweft\n'
    )
    variables = {
        "WEFT_BACKEND": request.param,
        "PATH": f"{build}/tools:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": str(folder),
        "LD_LIBRARY_PATH": str(build),
    }
    return lambda command: subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def test_no_block_goes_untested():
    assert FILES and EXCERPTS and SESSIONS
    assert PAGE.count("```") == 2 * (len(SOURCES) + len(SESSIONS))
    assert all(session.startswith("$ ") for session in SESSIONS)
    assert len(dict(FILES)) == len(FILES)
    words = {word for text in SESSIONS for command, _ in commands(text) for word in command.split()}
    assert dict(FILES).keys() <= words


@pytest.mark.parametrize(("name", "text"), EXCERPTS, ids=[name for name, _ in EXCERPTS])
def test_excerpt_is_in_its_example(name, text):
    assert text.split("\n", 1)[1] in (ROOT / name).read_text()


@pytest.mark.parametrize("session", SESSIONS, ids=lambda session: commands(session)[0][0])
def test_commands_print_what_is_shown(shell, session):
    for command, shown in commands(session):
        result = shell(command)
        assert result.stdout == shown, command
        assert result.returncode == (1 if "error: " in shown else 0), command
