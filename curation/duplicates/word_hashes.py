"""Words as numbers, several times faster than `words(loose(text))`."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import regex
from numpy.typing import NDArray

from parakh.corpus.text import SIGNS, loose, spelt_out, with_one_spelling

_SEPARATOR, _IGNORED = 0, 1
_MINUS = [ord(dash) for dash in "-\u2212\u2013"]


def word_hashes(texts: Sequence[str]) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
    """A hash for each folded word of many normalised texts, end to end, and the number of words in each text.

    A figure is one word, with its decimal point, its minus, currency or per cent sign, and no grouping commas.
    The hashes of words that hold a digit are odd, and all others even.
    """
    texts = [with_one_spelling(spelt_out(text)) for text in texts]
    joined = "".join(f"\n{text}" for text in texts) + "\n"
    raw = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    codes = _folded_codes().take(raw)
    marks = np.flatnonzero((raw | 2) == ord("."))  # commas and full stops
    marks = marks[(codes[marks - 1] - ord("0") < 10) & (codes[marks + 1] - ord("0") < 10)]
    codes[marks] = np.where(raw[marks] == ord("."), ord("."), _IGNORED)
    dashes = np.flatnonzero(np.isin(raw, _MINUS))
    opens_figure = (codes[dashes + 1] - ord("0") < 10) | np.isin(raw[dashes + 1], [*map(ord, "₹$€£")])
    codes[dashes[opens_figure & (codes[dashes - 1] == _SEPARATOR) & ~np.isin(raw[dashes - 1], _MINUS)]] = ord("-")
    ignored = codes == _IGNORED
    text_starts = np.cumsum([0, *(len(text) + 1 for text in texts)])
    text_starts -= np.searchsorted(np.flatnonzero(ignored), text_starts)
    codes = codes[~ignored]

    in_word = codes != _SEPARATOR
    starts = np.flatnonzero(in_word[1:] > in_word[:-1]) + 1
    # A polynomial in each word's letters: weigh all letters by position, then divide by the weight of the first.
    weights, inverses = _powers(len(codes).bit_length())
    hashes = np.add.reduceat(codes * weights[: len(codes)], starts, dtype=np.uint32) * inverses[starts]
    hashes = (hashes ^ (hashes >> 15)) * np.uint32(0x85EBCA6B) & np.uint32(0xFFFFFFFE)
    hashes[np.searchsorted(starts, np.flatnonzero(codes - ord("0") < 10), "right") - 1] |= 1
    return hashes, np.diff(np.searchsorted(starts, text_starts))


@cache
def _folded_codes() -> NDArray[np.uint32]:
    """For each code point, what it folds to inside a word."""
    planes = np.arange(0x40000, dtype=np.uint32).tobytes().decode("utf-32-le", "surrogatepass")  # all that have letters
    table = np.full(0x110000, _SEPARATOR, np.uint32)
    for run in regex.finditer(rf"[\p{{L}}\p{{M}}\p{{N}}\p{{Sc}}%{SIGNS}]+", planes):
        table[run.start() : run.end()] = np.arange(*run.span())
    for character in regex.findall(r"[\p{Lu}\p{Lt}\p{Nd}\u200c\u200d]", planes):
        table[ord(character)] = ord(folded[0]) if (folded := loose(character)) else _IGNORED
    table[[*range(0xFE00, 0xFE10), 0x20E3]] = _IGNORED  # the marks that style emoji
    return table


@cache
def _powers(bits: int) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    def powers_of(base: int) -> NDArray[np.uint32]:
        return np.cumprod(np.full(1 << bits, base, np.uint32), dtype=np.uint32)

    return powers_of(0x9E3779B1), powers_of(pow(0x9E3779B1, -1, 1 << 32))
