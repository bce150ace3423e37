"""Brings the index up to date with changed items. Only a changed text is embedded again."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from parakh.corpus.database import EACH, each
from parakh.corpus.errors import ModelUnavailableError
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item
from parakh.corpus.runner import Failure, Runner
from parakh.corpus.steps import StepReport, digest
from parakh.curation.evidence.citations import READS, Citation, citation, citation_key, retract, save_evidence
from parakh.curation.evidence.search import packed, terms_of
from parakh.curation.label import Resolver
from parakh.curation.neural.embedder import load_embedder
from parakh.curation.neural.runtime import identity
from parakh.curation.transliteration.model import in_own_script, romanised
from parakh.curation.wording import prose

# In characters. A story is told in its opening, and an embedder's time grows with the length.
_EMBEDDED, _SEARCHED = 500, 1500
_NEVER = 2.0  # a floor that no score reaches

Text = tuple[str, str | None]
"""An item's opening and, if it is romanised, its language."""


class Row(NamedTuple):
    """The columns of `evidence_index`, less the terms and the vector."""

    item: int
    target: bool
    fresh: bool
    floor: float | None
    signature: bytes
    citation: bytes
    vector_key: bytes
    appearance_of: str | None
    language: str
    page: str
    photos: bytes


class _Change(NamedTuple):
    gone: list[int]
    rows: list[Row]
    known: dict[int, tuple[bytes, bytes]]
    """The terms and vectors that still hold."""


class Indexer:
    def __init__(self, corpus: Corpus, embedder: str, resolve: Resolver) -> None:
        self._corpus, self._embedder, self._resolve = corpus, embedder, resolve
        self._identity = identity(embedder)

    def update(self, runner: Runner, changed: Sequence[int], report: StepReport) -> None:
        corpus, db = self._corpus, self._corpus.db
        work = partial(_describe, embedder=self._embedder, workers=corpus.settings.workers)
        waiting: Counter[str] = Counter()
        for change, outputs in runner.map(work, self._changes(runner, changed), threaded=True):
            described = iter(outputs)
            rows, gone = [], change.gone
            for row in change.rows:
                found = change.known.get(row.item) or next(described)
                if isinstance(found, tuple):
                    rows.append((*row, *found))
                    continue
                gone.append(row.item)
                if isinstance(found, Failure):
                    corpus.store.log(row.item, "evidence failed", {"error": found.message})
                    report.failed += 1
                else:
                    waiting[found] += 1
            with db.transaction():
                retract(corpus, [*gone, *(row.item for row in change.rows)])
                save_evidence(corpus, {number: [] for number in gone})
                db.execute(f"DELETE FROM evidence_index WHERE item IN {EACH}", each(gone))
                db.execute_many(f"REPLACE INTO evidence_index VALUES (?{', ?' * (len(Row._fields) + 1)})", rows)
        report.leave_pending(waiting)

    def _changes(self, runner: Runner, changed: Sequence[int]) -> Iterator[tuple[_Change, list[Text]]]:
        corpus = self._corpus
        # A claim is also known by the pictures on its page.
        sql = f"SELECT later FROM links WHERE kind = 'reviewed' AND earlier IN {EACH}"
        for numbers in runner.batches("evidence", sorted({*changed, *corpus.db.column(sql, each(changed))}), 256):
            stored = f"SELECT item, signature, vector_key, terms, vector FROM evidence_index WHERE item IN {EACH}"
            before = {number: rest for number, *rest in corpus.db.execute(stored, each(numbers))}
            change, texts = _Change([], [], {}), []
            for row, text in self._rows(numbers):
                signature, vector_key, *described = before.pop(row.item, (None, None))
                if signature != row.signature:
                    change.rows.append(row)
                    if vector_key == row.vector_key:
                        change.known[row.item] = described[0], described[1]
                    else:
                        texts.append(text)
            change.gone.extend(before)
            yield change, texts

    def _rows(self, numbers: Sequence[int]) -> Iterator[tuple[Row, Text]]:
        store = self._corpus.store
        items = list(store.items(numbers, READS))
        reviews = {link.later: link.earlier for link in self._corpus.links.of(numbers) if link.kind == "reviewed"}
        pages = {page.number: page for page in store.items(sorted(set(reviews.values())), ("record", "images"))}
        for item in items:
            # A page that names its claims is represented by them.
            cited = None if item.number in pages else citation(item, self._resolve)
            seeks = item.kind != "factcheck" and (not item.reason or item.appearance_of is not None)
            if (cited or seeks) and (opening := _opening(item)):
                text = opening, romanised(item)
                yield self._row(item, text, cited, seeks, pages.get(reviews.get(item.number, 0))), text

    def _row(self, item: Item, text: Text, cited: Citation | None, seeks: bool, page: Item | None) -> Row:
        pictures = [*item.images, *(page.images if page else ())]
        photos = np.array([int(one["phash"], 16) for one in pictures if one["phash"]], np.uint64).tobytes()
        key, vector_key = citation_key(cited), digest(self._identity, text)
        facts = item.appearance_of, item.language or "", item.url or item.reviewed_in or item.id
        signature = digest((key + vector_key + photos).hex(), facts, seeks, item.kind, item.title, item.text)
        target, floor = cited is not None, None if seeks else _NEVER
        return Row(item.number, target, target, floor, signature, key, vector_key, *facts, photos)


def _opening(item: Item) -> str:
    text = item.text if item.kind == "claim" or not item.title else f"{item.title}\n{item.text}"
    return prose(text[: 2 * _SEARCHED])[:_SEARCHED] or item.appearance_of or ""


def _describe(texts: list[Text], embedder: str, workers: int | None) -> list[Any]:
    """Each text's terms and vector, or why it must wait."""
    try:
        vectors = load_embedder(embedder, workers)([in_own_script(text[:_EMBEDDED], own) for text, own in texts])
    except ModelUnavailableError as error:
        return [str(error)] * len(texts)
    return [(terms_of(text), packed(vector)) for (text, _), vector in zip(texts, vectors, strict=True)]
