"""The `evidence` step: the stored fact-checks that match each item."""

from collections.abc import Sequence

from parakh.corpus.folder import Corpus
from parakh.corpus.models import chosen_models
from parakh.corpus.runner import Runner
from parakh.corpus.steps import Step, StepReport, digest
from parakh.curation.evidence.citations import CITATIONS, LAYER, unquote
from parakh.curation.neural.calibration import calibration, coverage_notes

_WEIGHTS = "weights of evidence"


class FindEvidence(Step):
    name = LAYER
    version = 3
    needs = ("clean", "language", "images", "dedup", "embed", "stories", "terms")
    uses = ("claims", "enrich", "unquoted")
    outputs = ("evidence",)
    tables = (CITATIONS,)

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._embedder = chosen_models(corpus).embedder

    def depends_on(self) -> object:
        return self.settings.evidence, self.settings.ratings, calibration(self._embedder)

    def erase(self, corpus: Corpus, numbers: Sequence[int]) -> None:
        quotable = corpus.store.values(["id"], numbers, "kind IN ('claim', 'factcheck')")
        unquote(corpus, {id_ for (id_,) in quotable})

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        store, report = runner.corpus.store, StepReport(self.name)
        if not (store.exists("kind IN ('claim', 'factcheck')") or store.has_layer(LAYER)):
            return report
        from parakh.curation.evidence.matching import Matcher

        matcher = Matcher(runner, calibration(self._embedder), self.reads)
        weights = digest(matcher.scorer.fingerprint)
        is_rescored = not store.watermark(_WEIGHTS, weights)
        report.processed = matcher.update(store.select("true") if is_rescored else matcher.due(changed))
        store.set_watermark(_WEIGHTS, weights, 1)
        if report.processed:
            languages = matcher.languages.intersection(self.settings.languages)
            report.notes += coverage_notes(self._embedder, languages, "matches there rest on words and pictures")
        return report
