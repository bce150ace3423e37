"""The few words whose presence best predicts a label."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.personal.finder import PSEUDONYM
from parakh.corpus.text import fold, without_links, words
from parakh.datasets_card.audit.scoring import FOLDS, Labels, Score, score_predictions

_MOST_WORDS = 8
_LEAST_GAIN = 0.01
_LEAST_ROWS = 3


class Giveaways(NamedTuple):
    score: Score
    words: list[str]
    label: int
    """The class that any of the words points to."""
    shares: tuple[float, float]
    """Of each class, the rows that hold one."""
    rows: NDArray[np.intp]
    """Those of the class that hold one."""


def giveaways(texts: Sequence[str], labels: Labels) -> Giveaways:
    """The words are chosen afresh without each fold, and scored on it."""
    from scipy.sparse import csr_array

    vocabulary: dict[str, int] = {}
    rows = [[vocabulary.setdefault(word, len(vocabulary)) for word in _distinct_words(text)] for text in texts]
    columns = np.fromiter((column for row in rows for column in row), np.int32)
    starts = np.cumsum([0, *map(len, rows)])
    holds = csr_array((np.ones(len(columns), np.float32), columns, starts), (len(rows), len(vocabulary) + 1)).T.tocsr()
    usable = np.flatnonzero(np.diff(holds.indptr) >= _LEAST_ROWS)
    holds = holds[usable]

    predicted = np.zeros(len(rows), np.intp)
    for held_out in range(FOLDS):
        label, _, covered = _best_rule(holds, labels, labels.folds != held_out)
        predicted = np.where(labels.folds == held_out, np.where(covered, label, 1 - label), predicted)
    label, chosen, covered = _best_rule(holds, labels, np.ones(len(rows), bool))
    fake, real = np.bincount(labels.classes, labels.weights * covered, 2) / labels.totals
    spelt = list(vocabulary)
    listed, showing = [spelt[usable[one]] for one in chosen], np.flatnonzero(covered & (labels.classes == label))
    return Giveaways(score_predictions(predicted, labels), listed, label, (fake, real), showing)


def _distinct_words(text: str) -> list[str]:
    return list(dict.fromkeys(words(fold(PSEUDONYM.sub("", without_links(text))))))


def _best_rule(holds: Any, labels: Labels, known: NDArray[np.bool_]) -> tuple[int, list[int], NDArray[np.bool_]]:
    """A class, the words that point to it, and the rows that hold one. Each word adds the most that any could."""
    weights = labels.weights * known
    share = weights / np.maximum(np.bincount(labels.classes, weights, 2), 1e-9)[labels.classes]
    rules = []
    for label in (0, 1):
        worth = np.where(labels.classes == label, share, -share)
        chosen: list[int] = []
        covered = np.zeros(len(worth), bool)
        while len(chosen) < _MOST_WORDS and (gains := holds @ (worth * ~covered)).max(initial=0) > _LEAST_GAIN:
            chosen.append(word := int(gains.argmax()))
            covered[holds.indices[holds.indptr[word] : holds.indptr[word + 1]]] = True
        rules.append((worth[covered].sum(), label, chosen, covered))
    return max(rules, key=lambda rule: rule[0])[1:]
