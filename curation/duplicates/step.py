"""The `dedup` step: sketch what changed, work out the links, and store the difference."""

from collections.abc import Iterator, Sequence
from functools import partial

from parakh.corpus.database import EACH, each
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Item
from parakh.corpus.links import Link
from parakh.corpus.runner import Failure, Runner
from parakh.corpus.steps import Step, StepReport, digest
from parakh.curation.label import Resolver

LINK_KINDS = ("duplicate", "copy", "conflict", "similar", "photo")


class Deduplicate(Step):
    name = "dedup"
    needs = ("clean", "language", "images")

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._resolve = Resolver(corpus)

    def depends_on(self) -> object:
        return self.settings.dedup, self._resolve.depends_on()

    def run(self, runner: Runner) -> StepReport:
        # A purged item leaves no change behind to wake the step, yet its copies must come back.
        store, mark = runner.corpus.store, f"{self.name} after purge"
        purged = store.db.value("SELECT count(*) FROM purged")
        report = super().run(runner)
        if purged and not store.watermark(mark, digest(purged)):
            if not report.processed:
                self.update(runner, [])
            store.set_watermark(mark, digest(purged))
        return report

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        from parakh.curation.duplicates.links import find_links

        failed = self._sketch(runner, changed)
        self._store(runner.corpus, find_links(runner))
        return StepReport(self.name, len(changed), failed)

    def _sketch(self, runner: Runner, changed: Sequence[int]) -> int:
        from parakh.curation.duplicates.fingerprints import compared_text, fingerprints
        from parakh.curation.duplicates.sketches import save_sketches, sketch

        corpus, settings, failed = runner.corpus, self.settings.dedup, 0

        def batches() -> Iterator[tuple[tuple[Sequence[int], list[Item]], list[str]]]:
            for numbers in runner.batches(self.name, changed, 256):
                kept = [item for item in corpus.store.items(numbers, self.reads) if not item.reason]
                yield (numbers, kept), [compared_text(item, settings.short_words) for item in kept]

        for (numbers, kept), outputs in runner.map(partial(fingerprints, method=settings.method), batches()):
            sketches: dict[int, dict[str, bytes]] = {number: {} for number in numbers}
            for item, output in zip(kept, outputs, strict=True):
                if isinstance(output, Failure):
                    corpus.store.log(item.number, "dedup failed", {"error": output.message})
                    failed += 1
                else:
                    sketches[item.number] = sketch(item, self._resolve(item), output)
            save_sketches(corpus.db, sketches)
        return failed

    def _store(self, corpus: Corpus, links: set[Link]) -> None:
        db = corpus.db
        with db.transaction():
            stored = set(map(Link._make, db.execute(f"SELECT * FROM links WHERE kind IN {EACH}", each(LINK_KINDS))))
            corpus.links.remove(sorted(stored - links))
            corpus.links.add(sorted(links - stored))

            original = {link.later: link.earlier for link in links if link.kind == "duplicate"}
            ids = dict(db.execute(f"SELECT number, id FROM items WHERE number IN {EACH}", each(original.values())))
            once_copies = db.column("SELECT item FROM findings WHERE layer = ?", self.name)
            findings: dict[int, Findings] = {number: {} for number in once_copies}
            for number in sorted(original):
                findings[number] = {"drop": "duplicate", "duplicate_of": ids[original[number]]}
            corpus.store.save(self.name, findings)
