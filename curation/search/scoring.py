"""How alike two texts are: 1 for the same text, and about 0 for unrelated ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from parakh.corpus.folder import Corpus
from parakh.corpus.steps import digest
from parakh.corpus.vectors import load_vectors, unpacked
from parakh.curation.neural.calibration import Calibration
from parakh.curation.search.terms import TERM_COUNT, Indexed

Rows = NDArray[np.intp]
Scores = NDArray[np.float32]

# As if there were this many more texts, so that a handful of them gives steady weights and means.
_PRIOR_FOR_WORDS, _PRIOR_FOR_MEANING = 20, 100
_LARGEST_SAMPLE = 1 << 15
# Two languages share only names and loan words, so the words that they lack count for little.
_WORDS_ACROSS, _WHOLE_ACROSS, _WORDS_ALONE_ACROSS = 0.3, 1.1, 1.3
_PAIRS_AT_ONCE = 20_000


@dataclass
class Texts:
    numbers: NDArray[np.int64]
    kinds: NDArray[np.str_]
    languages: NDArray[np.str_]
    terms: Any
    """A sparse row of ones for each."""
    vectors: NDArray[np.int8]

    @classmethod
    def of(cls, texts: Sequence[Indexed], vectors: Sequence[bytes | None]) -> Self:
        columns = np.frombuffer(b"".join(text.terms for text in texts), np.int32)
        ends = np.cumsum([0, *(len(text.terms) // 4 for text in texts)])
        terms = csr_matrix((np.ones(len(columns), np.int8), columns, ends), shape=(len(texts), TERM_COUNT))
        kinds, languages = (
            np.array([text.kind for text in texts], str),
            np.array([text.language for text in texts], str),
        )
        return cls(np.array([text.number for text in texts], np.int64), kinds, languages, terms, unpacked(vectors))

    @classmethod
    def stored(cls, corpus: Corpus, texts: Iterable[Indexed]) -> Self:
        texts = list(texts)
        return cls.of(texts, load_vectors(corpus, [text.number for text in texts]))

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: Rows | slice) -> Texts:
        return Texts(self.numbers[rows], self.kinds[rows], self.languages[rows], self.terms[rows], self.vectors[rows])


@dataclass
class Likeness:
    """Of pairs of texts."""

    score: Scores
    contained: Scores
    """How much of the second text's words the first has."""
    by_meaning: NDArray[np.bool_]
    """Whether their meanings were compared, and not only their words."""


class Scorer:
    def __init__(self, texts: Texts, calibrated: Calibration) -> None:
        """Rare words count for more, and what all texts of a language have in common says nothing."""
        self._calibrated = calibrated
        # Weights from all texts would change with each new one, and every score with them. These change only when
        # the number has grown by about a fifth, and do not depend on how many runs it took to get there.
        spare_bits = max(len(texts).bit_length() - 3, 0)
        size = len(texts) >> spare_bits << spare_bits
        sample = texts[: size : size // _LARGEST_SAMPLE + 1]
        counts = np.bincount(sample.terms.indices, minlength=TERM_COUNT)
        self.weights = np.log((len(sample) + _PRIOR_FOR_WORDS) / (counts + 1)).astype(np.float32)
        self._means: dict[str, tuple[Scores, float]] = {}
        for language in np.unique(sample.languages).tolist():
            vectors = unit(sample.vectors[(sample.languages == language) & sample.vectors.any(axis=1)])
            size = len(vectors) + _PRIOR_FOR_MEANING
            self._means[language] = vectors.sum(axis=0) / np.float32(size), _PRIOR_FOR_MEANING / size
        means = [crc32(mean.round(4).tobytes()) for mean, _ in self._means.values()]
        self.fingerprint = digest(len(sample), crc32(counts.tobytes()), means, calibrated).hex()

    def weighted(self, terms: Any) -> Any:
        """Rows of unit length."""
        weights = self.weights[terms.indices]
        weights /= np.repeat(self._lengths(terms), np.diff(terms.indptr))
        return csr_matrix((weights, terms.indices, terms.indptr), shape=terms.shape)

    def compare(self, ours: Texts, our_rows: Rows, theirs: Texts, their_rows: Rows) -> Likeness:
        starts = range(0, max(len(our_rows), 1), _PAIRS_AT_ONCE)
        parts = [
            self._compare(ours, our_rows[at : at + _PAIRS_AT_ONCE], theirs, their_rows[at : at + _PAIRS_AT_ONCE])
            for at in starts
        ]
        return Likeness(*map(np.concatenate, zip(*parts, strict=True)))

    def _compare(self, ours: Texts, our_rows: Rows, theirs: Texts, their_rows: Rows) -> tuple[NDArray[Any], ...]:
        one, other = ours.terms[our_rows], theirs.terms[their_rows]
        shared, lengths = self._lengths(one.multiply(other)) ** 2, self._lengths(other)
        words, contained = shared / (self._lengths(one) * lengths), shared / lengths**2
        one_language = ours.languages[our_rows] == theirs.languages[their_rows]
        alone = np.minimum(np.where(one_language, words, _WORDS_ALONE_ACROSS * words), 1)
        if not ours.vectors.shape[1] or ours.vectors.shape[1] != theirs.vectors.shape[1]:
            return alone.round(3), contained, np.zeros(len(words), bool)
        (left, left_rest), (right, right_rest) = self._centred(ours, our_rows), self._centred(theirs, their_rows)
        # As far as the means are not known, unrelated texts keep the cosine that the embedder gives them.
        unrelated = self._calibrated.unrelated * left_rest * right_rest
        meaning = (np.einsum("ij,ij->i", left, right) - unrelated) / (1 - unrelated)
        weight = self._calibrated.weight
        within, across = (weight * meaning + words) / (weight + 1), (meaning + _WORDS_ACROSS * words) / _WHOLE_ACROSS
        both = np.where(one_language, within, across)
        by_meaning = left_rest * right_rest > 0
        return np.minimum(np.where(by_meaning, both, alone), 1).round(3), contained, by_meaning

    def _centred(self, texts: Texts, rows: Rows) -> tuple[Scores, Scores]:
        """The vectors less their language's mean, and how much of that is unknown. It is 0 for a useless vector."""
        distinct, of_row = np.unique(rows, return_inverse=True)
        vectors, languages = unit(texts.vectors[distinct]), texts.languages[distinct]
        rest = np.array(vectors.any(axis=1), np.float32)
        for language in np.unique(languages).tolist():
            mean, unknown = self._means.get(language, (None, 1))
            is_understood = language in self._calibrated.covers or not self._calibrated.covers
            rest[languages == language] *= unknown * is_understood
            if mean is not None and len(mean) == vectors.shape[1]:
                vectors[languages == language] -= mean
        return unit(vectors)[of_row], rest[of_row]

    def _lengths(self, terms: Any) -> Scores:
        squares = csr_matrix((self.weights[terms.indices] ** 2, terms.indices, terms.indptr), shape=terms.shape)
        return np.sqrt(np.asarray(squares.sum(axis=1), np.float32).ravel().clip(1e-9))


def unit(vectors: NDArray[Any]) -> Scores:
    floats = vectors.astype(np.float32)
    floats /= np.maximum(np.sqrt(np.einsum("ij,ij->i", floats, floats)), 1e-9)[:, None]
    return floats
