"""Erases an item: its text, its raw pages, and the pictures that nothing else uses."""

from dataclasses import dataclass

import orjson

from parakh.corpus.database import EACH, each
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Item, item_id
from parakh.crawler import warc


@dataclass
class Purged:
    ids: list[str]
    """The item and, for a fact-check, its claims."""
    pictures: int
    still_in: list[str]
    """Items that may hold the same words: its copies, or a claim's fact-check."""
    releases: list[str]
    """Releases are never changed, so these may still hold it."""


def purge(corpus: Corpus, id_: str) -> Purged:
    store, db = corpus.store, corpus.db
    item = store.item(id_)
    neighbours = {end for link in corpus.links.of([item.number]) for end in link[:2]} - {item.number}
    related = list(store.items(sorted(neighbours)))
    items = [item, *(other for other in related if other.reviewed_in == item.id)]
    numbers = [one.number for one in items]
    records = _every_record(corpus, numbers)
    pictures = [
        digest for digest in _picture_files(corpus, items, records) if not _used_elsewhere(corpus, digest, numbers)
    ]

    # Files first: if this is cut short the item is still there, and purging it again finishes the job.
    warc.erase(corpus, [record["capture"] for record in records if record.get("capture")])
    for digest in pictures:
        corpus.pictures.path(digest).unlink(missing_ok=True)
    with db.transaction():
        listed = db.column("SELECT url FROM fetches WHERE (source, role) = (?, 'page')", item.source)
        addresses = [url for url in listed if item_id(item.source, url) == item.id]
        db.execute(f"DELETE FROM fetches WHERE source = ? AND url IN {EACH}", item.source, each(addresses))
        db.execute(f"DELETE FROM fetches WHERE role = 'picture' AND seen IN {EACH}", each(pictures))
        db.execute(f"DELETE FROM pictures WHERE original IN {EACH}", each(pictures))
        corpus.links.remove(corpus.links.of(numbers))
        db.execute(f"DELETE FROM items WHERE number IN {EACH}", each(numbers))
        db.execute_many("INSERT INTO purged (id) VALUES (?)", [(one.id,) for one in items])
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    twins = [o.id for o in related if o.id in (item.reviewed_in, item.duplicate_of) or o.duplicate_of == item.id]
    releases = sorted(path.name for path in corpus.releases.glob("[!.]*")) if item.split else []
    return Purged([one.id for one in items], len(pictures), twins, releases)


def _every_record(corpus: Corpus, numbers: list[int]) -> list[Findings]:
    replaced = corpus.db.column(f"SELECT detail FROM events WHERE event = 'replaced' AND item IN {EACH}", each(numbers))
    current = corpus.store.layer("record", numbers).values()
    return [*map(orjson.loads, replaced), *(stored.findings for stored in current)]


def _picture_files(corpus: Corpus, items: list[Item], records: list[Findings]) -> set[str]:
    originals = {link.get("sha256") for record in records for link in record.get("picture_links", ())}
    originals.update(digest for item in items for digest in item.fetched.values())
    sql = f"SELECT findings FROM pictures WHERE original IN {EACH}"
    upright = {orjson.loads(found).get("sha256") for found in corpus.db.column(sql, each(filter(None, originals)))}
    variants = corpus.store.layer("augment", (item.number for item in items)).values()
    edited = {digest for stored in variants for digest in stored.findings.get("details", ())}
    return set(filter(None, originals | upright | edited))


def _used_elsewhere(corpus: Corpus, digest: str, numbers: list[int]) -> bool:
    sql = f"""
        SELECT 1 FROM findings
        WHERE layer IN ('record', 'pictures', 'images', 'augment') AND instr(value, ?) AND item NOT IN {EACH} LIMIT 1
    """
    return bool(corpus.db.value(sql, digest.encode(), each(numbers)))
