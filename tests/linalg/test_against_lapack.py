"""Runs the comparison with the options in WEFT_TEST_OPTIONS, for Meson."""

import os

from against_lapack import main


def test_agrees_with_lapack() -> None:
    assert main([os.environ["WEFT_COMMAND"], *os.environ["WEFT_TEST_OPTIONS"].split()]) == 0
