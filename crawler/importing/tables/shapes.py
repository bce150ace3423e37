"""What a cell looks like. It tells a header from a row of data, and a row from a line of a long text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, auto

from parakh.crawler.importing.labels import is_label_word

_NUMBER_OR_DATE = re.compile(r"-?\d[\d .,:/+TZ-]{0,40}")
_FEWEST_WORDS_IN_PROSE = 4
_USUAL_SHARE = 0.7


class Shape(Enum):
    EMPTY = auto()
    NUMBER = auto()
    """Or a date."""
    ADDRESS = auto()
    LABEL = auto()
    WORD = auto()
    PHRASE = auto()
    PROSE = auto()


DISTINCTIVE = (Shape.NUMBER, Shape.ADDRESS, Shape.LABEL)
"""The shapes that a piece of running text, or the name of a column, seldom has."""


def shape(cell: object) -> Shape:
    if not (text := "" if cell is None else str(cell).strip()):
        return Shape.EMPTY
    if _NUMBER_OR_DATE.fullmatch(text):
        return Shape.NUMBER
    words = len(text.split(maxsplit=_FEWEST_WORDS_IN_PROSE))
    if words >= _FEWEST_WORDS_IN_PROSE:
        return Shape.PROSE
    if words == 1 and text.startswith(("http://", "https://")):
        return Shape.ADDRESS
    if is_label_word(text):
        return Shape.LABEL
    return Shape.WORD if words == 1 else Shape.PHRASE


def column_shapes(rows: Iterable[Sequence[object]]) -> dict[int, Shape]:
    """By position, for the columns in which most of the filled cells have one shape."""
    counts: dict[int, Counter[Shape]] = {}
    for row in rows:
        for position, found in enumerate(map(shape, row)):
            if found is not Shape.EMPTY:
                counts.setdefault(position, Counter())[found] += 1
    usual = {position: shapes.most_common(1)[0] for position, shapes in counts.items()}
    return {at: found for at, (found, count) in usual.items() if count >= _USUAL_SHARE * counts[at].total()}
