"""What the step stores: a few hundred bytes for each item, and each measurement that needed the texts."""

from collections.abc import Collection, Mapping
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.addresses import page_key
from parakh.corpus.database import EACH, Database, each
from parakh.corpus.item import BARRED, Item, Kind, Label
from parakh.corpus.verdicts import Verdict
from parakh.curation.duplicates.fingerprints import FINGERPRINT, short_hash
from parakh.curation.label import Resolution

KINDS: tuple[Kind, ...] = get_args(Kind)
LABELS = (None, *get_args(Label), *get_args(Verdict))
"""A verdict that gives no label, such as "mixed", still conflicts with one."""
DECIDED_DROPS = (None, "curator", *BARRED)
"""The reasons to drop an item that reach its copies, from the weakest."""

_FACTS = np.dtype(
    [
        ("number", "<i8"),
        ("kind", "u1"),
        ("label", "u1"),
        ("overridden", "?"),
        ("dropped", "u1"),
        ("kept", "?"),
        ("pinned", "?"),
        ("address", "<u8"),
    ]
)
_SKETCH = np.dtype(_FACTS.descr + FINGERPRINT.descr)
_PICTURE = np.dtype([("number", "<i8"), ("hash", "<u8"), ("flat", "?")])


def sketch(item: Item, resolution: Resolution, fingerprint: bytes) -> tuple[bytes, bytes | None]:
    overridden = item.label_basis == "override"
    label = LABELS.index(resolution.label if overridden else resolution.label or resolution.verdict)
    decided = overridden, DECIDED_DROPS.index(item.reason), item.keep, item.given_split is not None
    facts = np.array((item.number, KINDS.index(item.kind), label, *decided, _address(item)), _FACTS)
    if item.images:
        pictures = [(item.number, int(p["phash"] or p["sha256"][:16], 16), not p["phash"]) for p in item.images]
        return facts.tobytes() + fingerprint, np.array(pictures, _PICTURE).tobytes()
    return facts.tobytes() + fingerprint, None


def save_sketches(db: Database, numbers: Collection[int], sketches: Mapping[int, tuple[bytes, bytes | None]]) -> None:
    """Replace the sketches of these items. An item with none takes no part."""
    with db.transaction():
        db.execute(f"DELETE FROM sketches WHERE item IN {EACH}", each(numbers))
        db.execute_many("INSERT INTO sketches VALUES (?, ?, ?)", ((n, *sketch) for n, sketch in sketches.items()))


def load_sketches(db: Database, turns: Mapping[int, int]) -> NDArray[Any]:
    """One row for each item, in their turns."""
    sketches = _load(db, "text", _SKETCH)
    places = [turns.get(number, number) for number in sketches["number"].tolist()] if turns else sketches["number"]
    return np.asarray(sketches[np.argsort(places, kind="stable")])


def load_pictures(db: Database) -> NDArray[Any]:
    """One row for each picture of each item."""
    return _load(db, "pictures", _PICTURE)


def load_measurements(db: Database) -> dict[str, bytes]:
    return dict(db.execute("SELECT name, value FROM comparisons"))


def save_measurements(db: Database, rows: Collection[tuple[int, str, bytes]]) -> None:
    with db.transaction():
        db.execute_many("REPLACE INTO comparisons VALUES (?, ?, ?)", rows)


def forget_measurements(db: Database, names: Collection[str]) -> None:
    db.execute(f"DELETE FROM comparisons WHERE name IN {EACH}", each(names))


def _load(db: Database, column: str, layout: np.dtype[Any]) -> NDArray[Any]:
    content = bytearray()
    for (value,) in db.execute(f"SELECT {column} FROM sketches WHERE {column} NOT NULL"):
        content += value
    return np.frombuffer(content, layout)


def _address(item: Item) -> int:
    """A hash of the page that an item is, or 0. A claim has its fact-check's address, and a home page is no story."""
    page = item.kind != "claim" and page_key(item.canonical_url or item.url or "")
    return short_hash(page.encode(errors="replace")) if page and ("/" in page or "?" in page) else 0
