"""The `evidence` step: the stored fact-checks that match each item."""

from collections.abc import Sequence

from parakh.corpus.folder import Corpus
from parakh.corpus.models import chosen_models
from parakh.corpus.runner import Runner
from parakh.corpus.steps import Step, StepReport
from parakh.curation.label import Resolver
from parakh.curation.neural.calibration import calibration, coverage_notes
from parakh.curation.neural.runtime import identity


class FindEvidence(Step):
    name = "evidence"
    # Not `dedup`: of a post and the claim that it repeats, either may be dropped as the other's copy.
    needs = ("clean", "language", "images")

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._embedder = chosen_models(corpus).embedder
        self._resolve = Resolver(corpus)
        self._has_factchecks = bool(corpus.db.value("SELECT 1 FROM items WHERE kind IN ('claim', 'factcheck')"))

    def depends_on(self) -> object:
        embedder = identity(self._embedder), calibration(self._embedder)
        return self._has_factchecks, embedder, self.settings.evidence, self.settings.dedup, self._resolve.depends_on()

    def changed(self, corpus: Corpus, since: int) -> list[int]:
        due = corpus.db.column("SELECT item FROM evidence_index WHERE floor IS NULL")
        return sorted({*super().changed(corpus, since), *due}) if self._has_factchecks else []

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        from parakh.curation.evidence.index import Indexer
        from parakh.curation.evidence.matching import Matcher

        report = StepReport(self.name)
        Indexer(runner.corpus, self._embedder, self._resolve).update(runner, changed, report)
        matcher = Matcher(runner, calibration(self._embedder), self._resolve)
        report.processed = matcher.update()
        if report.processed:
            languages = matcher.languages.intersection(self.settings.languages)
            report.notes += coverage_notes(self._embedder, languages, "matches there rest on words and pictures")
        return report
