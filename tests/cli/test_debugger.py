"""gdb on the CPU's code, under WEFT_DEBUG."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = """\
@kernel void walk(int y[n], const int x[n]) @ndrange(n)
{
    long i = @index(global);
    int doubled = 2 * x[i];
    int shifted = doubled + 7;
    y[i] = shifted * shifted;
}
"""


def test_gdb_stops_and_steps_at_the_sources_lines(weft):
    if not shutil.which("gdb"):
        pytest.skip("gdb is not installed")
    Path("walk.weft").write_text(SOURCE)
    commands = ["set breakpoint pending on", "skip -gfi kernel.c", "break walk.weft:5", "run"]
    commands += ["info locals", "step"]
    printed = subprocess.run(
        [
            *["gdb", "-batch", "-nx", *(f"-ex={command}" for command in commands)],
            *["--args", weft.command, "run", "walk.weft", "walk", "x=[21]"],
        ],
        env=os.environ | {"WEFT_DEBUG": "1"},
        capture_output=True,
        text=True,
    )
    if "ptrace" in printed.stderr:
        pytest.skip("this system lets no debugger attach")
    assert re.search(r"walk_kernel .* at .*walk.weft:5\n5\s+int shifted", printed.stdout), printed
    assert re.search(r"^doubled_\d+ = 42$", printed.stdout, re.MULTILINE)
    assert printed.stdout.rstrip().endswith("y[i] = shifted * shifted;")
