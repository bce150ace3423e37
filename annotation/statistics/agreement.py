"""How well annotators agree: overall, by language, by week and by pair."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import combinations
from statistics import fmean, median

import numpy as np

from parakh.annotation.ledger import Ledger
from parakh.annotation.statistics import coefficients
from parakh.annotation.statistics.dawid_skene import Estimate, dawid_skene
from parakh.annotation.statistics.table import Judgement, VoteTable
from parakh.corpus.folder import Corpus

Interval = tuple[float, float] | None


@dataclass
class Pair:
    annotators: tuple[str, str]
    items: int
    raw_agreement: float
    cohen_kappa: float | None
    interval: Interval
    undefined: str | None


@dataclass
class Scores:
    items: int
    """Those with two votes or more."""
    votes: int
    raw_agreement: float | None
    fleiss_kappa: float | None
    fleiss_interval: Interval
    krippendorff_alpha: float | None
    krippendorff_interval: Interval
    cohen_kappa: float | None
    """The mean over the pairs, weighted by the items that each shares."""
    undefined: str | None
    """Why the coefficients are null."""
    pairs: list[Pair]


@dataclass
class Annotator:
    votes: int
    median_seconds: float | None
    votes_a_day: float | None
    """On the days on which they voted."""
    known_items: int
    known_accuracy: float | None


@dataclass
class Agreement(Scores):
    target: float
    labels: dict[str, int]
    """The votes for each."""
    by_language: dict[str, Scores]
    by_week: dict[str, Scores]
    """By the Monday of the week of each item's last vote."""
    annotators: dict[str, Annotator]
    warnings: list[str]
    dawid_skene: Estimate | None


def workspace_agreement(corpus: Corpus, with_dawid_skene: bool = False) -> Agreement:
    settings = corpus.settings.annotation
    table = VoteTable.of_questions(Ledger(corpus.db).questions.current("labels"))
    return agreement(table, settings.target_kappa, with_dawid_skene or settings.consensus == "dawid-skene")


def agreement(table: VoteTable, target: float, with_dawid_skene: bool = False) -> Agreement:
    votes = table.latest()
    weeks = {vote.item: _monday(vote.made_at) for vote in votes if vote.made_at}
    # A third vote that is asked for only where two differ would make the annotators look worse than they are.
    sample = [vote for vote in votes if not vote.adaptive]
    overall = _scores(sample)
    by_language = {key: _scores(some) for key, some in _grouped(sample, lambda vote: vote.language).items()}
    warnings = [*table.warnings, *_below_target({"": overall} | (by_language if len(by_language) > 1 else {}), target)]
    if repeats := len(table.votes) - len(votes):
        warnings.append(f"{repeats:,} votes were left out, since their annotator voted again on the same item.")
    if len(sample) < len(votes):
        warnings.append(f"With adaptive overlap, agreement is measured on the {overall.items:,} items at full overlap.")
    return Agreement(
        **vars(overall),
        target=target,
        labels=dict(Counter(vote.label for vote in votes).most_common()),
        by_language=by_language,
        by_week={key: _scores(some) for key, some in _grouped(sample, lambda vote: weeks.get(vote.item)).items()},
        annotators={key: _annotator(some) for key, some in _grouped(votes, lambda vote: vote.annotator).items()},
        warnings=warnings,
        dawid_skene=dawid_skene(table) if with_dawid_skene and votes else None,
    )


def _scores(votes: Sequence[Judgement]) -> Scores:
    items = [some for some in _grouped(votes, lambda vote: vote.item).values() if len(some) > 1]
    labels = sorted({vote.label for some in items for vote in some})
    code = {label: place for place, label in enumerate(labels)}
    counts = np.zeros((len(items), len(labels)), np.int64)
    shared: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    for row, some in enumerate(items):
        for vote in some:
            counts[row, code[vote.label]] += 1
        for first, second in combinations(sorted(some), 2):
            shared[first.annotator, second.annotator].append((code[first.label], code[second.label]))
    pairs = [_pair(annotators, np.array(both), labels) for annotators, both in sorted(shared.items())]
    defined = [(pair.cohen_kappa, pair.items) for pair in pairs if pair.cohen_kappa is not None]
    return Scores(
        len(items),
        int(counts.sum()),
        float(coefficients.agreeing_share(counts).mean()) if items else None,
        *coefficients.fleiss_kappa(counts),
        *coefficients.krippendorff_alpha(counts),
        cohen_kappa=fmean(*zip(*defined, strict=True)) if defined else None,
        undefined="no item has two votes" if not items else _one_label(labels[0]) if len(labels) == 1 else None,
        pairs=pairs,
    )


def _pair(annotators: tuple[str, str], both: coefficients.Counts, labels: Sequence[str]) -> Pair:
    kappa = coefficients.cohen_kappa(both)
    undefined = _one_label(labels[both[0, 0]]) if kappa.value is None else None
    return Pair(annotators, len(both), float((both[:, 0] == both[:, 1]).mean()), *kappa, undefined)


def _one_label(label: str) -> str:
    return f"every vote is '{label}', so agreement cannot be told from chance"


def _annotator(votes: Sequence[Judgement]) -> Annotator:
    seconds = [vote.seconds for vote in votes if vote.seconds]
    days = [vote.made_at[:10] for vote in votes if vote.made_at]
    right = [vote.label == vote.known for vote in votes if vote.known]
    pace = median(seconds) if seconds else None, len(days) / len(set(days)) if days else None
    return Annotator(len(votes), *pace, len(right), fmean(right) if right else None)


def _below_target(scores: dict[str, Scores], target: float) -> Iterator[str]:
    for language, found in scores.items():
        if found.fleiss_kappa is not None and found.fleiss_kappa < target:
            yield (
                f"Fleiss' κ{language and f' in {language}'} is {found.fleiss_kappa:.3f}, below the target of {target}. "
                "Go through the disagreements with the team, and sharpen the guidelines."
            )


def _grouped(votes: Iterable[Judgement], key: Callable[[Judgement], str | None]) -> dict[str, list[Judgement]]:
    groups: dict[str, list[Judgement]] = defaultdict(list)
    for vote in votes:
        if (name := key(vote)) is not None:
            groups[name].append(vote)
    return dict(sorted(groups.items()))


def _monday(time: str) -> str:
    day = date.fromisoformat(time[:10])
    return (day - timedelta(day.weekday())).isoformat()
