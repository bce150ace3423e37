"""The `claims` step: it holds back the rows that would be released as fake, but are no claims."""

from collections import Counter
from collections.abc import Sequence

from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Item
from parakh.corpus.runner import Runner
from parakh.corpus.steps import ItemStep, StepReport
from parakh.corpus.store import Stored
from parakh.corpus.text import titled
from parakh.curation.claims.cues import Cue, debunk_cue, is_about_media, is_editorial_note

DEBUNK, NOT_A_CLAIM = "debunk", "not_a_claim"
# Rumours call other things fake too. So an imported row is judged by how many of its source's fakes read like debunks.
_LEAST_CUE = ((0.35, Cue.WEAK), (0.1, Cue.STRONG))
_OPENING = 300  # characters of an article


class Claims(ItemStep[tuple[str, bool]]):
    name = "claims"
    needs = ("clean", "language")
    outputs = ("about_media",)

    def select(self, item: Item) -> tuple[str, bool] | None:
        if item.kind == "claim" and item.text:
            return item.text, True
        if item.given_label == "fake" and item.kind != "factcheck" and not item.reason:
            return titled(item.title, item.text[:_OPENING]) if item.kind == "article" else item.text, False
        return None

    def measure(self, inputs: list[tuple[str, bool]]) -> list[Findings]:
        return [
            {"about_media": is_about_media(text), "details": {"cue": debunk_cue(text), "note": is_editorial_note(text)}}
            if is_claim
            else {"details": {"imported": debunk_cue(text)}}
            for text, is_claim in inputs
        ]

    def decided_with(self) -> object:
        return self.settings.claims

    def decide(self, item: Item, measured: Findings) -> Findings:
        details = measured["details"]
        # A benchmark's official splits keep every row, or no score on them could be compared.
        may_hold = self.settings.claims.hold_back and not item.given_split
        if "imported" in details:
            return {"details": details | {"may_hold": may_hold}}
        reason = NOT_A_CLAIM if details["note"] else DEBUNK if details["cue"] == Cue.STRONG else None
        return {"drop": reason if may_hold else None}

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        report = super().update(runner, changed)
        report.notes += self._judge_imports(runner.corpus)
        return report

    def _judge_imports(self, corpus: Corpus) -> list[str]:
        store = corpus.store
        layers = store.layer(self.name, store.with_layer(self.name, holding="imported"))
        sources = dict(store.values(("number", "source"), layers))
        sizes = Counter(sources.values())
        strong = Counter(sources[n] for n, (found, _) in layers.items() if found["details"]["imported"] == Cue.STRONG)
        least = {
            source: next((cue for share, cue in _LEAST_CUE if strong[source] >= share * size), None)
            for source, size in sizes.items()
        }
        decided, held = {}, Counter[str]()
        for number, (found, key) in layers.items():
            details, wanted = found["details"], least[sources[number]]
            reason = DEBUNK if wanted and details["imported"] >= wanted and details["may_hold"] else None
            if reason != found.get("drop"):
                decided[number] = Stored(found | {"drop": reason}, key)
                held[sources[number]] += bool(reason)
        store.save_keyed(self.name, decided)
        return [
            f"{count:,} of the {sizes[source]:,} fake rows of {source} read like debunks, and are held back."
            for source, count in (+held).items()
        ]
