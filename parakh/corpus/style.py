"""How a text is written, apart from what it says, and a model that guesses the label from that alone."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import log2
from typing import Any
from zlib import crc32

import numpy as np
import regex
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from parakh.corpus.text import fold, without_links, words

Floats = NDArray[np.float64]

FOLDS = 5
LEAST_OF_A_CLASS = 10
_COMMONEST_WORDS, _COMMONEST_ENDS = 150, 20
_READ = 2_000  # characters
_LATIN = regex.compile("[A-Za-z]")
_CAPITAL = regex.compile(r"\p{Lu}")
_DIGIT = regex.compile(r"\d")
_MARK = regex.compile(r"[\p{P}\p{S}\n]")
_PENALTY = 1.0
_MOST_FITTED = 20_000
_WORD, _FIRST, _LAST = "the word ", "the first word ", "the last word "


def style_traits(text: str, length: int | None = None) -> list[str]:
    """Its surface traits, each as a phrase. A count has a trait for each step of its scale that it reaches.

    `length` is that of the whole text, where `text` is only part of it.
    """
    opening = text[:_READ]
    prose = without_links(opening)
    found = words(fold(prose))
    traits = [
        *_steps("characters", length or len(text), 3),
        *_steps("words", len(found), 2),
        *_steps("Latin letters", len(_LATIN.findall(prose)), 1),
        *_steps("capitals", len(_CAPITAL.findall(prose)), 1),
        *_steps("digits", len(_DIGIT.findall(prose)), 1),
        *_steps("letters in ten words", 10 * sum(map(len, found)) // max(len(found), 1), 6),
        *(f"{_WORD}{word}" for word in set(found)),
        *[f"{_FIRST}{word}" for word in found[:1]],
        *[f"{_LAST}{word}" for word in found[-1:]],
        *["a link"] * (prose != opening),
    ]
    for mark, count in Counter(_MARK.findall(prose)).items():
        traits += _steps(f"of the mark {mark}" if mark < "\u2600" else "emoji", count, 1)
    if _MARK.match(last := without_links(text[-200:]).rstrip()[-1:]):
        traits.append(f"the closing mark {last}")
    return list(dict.fromkeys(traits))


@lru_cache(maxsize=50_000)
def _steps(name: str, count: int, steps_a_doubling: int) -> list[str]:
    reached = int(log2(count) * steps_a_doubling) + 1 if count else 0
    return [f"{round(2 ** (step / steps_a_doubling))} or more {name}" for step in range(reached)]


def folds_of(groups: Sequence[str]) -> NDArray[np.intp]:
    return np.array([crc32(group.encode()) % FOLDS for group in groups], np.intp)


def out_of_fold(matrix: Any, is_fake: NDArray[np.bool_], folds: NDArray[np.intp]) -> Floats:
    """Each row's log-odds of being fake, from a logistic regression that has not seen its fold."""
    log_odds, solution = np.zeros(len(is_fake)), None
    for held_out in (folds == number for number in np.unique(folds)):
        known = np.flatnonzero(~held_out)
        known = known[:: len(known) // _MOST_FITTED + 1]
        solution = _solve(matrix[known], is_fake[known], solution)
        log_odds[held_out] = matrix[held_out] @ solution[:-1] + solution[-1]
    return log_odds


def style_log_odds(
    texts: Sequence[str], languages: Sequence[str | None], is_fake: Sequence[bool], groups: Sequence[str]
) -> Floats:
    """Out of fold by story, with a model for each language. A language with too few of a class gets zeros."""
    fake, log_odds, folds = np.array(is_fake, bool), np.zeros(len(texts)), folds_of(groups)
    for language in set(languages):
        rows = np.flatnonzero([one == language for one in languages])
        if np.bincount(fake[rows], minlength=2).min() >= LEAST_OF_A_CLASS:
            _, matrix = trait_matrix([style_traits(texts[row]) for row in rows.tolist()])
            log_odds[rows] = out_of_fold(matrix, fake[rows], folds[rows])
    return log_odds


def trait_matrix(traits: Sequence[Sequence[str]]) -> tuple[list[str], Any]:
    """The common traits, and a sparse row of ones for each text.

    Of the words, only the commonest count: the others are what a text says.
    """
    counts = Counter(trait for some in traits for trait in some)
    room = {_WORD: _COMMONEST_WORDS, _FIRST: _COMMONEST_ENDS, _LAST: _COMMONEST_ENDS}
    columns: dict[str, int] = {}
    for trait, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])):
        sort = next((prefix for prefix in room if trait.startswith(prefix)), None)
        if count < 3:
            break
        if sort is None or room[sort]:
            columns[trait] = len(columns)
            room.update({sort: room[sort] - 1} if sort else {})
    rows = [sorted(columns[trait] for trait in some if trait in columns) for some in traits]
    indices = np.fromiter((column for row in rows for column in row), np.int32)
    ends = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return list(columns), csr_array((np.ones(len(indices)), indices, ends), shape=(len(rows), len(columns)))


def _solve(matrix: Any, is_fake: NDArray[np.bool_], start: Floats | None = None) -> Floats:
    """The weights, and last the intercept. Both classes count alike. It is quicker than importing scikit-learn."""
    weights = len(is_fake) / 2 / np.maximum(np.bincount(is_fake, minlength=2), 1)[is_fake.astype(int)]

    def loss(solution: Floats) -> tuple[float, Floats]:
        log_odds = matrix @ solution[:-1] + solution[-1]
        errors = weights * (expit(log_odds) - is_fake)
        value = (
            weights @ (np.logaddexp(0, log_odds) - is_fake * log_odds) + _PENALTY * solution[:-1] @ solution[:-1] / 2
        )
        return value, np.append(errors @ matrix + _PENALTY * solution[:-1], errors.sum())

    start = np.zeros(matrix.shape[1] + 1) if start is None else start
    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x)
