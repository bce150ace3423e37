"""The `label` step: from everything that is asserted about an item to one label and its basis."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item, Label
from parakh.corpus.runner import Runner
from parakh.corpus.steps import Step, StepReport
from parakh.corpus.text import fold, words
from parakh.corpus.verdicts import Verdict, label_of, read_verdict
from parakh.curation.evidence.citations import retract_outdated


class Resolution(NamedTuple):
    verdict: Verdict | None
    label: Label | None
    label_basis: str | None


class Resolver:
    """The one place where labels are decided."""

    def __init__(self, corpus: Corpus) -> None:
        self._trusted = {source.name for source in corpus.sources.values() if source.trusted}
        self._ratings = {_spelling(rating): verdict for rating, verdict in corpus.settings.ratings.items()}

    def depends_on(self) -> object:
        return sorted(self._trusted), self._ratings

    def __call__(self, item: Item) -> Resolution:
        if item.kind == "factcheck":
            return Resolution(None, None, None)
        verdict = (self._ratings.get(_spelling(item.rating)) or read_verdict(item.rating)) if item.rating else None
        label, basis = next(self._assertions(item, verdict), (None, None))
        return Resolution(verdict, label, basis if label else None)

    def _assertions(self, item: Item, verdict: Verdict | None) -> Iterator[tuple[Label | None, str]]:
        """Strongest first. One that says "no label" also silences the weaker ones."""
        if item.label_basis == "override":
            yield item.label, "override"
        checked = _fact_checkers_labels(item, verdict)
        agreed = next(iter(checked)) if len(checked) == 1 else None
        # Votes overrule a fact-checker only once an adjudicator has seen both.
        if item.annotated and (item.adjudicated or agreed in (None, item.annotated)):
            yield None if item.annotated == "cannot_tell" else item.annotated, "annotators"
        if checked:
            yield agreed, "factcheck"
        if item.given_label:
            yield item.given_label, "imported"
        if item.kind == "article" and item.source in self._trusted:
            yield "real", "source"


class Labelling(Step):
    name = "label"
    needs = ("votes",)
    uses = ("evidence",)

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._resolve = Resolver(corpus)

    def depends_on(self) -> object:
        return self._resolve.depends_on()

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        store = runner.corpus.store
        changed = sorted({*changed, *retract_outdated(runner.corpus, changed, self._resolve)})
        for numbers in runner.batches(self.name, changed, 2000):
            items = store.items(numbers, self.reads)
            store.save(self.name, {item.number: self._resolve(item)._asdict() for item in items})
        return StepReport(self.name, len(changed))


def _fact_checkers_labels(item: Item, verdict: Verdict | None) -> set[Label | None]:
    if item.rating:
        return {label_of(verdict)} if verdict else set()
    return {label_of(cast(Verdict, found["verdict"])) for found in item.evidence if found["firm"] and found["verdict"]}


def _spelling(rating: str) -> str:
    return " ".join(words(fold(rating))) or rating
