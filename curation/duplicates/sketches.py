"""All that the step needs to know of each kept item, in a few hundred bytes that are stored for it."""

from collections.abc import Mapping
from typing import Any, get_args
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.database import EACH, Database, each
from parakh.corpus.item import Item, Kind, Label
from parakh.corpus.verdicts import Verdict
from parakh.curation.duplicates.fingerprints import FINGERPRINT, short_hash
from parakh.curation.label import Resolution

KINDS: tuple[Kind, ...] = get_args(Kind)
LABELS = (None, *get_args(Label), *get_args(Verdict))
"""A verdict that gives no label, such as "mixed", still conflicts with one."""

_FACTS = np.dtype([("number", "<i8"), ("kind", "u1"), ("label", "u1"), ("pinned", "?"), ("address", "<u8")])
_SKETCH = np.dtype(_FACTS.descr + FINGERPRINT.descr)
_PICTURE = np.dtype([("number", "<i8"), ("hash", "<u8"), ("flat", "?")])
_TEXT_ROW, _PICTURES_ROW = "dedup.text", "dedup.pictures"


def sketch(item: Item, resolution: Resolution, fingerprint: bytes) -> dict[str, bytes]:
    label = LABELS.index(resolution.label or resolution.verdict)
    pinned = item.keep or item.given_split is not None
    facts = np.array((item.number, KINDS.index(item.kind), label, pinned, _address(item)), _FACTS)
    rows = {_TEXT_ROW: facts.tobytes() + fingerprint}
    if item.images:
        pictures = [(item.number, int(p["phash"] or p["sha256"][:16], 16), not p["phash"]) for p in item.images]
        rows[_PICTURES_ROW] = np.array(pictures, _PICTURE).tobytes()
    return rows


def save_sketches(db: Database, sketches: Mapping[int, dict[str, bytes]]) -> None:
    """Replace the sketches of these items. An item with none takes no part."""
    with db.transaction():
        sql = f"DELETE FROM sketches WHERE item IN {EACH} AND name IN (?, ?)"
        db.execute(sql, each(sketches), _TEXT_ROW, _PICTURES_ROW)
        rows = ((number, name, value) for number, named in sketches.items() for name, value in named.items())
        db.execute_many("INSERT INTO sketches VALUES (?, ?, ?)", rows)


def load_sketches(db: Database) -> NDArray[Any]:
    """One row for each item, in the order of ingestion."""
    return _load(db, _TEXT_ROW, _SKETCH)


def load_pictures(db: Database) -> NDArray[Any]:
    """One row for each picture of each item."""
    return _load(db, _PICTURES_ROW, _PICTURE)


def _load(db: Database, name: str, layout: np.dtype[Any]) -> NDArray[Any]:
    content = bytearray()
    for (value,) in db.execute("SELECT value FROM sketches WHERE name = ? ORDER BY item", name):
        content += value
    return np.frombuffer(content, layout)


def _address(item: Item) -> int:
    """A hash of the page that an item is, or 0. A claim has its fact-check's address, and a home page is no story."""
    url = item.canonical_url or item.url
    if not url or item.kind == "claim":
        return 0
    try:
        parts = urlsplit(url)
    except ValueError:
        return 0
    path = parts.path.rstrip("/")
    if not path and not parts.query:
        return 0
    return short_hash(f"{parts.netloc.lower().removeprefix('www.')}{path}?{parts.query}".encode())
