"""The `images` step: each picture file is examined once, and each item gets its readable, distinct pictures."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson

from parakh.corpus.database import EACH, each
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Item
from parakh.corpus.nested import Picture, PictureLink
from parakh.corpus.runner import Failure, Runner
from parakh.corpus.steps import Step, StepReport

_LOST = {"error": "its file is missing or damaged: import or crawl it again"}


class Images(Step):
    name = "images"
    version = 2
    needs = ("pictures",)
    outputs = ("images",)
    essential = True
    reads_languages = False

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._intact: set[str] | None = None

    def depends_on(self) -> object:
        return self.settings.images

    def run(self, runner: Runner) -> StepReport:
        self._intact = runner.corpus.pictures.verify()
        return super().run(runner)

    def changed(self, corpus: Corpus, since: int) -> list[int]:
        """With the items that have lost a file, or have had one restored."""
        changed = set(super().changed(corpus, since))
        if since and self._intact is not None:
            failed = {number for number, layer, _ in corpus.store.failures() if layer == self.name}
            examined = corpus.db.execute(
                "SELECT original, json_extract(cast(findings AS TEXT), '$.sha256') FROM pictures"
            )
            is_whole = all(self._intact.issuperset(filter(None, files)) for files in examined)
            changed.update(failed if is_whole else corpus.store.with_layer(self.name))
        return sorted(changed)

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        store, report = runner.corpus.store, StepReport(self.name)
        for numbers in runner.batches(self.name, changed, 2000):
            had_pictures = store.layer(self.name, numbers)
            items = [i for i in store.items(numbers, self.reads) if i.picture_links or i.number in had_pictures]
            examined = self._examined(runner, {digest for item in items for digest, _ in _files(item)}, report)
            waiting = {item.number: one.cause for item in items for one in _passing_failures(item, examined)}
            store.save(self.name, {i.number: self._choose(i, examined) for i in items if i.number not in waiting})
            report.leave_pending(Counter(waiting.values()))
        return report

    def files(self, corpus: Corpus, numbers: Sequence[int]) -> set[str]:
        fetched = (stored.findings.get("fetched", {}) for stored in corpus.store.layer("pictures", numbers).values())
        links = (link for record in corpus.store.records(numbers) for link in record.get("picture_links", ()))
        originals = set(
            filter(None, [*(link.get("sha256") for link in links), *(d for f in fetched for d in f.values())])
        )
        sql = f"SELECT findings FROM pictures WHERE original IN {EACH}"
        found = list(map(orjson.loads, corpus.db.column(sql, each(originals))))
        return originals.union(filter(None, (file for one in found for file in (one.get("sha256"), one.get("before")))))

    @staticmethod
    def forget(corpus: Corpus, digests: Iterable[str]) -> None:
        corpus.db.execute(f"DELETE FROM pictures WHERE original IN {EACH}", each(digests))

    def _examined(self, runner: Runner, digests: set[str], report: StepReport) -> dict[str, Findings | Failure]:
        corpus, intact = runner.corpus, self._intact or set()
        sql = f"SELECT original, version, findings FROM pictures WHERE original IN {EACH}"
        stored = {
            digest: (version, orjson.loads(found)) for digest, version, found in corpus.db.execute(sql, each(digests))
        }
        known: dict[str, Findings | Failure] = dict.fromkeys(digests - intact, _LOST)
        for digest, (version, found) in stored.items():
            is_usable = found["sha256"] in intact if "sha256" in found else digest in intact and not runner.retry_failed
            if version == self.version and is_usable:
                known[digest] = found
        new = sorted(digests - known.keys())
        chunks = (new[start : start + 16] for start in range(0, len(new), 16))
        for chunk, outputs in runner.map(_examine, ((c, [corpus.pictures.read(d) for d in c]) for c in chunks)):
            rows = []
            for digest, output in zip(chunk, outputs, strict=True):
                if isinstance(output, Failure):
                    output.log(f"{self.name} on the picture {digest}")
                    known[digest] = output if output.passing else {"error": output.message}
                    report.failed += not output.passing
                else:
                    intact.add(upright := corpus.pictures.add(output.pop("upright")))
                    # An earlier version's file stays listed, so that a purge finds it.
                    before = stored[digest][1].get("sha256") if digest in stored else None
                    known[digest] = {"sha256": upright, **output} | ({"before": before} if before else {})
                if not isinstance(known[digest], Failure):
                    rows.append((digest, self.version, orjson.dumps(known[digest])))
            with corpus.db.transaction():
                corpus.db.execute_many("REPLACE INTO pictures VALUES (?, ?, ?)", rows)
            report.processed += len(rows)
        return known

    def _choose(self, item: Item, examined: dict[str, Any]) -> Findings:
        distinct: dict[str, Picture] = {}
        errors = []
        for digest, link in _files(item):
            found = {name: value for name, value in examined[digest].items() if name != "before"}
            if "error" in found:
                errors.append(f"broken picture {link.get('url', digest)}: {found['error']}")
            elif min(found["width"], found["height"]) >= self.settings.images.min_side:
                picture = {**found, "original": digest, "url": link.get("url"), "caption": link.get("caption")}
                distinct.setdefault(found["phash"] or found["sha256"], picture)  # type: ignore[arg-type]
        return {"images": list(distinct.values()), "error": "; ".join(errors) or None}


def _files(item: Item) -> Iterator[tuple[str, PictureLink]]:
    for link in item.picture_links:
        if digest := link.get("sha256") or item.fetched.get(link["url"]):
            yield digest, link


def _passing_failures(item: Item, examined: dict[str, Findings | Failure]) -> list[Failure]:
    return [found for digest, _ in _files(item) if isinstance(found := examined[digest], Failure)]


def _examine(files: list[bytes]) -> list[Findings]:
    from parakh.curation.picture_file import examine

    return [examine(content) for content in files]
