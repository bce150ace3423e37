"""The `split` step: groups from the links, and one split for each group."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from parakh.corpus.database import EACH, each
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Split
from parakh.corpus.runner import Runner
from parakh.corpus.steps import Step, StepReport, digest

# When groups merge, the first of these that either had wins: a test item must never be trained on.
_PRECEDENCE: tuple[Split, ...] = ("test", "validation", "train")
_MEMBERS = f"""
    SELECT number, id, language, label, kind != 'factcheck' AND coalesce(reason, 'withheld') = 'withheld',
           given_split, split_ledger.split
    FROM items LEFT JOIN split_ledger ON item = number WHERE number IN {EACH}
"""

Stratum = tuple[str | None, str | None]


class Member(NamedTuple):
    number: int
    id: str
    language: str | None
    label: str | None
    is_example: bool
    official: Split | None
    assigned: Split | None


class Splitting(Step):
    name = "split"
    needs = ("clean", "language", "dedup", "links", "label")

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        corpus = runner.corpus
        # The shares depend on the order of assignment, so a run that was killed must leave no part of its own.
        with corpus.db.transaction():
            groups = sorted(_groups(corpus, changed), key=self._order)
            shares = _Shares(corpus, self.settings.split.model_dump())
            for batch in runner.batches(self.name, groups, 5000):
                findings: dict[int, Findings] = {}
                entries: list[tuple[int, Split]] = []
                for group in batch:
                    split = shares.place(group)
                    findings.update(_findings(group, split))
                    # Dropped copies are entered too: one may come back if its original goes.
                    entries += [(m.number, m.official or split) for m in group if split and not m.assigned]
                corpus.db.execute_many("INSERT INTO split_ledger VALUES (?, ?)", entries)
                corpus.store.save(self.name, dict(sorted(findings.items())))
        return StepReport(self.name, sum(map(len, groups)))

    def _order(self, group: list[Member]) -> tuple[bool, int, bytes]:
        """Groups with no choice first, then large ones, so that small ones can even out the shares."""
        return not _settled(group), -len(group), digest(self.settings.seed, group[0].id)


class _Shares:
    """Keeps each language and label near the wanted shares, by the Sainte-Laguë rule."""

    def __init__(self, corpus: Corpus, wanted: dict[str, float]) -> None:
        self._wanted = {split: wanted[split] for split in reversed(_PRECEDENCE) if wanted[split]}
        sql = "SELECT language, label, split, count(*) FROM items WHERE reason IS NULL GROUP BY 1, 2, 3"
        self._counts: Counter[tuple[Stratum, Split | None]] = Counter()
        self._totals: Counter[tuple[str | None, Split | None]] = Counter()
        for language, label, split, count in corpus.db.execute(sql):
            self._count((language, label), split, count)

    def place(self, group: list[Member]) -> Split | None:
        new = Counter((m.language, m.label) for m in group if m.is_example and not m.assigned)
        split = _settled(group) or (min(self._wanted, key=lambda s: self._load(new, s)) if new else None)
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


def _settled(group: list[Member]) -> Split | None:
    taken = {member.official or member.assigned for member in group}
    return next((split for split in _PRECEDENCE if split in taken), None)


def _findings(group: list[Member], split: Split | None) -> Iterator[tuple[int, Findings]]:
    official = {member.official for member in group if member.official}
    for member in group:
        findings: Findings = {"group": group[0].id}
        if member.is_example:
            if member.official:
                findings["split"] = member.official
            elif official | {member.assigned or split} == {split}:
                findings["split"] = split
            else:
                findings["drop"] = "withheld"
        yield member.number, findings


def _groups(corpus: Corpus, changed: Collection[int]) -> list[list[Member]]:
    """The groups that hold a changed item, each with its earliest member first."""
    parent = {number: number for number in changed}

    def root(number: int) -> int:
        while parent[number] != number:
            parent[number] = number = parent[parent[number]]
        return number

    frontier = changed
    while frontier:
        links = corpus.links.of(frontier)
        frontier = {end for link in links for end in (link.earlier, link.later) if end not in parent}
        parent.update((number, number) for number in frontier)
        for link in links:
            parent[root(link.later)] = root(link.earlier)

    groups: dict[int, list[Member]] = {}
    for member in map(Member._make, corpus.db.execute(_MEMBERS, each(sorted(parent)))):
        groups.setdefault(root(member.number), []).append(member)
    return list(groups.values())
