"""The `dedup` step: sketch what changed, work out the links, and store the difference."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from parakh.corpus.database import Table
from parakh.corpus.folder import Corpus
from parakh.corpus.item import BARRED, Findings, Item
from parakh.corpus.links import COPIES
from parakh.corpus.runner import Failure, Runner
from parakh.corpus.steps import Step, StepReport
from parakh.curation.label import Resolver

if TYPE_CHECKING:
    from parakh.curation.duplicates.copies import Outcome

_LINK_KINDS = (*COPIES, "similar", "photo")


class Deduplicate(Step):
    name = "dedup"
    version = 2
    needs = ("clean", "language", "claims", "images")
    uses = ("relink",)
    outputs = ("duplicate_of",)
    tables = (
        Table("sketches", "text BLOB NOT NULL, pictures BLOB"),
        Table("comparisons", "name TEXT NOT NULL UNIQUE, value BLOB NOT NULL"),
    )
    essential = True

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._resolve = Resolver(corpus)

    def depends_on(self) -> object:
        return self.settings.dedup, self._resolve.depends_on()

    def erase(self, corpus: Corpus, numbers: Sequence[int]) -> None:
        """A purged item leaves no change behind, yet the items that were linked through it must be looked at again."""
        linked = {end for link in corpus.links.of(numbers) if link.kind in _LINK_KINDS for end in link[:2]}
        corpus.store.touch("relink", linked.difference(numbers))

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        from parakh.curation.duplicates.links import find_links

        report = self._sketch(runner, changed)
        self._store(runner.corpus, find_links(runner))
        return report

    def _sketch(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        from parakh.curation.duplicates.fingerprints import compared_text, fingerprints
        from parakh.curation.duplicates.sketches import save_sketches, sketch

        corpus, settings, report = runner.corpus, self.settings.dedup, StepReport(self.name, len(changed))
        waiting: Counter[str] = Counter()

        def batches() -> Iterator[tuple[tuple[Sequence[int], list[Item]], list[str]]]:
            for numbers in runner.batches(self.name, changed, 256):
                # An item that people dropped takes part, so that their decision finds its copies.
                items = [i for i in corpus.store.items(numbers, self.reads) if i.reason in (None, "curator", *BARRED)]
                yield (numbers, items), [compared_text(item, settings.short_words) for item in items]

        for (numbers, items), outputs in runner.map(partial(fingerprints, method=settings.method), batches()):
            sketches = {}
            for item, output in zip(items, outputs, strict=True):
                if isinstance(output, Failure):
                    output.log(f"{self.name} on {item.id}")
                    waiting[output.cause] += 1
                else:
                    sketches[item.number] = sketch(item, self._resolve(item), output)
            save_sketches(corpus.db, numbers, sketches)
        report.leave_pending(waiting)
        return report

    def _store(self, corpus: Corpus, outcome: Outcome) -> None:
        with corpus.db.transaction():
            corpus.links.replace(corpus.links.of_kinds(_LINK_KINDS), outcome.links)
            original = {link.later: link.earlier for link in outcome.links if link.kind == "duplicate"}
            ids = corpus.store.ids(original.values())
            findings: dict[int, Findings] = {number: {} for number in corpus.store.with_layer(self.name)}
            findings |= outcome.inherited
            for number in sorted(original):
                findings[number] = findings.get(number, {}) | {
                    "drop": "duplicate",
                    "duplicate_of": ids[original[number]],
                }
            corpus.store.save(self.name, findings)
