"""The `index` step. A search brings the index up to date by itself, so this only spares the first one its wait."""

from collections.abc import Sequence

from parakh.corpus.folder import Corpus
from parakh.corpus.runner import Runner
from parakh.corpus.steps import Step, StepReport


class Indexing(Step):
    name = "index"

    def is_current(self, corpus: Corpus) -> bool:
        """No row of a release depends on it."""
        return True

    def run(self, runner: Runner) -> StepReport:
        return self.update(runner, ())

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        from parakh.workbench.search.index import update_index

        update_index(runner.corpus, runner.progress)
        return StepReport(self.name)

    def erase(self, corpus: Corpus, numbers: Sequence[int]) -> None:
        from parakh.workbench.search.index import delete_index

        delete_index(corpus)
