"""The funnel: what came in, what was dropped and why, and what is left."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from parakh.corpus.store import Store


@dataclass
class Tally:
    items: int = 0
    kept: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    """By reason."""
    kinds: Counter[str] = field(default_factory=Counter)
    """This and what follows count kept items."""
    labels: Counter[str] = field(default_factory=Counter)
    label_bases: Counter[str] = field(default_factory=Counter)
    splits: Counter[str] = field(default_factory=Counter)
    """Of the labelled ones."""


@dataclass
class Funnel:
    total: Tally = field(default_factory=Tally)
    by_language: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    by_source: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))


def funnel(store: Store) -> Funnel:
    found = Funnel()
    counts = store.counts("source", "language", "reason", "kind", "label", "label_basis", "split")
    for source, language, reason, kind, label, basis, split, count in counts:
        for tally in (found.total, found.by_language[language or "unknown"], found.by_source[source]):
            tally.items += count
            if reason:
                tally.dropped[reason] += count
                continue
            tally.kept += count
            tally.kinds[kind] += count
            if label:
                tally.labels[label] += count
                tally.label_bases[basis] += count
            if label and split:
                tally.splits[split] += count
    return Funnel(found.total, dict(sorted(found.by_language.items())), dict(found.by_source))
