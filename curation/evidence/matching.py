"""Finds the items whose evidence may have changed, and lists theirs again."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.database import EACH, each
from parakh.corpus.item import Evidence, Item
from parakh.corpus.runner import Runner
from parakh.corpus.steps import digest
from parakh.curation.evidence.citations import READS, Citation, citation, save_evidence
from parakh.curation.evidence.search import Entry, Scorer
from parakh.curation.evidence.stance import Wording
from parakh.curation.label import Resolver
from parakh.curation.neural.calibration import Calibration

_ENTRIES = f"SELECT {', '.join(Entry._fields)} FROM evidence_index"
_SCORES_AT_ONCE = 4_000_000
_MARK = "evidence weights"


class Matcher:
    def __init__(self, runner: Runner, calibrated: Calibration, resolve: Resolver) -> None:
        self._runner, self._corpus, self._resolve = runner, runner.corpus, resolve
        self._settings = runner.corpus.settings.evidence
        self._targets = self._entries("target ORDER BY item")
        self._scorer = Scorer(self._targets, calibrated, runner.corpus.settings.dedup)
        self._fingerprint = digest(self._scorer.fingerprint.hex(), self._settings, calibrated)
        self._columns = {entry.item: column for column, entry in enumerate(self._targets)}
        self._on_page: dict[str, list[int]] = {}
        for column, entry in enumerate(self._targets):
            self._on_page.setdefault(entry.page, []).append(column)
        self._cited = lru_cache(maxsize=50_000)(self._read_target)
        self.languages = {entry.language for entry in self._targets}

    def update(self) -> int:
        """Gives the number of items that were searched for."""
        corpus, db = self._corpus, self._corpus.db
        with db.transaction():
            self._mark_due()
        due = db.column("SELECT item FROM evidence_index WHERE floor IS NULL")
        for entries, scores in self._scored(due, self._targets):
            items = corpus.store.items([entry.item for entry in entries], READS)
            found = {
                one.item: self._search(one, item, row) for one, item, row in zip(entries, items, scores, strict=True)
            }
            self.languages.update(entry.language for entry in entries)
            with db.transaction():
                save_evidence(corpus, {number: evidence for number, (evidence, _) in found.items()})
                floors = ((floor, number) for number, (_, floor) in found.items())
                db.execute_many("UPDATE evidence_index SET floor = ? WHERE item = ?", floors)
        return len(due)

    def _mark_due(self) -> None:
        """Those into whose list a new fact-check would get; or all, if the scores themselves have changed."""
        store, db = self._corpus.store, self._corpus.db
        if not store.watermark(_MARK, self._fingerprint):
            db.execute("UPDATE evidence_index SET floor = NULL WHERE floor <= 1")
            store.set_watermark(_MARK, self._fingerprint)
        elif fresh := self._entries("target AND fresh"):
            floors = dict(db.execute("SELECT item, floor FROM evidence_index WHERE floor <= 1"))
            for entries, scores in self._scored(list(floors), fresh):
                reached = [one.item for one, row in zip(entries, scores, strict=True) if row.max() >= floors[one.item]]
                db.execute(f"UPDATE evidence_index SET floor = NULL WHERE item IN {EACH}", each(reached))
            named = f"appearance_of IN (SELECT id FROM items WHERE number IN {EACH})"
            db.execute(f"UPDATE evidence_index SET floor = NULL WHERE {named}", each(one.item for one in fresh))
        db.execute("UPDATE evidence_index SET fresh = false WHERE target AND fresh")

    def _scored(
        self, numbers: Sequence[int], targets: list[Entry]
    ) -> Iterator[tuple[list[Entry], NDArray[np.float64]]]:
        prepared = self._scorer.prepare(targets) if targets and numbers else None
        for batch in self._runner.batches("evidence search", numbers, _SCORES_AT_ONCE // (len(targets) + 4000) + 1):
            entries = self._entries(f"item IN {EACH}", each(batch))
            yield entries, self._scorer.scores(entries, prepared) if prepared else np.zeros((len(entries), 0))

    def _search(self, entry: Entry, item: Item, scores: NDArray[np.float64]) -> tuple[list[Evidence], float]:
        """The item's evidence, and the score that would get another match into it."""
        keep, least = self._settings.keep, self._settings.min_score
        own_page = self._on_page.get(entry.page, [])
        if item.kind == "claim":
            scores[own_page] = -1
        if item.appearance_of:
            number = self._corpus.store.numbers([item.appearance_of]).get(item.appearance_of)
            if number in self._columns:
                scores[self._columns[number]] = 2
        floor = max(least, min(np.partition(scores, -keep)[-keep], 1)) if len(scores) > keep else least
        best = sorted(np.flatnonzero(scores >= floor).tolist(), key=lambda column: -scores[column])[:keep]
        wording, evidence = Wording.of(item), []
        for column in best:
            cited, claim = self._cited(self._targets[column].item)
            if claim and cited.id == item.appearance_of:
                firm = not wording.debunks(claim)
            else:
                firm = bool(claim and column not in own_page and wording.makes(claim, self._settings.firm_share))
            evidence.append(cited.as_evidence(min(float(scores[column]), 1.0), firm))
        return sorted(evidence, key=lambda found: not found["firm"]), float(floor)

    def _read_target(self, number: int) -> tuple[Citation, Wording | None]:
        """A fact-checker's own article states no claim, so it has no wording to repeat."""
        item = next(self._corpus.store.items([number], READS))
        cited = citation(item, self._resolve)
        assert cited
        return cited, Wording.of(item) if item.kind == "claim" else None

    def _entries(self, condition: str, *parameters: object) -> list[Entry]:
        return list(map(Entry._make, self._corpus.db.execute(f"{_ENTRIES} WHERE {condition}", *parameters)))
