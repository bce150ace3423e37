"""The two kinds of step: one that looks at an item alone, and one that sees the whole corpus."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, ClassVar, Generic, TypeVar

import orjson
from pydantic import BaseModel

from parakh.corpus.errors import ModelUnavailableError
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Item
from parakh.corpus.runner import Failure, Runner
from parakh.corpus.store import Stored

Input = TypeVar("Input")


@dataclass
class StepReport:
    step: str
    processed: int = 0
    failed: int = 0
    notes: list[str] = field(default_factory=list)
    """What the curator should know, a sentence each."""
    pending: int = 0
    """Items that wait for a model. The next run tries them again."""

    def leave_pending(self, causes: Counter[str]) -> None:
        """Count the items that each cause holds up, and say so."""
        self.pending += causes.total()
        self.notes += [
            f"{count:,} {'item is' if count == 1 else 'items are'} pending, since {cause}."
            for cause, count in causes.items()
        ]


def digest(*values: object) -> bytes:
    """A short key for anything that JSON or pydantic can write."""
    return blake2b(orjson.dumps(values, default=BaseModel.model_dump_json), digest_size=12).digest()


class Step(ABC):
    """Writes the layer that has its name. It is sent to workers, so it keeps settings and never the corpus."""

    name: ClassVar[str]
    version: ClassVar[int] = 1
    """Raise it when the step would give other findings for the same input."""
    needs: ClassVar[tuple[str, ...]] = ()
    """The layers that it reads besides `record`, `extract` and `override`. A change in any of them wakes it."""
    uses: ClassVar[tuple[str, ...]] = ()
    """Layers that it reads in the same way where they exist, but can do without."""

    def __init__(self, corpus: Corpus) -> None:
        self.settings = corpus.settings

    @property
    def reads(self) -> set[str]:
        return {"record", "extract", "override", *self.needs, *self.uses} - {self.name}

    def depends_on(self) -> object:
        """The settings whose change makes the step look at every item again."""
        return None

    def changed(self, corpus: Corpus, since: int) -> list[int]:
        """The items to look at again."""
        return corpus.store.changed(self.reads, since)

    @abstractmethod
    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        """Bring the layer up to date with these items. After a kill it is called with the same ones again."""

    def is_current(self, corpus: Corpus) -> bool:
        return not self.changed(corpus, corpus.store.watermark(self.name, digest(self.version, self.depends_on())))

    def run(self, runner: Runner) -> StepReport:
        store = runner.corpus.store
        fingerprint = digest(self.version, self.depends_on())
        since = store.watermark(self.name, fingerprint)
        changed = self.changed(runner.corpus, since)
        if not changed:
            return StepReport(self.name)
        # Half a run under new settings must not pass for a whole run under the old ones.
        store.set_watermark(self.name, fingerprint, since)
        report = self.update(runner, changed)
        if not report.pending:
            store.set_watermark(self.name, fingerprint)
        return report


class CompositeStep(Step):
    """Several steps under one name. Each keeps its own watermark, so one that waits for a model holds up no other."""

    parts: ClassVar[tuple[type[Step], ...]]

    def is_current(self, corpus: Corpus) -> bool:
        return all(part(corpus).is_current(corpus) for part in self.parts)

    def run(self, runner: Runner) -> StepReport:
        return self.update(runner, ())

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        reports = [part(runner.corpus).run(runner) for part in self.parts]
        return StepReport(
            self.name,
            processed=max(report.processed for report in reports),
            failed=sum(report.failed for report in reports),
            notes=[note for report in reports for note in report.notes],
            pending=sum(report.pending for report in reports),
        )


class ItemStep(Step, Generic[Input]):
    """Measures in workers, once for each input; then decides from the measurements, which costs next to nothing."""

    batch_size: ClassVar[int] = 256
    essential: ClassVar[bool] = True
    """Whether an item on which the step fails is dropped."""
    threaded: ClassVar[bool] = False
    """Whether `measure` runs a model on all cores."""

    @abstractmethod
    def select(self, item: Item) -> Input | None:
        """What `measure` needs of an item, as JSON values, or None if the step does not apply to it."""

    def attach(self, corpus: Corpus, selected: Input) -> Any:
        """Add the files that an input names: workers share no disk with the workspace."""
        return selected

    @abstractmethod
    def measure(self, inputs: list[Any]) -> list[Findings]:
        """The findings for each input. An input that raises fails alone.

        Findings with `pending`, which says what is missing, are kept as far as they go and measured again next time.
        ModelUnavailableError leaves the whole batch pending.
        """

    def decide(self, item: Item, measured: Findings) -> Findings:
        """Further findings, such as `drop`. Always give the same keys: they replace an earlier decision."""
        return {}

    def measured_with(self) -> object:
        """The settings that `measure` uses."""
        return None

    def decided_with(self) -> object:
        """The settings that `decide` uses."""
        return None

    def stored(self, corpus: Corpus, numbers: Sequence[int]) -> dict[int, Stored]:
        return corpus.store.layer(self.name, numbers)

    def commit(self, corpus: Corpus, items: Sequence[Item], results: Mapping[int, Stored]) -> None:
        corpus.store.save_keyed(self.name, results)

    def depends_on(self) -> object:
        return self.measured_with(), self.decided_with()

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        report = StepReport(self.name)
        waiting: Counter[str] = Counter()
        for batch, outputs in runner.map(self._measure, self._batches(runner, changed), self.threaded):
            results = batch.known
            for (number, key), output in zip(batch.to_measure, outputs, strict=True):
                findings = self._failed(output) if isinstance(output, Failure) else output
                if cause := findings.pop("pending", None):
                    waiting[cause] += 1
                results[number] = Stored(findings, None if cause else key)
            for item in batch.items:
                result = results.get(item.number)
                if result and (result.key or result.findings) and "error" not in result.findings:
                    result.findings.update(self.decide(item, result.findings))
            with runner.corpus.db.transaction():
                self.commit(runner.corpus, batch.items, results)
            report.processed += len(outputs)
            report.failed += sum(isinstance(output, Failure) for output in outputs)
        report.processed -= waiting.total()
        report.leave_pending(waiting)
        return report

    def _measure(self, inputs: list[Any]) -> list[Findings]:
        try:
            return self.measure(inputs)
        except ModelUnavailableError as error:
            return [{"pending": str(error)} for _ in inputs]

    def _failed(self, failure: Failure) -> Findings:
        return {"error": failure.message, "drop": f"{self.name}_failed" if self.essential else None}

    def _batches(self, runner: Runner, changed: Sequence[int]) -> Iterator[tuple["_Batch", list[Any]]]:
        corpus = runner.corpus
        salt = digest(self.version, self.measured_with()).hex()
        for numbers in runner.batches(self.name, changed, self.batch_size):
            batch = _Batch(list(corpus.store.items(numbers, self.reads)), self.stored(corpus, numbers), [])
            inputs = []
            for item in batch.items:
                selected, known = self.select(item), batch.known.get(item.number)
                if selected is None:
                    if known:
                        batch.known[item.number] = Stored({})
                elif (key := digest(salt, selected)) != (known and known.key):
                    batch.to_measure.append((item.number, key))
                    inputs.append(self.attach(corpus, selected))
            yield batch, inputs


@dataclass
class _Batch:
    items: list[Item]
    known: dict[int, Stored]
    to_measure: list[tuple[int, bytes]]
