"""Derivatives, as the command prints them. tests/einsum checks what they compute."""

import re
import shutil
from pathlib import Path

FUNCTIONS = Path(__file__).parents[1] / "einsum/functions.weft"


def test_each_printed_derivative_is_a_module(weft):
    shutil.copy(FUNCTIONS, "all.weft")
    names = re.findall(r"@einsum void (\w+)", FUNCTIONS.read_text())
    for name in names:
        for kind in ("grad", "tangent"):
            text = weft.succeeds(f"emit all.weft {name}.{kind}")
            assert f"@einsum void {name}_{kind}(float d_" in text
            Path(f"{name}_{kind}.weft").write_text(text)
    weft.succeeds("check " + " ".join(f"{name}_grad.weft {name}_tangent.weft" for name in names))


def test_only_notation_is_printed_as_weft(weft):
    text = weft.succeeds(f"emit {FUNCTIONS} max_pool T=f64 --target weft")
    assert "const double x[2 * m, 2 * n]" in text and "@over(u = 0:2, v = 0:2" in text
    assert "name a backend" in weft.fails("emit kernels.weft axpy --target weft")


def test_a_derivative_that_is_too_large_is_refused(weft):
    factors = " * ".join(["x[i]"] * 2000)
    Path("long.weft").write_text(
        f"@einsum void f(float y[n], const float x[n]) {{ y[i] = {factors}; }}"
    )
    assert "give names to parts" in weft.fails("emit long.weft f.tangent")
