"""Scores items against fact-checks, by their words, their meaning and their pictures."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from parakh.corpus.settings.steps import DedupSettings
from parakh.corpus.steps import digest
from parakh.curation.neural.calibration import Calibration
from parakh.curation.sounds import consonants, sound
from parakh.curation.wording import loose_words, stop_words

_TERMS = 1 << 20
# Two languages share only names and loan words, so what they do share counts for more, and so does meaning.
_ACROSS_FACTOR, _ACROSS_BONUS, _ACROSS_MEANING = 1.3, 0.04, 2
_SHARED_PHOTO = 0.3
# As if the corpus held this many more claims, so that a handful of them gives steady weights.
_PRIOR_CLAIMS = 20


class Entry(NamedTuple):
    """An item in the index."""

    item: int
    language: str
    page: str
    photos: bytes
    terms: bytes
    vector: bytes


def terms_of(text: str) -> bytes:
    """The openings of its words, by sound: they survive a case ending, a misspelling and a change of script."""
    found = {term for word in loose_words(text) if word not in stop_words() for term in _openings(word)}
    return np.array(sorted(found), np.uint32).tobytes()


@lru_cache(maxsize=200_000)
def _openings(word: str) -> tuple[int, ...]:
    spoken, bare = f"{sound(word)} ", f"#{consonants(word)} "
    return tuple(crc32(term.encode()) % _TERMS for term in (*(spoken[:n] for n in (2, 3, 4, 5)), bare[:4], bare[:5]))


def packed(vector: NDArray[np.float32]) -> bytes:
    """A byte a dimension. Products of such small whole numbers are exact, in any order."""
    return bytes(np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes())


class Scorer:
    def __init__(self, targets: Sequence[Entry], calibrated: Calibration, pictures: DedupSettings) -> None:
        self._calibrated, self._photo_distance = calibrated, pictures.photo_distance
        # Weights from all targets would change with each new one, and every score with them. These change only when
        # the number has grown by about a fifth, and do not depend on how many runs it took to get there.
        spare_bits = max(len(targets).bit_length() - 3, 0)
        sample = targets[: len(targets) >> spare_bits << spare_bits]
        counts = np.bincount(np.frombuffer(b"".join(entry.terms for entry in sample), np.uint32), minlength=_TERMS)
        self._weights = np.log((len(sample) + _PRIOR_CLAIMS) / (counts + 1))
        shown = {(photo, one.page) for one in targets for photo in np.frombuffer(one.photos, np.uint64).tolist()}
        pages = Counter(photo for photo, _ in shown)
        self._logos = sorted(photo for photo, count in pages.items() if count >= pictures.stock_picture_stories)
        # What all claims have in common says nothing, so meanings are compared by how they depart from their mean.
        share = len(sample) / (len(sample) + _PRIOR_CLAIMS)
        vectors = _vectors(sample) if sample else np.ones((1, 1), np.float32)
        self._mean = share * (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).mean(axis=0, dtype=float)
        self._unrelated = calibrated.unrelated * (1 - share) ** 2
        self.fingerprint = digest(len(sample), crc32(counts.tobytes()), crc32(self._mean.tobytes()), self._logos)

    def prepare(self, entries: Sequence[Entry]) -> "Batch":
        terms, ends = _joined([entry.terms for entry in entries], np.uint32)
        weights = self._weights[terms]
        rows = np.repeat(np.arange(len(entries)), np.diff(ends))
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        photos, photo_ends = _joined([entry.photos for entry in entries], np.uint64)
        telling = ~np.isin(photos, np.array(self._logos, np.uint64))
        return Batch(
            csr_array((weights, terms, ends), shape=(len(entries), _TERMS)),
            _vectors(entries),
            np.array([crc32(entry.language.encode()) for entry in entries]),
            photos[telling],
            np.repeat(np.arange(len(entries)), np.diff(photo_ends))[telling],
        )

    def scores(self, items: Sequence[Entry], targets: "Batch") -> NDArray[np.float64]:
        """A row for each item. The same text scores 1, and an unrelated one about 0."""
        batch, weight = self.prepare(items), self._calibrated.weight
        words = (batch.terms @ targets.by_term).toarray()
        meaning = (self._centred_cosines(batch, targets) - self._unrelated) / (1 - self._unrelated)
        across = _ACROSS_FACTOR * words + _ACROSS_BONUS + _ACROSS_MEANING * weight * meaning
        one_language = batch.languages[:, None] == targets.languages
        scores = np.where(one_language, words + weight * meaning, across) / (1 + weight)
        own, theirs = np.nonzero(np.bitwise_count(batch.photos[:, None] ^ targets.photos) <= self._photo_distance)
        scores[batch.photo_rows[own], targets.photo_rows[theirs]] += _SHARED_PHOTO
        return np.asarray(np.minimum(scores, 1).round(3))

    def _centred_cosines(self, items: "Batch", targets: "Batch") -> NDArray[np.float64]:
        """Multiplied out, so that the large product stays one of whole numbers."""
        cosines = items.vectors @ targets.vectors.T / np.outer(items.lengths, targets.lengths)
        square = self._mean @ self._mean
        own, theirs = (np.einsum("ij,j->i", one.vectors, self._mean) / one.lengths for one in (items, targets))
        lengths = (np.sqrt(1 - 2 * along + square) for along in (own, theirs))
        return np.asarray((cosines - own[:, None] - theirs + square) / np.outer(*lengths))


class Batch:
    def __init__(
        self, terms: Any, vectors: NDArray[Any], languages: NDArray[Any], photos: NDArray[Any], photo_rows: NDArray[Any]
    ) -> None:
        self.terms, self.by_term = terms, terms.T.tocsr()
        self.vectors, self.lengths = vectors, np.linalg.norm(vectors, axis=1)
        self.languages, self.photos, self.photo_rows = languages, photos, photo_rows


def _vectors(entries: Sequence[Entry]) -> NDArray[np.float32]:
    return np.frombuffer(b"".join(one.vector for one in entries), np.int8).reshape(len(entries), -1).astype(np.float32)


def _joined(blobs: list[bytes], dtype: type[np.generic]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The values end to end, and where each blob's begin and end."""
    return np.frombuffer(b"".join(blobs), dtype), np.cumsum([0, *map(len, blobs)]) // np.dtype(dtype).itemsize
