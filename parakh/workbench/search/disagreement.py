"""What a model that has not seen a row makes of its label, when some of the labels that it learns from are wrong."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack
from scipy.special import expit

from parakh.corpus.style import style_traits

Floats = NDArray[np.float32]

_WRONG_SHARE = 0.05
"""The share of labels that is taken to be wrong before anything is known of a row."""
_FOLDS = 16
_LONGEST_NGRAM, _HASH_BITS = 4, 20
_STYLE_WEIGHT, _MEANING_WEIGHT = 0.6, 0.6
_PENALTY = 1.0
_ROUNDS, _STEPS = 2, 20


def fake_probabilities(texts: Sequence[str], vectors: NDArray[Any], is_fake: NDArray[np.bool_]) -> Floats:
    """Out of fold, by ridge regression on character n-grams, style and any vectors of meaning.

    After each round, a label counts only as far as it is still believed, so the wrong ones stop teaching.
    """
    features = _features(texts, vectors)
    folds = np.empty(len(texts), np.intp)
    folds[np.argsort(is_fake, kind="stable")] = np.arange(len(texts)) % _FOLDS
    is_known = (folds[:, None] != np.arange(_FOLDS)).astype(np.float32)
    believed, duals = is_fake.astype(np.float32), np.zeros_like(is_known)
    for _ in range(_ROUNDS):
        duals = _solved(features, is_known, believed - believed.mean(), duals)
        scores = (features @ (features.T @ duals))[np.arange(len(texts)), folds]
        probabilities = _calibrated(scores, is_fake)
        wrong = _probability_wrong(np.where(is_fake, 1 - probabilities, probabilities))
        believed = np.where(is_fake, 1 - wrong, wrong).astype(np.float32)
    return probabilities


def _probability_wrong(of_other_label: Floats) -> Floats:
    """Bayes' rule, from the probability that the text alone gives the other label."""
    wrong, right = of_other_label * _WRONG_SHARE, (1 - of_other_label) * (1 - _WRONG_SHARE)
    return np.asarray(wrong / (wrong + right))


def _features(texts: Sequence[str], vectors: NDArray[Any]) -> Any:
    known: dict[str, int] = {}
    traits = [[known.setdefault(trait, len(known)) for trait in style_traits(text)] for text in texts]
    of_style = np.repeat(np.arange(len(texts)), list(map(len, traits))), np.concatenate(traits)
    parts = [_tf_idf(*_ngrams(texts), len(texts)), _STYLE_WEIGHT * _tf_idf(*of_style, len(texts))]
    if vectors.any(axis=1).all():
        centred = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        centred -= centred.mean(axis=0)
        parts.append(csr_array(_MEANING_WEIGHT * centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-6)))
    return hstack(parts, format="csr", dtype=np.float32)


def _ngrams(texts: Sequence[str]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The row and the hash of each. Letter case and how a text opens and ends say much of who wrote it."""
    letters = np.frombuffer("".join(f"\x02{text}\x03" for text in texts).encode("utf-32-le"), np.uint32)
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), [len(text) + 2 for text in texts])
    hashes, found = np.zeros(len(letters) + 1, np.uint32), []
    for last in range(_LONGEST_NGRAM):
        hashes = ((hashes[:-1] ^ hashes[:-1] >> 15) + letters[last:]) * np.uint32(0x9E3779B1)
        within = rows[: len(hashes)] == rows[last:]
        found.append((rows[last:][within], hashes[within] >> (32 - _HASH_BITS)))
    return np.concatenate([some for some, _ in found]), np.concatenate([some for _, some in found])


def _tf_idf(rows: NDArray[Any], columns: NDArray[Any], count: int) -> Any:
    """Rows of unit length, without the columns that only one of them has."""
    matrix = csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=(count, columns.max() + 1))
    holders = np.bincount(matrix.indices, minlength=matrix.shape[1])
    matrix.data = (1 + np.log(matrix.data)) * (1 + np.log(count / holders[matrix.indices]))
    matrix = matrix[:, np.flatnonzero(holders > 1)]
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
    return matrix


def _solved(features: Any, is_known: Floats, targets: Floats, duals: Floats) -> Floats:
    """Conjugate gradients on the dual problem, for all folds at once, so that they share each pass."""

    def product(columns: Floats) -> Floats:
        return np.asarray(is_known * (features @ (features.T @ columns)) + _PENALTY * columns)

    direction = residual = is_known * targets[:, None] - product(duals)
    size = (residual**2).sum(axis=0)
    for _ in range(_STEPS):
        moved = product(direction)
        step = size / (direction * moved).sum(axis=0).clip(1e-12)
        duals, residual = duals + step * direction, residual - step * moved
        size, before = (residual**2).sum(axis=0), size
        direction = residual + size / before.clip(1e-12) * direction
    return duals


def _calibrated(scores: Floats, is_fake: NDArray[np.bool_]) -> Floats:
    """The logistic curve that best explains the labels, given that some are wrong. Useless scores give a flat one."""
    standard = (scores - scores.mean()) / (scores.std() + 1e-9)

    def loss(curve: NDArray[np.float64]) -> float:
        labelled_fake = _WRONG_SHARE + (1 - 2 * _WRONG_SHARE) * expit(curve[0] * standard + curve[1])
        return float(-np.log(np.where(is_fake, labelled_fake, 1 - labelled_fake)).sum() + curve @ curve / 20)

    slope, intercept = minimize(loss, [1.0, 0.0], bounds=[(0, None), (None, None)]).x
    return np.asarray(expit(slope * standard + intercept), np.float32)
