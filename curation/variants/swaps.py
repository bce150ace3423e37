"""Which two texts swap their pictures. Each swaps once at most, so no picture is lent more often than it is shown."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from parakh.corpus.vectors import PictureVectors, unpacked

Swap = tuple["Pictured", "Pictured"]

_TRIES = 20
_ROWS_AT_ONCE = 256
_SAME_PHOTO = 12  # bits of pHash
# Photos that are closer than this mostly show one scene, and would fit each other's texts.
_SAME_SCENE = 0.9


class Pictured(NamedTuple):
    id: str
    number: int
    group: str | None
    pool: tuple[str | None, str | None]
    """Its split and its language."""
    sha256: str
    hashes: list[int]
    """The pHash of each of its pictures. The first is the one that it lends."""
    vectors: PictureVectors | None


def may_swap(one: Pictured, other: Pictured) -> bool:
    lent_and_own = (*((one.hashes[0], own) for own in other.hashes), *((other.hashes[0], own) for own in one.hashes))
    differ = all((lent ^ own).bit_count() > _SAME_PHOTO for lent, own in lent_and_own)
    return differ and one.group != other.group and one.pool == other.pool


def most_alike(texts: Sequence[Pictured]) -> Iterator[Swap]:
    """Those whose photos are the most alike come first."""
    vectors = unpacked([text.vectors and text.vectors.picture for text in texts]).astype(np.float32)
    lengths = np.linalg.norm(vectors, axis=1).clip(1)
    groups = np.unique([text.group or "" for text in texts], return_inverse=True)[1]
    found = []
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        cosines = vectors[rows] @ vectors.T / lengths[rows, None] / lengths
        cosines[(groups[rows, None] == groups) | (cosines > _SAME_SCENE)] = 0
        nearest = np.argpartition(-cosines, min(_TRIES, len(texts)) - 1, axis=1)[:, :_TRIES]
        for row, others in enumerate(nearest.tolist()):
            found += [(-cosines.item(row, other), start + row, other) for other in others if cosines[row, other] > 0]
    taken: set[int] = set()
    for _, one, other in sorted(found):
        if taken.isdisjoint((one, other)) and may_swap(texts[one], texts[other]):
            taken.update((one, other))
            yield texts[one], texts[other]


def in_turn(texts: Sequence[Pictured]) -> Iterator[Swap]:
    """Each with one of those before it that still wait."""
    waiting: list[Pictured] = []
    for text in texts:
        if partner := next((other for other in waiting[:_TRIES] if may_swap(text, other)), None):
            waiting.remove(partner)
            yield partner, text
        else:
            waiting.append(text)
