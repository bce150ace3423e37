"""The words of a query, and the items that have them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.errors import ParakhError
from parakh.corpus.item import Item
from parakh.corpus.text import normalise, words
from parakh.workbench.search.catalogue import Catalogue, Mask
from parakh.workbench.search.query import NONE
from parakh.workbench.search.words import WordIndex, searched_texts, searched_words

_QUOTED = re.compile('["“”]([^"“”]*)["“”]')
_MOST_WORDS = 200


class Term(NamedTuple):
    word: str
    is_opening: bool = False
    exactly: bool = False


class Terms:
    """Every word must be there. `*` after one stands for any ending, and words in quotes must be just so."""

    def __init__(self, typed: str) -> None:
        parts = _QUOTED.split(normalise(typed))
        quoted = [searched_words(part) for part in parts[1::2]]
        self.phrases = [phrase for phrase in quoted if len(phrase) > 1]
        free = (term for piece in " ".join(parts[::2]).split() for term in _terms(piece))
        self._terms = {*free, *(Term(word, exactly=True) for phrase in quoted for word in phrase)}
        if len(self._terms) > _MOST_WORDS:
            raise ParakhError(f"A search takes up to {_MOST_WORDS} words.")
        self.spellings: set[str] = set()
        """Those that were looked up."""

    def matches(self, index: WordIndex, catalogue: Catalogue) -> tuple[Mask, NDArray[np.int16]]:
        """The items that have every word, and their points: two for a word as it was typed, and one in a heading."""
        documents = catalogue.entries["document"]
        size, found = documents.max() + 1, catalogue.everything() & bool(self._terms)
        points, romanised = np.zeros(len(documents), np.int16), _romanised(catalogue)
        for term in self._terms:
            has, spellings = np.zeros(len(documents), bool), index.spellings(*term)
            eligible: tuple[Any, ...] = (True, True, romanised)
            for spelt, worth, among in zip(spellings, (3, 1, 1), eligible, strict=True):
                if not spelt:
                    continue
                anywhere, in_heading = index.holding(spelt)
                by_document: NDArray[Any] = np.zeros(size, np.int16)
                by_document[anywhere], by_document[in_heading] = worth, worth + 1
                by_item = by_document[documents] * (among & ~has)
                points += by_item
                has |= by_item > 0
                if by_item.any():
                    self.spellings |= spelt
            found &= has
        return found, points

    def has_phrases(self, item: Item) -> bool:
        text = " ".join(searched_words("\n".join(searched_texts(item))))
        return all(f" {' '.join(phrase)} " in f" {text} " for phrase in self.phrases)


def _terms(piece: str) -> Iterator[Term]:
    found: Sequence[str] = searched_words(piece)
    yield from map(Term, found[:-1])
    yield from (Term(word, is_opening=piece.endswith(f"{words(piece)[-1]}*")) for word in found[-1:])


def _romanised(catalogue: Catalogue) -> Mask:
    """An item whose language is not known yet may be."""
    wanted = {"script": {"Latn", NONE}, "language": catalogue.values("language") - {"en"}}
    return catalogue.having(wanted, catalogue.everything())
