"""Each check's best shortcut, and a finding for those that beat chance."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from parakh.corpus.releases import Finding, Shortcut
from parakh.datasets_card.audit.advice import finding
from parakh.datasets_card.audit.giveaways import Giveaways
from parakh.datasets_card.audit.probes import Probe, scored
from parakh.datasets_card.audit.scoring import Codes, Labels, Score, score
from parakh.datasets_card.audit.traits import DATE, LENGTH, PICTURE_TEXT, TRAITS, Trait

SERIOUS = 0.7
_CLASSES = ("fake", "real")
_MOST_BINS = 20
_STORIES_A_BIN = 15
_MOST_EXAMPLES = 3
_SUBJECTS = {
    "source": "The source",
    "language": "The language",
    "kind": "The kind",
    "length": "Length",
    "date": "The date",
    "punctuation": "Punctuation",
    "urls": "Having a URL",
    "picture": "Having a picture",
    "missing": "Which fields are missing",
    "words": "A few give-away words",
    "style": "Style",
    "picture_content": "The picture",
    "picture_text": "The text in the picture",
}

Outcome = tuple[Shortcut, Finding | None]
Ids = Sequence[str]
"""Of the rows, in the order of their labels."""


class _Tried(NamedTuple):
    score: Score
    field: str
    example: str
    rows: Codes
    """Those that show it."""


def of_traits(patterns: Sequence[tuple[Hashable, ...]], of_row: Codes, labels: Labels, ids: Ids) -> Iterator[Outcome]:
    """`patterns` has each distinct row of trait values, and `of_row` each row's place in it."""
    by_check: dict[str, list[int]] = defaultdict(list)
    for column, trait in enumerate(TRAITS):
        by_check[trait.check].append(column)

    def coded(columns: Sequence[int]) -> tuple[Codes, list[tuple[Hashable, ...]]]:
        codes: dict[tuple[Hashable, ...], int] = {}
        of_pattern = [codes.setdefault(tuple(pattern[c] for c in columns), len(codes)) for pattern in patterns]
        return np.array(of_pattern)[of_row], list(codes)

    for check, columns in by_check.items():
        tried: list[_Tried] = []
        for column in columns:
            values, names = coded([column])
            if len(names) > 1 or not tried:
                example, rows = _most_telling(TRAITS[column], values, [name for (name,) in names], labels)
                tried.append(_Tried(score(values, labels), TRAITS[column].field, example, rows))
        together = score(coded(columns)[0], labels) if len(tried) > 1 else tried[0].score
        yield _outcome(check, tried, together, ids)


def of_length(lengths: Codes, labels: Labels, ids: Ids) -> Outcome:
    return _of_number(LENGTH, lengths, labels, ids, lambda limit: f"at most {limit:,}")


def of_date(days: Codes, labels: Labels, ids: Ids) -> Outcome:
    return _of_number(DATE, days, labels, ids, lambda limit: f"up to {date.fromordinal(limit)}")


def of_words(found: Giveaways, ids: Ids, quotable: Callable[[str], bool]) -> Outcome:
    return _of_words("words", "text", found, [], ids, quotable)


def of_picture_text(
    has_text: Codes, found: Giveaways, labels: Labels, ids: Ids, quotable: Callable[[str], bool]
) -> Outcome:
    tried = []
    if not has_text.all():
        example, rows = _most_telling(PICTURE_TEXT, has_text, [False, True], labels)
        tried.append(_Tried(score(has_text, labels), PICTURE_TEXT.field, example, rows))
    return _of_words("picture_text", PICTURE_TEXT.field, found, tried, ids, quotable)


def _of_words(
    check: str, field: str, found: Giveaways, others: list[_Tried], ids: Ids, quotable: Callable[[str], bool]
) -> Outcome:
    listed = list(filter(quotable, found.words))
    quoted = f"{'one of the words' if listed[1:] else 'the word'} {', '.join(f'“{word}”' for word in listed)}"
    example = _contrast(found.shares, f"hold {quoted if listed else 'a give-away word'}")
    shortcut, outcome = _outcome(check, [_Tried(found.score, field, example, found.rows), *others], found.score, ids)
    return shortcut.model_copy(update={"words": listed}), outcome


def of_pictures(guesses: Mapping[str, np.ndarray], labels: Labels, ids: Ids) -> Iterator[Outcome]:
    """`guesses` are log-odds of being fake, or NaN, under the words that say how they were made."""
    tried = []
    for how, log_odds in guesses.items():
        if probe := scored(log_odds, labels):
            tried.append(_Tried(probe.score, "images", f"{probe.score.accuracy:.0%} {how}", _surest(probe)))
    if tried:
        yield _outcome("picture_content", tried, tried[0].score, ids)


def of_style(probe: Probe, trait: str, ids: Ids) -> Outcome:
    by_language = ", ".join(f"{name} {accuracy:.0%}" for name, accuracy in probe.by_language.items())
    example = "; ".join(filter(None, [by_language * (len(probe.by_language) > 1), trait]))
    tried = _Tried(probe.score, "text", example, _surest(probe))
    shortcut, outcome = _outcome("style", [tried], probe.score, ids)
    return shortcut.model_copy(update={"by_language": probe.by_language}), outcome


def of_ngrams(probe: Probe, ids: Ids) -> Outcome:
    """Never serious: what a text says is what a detector ought to read."""
    accuracy, interval, beats_chance = probe.score
    shortcut = Shortcut(check="ngrams", balanced_accuracy=accuracy, interval=interval, by_language=probe.by_language)
    observed = (
        f"A linear model on character n-grams predicts the label with {_figures(probe.score)}. That may be real "
        "signal, or style and topic."
    )
    surest = (ids[row] for row in _surest(probe))
    return shortcut, finding("ngrams", observed, surest, fields=["text"]) if beats_chance else None


def _surest(probe: Probe) -> Codes:
    return np.argsort(-probe.margins, kind="stable")[: np.count_nonzero(probe.margins > 0)]


def _of_number(trait: Trait, numbers: Codes, labels: Labels, ids: Ids, up_to: Callable[[int], str]) -> Outcome:
    bins = int(np.clip(labels.totals.sum() // _STORIES_A_BIN, 2, _MOST_BINS))
    # The classes' own quantiles, so that a scarce class is cut as finely as the other.
    quantiles = (
        np.quantile(numbers[labels.classes == c], np.linspace(0, 1, bins // 2 + 1), method="lower") for c in (0, 1)
    )
    values = np.searchsorted(np.unique(np.concatenate(list(quantiles))), numbers)
    edges, ranks = np.unique(numbers, return_inverse=True)
    cumulative = (labels.table(ranks).sum(axis=0) / labels.totals).cumsum(axis=0)
    cut = int(np.abs(cumulative[:, 0] - cumulative[:, 1]).argmax())
    example = _contrast(cumulative[cut], trait.wording.format(up_to(int(edges[cut]))))
    # Few stories leave most bins empty in some fold, so one cut between the classes' medians is tried too.
    middle = np.mean([np.median(numbers[labels.classes == c]) for c in (0, 1)])
    rows = _showing(ranks <= cut, cumulative[cut], labels)
    halves = _Tried(score((numbers > middle).astype(np.intp), labels), trait.field, example, rows)
    return _outcome(trait.check, [halves], score(values, labels), ids)


def _most_telling(trait: Trait, values: Codes, names: Sequence[Hashable], labels: Labels) -> tuple[str, Codes]:
    shares = labels.table(values).sum(axis=0) / labels.totals
    code = names.index(True) if True in names else int(np.abs(shares[:, 0] - shares[:, 1]).argmax())
    return _contrast(shares[code], trait.wording.format(names[code])), _showing(values == code, shares[code], labels)


def _showing(has_trait: np.ndarray, shares: np.ndarray, labels: Labels) -> Codes:
    """The rows that have a trait, and the label that it points to."""
    return np.flatnonzero(has_trait & (labels.classes == int(shares[1] > shares[0])))


def _contrast(shares: Sequence[float] | np.ndarray, deed: str) -> str:
    more = int(shares[1] > shares[0])
    return f"{shares[more]:.0%} of {_CLASSES[more]} and {shares[1 - more]:.0%} of {_CLASSES[1 - more]} stories {deed}"


def _outcome(check: str, tried: list[_Tried], together: Score, ids: Ids) -> Outcome:
    tried.sort(key=lambda one: (one.score.beats_chance, one.score.accuracy), reverse=True)
    best = max(tried[0].score, together, key=lambda one: (one.beats_chance, one.accuracy))
    shortcut = Shortcut(check=check, balanced_accuracy=best.accuracy, interval=best.interval)
    if not best.beats_chance:
        return shortcut, None
    telling = [one for one in tried if one.score.beats_chance] or tried[:1]
    examples = "; ".join(one.example for one in telling[:_MOST_EXAMPLES])
    if len(telling) > _MOST_EXAMPLES:
        examples += f"; {len(telling) - _MOST_EXAMPLES} more do likewise"
    verb = "predict" if check == "words" else "predicts"
    observed = f"{_SUBJECTS[check]} alone {verb} the label with {_figures(best)}{examples and ': '}{examples}."
    fields = dict.fromkeys(one.field for one in telling)
    shown = (ids[row] for row in telling[0].rows)
    return shortcut, finding(check, observed, shown, best.accuracy >= SERIOUS, fields)


def _figures(found: Score) -> str:
    return f"{found.accuracy:.1%} balanced accuracy ({found.interval[0]:.0%} to {found.interval[1]:.0%}; chance is 50%)"
