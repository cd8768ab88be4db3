#!/usr/bin/env python3
"""Derives the constants and polynomials of shaders/math/, and writes them into its files.

Each polynomial is a minimax fit by Remez's exchange, weighted so that its error counts as it does
in the function's result. Needs mpmath. With names as arguments, fits only those polynomials.
"""

import re
import struct
import sys
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import mpmath as mp  # type: ignore[import-not-found, import-untyped, unused-ignore]

mp.mp.prec = 256

LIBRARY = Path(__file__).resolve().parent.parent / "shaders" / "math"
GRID_POINTS = 600
PRECISION = {"f32": 24, "f64": 53}

Function = Callable[[mp.mpf], mp.mpf]


@dataclass(frozen=True)
class Fit:
    """`weight` turns an error in `target` into the relative error of the result."""

    target: Function
    weight: Function
    low: float
    high: float
    terms: int


class Sample(NamedTuple):
    x: mp.mpf
    target: mp.mpf
    weight: mp.mpf


def both(
    target: Function, weight: Function, low: float, high: float, terms: tuple[int, int]
) -> tuple[Fit, Fit]:
    return Fit(target, weight, low, high, terms[0]), Fit(target, weight, low, high, terms[1])


def relative(target: Function, low: float, high: float, terms: tuple[int, int]) -> tuple[Fit, Fit]:
    return both(target, lambda x: 1 / target(x), low, high, terms)


def in_square(function: Function) -> Function:
    return lambda square: function(mp.sqrt(square))


def odd(function: Function, limit: float, terms: tuple[int, int]) -> tuple[Fit, Fit]:
    """function(x) = x + x^3 P(x^2)."""
    target = in_square(lambda x: (function(x) - x) / x**3)
    return both(target, in_square(lambda x: x**3 / function(x)), 0, limit**2, terms)


def erf_tail(limit: float, terms: int) -> Fit:
    # The floor on the weight keeps the fit near its target where the result hardly depends on it.
    return Fit(
        lambda t: mp.log(mp.erfc(1 + t), 2),
        lambda t: mp.ln2 * mp.erfc(1 + t) + mp.mpf(10) ** (-limit * 2),
        0,
        limit - 1,
        terms,
    )


def erfc_slope(limit: float, terms: int) -> Fit:
    def argument(t: mp.mpf) -> mp.mpf:
        return 3 * (1 + t) / (1 - t)

    def scaled(x: mp.mpf) -> mp.mpf:
        return mp.erfc(x) * mp.exp(x * x)

    return Fit(
        lambda t: (1 / scaled(argument(t)) - 1) / argument(t),
        lambda t: argument(t) * scaled(argument(t)),
        -1,
        (limit - 3) / (limit + 3),
        terms,
    )


def stirling(x: mp.mpf) -> mp.mpf:
    return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)


# The ranges leave room for an n that was rounded the other way.
EXP_LIMIT = 0.3468
TRIG_LIMIT = 0.8
ATANH_LIMIT = 0.1716

FITS: dict[str, tuple[Fit, Fit]] = {
    "exp": both(
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r: r**2 / mp.expm1(r),
        -EXP_LIMIT,
        EXP_LIMIT,
        (5, 10),
    ),
    "log": (
        Fit(lambda f: (mp.log1p(f) - f) / f**2, lambda f: f**2 / mp.log1p(f), -0.293, 0.4143, 8),
        Fit(
            in_square(lambda s: (2 * mp.atanh(s) / s - 2) / s**2),
            lambda square: square / 2,
            0,
            ATANH_LIMIT**2,
            7,
        ),
    ),
    "atanh_tail": both(
        in_square(lambda s: 2 * (mp.atanh(s) - s - s**3 / 3) / s**5),
        lambda square: square**2 / 2,
        0,
        ATANH_LIMIT**2,
        (3, 8),
    ),
    "cbrt": relative(mp.cbrt, 0.5, 4, (9, 7)),
    "sin": odd(mp.sin, TRIG_LIMIT, (3, 6)),
    "cos": both(
        in_square(lambda r: (mp.cos(r) - 1) / r**2),
        in_square(lambda r: r**2 / mp.cos(r)),
        0,
        TRIG_LIMIT**2,
        (4, 7),
    ),
    "tan": odd(mp.tan, TRIG_LIMIT, (7, 15)),
    "asin": odd(mp.asin, 0.5, (5, 12)),
    "atan": odd(mp.atan, 1, (8, 20)),
    "sinh": odd(mp.sinh, 1, (3, 7)),
    "tanh": odd(mp.tanh, 0.625, (5, 11)),
    "erf": both(
        in_square(lambda x: mp.erf(x) / x - 1), in_square(lambda x: x / mp.erf(x)), 0, 1, (7, 12)
    ),
    "erf_tail": (erf_tail(4, 7), erf_tail(6, 18)),
    "erfc": (erfc_slope(10.5, 11), erfc_slope(27.5, 25)),
    "near_one": relative(lambda f: mp.loggamma(1 + f) / f, -0.25, 0.25, (10, 18)),
    "near_two": relative(lambda f: mp.loggamma(2 + f) / f, -0.75, 0.5, (11, 22)),
    "stirling": both(in_square(lambda u: stirling(1 / u)), mp.sqrt, 0, 1 / 64, (2, 6)),
    "sin_pi": odd(lambda f: mp.sinpi(f) / mp.pi, 0.5, (4, 8)),
}

# A constant, and how many bits its high piece keeps in float and in double.
SPLITS: dict[str, tuple[mp.mpf, tuple[int, int]]] = {
    "LN2": (mp.log(2), (15, 41)),
    "LOG10_2": (mp.log10(2), (15, 41)),
    "HALF_PI": (mp.pi / 2, (24, 53)),
    "TWO_THIRDS": (mp.mpf(2) / 3, (24, 53)),
    "LOG_ROOT_TWO_PI": (mp.log(2 * mp.pi) / 2, (24, 53)),
}


def rounded(value: mp.mpf, bits: int, rounding: str = "n") -> mp.mpf:
    return mp.fadd(value, 0, prec=bits, rounding=rounding)


def alternating_peaks(errors: list[mp.mpf], count: int) -> list[int]:
    """The largest error of each run of one sign, less the smaller ends if there are too many."""
    peaks = [0]
    for i, error in enumerate(errors):
        if (error < 0) != (errors[peaks[-1]] < 0):
            peaks.append(i)
        elif abs(error) > abs(errors[peaks[-1]]):
            peaks[-1] = i
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def errors_of(coefficients: list[mp.mpf], grid: list[Sample]) -> list[mp.mpf]:
    return [(mp.polyval(coefficients[::-1], x) - target) * weight for x, target, weight in grid]


def remez(grid: list[Sample], terms: int) -> list[mp.mpf]:
    peaks = [(4 * i + 1) * len(grid) // (4 * terms + 4) for i in range(terms + 1)]
    for _ in range(30):
        rows = [
            [grid[i].x ** power for power in range(terms)] + [(-1) ** row / grid[i].weight]
            for row, i in enumerate(peaks)
        ]
        *coefficients, level = mp.lu_solve(rows, [grid[i].target for i in peaks])
        errors = errors_of(coefficients, grid)
        peaks = alternating_peaks(errors, terms + 1)
        if max(map(abs, errors)) < 1.02 * abs(level) or len(peaks) <= terms:
            break
    return list(coefficients)


def solve(fit: Fit, bits: int) -> tuple[list[mp.mpf], mp.mpf]:
    """The coefficients, and their largest weighted error in units of 2^-bits."""
    low, high = mp.mpf(fit.low), mp.mpf(fit.high)
    nodes = [mp.cospi(mp.mpf(2 * i + 1) / (2 * GRID_POINTS)) for i in range(GRID_POINTS)]
    points = [(low + high - (high - low) * node) / 2 for node in nodes]
    grid = [Sample(x, fit.target(x), abs(fit.weight(x))) for x in points]
    coefficients = [rounded(value, bits) for value in remez(grid, fit.terms)]
    return coefficients, mp.ldexp(max(map(abs, errors_of(coefficients, grid))), bits)


def decimal(value: mp.mpf, kind: str) -> str:
    """The shortest literal that reads back as the value."""
    if kind == "f64":
        return repr(float(value))
    spellings = (float(f"{float(value):.{digits}e}") for digits in range(9))
    same = struct.pack("f", float(value))
    return next(f"{spelling!r}f" for spelling in spellings if struct.pack("f", spelling) == same)


def hexadecimal(value: mp.mpf) -> str:
    return re.sub(r"\.?0*p\+?", "p", float(value).hex())


def replace(pattern: str, text: str) -> int:
    """Puts `text` after the pattern's first group, in every file. Returns how many had it."""
    total = 0
    for path in LIBRARY.glob("*.weft"):
        source, count = re.subn(pattern, rf"\g<1>{text}", path.read_text("utf-8"))
        if count:
            path.write_text(source, "utf-8")
        total += count
    return total


def write_table(name: str, items: list[str]) -> None:
    lines = textwrap.fill(", ".join(items) + ",", 96)
    body = "{\n" + textwrap.indent(lines, "    ") + "\n}"
    if not replace(rf"(const \w+ {name}\[\] = )\{{[^}}]*\}}", body):
        sys.exit(f"no file in {LIBRARY} declares the table {name}")


def write_split(name: str, value: mp.mpf, high_bits: tuple[int, int]) -> None:
    pieces = []
    for bits, kept in zip(PRECISION.values(), high_bits, strict=True):
        # A short piece is rounded down: both are then positive, and an infinite multiple is no NaN.
        high = rounded(value, kept, "d" if kept < bits else "n")
        low = rounded(value - high, bits)
        pieces.append([high, low, rounded(value - high - low, bits)])
    for suffix, narrow, wide in zip(("HIGH", "LOW", "LOWEST"), *pieces, strict=True):
        spelling = f"BY_TYPE({hexadecimal(narrow)}, {hexadecimal(wide)})"
        replace(rf"(#define {name}_{suffix} ).*", spelling)


def write_two_over_pi(kind: str, width: int, count: int, suffix: str) -> None:
    with mp.workprec(width * (count + 1)):
        words = [int(mp.ldexp(2 / mp.pi, width * i)) % 2**width for i in range(count)]
    write_table(f"two_over_pi_{kind}", [f"0x{word:0{width // 4}x}{suffix}" for word in words])


def main() -> None:
    names = sys.argv[1:] or list(FITS)
    if unknown := set(names) - set(FITS):
        sys.exit(f"no polynomial is named {min(unknown)}; there are: {', '.join(FITS)}")
    for name, (value, high_bits) in SPLITS.items():
        write_split(name, value, high_bits)
    write_two_over_pi("f32", 32, 8, "u")
    write_two_over_pi("f64", 64, 20, "ul")
    for name in names:
        for (kind, bits), fit in zip(PRECISION.items(), FITS[name], strict=True):
            coefficients, error = solve(fit, bits)
            write_table(f"{name}_{kind}", [decimal(value, kind) for value in coefficients])
            print(f"{name}_{kind}: {fit.terms} terms, error {float(error):.3g} * 2^-{bits}")


if __name__ == "__main__":
    main()
