"""Erases items with their copies. Each step says what it keeps of an item, and erases it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from parakh.annotation.erasing import awaiting_erasure
from parakh.corpus.folder import LOG_FILE, REPORT_FILE, Corpus
from parakh.corpus.item import Item
from parakh.corpus.links import COPIES
from parakh.corpus.steps import Step
from parakh.corpus.text import loose_words, without_links
from parakh.curation.images import Images
from parakh.curation.takedowns import reposts, similar_to


@dataclass
class Purged:
    ids: list[str]
    """The item, its copies and, for a fact-check, its claims."""
    pictures: int
    still_in: list[str]
    """Items that may hold the same words without being copies: a claim's fact-check, or a post that quotes it."""
    releases: list[str]
    """Releases are never changed, so these may still hold it."""
    awaiting: str | None = None
    """Says where it is still to be erased, if somebody else's Label Studio holds it."""


def purge(corpus: Corpus, named: Sequence[int], steps: Collection[Step]) -> Purged:
    store = corpus.store
    items = _with_copies_and_claims(corpus, named)
    numbers = [item.number for item in items]
    quoting = _quoting(corpus, items)
    pictures = _files(corpus, numbers, steps)
    if pictures:
        pictures -= _files(corpus, sorted(set(store.select("true")).difference(numbers)), steps)
    # A fact-check's claim is another fact-checker's too, so only the texts that were named are barred.
    ids = dict.fromkeys(item.id for item in items)
    texts = [item.text for item in items if item.reviewed_in not in ids]
    texts += [record.get("text", "") for record in store.records(numbers) if not record.get("reviewed_in")]

    # If this is cut short the items are still there, and purging them again finishes the job.
    with corpus.db.transaction():
        for step in steps:
            step.erase(corpus, numbers)
        corpus.pictures.erase(pictures)
        Images.forget(corpus, pictures)
        corpus.links.remove(corpus.links.of(numbers))
        store.erase(numbers)
        store.tombstones.add(ids, texts)
        # The report quotes items, and so may a traceback.
        (corpus.root / REPORT_FILE).unlink(missing_ok=True)
        if (log := corpus.root / LOG_FILE).exists():
            log.write_bytes(b"")
    corpus.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    reviews = sorted(store.numbers(item.reviewed_in for item in items if item.reviewed_in))
    releases = sorted(path.name for path in corpus.releases.glob("[!.]*")) if any(i.group for i in items) else []
    return Purged(list(ids), len(pictures), reviews + quoting, releases, awaiting_erasure(corpus))


def _with_copies_and_claims(corpus: Corpus, named: Sequence[int]) -> list[Item]:
    """Those that were named come first."""
    copies = corpus.links.reached(named, (*COPIES, "override"))[0]
    again = reposts(corpus, copies, similar_to(corpus, copies))
    copies |= corpus.links.reached(again, (*COPIES, "override"))[0]
    claims = {link.later for link in corpus.links.of(copies) if link.kind == "reviewed" and link.earlier in copies}
    return list(corpus.store.items([*named, *sorted((copies | claims).difference(named))]))


def _quoting(corpus: Corpus, items: Sequence[Item]) -> list[str]:
    """The ids of the other items of their stories that hold one of their texts whole."""

    def spelt(item: Item) -> str:
        return f" {' '.join(loose_words(without_links(item.text)))} "

    texts, numbers = {text for text in map(spelt, items) if text.strip()}, {item.number for item in items}
    neighbours = {end for link in corpus.links.of(numbers) for end in link[:2]} - numbers
    others = (item for item in corpus.store.items(sorted(neighbours)) if item.kind != "factcheck")
    return [item.id for item in others if any(map(spelt(item).__contains__, texts))]


def _files(corpus: Corpus, numbers: Sequence[int], steps: Collection[Step]) -> set[str]:
    batches = (numbers[start : start + 5000] for start in range(0, len(numbers), 5000))
    return {digest for batch in batches for step in steps for digest in step.files(corpus, batch)}
