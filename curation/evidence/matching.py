"""Lists the fact-checks that match each of some items."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

import numpy as np

from parakh.corpus.item import Item
from parakh.corpus.links import components
from parakh.corpus.nested import Evidence
from parakh.corpus.runner import Runner
from parakh.curation.embedding import INDEX_FOLDER
from parakh.curation.evidence.citations import LAYER, citation, citing, save_evidence
from parakh.curation.evidence.matches import Match, is_close, matches
from parakh.curation.label import Resolver
from parakh.curation.neural.calibration import Calibration
from parakh.curation.search.index import Index
from parakh.curation.search.opening import CITABLE
from parakh.curation.search.scoring import Scorer, Texts
from parakh.curation.search.terms import Indexed, indexed, terms_of
from parakh.curation.stories.step import ITEMS_GRAPH, ROW_KINDS
from parakh.curation.stories.traced_photos import TRACED

_SHARED_PHOTO = 0.3
# How many items a new fact-check looks for. If the last of them is still close, every item is searched for again.
_REACH = 200
_LEAST_CONTAINED_IF_FIRM = 0.9


class Matcher:
    def __init__(self, runner: Runner, calibrated: Calibration, reads: Collection[str]) -> None:
        corpus = self._corpus = runner.corpus
        self._runner, self._reads, self._resolve = runner, reads, Resolver(corpus)
        self._settings = corpus.settings.evidence
        self._claims_of: dict[int, list[int]] = defaultdict(list)
        for link in corpus.links.of_kinds(["reviewed"]):
            self._claims_of[link.earlier].append(link.later)
        # A page that names its claims is represented by them.
        checks = indexed(corpus, ("claim", "factcheck"), only_kept=False)
        self._targets = Texts.stored(corpus, (one for one in checks if one.number not in self._claims_of))
        self._is_target = set(self._targets.numbers.tolist())
        self.scorer = Scorer(self._targets, calibrated)
        self._index = Index(self._targets, self.scorer, corpus.root / INDEX_FOLDER / "fact-checks.usearch")
        self._seekers = Texts.stored(corpus, indexed(corpus, ROW_KINDS, only_kept=True))
        self._same_photo = self._photo_groups()
        self._target = lru_cache(maxsize=50_000)(lambda number: next(corpus.store.items([number], reads)))
        self.languages = {*self._targets.languages.tolist(), *self._seekers.languages.tolist()}

    def due(self, changed: Sequence[int]) -> list[int]:
        """The changed items, and those whose list a changed fact-check was in, or would get into."""
        store = self._corpus.store
        fresh = np.flatnonzero(np.isin(self._targets.numbers, changed))
        unchanged = np.setdiff1d(self._seekers.numbers, changed).tolist()
        due = {*changed, *citing(self._corpus, changed)}
        due.update(other for number in changed for other in self._same_photo.get(number, ()))
        due.update(store.with_layer("record", holding="appearance_of") if len(fresh) else ())
        if len(fresh) * _REACH >= len(unchanged) * self._settings.keep:
            return sorted({*due, *(unchanged if len(fresh) else ())})
        best: dict[int, float] = {}
        index = Index(self._seekers, self.scorer, self._corpus.root / INDEX_FOLDER / ITEMS_GRAPH)
        for _, found in matches(self._targets[fresh], index, _REACH, self._settings.min_score):
            if len(found) >= _REACH and is_close(found[_REACH - 1]):
                return sorted({*due, *unchanged})
            best.update((one.number, max(one.score, best.get(one.number, 0))) for one in found)
        listed = {number: stored.findings["evidence"] for number, stored in store.layer(LAYER, best).items()}
        full = {n: min(e["score"] for e in some) for n, some in listed.items() if len(some) >= self._settings.keep}
        return sorted(due.union(number for number, score in best.items() if score >= full.get(number, 0)))

    def update(self, due: Sequence[int]) -> int:
        """Gives the number of items that were searched for."""
        searched = 0
        for numbers in self._runner.batches("evidence", due, 5000):
            items = list(self._corpus.store.items(numbers, self._reads))
            found: dict[int, list[Match]] = defaultdict(list)
            for queries in (self._seekers[np.flatnonzero(np.isin(self._seekers.numbers, numbers))], _pictures(items)):
                count = self._settings.keep + 10
                for number, some in matches(queries, self._index, count, 0, total=len(due)):
                    found[number] += some
            evidence = {item.number: self._evidence(item, found[item.number]) for item in items}
            # `stories` links the claims, and takes care that they do not chain.
            save_evidence(self._corpus, evidence, unlinked={item.number for item in items if item.kind == "claim"})
            searched += sum(not item.reason and item.kind != "factcheck" for item in items)
        return searched

    def _evidence(self, item: Item, found: list[Match]) -> list[Evidence]:
        if item.kind == "factcheck" or (item.reason and not item.appearance_of):
            return []
        evidence: list[Evidence] = []
        for match in self._ranked(item, found):
            target = self._target(match.number)
            on_one_page = item.kind == "claim" and (item.url or item.id) == (target.url or target.id)
            if target.reason not in CITABLE or on_one_page:
                continue
            firm = match.contained >= _LEAST_CONTAINED_IF_FIRM and self._resolve.is_firm(item, target)
            if firm or len(evidence) < self._settings.keep:
                cited = citation(target, self._resolve.passed_on(target))
                evidence.append(cited.as_evidence(match.score, firm, firm or is_close(match)))
            elif match.contained < _LEAST_CONTAINED_IF_FIRM:
                break
        return sorted(evidence, key=lambda one: not one["firm"])

    def _ranked(self, item: Item, found: list[Match]) -> Iterator[Match]:
        best = {match.number: match for match in sorted(found, key=lambda match: match.score)}
        for number in self._is_target.intersection(self._same_photo.get(item.number, ())) - {item.number}:
            before = best.get(number, Match(number, 0, 0))
            best[number] = before._replace(score=round(min(max(before.score, 0) + _SHARED_PHOTO, 1), 3))
        for number in self._corpus.store.numbers([item.appearance_of] if item.appearance_of else []).values():
            best[number] = Match(number, 1.0, 1.0)
        listed = (match for match in best.values() if match.score >= self._settings.min_score)
        return iter(sorted(listed, key=lambda match: (-match.score, match.number)))

    def _photo_groups(self) -> dict[int, set[int]]:
        """For each item, those that show its photo. A claim is also known by the pictures on its page."""
        pairs = [link[:2] for link in self._corpus.links.of_kinds(["photo", TRACED])]
        groups: dict[int, set[int]] = defaultdict(set)
        for number, label in components({end for pair in pairs for end in pair}, pairs).items():
            groups[label].update((number, *self._claims_of.get(number, ())))
        return {number: group for group in groups.values() for number in group}


def _pictures(items: Sequence[Item]) -> Texts:
    """The text in each item's pictures, which is searched for by its words."""
    read = [
        Indexed(item.number, item.kind, True, item.language or "", terms_of(findings["text"][:1500]))
        for item in items
        for findings in item.picture_findings.values()
        if findings["text"] and not item.reason
    ]
    return Texts.of(read, [None] * len(read))
