"""The `images` step: each picture file is examined once, and each item gets its sound, distinct pictures."""

from collections.abc import Iterator, Sequence
from typing import Any

import orjson

from parakh.corpus.database import EACH, each
from parakh.corpus.item import Findings, Item, Picture, PictureLink
from parakh.corpus.runner import Failure, Runner
from parakh.corpus.steps import Step, StepReport


class Images(Step):
    name = "images"
    needs = ("pictures",)

    def depends_on(self) -> object:
        return self.settings.images

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        store, report = runner.corpus.store, StepReport(self.name)
        for numbers in runner.batches(self.name, changed, 2000):
            had_pictures = store.layer(self.name, numbers)
            items = [i for i in store.items(numbers, self.reads) if i.picture_links or i.number in had_pictures]
            examined = self._examined(runner, {digest for item in items for digest, _ in _files(item)}, report)
            store.save(self.name, {item.number: self._choose(item, examined) for item in items})
        return report

    def _examined(self, runner: Runner, digests: set[str], report: StepReport) -> dict[str, Findings]:
        corpus = runner.corpus
        sql = f"SELECT original, findings FROM pictures WHERE original IN {EACH} AND version = ?"
        known = {digest: orjson.loads(found) for digest, found in corpus.db.execute(sql, each(digests), self.version)}
        new = sorted(digests - known.keys())
        chunks = (new[start : start + 16] for start in range(0, len(new), 16))
        for chunk, outputs in runner.map(_examine, ((c, [corpus.pictures.read(d) for d in c]) for c in chunks)):
            for digest, output in zip(chunk, outputs, strict=True):
                if isinstance(output, Failure):
                    known[digest] = {"error": output.message}
                    report.failed += 1
                else:
                    upright = output.pop("upright")
                    known[digest] = {"sha256": corpus.pictures.add(upright) if upright else digest, **output}
            with corpus.db.transaction():
                rows = ((digest, self.version, orjson.dumps(known[digest])) for digest in chunk)
                corpus.db.execute_many("REPLACE INTO pictures VALUES (?, ?, ?)", rows)
            report.processed += len(chunk)
        return known

    def _choose(self, item: Item, examined: dict[str, Any]) -> Findings:
        distinct: dict[str, Picture] = {}
        errors = []
        for digest, link in _files(item):
            found = examined[digest]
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


def _examine(files: list[bytes]) -> list[Findings]:
    from parakh.curation.picture_file import examine

    return [examine(content) for content in files]
