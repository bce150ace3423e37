"""Bar charts as SVG, for the card and the report."""

from collections.abc import Sequence
from html import escape
from typing import Any

_FAKE_AND_REAL = ("#c2410c", "#0369a1")
_LABELS, _BARS, _TOTALS, _LINE = 190, 380, 70, 24
_MOST_BARS = 15
_LONGEST_NAME = 26


def stacked_bars(
    title: str, series: Sequence[str], rows: Sequence[Sequence[Any]], colours: Sequence[str] = _FAKE_AND_REAL
) -> str:
    """Each row is a name, and then a count for each of the series."""
    bars = [(name, counts) for name, *counts in rows]
    if len(bars) > _MOST_BARS:
        rest = [counts for _, counts in bars[_MOST_BARS - 1 :]]
        bars[_MOST_BARS - 1 :] = [(f"{len(rest)} others", list(map(sum, zip(*rest, strict=True))))]
    scale = _BARS / max([1, *(sum(counts) for _, counts in bars)])
    shapes = []
    for index, name in enumerate(series):
        x: float = _LABELS + 90 * index
        shapes += [_box(x, 8, 12, 12, colours[index]), _text(x + 17, 19, name)]
    for line, (name, counts) in enumerate(bars, 1):
        x, y = _LABELS, 6 + line * _LINE
        short = name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
        shapes.append(_text(_LABELS - 8, y + 13, short, "end"))
        for index, count in enumerate(counts):
            shapes.append(_box(x, y, count * scale, _LINE - 7, colours[index]))
            x += count * scale
        shapes.append(_text(x + 6, y + 13, f"{sum(counts):,}"))
    width, height = _LABELS + _BARS + _TOTALS, 12 + (len(bars) + 1) * _LINE
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" viewBox="0 0 {width} {height}" width="{width}" '
        f'font-family="sans-serif" font-size="13" fill="#1e293b"><title>{escape(title)}</title>'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(shapes)}</svg>\n'
    )


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    printable = "".join(character for character in text if character >= " ")
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}">{escape(printable)}</text>'
