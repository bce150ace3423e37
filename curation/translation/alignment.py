"""Which sentences of a translation stand for which of its source, by their lengths, after Gale and Church (1993)."""

from itertools import accumulate
from math import log

from parakh.corpus.text import sentences
from parakh.curation.wording import prose

# How many sentences of each side may make a pair, and what it costs to suppose so.
_SHAPES = {(1, 1): 0.0, (1, 2): 0.15, (2, 1): 0.15, (1, 3): 0.3, (3, 1): 0.3}
_BAND = 12  # sentences on each side of the diagonal
_PADDING = 20  # characters, since the length of a few words says little

Place = tuple[int, int]


def aligned(source: str, translation: str) -> list[tuple[str, str]]:
    """Pairs that cover both texts, in order. Texts that cannot be matched are one pair."""
    lines = source.splitlines(), translation.splitlines()
    paragraphs = zip(*lines, strict=True) if len(lines[0]) == len(lines[1]) else [(source, translation)]
    return [pair for one, other in paragraphs for pair in _pairs(_sentences(one), _sentences(other))]


def _sentences(text: str) -> list[str]:
    return list(filter(None, map(prose, sentences(text))))


def _pairs(one: list[str], other: list[str]) -> list[tuple[str, str]]:
    place, paths = (len(one), len(other)), _cheapest_paths(one, other) if one and other else {}
    if place not in paths:
        return [(" ".join(one), " ".join(other))]
    pairs = []
    while place != (0, 0):
        start = paths[place][1]
        pairs.append((" ".join(one[start[0] : place[0]]), " ".join(other[start[1] : place[1]])))
        place = start
    return pairs[::-1]


def _cheapest_paths(one: list[str], other: list[str]) -> dict[Place, tuple[float, Place]]:
    """For each number of sentences taken from the two sides, the least cost and the place before it."""
    ends, other_ends = ([0, *accumulate(map(len, side))] for side in (one, other))
    ratio = other_ends[-1] / ends[-1]
    paths = {(0, 0): (0.0, (0, 0))}
    for row in range(1, len(ends)):
        middle = row * len(other) // len(one)
        for column in range(max(middle - _BAND, 1), min(middle + _BAND + 1, len(other_ends))):
            ways = []
            for (down, across), cost in _SHAPES.items():
                if (start := (row - down, column - across)) in paths:
                    expected, found = (ends[row] - ends[start[0]]) * ratio, other_ends[column] - other_ends[start[1]]
                    ways.append((paths[start][0] + cost + log((found + _PADDING) / (expected + _PADDING)) ** 2, start))
            if ways:
                paths[row, column] = min(ways)
    return paths
