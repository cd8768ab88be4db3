"""libweft.so neither links MPI nor names one of its functions or libraries."""

import os
import re
import subprocess
from pathlib import Path

LIBRARY = Path(os.environ["WEFT_BUILD"]) / "libweft.so"


def output_of(*command):
    return subprocess.run([*command, LIBRARY], capture_output=True, text=True, check=True).stdout


def test_it_loads_no_library_of_mpi():
    loaded = [line.split()[0] for line in output_of("ldd").splitlines()]
    assert "libc.so.6" in loaded
    assert not [name for name in loaded if re.match(r"lib(mpi|pmi|open-)", name)]


def test_it_has_no_name_to_link_or_look_up():
    content = LIBRARY.read_bytes()
    assert b"weft_open\0" in content
    assert not re.findall(rb"MPI_[A-Z][a-z]\w*|libmpi\w*\.so", content)
