from collections.abc import Sequence

from corpus.runner import Runner
from corpus.steps import Step, StepReport


class Votes(Step):
    name = "votes"

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        return StepReport(self.name)
