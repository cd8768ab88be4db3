"""Source files as people really save them."""

from pathlib import Path

import pytest

SOURCE = """\
//@ run twice x=[1,
//@              2]
//@ expect x=[2, 4]
#define TWICE(value) \\
    (2 * (value))
@kernel void twice(int x[n]) @ndrange(n)
{
    long i = @index(global);
    x[i] = TWICE(x[i]);
}
//@ check -D WRONG
#ifdef WRONG
int wrong(void) { return missing; } //@ error missing
#endif
"""

SAVED = {
    "plain": SOURCE,
    "crlf": SOURCE.replace("\n", "\r\n"),
    "cr": SOURCE.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + SOURCE,
    "tabs": SOURCE.replace("    ", "\t").replace("@ run ", "@\trun\t"),
    "utf-8 comments": SOURCE.replace("{\n", "{ /* größe */ // Σ 行列 🙂\n"),
    "no last newline": SOURCE.rstrip(),
    "trailing spaces": SOURCE.replace("]\n", "]  \n").replace("missing\n", "missing \t\n"),
}


@pytest.mark.parametrize("form", SAVED)
def test_forms(weft, form):
    Path("k.weft").write_bytes(SAVED[form].encode())
    assert weft.succeeds("run k.weft twice x=[3]") == "x = [6]\n"
    assert weft.succeeds("test k.weft").endswith("\n2 passed, 0 failed\n")
    message = weft.fails("check k.weft -D WRONG")
    assert message.startswith("k.weft:13:26: error: ")


@pytest.mark.parametrize(
    "name", ["my kernels/a b.weft", 'größe/"q" \\ $x %s */k.weft', "-x/k.weft"]
)
def test_paths(weft, name):
    Path(name).parent.mkdir(parents=True)
    Path(name).write_text(SOURCE)
    assert weft.succeeds(f"run -- '{name}' twice x=[3]") == "x = [6]\n"
    assert weft.succeeds(f"test -- '{name}'").endswith("\n2 passed, 0 failed\n")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_needs_its_byte_order_mark(weft, encoding):
    Path("k.weft").write_text("\ufeff" + SAVED["utf-8 comments"], encoding=encoding)
    assert weft.succeeds("test k.weft").endswith("\n2 passed, 0 failed\n")
    Path("k.weft").write_text(SOURCE, encoding=encoding)
    assert "UTF-8" in weft.fails("test k.weft")
