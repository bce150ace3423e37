"""The three ways to choose a split: at random by story, by time, and by source."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Split, day_of
from parakh.corpus.settings.steps import SplitSettings
from parakh.corpus.steps import digest
from parakh.corpus.text import fold
from parakh.curation.splitting.members import PRECEDENCE, Group, Member, settled

Stratum = tuple[str | None, str | None]
"""A language and a label."""


class Shares:
    """Keeps each language and label near the wanted shares, by the Sainte-Laguë rule."""

    def __init__(
        self, settings: SplitSettings, counts: Iterable[tuple[str | None, str | None, Split | None, int]]
    ) -> None:
        self._wanted = {split: share for split in reversed(PRECEDENCE) if (share := getattr(settings, split))}
        self._counts: Counter[tuple[Stratum, Split | None]] = Counter()
        self._totals: Counter[tuple[str | None, Split | None]] = Counter()
        for language, label, split, count in counts:
            self._count((language, label), split, count)

    def place(self, group: Group, bound: Split | None = None) -> Split | None:
        new = Counter((m.language, m.label) for m in group if m.is_example and not (m.assigned or m.provisional))
        split = bound or (min(self._wanted, key=lambda s: self._load(new, s)) if new else None)
        for stratum, count in new.items():
            self._count(stratum, split, count)
        return split

    def _count(self, stratum: Stratum, split: Split | None, count: int) -> None:
        self._counts[stratum, split] += count
        self._totals[stratum[1], split] += count
        self._totals["any", split] += count

    def _load(self, new: Counter[Stratum], split: Split) -> tuple[float, float, float]:
        """Ties go by the label's and then the corpus's totals, or every small stratum would favour the same split."""
        own = sum(n * (self._counts[stratum, split] + n / 2) for stratum, n in new.items())
        of_label = sum(self._totals[label, split] for _, label in new)
        share = self._wanted[split]
        return own / share, of_label / share, self._totals["any", split] / share


def by_time(corpus: Corpus, groups: Sequence[Group]) -> dict[int, Split]:
    """For each new member, by number. A story is as late as its latest item, so training never sees the future."""
    new = [group for group in groups if not settled(group)]
    examples = [member.number for group in new for member in group if member.is_example]
    days = {item.number: day_of(item.published_at) or 0 for item in corpus.store.items(examples, ("record", "extract"))}
    dated = [(max(days.get(member.number, 0) for member in group), group) for group in new]
    validation, test = _first_days(corpus, dated)
    return {
        member.number: "test" if day >= test else "validation" if day >= validation else "train"
        for day, group in dated
        for member in group
    }


def _first_days(corpus: Corpus, dated: Sequence[tuple[int, Group]]) -> list[int]:
    """Of validation and of test. Days that come from the shares are kept, so that later items are cut alike."""
    settings, store, found = corpus.settings.split, corpus.store, []
    sizes = sorted((day, sum(m.is_example and bool(m.label) for m in group)) for day, group in dated)
    totals = list(accumulate(size for _, size in sizes))
    for split, given, before in (
        ("validation", settings.validation_from, settings.train),
        ("test", settings.test_from, settings.train + settings.validation),
    ):
        mark, key = f"first day of {split}", digest(settings.rule)
        day = given.toordinal() if given else store.watermark(mark, key)
        if not day and totals and totals[-1]:
            later = (
                day for (day, _), total in zip(sizes, totals, strict=True) if day and total > before * totals[-1] + 1e-6
            )
            if not (day := next(later, 0)) and before < 1:
                raise ParakhError('No labelled item has a date, so `by = "time"` under [split] cannot work.')
            store.set_watermark(mark, key, day)
        found.append(day or 10**7)
    return found


def by_source(corpus: Corpus, groups: Sequence[Group]) -> dict[int, Split]:
    """For each new member, by number. A source lies in one split, whatever its stories share with other sources."""
    settings = corpus.settings.split
    named: dict[str, Split] = dict.fromkeys(map(fold, settings.validation_sources), "validation")
    named |= dict.fromkeys(map(fold, settings.test_sources), "test")
    new: dict[str, list[Member]] = defaultdict(list)
    for member in (member for group in groups for member in group if not member.assigned):
        new[fold(member.source)].append(member._replace(language=None, provisional=None))
    splits = named if named else _dealt_sources(corpus, new)
    return {m.number: splits.get(source, "train") for source, members in new.items() for m in members if m.is_example}


def _dealt_sources(corpus: Corpus, new: Mapping[str, list[Member]]) -> dict[str, Split]:
    counts = corpus.store.counts("source", "label", "split", where="split NOT NULL AND given_split IS NULL")
    splits: dict[str, Split] = {fold(source): split for source, _, split, _ in counts}
    shares = Shares(corpus.settings.split, [(None, label, split, count) for _, label, split, count in counts])
    for source in sorted(new, key=lambda source: (-len(new[source]), digest(corpus.settings.seed, source))):
        splits[source] = shares.place(new[source], splits.get(source)) or "train"
    return splits
