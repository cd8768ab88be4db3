#!/usr/bin/env python3
"""Draws the speeds in the benchmark's saved tables as one SVG chart, with a panel for each backend.

usage: bench/chart.py TABLE... > CHART.svg
"""

import fileinput
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape

TITLES = {"cpu": "CPU", "cuda": "CUDA", "vulkan": "Vulkan", "opencl": "OpenCL"}
TIMES = "\N{MULTIPLICATION SIGN}"

# Longer bars end in a point, so that the rows near 1 stay readable.
LONGEST_RATIO = 2.0
PANELS_ACROSS = 2
LABEL_WIDTH, BAR_WIDTH, PANEL_WIDTH = 220, 160, 510
LINE_HEIGHT, HEADING_HEIGHT, MARGIN = 18, 44, 14

STYLE = """
text { font: 11px sans-serif; fill: #24292f }
.title { font-size: 13px; font-weight: bold }
.faint { fill: #6e7781 }
.end { text-anchor: end }
.middle { text-anchor: middle }
.met { fill: #3b76af }
.missed { fill: #e08a2e }
.grid { stroke: #c5ccd3 }
.goal { stroke: #24292f; stroke-width: 1.5 }
"""


@dataclass(frozen=True)
class Bar:
    name: str
    size: str
    peer: str
    ratio: float
    goal: float | None
    is_met: bool


def table_rows(lines: Iterable[str]) -> Iterator[dict[str, str]]:
    titles: list[str] = []
    for line in lines:
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        if cells[:1] == ["Row"]:
            titles = cells
        elif cells and len(cells) == len(titles):
            yield dict(zip(titles, cells, strict=True))


def read_panels(lines: Iterable[str]) -> dict[str, list[Bar]]:
    """Of a row that was measured more than once, the last figure counts."""
    panels: dict[str, dict[tuple[str, str], Bar]] = {}
    for row in table_rows(lines):
        ratio = re.fullmatch(r"([\d.]+)x speed", row["Ratio"])
        if not ratio:
            continue
        goal = re.fullmatch(r"at least ([\d.]+)x", row["Goal"])
        backend, name = row["Row"].split("/")
        panels.setdefault(backend, {})[name, row["Size"]] = Bar(
            name,
            row["Size"].replace("x", TIMES),
            row["Peer"],
            float(ratio[1]),
            float(goal[1]) if goal else None,
            row["Result"].startswith("met"),
        )
    return {backend: list(bars.values()) for backend, bars in panels.items()}


def place(ratio: float) -> float:
    return round(LABEL_WIDTH + BAR_WIDTH * min(ratio / LONGEST_RATIO, 1), 1)


def text(x: float, y: float, style: str, words: str, faint_words: str = "") -> str:
    rest = f' <tspan class="faint">{escape(faint_words)}</tspan>' if faint_words else ""
    return f'<text x="{x}" y="{y}" class="{style}">{escape(words)}{rest}</text>'


def draw_bar(bar: Bar, top: int) -> Iterator[str]:
    yield text(LABEL_WIDTH - 8, top + 10, "end", bar.name, bar.size)
    end = "l6 6l-6 6" if bar.ratio > LONGEST_RATIO else "v12"
    style = "met" if bar.is_met else "missed"
    yield f'<path class="{style}" d="M{place(0)} {top}H{place(bar.ratio)}{end}H{place(0)}z"/>'
    if bar.goal is not None and bar.goal <= LONGEST_RATIO:
        yield f'<path class="goal" d="M{place(bar.goal)} {top - 1}v14"/>'
    figure = f"{bar.ratio:.{2 if bar.ratio < 10 else 1}f}{TIMES}"
    yield text(place(LONGEST_RATIO) + 12, top + 10, "start", figure, bar.peer)


def draw_panel(backend: str, bars: list[Bar]) -> Iterator[str]:
    yield text(LABEL_WIDTH - 8, HEADING_HEIGHT - 10, "title end", TITLES.get(backend, backend))
    for ratio in (0, 1, LONGEST_RATIO):
        x = place(ratio)
        yield text(x + (4 if ratio == 0 else 0), HEADING_HEIGHT - 10, "faint middle", f"{ratio:g}")
        yield f'<path class="grid" d="M{x} {HEADING_HEIGHT - 5}v{len(bars) * LINE_HEIGHT + 4}"/>'
    for index, bar in enumerate(bars):
        yield from draw_bar(bar, HEADING_HEIGHT + index * LINE_HEIGHT)


def draw_chart(panels: dict[str, list[Bar]]) -> str:
    key = "A tick marks the goal; an orange bar misses it."
    parts = [text(MARGIN, MARGIN + 8, "start", "Weft's speed over its peer's.", key)]
    top = bottom = MARGIN + 8
    for index, (backend, bars) in enumerate(panels.items()):
        column = index % PANELS_ACROSS
        if column == 0:
            top = bottom
        parts.append(f'<g transform="translate({column * PANEL_WIDTH} {top})">')
        parts += [*draw_panel(backend, bars), "</g>"]
        bottom = max(bottom, top + HEADING_HEIGHT + len(bars) * LINE_HEIGHT)
    width, height = min(len(panels), PANELS_ACROSS) * PANEL_WIDTH + MARGIN, bottom + MARGIN
    opening = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}">',
        f"<style>{STYLE}</style>",
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    return "\n".join([*opening, *parts, "</svg>\n"])


def main() -> None:
    if {"-h", "--help"} & set(sys.argv[1:]):
        print(__doc__, end="")
        return
    try:
        panels = read_panels(fileinput.input(encoding="utf-8"))
    except OSError as error:
        sys.exit(f"chart.py: {error}")
    if not panels:
        sys.exit("chart.py: the input has no table of speeds from the benchmark")
    sys.stdout.buffer.write(draw_chart(panels).encode())


if __name__ == "__main__":
    main()
