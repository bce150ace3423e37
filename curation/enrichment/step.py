"""The `enrich` step. Each of its parts keeps its own watermark, and only the topic needs a model."""

from collections.abc import Sequence

from corpus.runner import Runner
from corpus.steps import Step, StepReport
from curation.enrichment.part import LAYER, Part
from curation.enrichment.photo_uses import PhotoUses
from curation.enrichment.pictures import Pictures
from curation.enrichment.texts import Texts
from curation.enrichment.topics import Topic


class Enrich(Step):
    name = LAYER
    needs = Part.needs

    def run(self, runner: Runner) -> StepReport:
        return self.update(runner, ())

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        parts = [part(runner.corpus).run(runner) for part in (Texts, PhotoUses, Pictures, Topic)]
        return StepReport(
            self.name,
            processed=max(part.processed for part in parts),
            failed=sum(part.failed for part in parts),
            notes=[note for part in parts for note in part.notes],
            pending=sum(part.pending for part in parts),
        )
