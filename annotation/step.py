"""The `votes` step: what people's answers say about each item."""

from collections import defaultdict
from collections.abc import Sequence

from parakh.annotation.erasing import erase
from parakh.annotation.queues.explanations import Explanations
from parakh.annotation.queues.registry import QUEUES
from parakh.annotation.tables.questions import Question, Questions
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings
from parakh.corpus.runner import Runner
from parakh.corpus.steps import Step, StepReport


class Votes(Step):
    name = "votes"
    needs = ("clean",)
    uses = ("ballots", "language", "images", "translate")
    revisits = ("augment", "misalign")
    outputs = ("annotated", "adjudicated", "rationales", "aligned", "translation_review", "rejected_variants")

    def depends_on(self) -> object:
        return self.settings.annotation.consensus, self.settings.annotation.min_posterior

    def changed(self, corpus: Corpus, since: int) -> list[int]:
        asked = Questions(corpus.db).items()
        changed = sorted(set(asked).intersection(super().changed(corpus, since))) if asked else []
        # With Dawid-Skene, any vote changes how far its annotator is believed everywhere.
        return asked if changed and self.settings.annotation.consensus == "dawid-skene" else changed

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        db, store, table = runner.corpus.db, runner.corpus.store, Questions(runner.corpus.db)
        queues = {name: queue(runner.corpus) for name, queue in QUEUES.items() if queue is not Explanations}
        for numbers in runner.batches(self.name, changed, 1000):
            asked: dict[tuple[int | None, str], list[Question]] = defaultdict(list)
            for question in table.of_items(numbers):
                asked[question.item, question.queue].append(question)
            findings: dict[int, Findings] = {number: {} for number in numbers}
            with db.transaction():
                for item in store.items(numbers, self.reads):
                    for name, queue in queues.items():
                        questions = asked.get((item.number, name), [])
                        revisions = queue.revisions(item) if questions else {}
                        for one in questions:
                            table.update(one, revisions.get(one.subject) != one.revision, item.language or one.language)
                        if current := [question for question in questions if not question.outdated]:
                            findings[item.number] |= queue.findings(item, current)
                store.save(self.name, findings)
        return StepReport(self.name, len(changed))

    def erase(self, corpus: Corpus, numbers: Sequence[int]) -> None:
        erase(corpus, numbers)
