"""Each check's best shortcut, and a finding for those that beat chance."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from parakh.corpus.releases import Finding, Shortcut
from parakh.datasets_card.audit.advice import ADVICE
from parakh.datasets_card.audit.giveaways import Giveaways
from parakh.datasets_card.audit.scoring import Codes, Labels, Score, score
from parakh.datasets_card.audit.traits import DATE, LENGTH, TRAITS, Trait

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
}

Outcome = tuple[Shortcut, Finding | None]


class _Tried(NamedTuple):
    score: Score
    field: str
    example: str


def of_traits(patterns: Sequence[tuple[Hashable, ...]], of_row: Codes, labels: Labels) -> Iterator[Outcome]:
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
                example = _most_telling(TRAITS[column], values, [name for (name,) in names], labels)
                tried.append(_Tried(score(values, labels), TRAITS[column].field, example))
        together = score(coded(columns)[0], labels) if len(tried) > 1 else tried[0].score
        yield _outcome(check, tried, together)


def of_length(lengths: Codes, labels: Labels) -> Outcome:
    return _of_number(LENGTH, lengths, labels, lambda limit: f"at most {limit:,}")


def of_date(days: Codes, labels: Labels) -> Outcome:
    return _of_number(DATE, days, labels, lambda limit: f"up to {date.fromordinal(limit)}")


def of_words(found: Giveaways, quotable: Callable[[str], bool]) -> Outcome:
    listed = list(filter(quotable, found.words))
    named = ", ".join(listed) or "words that may not be shared"
    example = _contrast(found.shares, f"hold one of: {named}")
    shortcut, finding = _outcome("words", [_Tried(found.score, "text", example)], found.score)
    return shortcut.model_copy(update={"words": listed}), finding


def _of_number(trait: Trait, numbers: Codes, labels: Labels, up_to: Callable[[int], str]) -> Outcome:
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
    halves = _Tried(score((numbers > middle).astype(np.intp), labels), trait.field, example)
    return _outcome(trait.check, [halves], score(values, labels))


def _most_telling(trait: Trait, values: Codes, names: Sequence[Hashable], labels: Labels) -> str:
    shares = labels.table(values).sum(axis=0) / labels.totals
    code = names.index(True) if True in names else int(np.abs(shares[:, 0] - shares[:, 1]).argmax())
    return _contrast(shares[code], trait.wording.format(names[code]))


def _contrast(shares: Sequence[float] | np.ndarray, deed: str) -> str:
    more = int(shares[1] > shares[0])
    return f"{shares[more]:.0%} of {_CLASSES[more]} and {shares[1 - more]:.0%} of {_CLASSES[1 - more]} stories {deed}"


def _outcome(check: str, tried: list[_Tried], together: Score) -> Outcome:
    tried.sort(key=lambda one: (one.score.beats_chance, one.score.accuracy), reverse=True)
    best = max(tried[0].score, together, key=lambda one: (one.beats_chance, one.accuracy))
    shortcut = Shortcut(check=check, balanced_accuracy=best.accuracy, interval=best.interval)
    if not best.beats_chance:
        return shortcut, None
    telling = [one for one in tried if one.score.beats_chance] or tried[:1]
    examples = "; ".join(one.example for one in telling[:_MOST_EXAMPLES])
    if len(telling) > _MOST_EXAMPLES:
        examples += f"; {len(telling) - _MOST_EXAMPLES} more do likewise"
    low, high = best.interval
    verb = "predict" if check == "words" else "predicts"
    message = (
        f"{_SUBJECTS[check]} alone {verb} the label with {best.accuracy:.1%} balanced accuracy ({low:.0%} to "
        f"{high:.0%}; chance is 50%): {examples}. {ADVICE[check]}"
    )
    fields = list(dict.fromkeys(one.field for one in telling))
    severity = "serious" if best.accuracy >= SERIOUS else "note"
    return shortcut, Finding(check=check, severity=severity, message=message, fields=fields)
