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
# Rumours call other things fake too. So a row is judged by how many of its source's rows read like debunks.
_LEAST_CUE = ((0.35, Cue.WEAK), (0.1, Cue.STRONG))
# Among fewer claims than this, a few debunks say nothing of the others.
_LEAST_CLAIMS = 20
_OPENING = 300  # characters of an article


class Claims(ItemStep[tuple[str, bool]]):
    name = "claims"
    version = 2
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
            else {"details": {"cue": debunk_cue(text)}}
            for text, is_claim in inputs
        ]

    def decided_with(self) -> object:
        return self.settings.claims

    def decide(self, item: Item, measured: Findings) -> Findings:
        details = measured["details"]
        # A benchmark's official splits keep every row, or no score on them could be compared.
        may_hold = self.settings.claims.hold_back and not item.given_split
        details = details | {"may_hold": may_hold}
        return {"details": details} | ({"drop": _reason(details, None)} if "note" in details else {})

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        report = super().update(runner, changed)
        report.notes += self._judge_sources(runner.corpus)
        return report

    def _judge_sources(self, corpus: Corpus) -> list[str]:
        store = corpus.store
        layers = store.layer(self.name, store.with_layer(self.name, holding="may_hold"))
        sources = dict(store.values(("number", "source"), layers))
        # A source's claims and its other rows come from different columns, and so are judged apart.
        groups = {number: (sources[number], "note" in found["details"]) for number, (found, _) in layers.items()}
        sizes = Counter(groups.values())
        strong = Counter(groups[n] for n, (found, _) in layers.items() if found["details"]["cue"] == Cue.STRONG)
        least = {
            group: next((cue for share, cue in _LEAST_CUE if strong[group] >= share * size), None)
            for group, size in sizes.items()
            if size >= _LEAST_CLAIMS or not group[1]
        }
        decided, held = {}, Counter[tuple[str, bool]]()
        for number, (found, key) in layers.items():
            reason = _reason(found["details"], least.get(groups[number]))
            held[groups[number]] += reason == DEBUNK
            if reason != found.get("drop"):
                decided[number] = Stored(found | {"drop": reason}, key)
        store.save_keyed(self.name, decided)
        return [
            f"{held[group]:,} of the {sizes[group]:,} {'claims' if group[1] else 'fake rows'} of {group[0]} "
            "read like debunks, and are held back."
            for group in sorted({groups[number] for number, new in decided.items() if new.findings["drop"]})
        ]


def _reason(details: Findings, least_cue: Cue | None) -> str | None:
    """`least_cue` makes a debunk in the row's source. Only a claim has a `note`, and is also judged alone."""
    if not details["may_hold"]:
        return None
    if details.get("note"):
        return NOT_A_CLAIM
    least_cue = least_cue or (Cue.STRONG if "note" in details else None)
    return DEBUNK if least_cue and details["cue"] >= least_cue else None
