"""Two texts side by side: what is measured, and what it means."""

from typing import NamedTuple

import numpy as np

from parakh.corpus.settings.steps import DedupSettings
from parakh.curation.duplicates.contradiction import contradicts
from parakh.curation.duplicates.fingerprints import Words, masked, word_pairs

# A copy may gain a byline or lose a paragraph. Two texts that each have much of their own are two texts.
_LEAST_CONTAINED = 0.85
_LEAST_CONTAINED_AT_ONE_ADDRESS = 0.5
_LEAST_SIMILAR = 0.5


class Comparison(NamedTuple):
    overlap: float
    """The Jaccard similarity of their word pairs, with all figures alike."""
    contained: float
    """The share of the smaller text's word pairs that the larger has."""
    contradicts: bool
    """Whether they differ in a figure, a number word, a sign or a negation."""
    one_word_apart: bool

    def is_copy(self, settings: DedupSettings, same_address: bool) -> bool:
        """For long texts only: in a short one, any word may be the one that matters."""
        if self.contradicts:
            return False
        if same_address:
            return self.contained >= _LEAST_CONTAINED_AT_ONE_ADDRESS
        return self.contained >= _LEAST_CONTAINED and self.overlap >= settings.min_overlap

    @property
    def is_similar(self) -> bool:
        return self.overlap >= _LEAST_SIMILAR or self.contained >= _LEAST_CONTAINED or self.one_word_apart


def compare(one: Words, other: Words, texts: tuple[str, str]) -> Comparison:
    ours, theirs = masked(one), masked(other)
    our_pairs, their_pairs = set(word_pairs(ours).tolist()), set(word_pairs(theirs).tolist())
    shared = len(our_pairs & their_pairs)
    our_figures, their_figures = _placed_figures(one, ours), _placed_figures(other, theirs)
    our_places = {place for place, _ in our_figures - their_figures}
    contained = round(shared / min(len(our_pairs), len(their_pairs)), 3)
    # Another figure in the same place. One that is only added or cut, with its sentence, contradicts nothing.
    figures_differ = any(place in our_places for place, _ in their_figures - our_figures)
    return Comparison(
        overlap=round(shared / (len(our_pairs) + len(their_pairs) - shared), 3),
        contained=contained,
        contradicts=figures_differ or (contained >= _LEAST_CONTAINED_AT_ONE_ADDRESS and contradicts(*texts)),
        one_word_apart=shared >= 2 and max(len(our_pairs), len(their_pairs)) - shared <= 2,
    )


def _placed_figures(hashes: Words, with_edges: Words) -> set[tuple[int, int]]:
    """Each figure with the word before it, and again with the word after it, negated."""
    at = np.flatnonzero(hashes & 1)
    figures = hashes[at].tolist()
    before, after = with_edges[at].tolist(), [-word for word in with_edges[at + 2].tolist()]
    return set(zip(before + after, figures + figures, strict=True))
