"""The two kinds of step: one that looks at an item alone, and one that sees the whole corpus."""

import logging
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, ClassVar

import orjson
from pydantic import BaseModel

from parakh.corpus.database import Table
from parakh.corpus.errors import DamagedFileError, ModelUnavailableError
from parakh.corpus.fields import Field
from parakh.corpus.folder import Corpus
from parakh.corpus.item import DECISIONS, Findings, Item
from parakh.corpus.languages import languages_digest
from parakh.corpus.runner import Failure, Runner
from parakh.corpus.store import Stored

_log = logging.getLogger(__name__)


@dataclass
class StepReport:
    step: str
    processed: int = 0
    failed: int = 0
    notes: list[str] = field(default_factory=list)
    """What the curator should know, a sentence each."""
    pending: int = 0
    """Items that wait for a model, or that a fault of the machine held up. The next run tries them again."""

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

    name: str
    version: ClassVar[int] = 1
    """Raise it when the step would give other findings for the same input."""
    needs: tuple[str, ...] = ()
    """The steps whose layers it reads, besides `record`, `extract` and the decisions. It runs after them, and a change
    in any of those layers wakes it."""
    uses: tuple[str, ...] = ()
    """Steps that it reads and follows in the same way where they have run, but can do without."""
    revisits: ClassVar[tuple[str, ...]] = ()
    """Later steps whose findings it reads at its next run."""
    outputs: ClassVar[tuple[str, ...]] = ()
    """The attributes of `Item` that it gives."""
    fields: Mapping[str, Field] = {}
    """The new fields that it gives. They become columns."""
    tables: ClassVar[tuple[Table, ...]] = ()
    """The tables that it alone reads and writes."""
    essential: ClassVar[bool] = False
    """Whether an item cannot be released until the step has dealt with it."""
    reads_languages: ClassVar[bool] = True
    """Whether an edit to a language's file can change what it finds."""

    def __init__(self, corpus: Corpus) -> None:
        self.settings = corpus.settings
        self.filters: tuple[str, ...] = ()
        """The added steps that run before it. Any of them may drop an item."""

    @property
    def layer(self) -> str:
        return self.name

    @property
    def reads(self) -> set[str]:
        return {"record", "extract", *DECISIONS, *self.needs, *self.uses, *self.revisits, *self.filters} - {self.name}

    def files(self, corpus: Corpus, numbers: Sequence[int]) -> set[str]:
        """The picture files that it keeps for these items."""
        return set()

    def erase(self, corpus: Corpus, numbers: Sequence[int]) -> None:  # noqa: B027
        """Remove what a purge would miss. It deletes these items' layers, their rows in `tables`, and their `files`."""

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
        return not self.changed(corpus, corpus.store.watermark(self.name, self._fingerprint()))

    def has_run(self, corpus: Corpus) -> bool:
        return corpus.store.has_run(self.name)

    def run(self, runner: Runner) -> StepReport:
        corpus, store, started = runner.corpus, runner.corpus.store, time.perf_counter()
        with corpus.db.transaction():
            if not all(map(corpus.db.has, self.tables)):
                for table in self.tables:
                    corpus.db.make_table(table)
                store.forget_watermark(self.name)
        fingerprint = self._fingerprint()
        since = store.watermark(self.name, fingerprint)
        changed = self.changed(corpus, since)
        if runner.retry_failed:
            changed = sorted({*changed, *(number for number, layer, _ in store.failures() if layer == self.layer)})
        if not changed:
            return StepReport(self.name)
        # Half a run under new settings must not pass for a whole run under the old ones.
        store.set_watermark(self.name, fingerprint, since)
        report = self.update(runner, changed)
        if not report.pending:
            store.set_watermark(self.name, fingerprint)
        _log.info("%s looked at %d items in %.2f s", self.name, len(changed), time.perf_counter() - started)
        return report

    def _fingerprint(self) -> bytes:
        return digest(self.version, self.reads_languages and languages_digest(), self.filters, self.depends_on())


class CompositeStep(Step):
    """Several steps under one name. Each keeps its own watermark, so one that waits for a model holds up no other."""

    parts: ClassVar[tuple[type[Step], ...]]

    def files(self, corpus: Corpus, numbers: Sequence[int]) -> set[str]:
        return {digest for part in self._parts(corpus) for digest in part.files(corpus, numbers)}

    def erase(self, corpus: Corpus, numbers: Sequence[int]) -> None:
        for part in self._parts(corpus):
            part.erase(corpus, numbers)

    def is_current(self, corpus: Corpus) -> bool:
        return all(part.is_current(corpus) for part in self._parts(corpus))

    def has_run(self, corpus: Corpus) -> bool:
        return corpus.store.has_layer(self.name)

    def run(self, runner: Runner) -> StepReport:
        return self.update(runner, ())

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        reports = [part.run(runner) for part in self._parts(runner.corpus)]
        return StepReport(
            self.name,
            processed=max(report.processed for report in reports),
            failed=sum(report.failed for report in reports),
            notes=[note for report in reports for note in report.notes],
            pending=sum(report.pending for report in reports),
        )

    def _parts(self, corpus: Corpus) -> Iterator[Step]:
        for kind in self.parts:
            part = kind(corpus)
            part.filters = self.filters
            yield part


class ItemStep[Input](Step):
    """Measures in workers, once for each input; then decides from the measurements, which costs next to nothing."""

    batch_size: ClassVar[int] = 256
    essential = True
    """An item on which an essential step fails is dropped."""
    threaded: ClassVar[bool] = False
    """Whether `measure` runs a model on all cores. Such a step is slow, so it does the labelled items first."""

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
        if self.threaded and len(changed) > self.batch_size:
            changed = _labelled_first(runner.corpus, changed)
        for batch, outputs in runner.map(self._measure, self._batches(runner, changed), self.threaded):
            results = batch.known
            for (item, key), output in [*zip(batch.to_measure, outputs, strict=True), *batch.unreadable]:
                if isinstance(output, Failure):
                    output.log(f"{self.name} on {item.id}")
                    if output.passing:
                        waiting[output.cause] += 1
                        continue
                    report.failed += 1
                findings = self._failed(output) if isinstance(output, Failure) else output
                if cause := findings.pop("pending", None):
                    waiting[cause] += 1
                report.processed += not cause
                results[item.number] = Stored(findings, None if cause else key)
            for item in batch.items:
                result = results.get(item.number)
                if result and (result.key or result.findings) and "error" not in result.findings:
                    result.findings.update(self.decide(item, result.findings))
            with runner.corpus.db.transaction():
                self.commit(runner.corpus, batch.items, results)
        report.leave_pending(waiting)
        return report

    def _measure(self, inputs: list[Any]) -> list[Findings]:
        try:
            return self.measure(inputs)
        except ModelUnavailableError as error:
            return [{"pending": str(error)} for _ in inputs]

    def _failed(self, failure: Failure) -> Findings:
        return {"error": failure.message, "drop": f"{self.name}_failed" if self.essential else None}

    def _batches(self, runner: Runner, changed: Sequence[int]) -> Iterator[tuple[_Batch, list[Any]]]:
        corpus = runner.corpus
        salt = digest(self.version, self.reads_languages and languages_digest(), self.measured_with()).hex()
        for numbers in runner.batches(self.name, changed, self.batch_size):
            batch = _Batch(list(corpus.store.items(numbers, self.reads)), self.stored(corpus, numbers))
            inputs = []
            for item in batch.items:
                selected, known = self.select(item), batch.known.get(item.number)
                if selected is None:
                    if known:
                        batch.known[item.number] = Stored({})
                    continue
                key, failed = digest(salt, selected), known and known.findings.get("error")
                if known and known.key == key and not (failed and runner.retry_failed):
                    continue
                try:
                    inputs.append(self.attach(corpus, selected))
                    batch.to_measure.append((item, key))
                except (OSError, DamagedFileError) as error:
                    # What was found while a file was whole still holds.
                    stands = isinstance(error, DamagedFileError) and known and known.findings and not failed
                    batch.unreadable.append(((item, key), known.findings if known and stands else Failure.of(error)))
            yield batch, inputs


def _labelled_first(corpus: Corpus, numbers: Sequence[int]) -> list[int]:
    """The step `label` runs late, so those that it will label count too."""

    def is_unlabelled(item: Item) -> bool:
        source = corpus.source(item.source)
        return not (item.label or item.given_label or item.rating or (source and source.trusted))

    items = corpus.store.items(numbers, ("record", "extract", "label"))
    return [number for _, number in sorted((is_unlabelled(item), item.number) for item in items)]


@dataclass
class _Batch:
    items: list[Item]
    known: dict[int, Stored]
    to_measure: list[tuple[Item, bytes]] = field(default_factory=list)
    unreadable: list[tuple[tuple[Item, bytes], Findings | Failure]] = field(default_factory=list)
