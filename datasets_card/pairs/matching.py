"""Pairs each fake row with a real one of the same language, split and topic, and of like length and date."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from math import log
from typing import NamedTuple

from parakh.corpus.settings.release import BalanceSettings

# Lengths within 5% first. What is left is then matched within 22%.
_LENGTH_STEPS = (0.05, 0.2)
_MOST_COPIES = 3
IF_BOTH_HAVE = ("published_at", "author", "social", "images")
"""Having one of these must not tell the two rows of a pair apart."""


class Candidate(NamedTuple):
    id: str
    number: int
    language: str
    split: str
    label: str
    topic: str | None
    length: int
    day: int | None
    kind: str = ""
    source: str = ""
    has: int = 0
    """A bit for each of IF_BOTH_HAVE."""
    copy: int = 0
    """0 for the item itself, and from 1 for its perturbed copies."""


Pair = tuple[Candidate, Candidate]


def matched_pairs(candidates: Iterable[Candidate], settings: BalanceSettings) -> list[Pair]:
    ordered = sorted(candidates)
    pairs = _match(ordered, settings.max_days)
    if settings.method == "oversample":
        training = [one for one in ordered if one.split == "train"]
        for copy in range(1, _MOST_COPIES + 1):
            for scarce in ("fake", "real"):
                used = {one.number for pair in pairs for one in pair}
                copies = [one._replace(copy=copy) for one in training if one.label == scarce and one.number in used]
                left = [one for one in training if one.label != scarce and one.number not in used]
                pairs += _match([*copies, *left], settings.max_days)
    return list(_equal_languages(pairs)) if settings.equal_languages else pairs


def _match(candidates: list[Candidate], max_days: int) -> list[Pair]:
    """A row whose topic is not known yet fits any, so that no row loses its partner while `enrich` is behind."""
    pairs: list[Pair] = []
    for any_topic, step in product((None, "fake", "real"), _LENGTH_STEPS):
        if any_topic and not (any(one.topic for one in candidates) and not all(one.topic for one in candidates)):
            break
        cells: dict[object, dict[str, list[Candidate]]] = defaultdict(lambda: {"fake": [], "real": []})
        for one in candidates:
            if one.label != any_topic or not one.topic:
                topic = None if any_topic else one.topic
                cells[one.language, one.split, topic, log(one.length + 1) // step][one.label].append(one)
        found = [pair for cell in cells.values() for pair in _by_date(cell, max_days)]
        taken = {one.number for pair in found for one in pair}
        candidates = [one for one in candidates if one.number not in taken]
        pairs += found
    return pairs


def _by_date(by_label: dict[str, list[Candidate]], max_days: int) -> Iterator[Pair]:
    """Each gets the nearest in time. A row with no date fits any other, and that pair is released without dates."""
    scarce, plenty = sorted(by_label.values(), key=len)
    dated = sorted((one for one in plenty if one.day is not None), key=_day)
    undated = [one for one in plenty if one.day is None]
    for one in sorted(scarce, key=lambda one: one.day is None):
        at = bisect_left(dated, _day(one), key=_day)
        gaps = {abs(_day(dated[near]) - _day(one)): near for near in (at - 1, at) if 0 <= near < len(dated)}
        if one.day is not None and gaps and min(gaps) <= max_days:
            yield one, dated.pop(gaps[min(gaps)])
        elif undated or (one.day is None and dated):
            yield one, (undated or dated).pop()


def _day(candidate: Candidate) -> int:
    return candidate.day or 0


def _equal_languages(pairs: list[Pair]) -> Iterator[Pair]:
    by_split: dict[str, dict[str, list[Pair]]] = defaultdict(lambda: defaultdict(list))
    # Pairs of two originals are the last to go. Ids are hashes, so otherwise the choice is random.
    for pair in sorted(pairs, key=lambda pair: (pair[0].copy + pair[1].copy, pair[0].id)):
        by_split[pair[0].split][pair[0].language].append(pair)
    for by_language in by_split.values():
        for one_of_each in zip(*by_language.values(), strict=False):
            yield from one_of_each
