"""A few numbers that stand for a text, so that likely copies can be found without reading it again."""

from hashlib import blake2b
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.item import Item
from parakh.corpus.text import loose_words, titled, without_links
from parakh.curation.duplicates.word_hashes import word_hashes

Words = NDArray[np.uint32]
"""Word hashes, odd for figures."""

VERSION = 2
"""Raise it when a text would get another fingerprint, or a pair another comparison."""
MINIMA = 64
FINGERPRINT = np.dtype(
    [("digest", "<u8"), ("figures", "<u2"), ("words", "<u4"), ("simhash", "<u8"), ("minhash", "<u2", MINIMA)]
)
_FIGURE = np.uint32(1)
_EDGE = np.uint32(0x5BD1E996)


def short_hash(content: bytes) -> int:
    return int.from_bytes(blake2b(content, digest_size=8, salt=bytes([VERSION])).digest())


_MULTIPLIERS = np.array([short_hash(bytes([n])) >> 32 | 1 for n in range(MINIMA)], np.uint32)


def compared_text(item: Item, short_words: int) -> str:
    """Outlets retitle the stories that they reprint, so a title counts only beside a short text."""
    has_headline = item.title and item.kind != "claim" and len(item.text.split(maxsplit=short_words)) < short_words
    return without_links(titled(item.title, item.text) if has_headline else item.text)


def words_of(texts: list[str]) -> list[Words]:
    hashes, counts = word_hashes(texts)
    return np.split(hashes, np.cumsum(counts)[:-1])


def masked(hashes: Words) -> Words:
    """With all figures alike, and an edge on either side."""
    return np.concatenate(([_EDGE], np.where(hashes & 1, _FIGURE, hashes), [_EDGE]))


def word_pairs(hashes: Words) -> Words:
    """A hash for each two neighbouring words."""
    pairs = hashes[:-1] * np.uint32(0xCC9E2D51) + hashes[1:] + np.uint32(0x1B873593)
    pairs ^= pairs >> 16
    return pairs


def fingerprints(texts: list[str], method: Literal["minhash", "simhash"]) -> list[bytes]:
    hashes, counts = word_hashes(texts)
    starts = np.cumsum(counts) - counts
    found = np.zeros(len(texts), FINGERPRINT)
    found["words"] = counts
    found["digest"] = [short_hash(hashes[a : a + n].tobytes()) for a, n in zip(starts, counts, strict=True)]
    figure_sums = np.append(np.uint32(0), np.cumsum((hashes >> 16) * (hashes & 1), dtype=np.uint32))
    found["figures"] = figure_sums[starts + counts] - figure_sums[starts]
    if method == "simhash":
        found["simhash"] = [_simhash(text) for text in texts]
    else:
        pairs = word_pairs(masked(np.insert(hashes, starts[1:], _EDGE)))
        firsts = starts + np.arange(len(texts))
        for column, multiplier in enumerate(_MULTIPLIERS):
            found["minhash"][:, column] = np.minimum.reduceat(pairs * multiplier, firsts)
    return [row.tobytes() for row in found]


def _simhash(text: str) -> int:
    from simhash import Simhash

    # Given a string, the package drops vowel signs; given counts, it overflows above 255.
    return int(Simhash(set(loose_words(text)) or {""}).value)
