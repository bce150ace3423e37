"""Sorts texts into families: an original, and the later texts that are confirmed as copies of it."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.links import Link
from parakh.corpus.settings.steps import DedupSettings
from parakh.curation.duplicates.candidates import Rows, address_pairs, minhash_pairs, simhash_pairs
from parakh.curation.duplicates.reader import Reader
from parakh.curation.duplicates.sketches import KINDS

# Every word counts in a claim of any length, and in a post up to the length of a tweet.
_SHORT_WORDS = {"claim": np.inf, "post": 60}


class Texts:
    """The distinct texts of a corpus, each known by the first row that has it."""

    def __init__(self, sketches: NDArray[Any], reader: Reader, settings: DedupSettings) -> None:
        self._sketches, self._reader, self._settings = sketches, reader, settings
        rows, has_words = np.arange(len(sketches)), sketches["words"] > 0
        _, firsts, inverse = np.unique(sketches["digest"], return_index=True, return_inverse=True)
        self.first: Rows = np.where(has_words, firsts[inverse], rows)
        """For each row, the first with the very same words."""
        short_words = np.array([max(settings.short_words, _SHORT_WORDS.get(kind, 0)) for kind in KINDS])
        self.short = sketches["words"] < short_words[sketches["kind"]]
        self._distinct = rows[(self.first == rows) & has_words]
        at_one_address = address_pairs(sketches["address"] * has_words, self.first)
        self._at_one_address = {(earlier, later) for earlier, later in at_one_address.tolist()}

    def is_copy(self, earlier: int, later: int) -> bool:
        if earlier == later:
            return True
        if self.short[earlier] or self.short[later]:
            return False
        same_address = (min(earlier, later), max(earlier, later)) in self._at_one_address
        return self._reader.compare(earlier, later).is_copy(self._settings, same_address)

    def families(self) -> Families:
        pairs = self._candidates()
        self._reader.compare_ahead(pairs)
        candidates = defaultdict(list)
        for earlier, later in pairs:
            candidates[later].append(earlier)
        original, similar = np.arange(len(self.first)), []
        for later, earlier_ones in candidates.items():
            alike = {
                earlier: found.overlap
                for earlier in earlier_ones
                if (found := self._reader.compare(earlier, later)).is_similar or self.is_copy(earlier, later)
            }
            # Against the original and not a copy of it, or small changes would add up to another text.
            originals = sorted({original.item(earlier) for earlier in alike})
            original[later] = next((row for row in originals if self.is_copy(row, later)), later)
            similar += [Link(e, later, "similar", s) for e, s in alike.items() if original[e] != original[later]]
        return Families(original[self.first], similar)

    def _candidates(self) -> list[tuple[int, int]]:
        if self._settings.method == "simhash":
            near = simhash_pairs(self._sketches, self._distinct, self._settings.simhash_similarity)
        else:
            near = minhash_pairs(self._sketches, self._distinct)
        pairs = {(earlier, later) for earlier, later in near.tolist()} | self._at_one_address
        return sorted(pairs, key=lambda pair: pair[::-1])


@dataclass
class Families:
    original: Rows
    """For each row, the first row of its family."""
    similar: list[Link]
    """Between rows of different families."""
