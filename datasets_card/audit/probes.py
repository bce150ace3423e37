"""What a model can do with the texts: with their style alone, and with their character n-grams."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from parakh.corpus import style
from parakh.datasets_card.audit.scoring import Labels, Score, score_predictions

VERSION = 1
"""Raise it when the same rows would get other guesses."""
_LEAST_FOR_NGRAMS = 20
_MOST_CHARACTERS_FOR_NGRAMS = 1_500_000
_NGRAM_CHARACTERS = 400
_NGRAM_BITS = 20


class Sampled(NamedTuple):
    text: str
    """Its opening and its end."""
    length: int
    language: str
    id: str
    story: str


class Guesses(NamedTuple):
    """Each row's log-odds of being fake, from models that have not seen its story. NaN where none was made."""

    by_style: NDArray[np.float64]
    by_ngrams: NDArray[np.float64]
    example: str
    """The trait of style in which the classes differ most."""


class Probe(NamedTuple):
    score: Score
    by_language: dict[str, float]
    margins: NDArray[np.float64]
    """For each row, how surely the model gave it the right label."""


def guess(rows: Sequence[Sampled], labels: Labels) -> Guesses:
    by_style, example = _by_style(rows, labels)
    return Guesses(by_style, _by_ngrams(rows, labels), example)


def _by_style(rows: Sequence[Sampled], labels: Labels) -> tuple[NDArray[np.float64], str]:
    """Each language has a model of its own, but those with few stories share one."""
    languages, is_fake = np.array([row.language for row in rows]), labels.classes == 0
    few = [name for name in set(languages) if labels.among(languages == name).totals.min() < 3 * style.LEAST_OF_A_CLASS]
    pools = np.where(np.isin(languages, few), "", languages)
    log_odds, telling = np.full(len(rows), np.nan), []
    for pool in np.unique(pools):
        own = np.flatnonzero(pools == pool)
        if labels.among(own).totals.min() >= style.LEAST_OF_A_CLASS:
            names, matrix = style.trait_matrix([style.style_traits(*rows[row][:2]) for row in own.tolist()])
            log_odds[own] = style.out_of_fold(matrix, is_fake[own], labels.folds[own])
            fake, real = (matrix[of_class].mean(axis=0) for of_class in (is_fake[own], ~is_fake[own]))
            # Words are left unnamed, since a source may not allow them to be quoted.
            telling += [
                (abs(f - r) * len(own), n, f, r, pool)
                for n, f, r in zip(names, fake, real, strict=True)
                if "word " not in n
            ]
    if not telling:
        return log_odds, ""
    _, name, fake, real, pool = max(telling)
    # A bare mark would read as the sentence's own punctuation.
    name = re.sub("(?<=mark )(.)$", r"“\1”", name.replace("of the mark \n", "line breaks"))
    return log_odds, f"{f'in {pool}, ' if pool else ''}{fake:.0%} of fake and {real:.0%} of real rows have {name}"


def _by_ngrams(rows: Sequence[Sampled], labels: Labels) -> NDArray[np.float64]:
    """The linear baseline: TF-IDF on the character n-grams of each word, and a linear SVM."""
    log_odds = np.full(len(rows), np.nan)
    if labels.totals.min() < _LEAST_FOR_NGRAMS:
        return log_odds
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.svm import LinearSVC

    texts = [row.text[:_NGRAM_CHARACTERS] for row in rows]
    # The rows come in a random order, so a part of each class is a sample of it.
    probed = np.zeros(len(rows), bool)
    for own in (np.flatnonzero(labels.classes == label) for label in (0, 1)):
        probed[own[np.cumsum([len(texts[row]) for row in own]) <= _MOST_CHARACTERS_FOR_NGRAMS / 2]] = True
    own = np.flatnonzero(probed)
    counts = _ngram_counts([texts[row] for row in own])
    if not counts.shape[1]:
        return log_odds
    features = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    is_fake, folds = labels.classes[own] == 0, labels.folds[own]
    for held_out in (folds == fold for fold in np.unique(folds)):
        if len(set(is_fake[~held_out])) == 2:
            machine = LinearSVC(class_weight="balanced", dual=True, tol=0.1, random_state=0)
            log_odds[own[held_out]] = machine.fit(features[~held_out], is_fake[~held_out]).decision_function(
                features[held_out]
            )
    return log_odds


def _ngram_counts(texts: Sequence[str]) -> Any:
    """Of the n-grams of two to five characters that lie inside one word and its spaces, and are in several texts."""
    padded = [f" {' '.join(text.lower().split())} " for text in texts]
    codes = np.frombuffer("".join(padded).encode("utf-32-le", "surrogatepass"), np.uint32)
    rows = np.repeat(np.arange(len(texts), dtype=np.int64), list(map(len, padded)))
    hashes, inside, keys = codes.copy(), np.ones(len(codes), bool), []
    for size in range(2, 6):
        inside = inside[:-1] & ((codes[size - 2 : -1] != ord(" ")) | (size == 2))
        hashes = hashes[:-1] * np.uint32(0x9E3779B1) + codes[size - 1 :]
        found = inside & (rows[: len(hashes)] == rows[size - 1 :])
        columns = hashes[found] * np.uint32(0x85EBCA6B) >> np.uint32(32 - _NGRAM_BITS)
        keys.append(rows[: len(hashes)][found] << _NGRAM_BITS | columns)
    distinct, counts = np.unique(np.concatenate(keys), return_counts=True)
    places = (distinct >> _NGRAM_BITS).astype(np.int32), (distinct % (1 << _NGRAM_BITS)).astype(np.int32)
    matrix = csr_array((counts.astype(float), places), shape=(len(texts), 1 << _NGRAM_BITS))
    return matrix[:, np.flatnonzero(np.bincount(places[1]) > 1)]


def scored(log_odds: NDArray[np.float64], labels: Labels, rows: Sequence[Sampled] = ()) -> Probe | None:
    """With `rows`, by language too."""
    if not (probed := ~np.isnan(log_odds)).any():
        return None
    languages = np.array([row.language for row in rows])
    predicted = (log_odds <= 0).astype(np.intp)
    by_language = {
        str(name): score_predictions(predicted[own], labels.among(own)).accuracy
        for name in np.unique(languages)
        if (own := probed & (languages == name)).any() and labels.among(own).totals.min() >= style.LEAST_OF_A_CLASS
    }
    margins = np.nan_to_num(np.where(labels.classes == 0, log_odds, -log_odds))
    return Probe(score_predictions(predicted[probed], labels.among(probed)), by_language, margins)
