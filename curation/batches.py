"""Decisions that were made together, and can be undone together. This module owns the record of overrides."""

import getpass
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from typing import NamedTuple, Self

import orjson

from parakh.corpus.database import Database
from parakh.corpus.errors import ParakhError
from parakh.corpus.item import Findings


@dataclass
class Batch:
    id: str
    at: str
    author: str
    reason: str
    summary: str
    """What was decided, as in "label real"."""
    undone_at: str | None = None
    undone_by: str | None = None
    size: int = 0
    """The items that it overrode, or its entries in takedowns.txt."""

    @classmethod
    def new(cls, summary: str, reason: str, by: str | None = None) -> Self:
        return cls(secrets.token_hex(4), now(), author(by), " ".join(reason.split()), summary)


class Patch(NamedTuple):
    """A change to an item's `override` layer."""

    removed: list[str]
    added: Findings

    def applied_to(self, layer: Findings) -> Findings:
        return {name: value for name, value in layer.items() if name not in self.removed} | self.added

    def then(self, later: Patch) -> Patch:
        return Patch(sorted({*self.removed, *later.removed}), later.applied_to(self.added))


class OverrideLog:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, batch: Batch, patches: Mapping[int, Patch], before: Mapping[int, Findings]) -> None:
        sql = "INSERT INTO batches (id, at, author, reason, summary) VALUES (?, ?, ?, ?, ?)"
        self._db.execute(sql, batch.id, batch.at, batch.author, batch.reason, batch.summary)
        self._db.execute_many(
            "INSERT INTO patches VALUES (?, ?, ?, ?)",
            ((batch.id, n, orjson.dumps(before.get(n, {})), orjson.dumps(list(one))) for n, one in patches.items()),
        )

    def batches(self) -> list[Batch]:
        sql = "SELECT *, (SELECT count(*) FROM patches WHERE batch = id) FROM batches ORDER BY rowid"
        return [Batch(*row) for row in self._db.execute(sql)]

    def numbers(self, batch: str) -> list[int]:
        return self._db.column("SELECT item FROM patches WHERE batch = ?", batch)

    def undo(self, batch: Batch) -> dict[int, Findings]:
        """Gives the layers that its items would have without it. What later batches did to them stands."""
        sql = "UPDATE batches SET undone_at = ?, undone_by = ? WHERE id = ?"
        self._db.execute(sql, batch.undone_at, batch.undone_by, batch.id)
        sql = """
            SELECT item, before, patch, undone_at FROM patches JOIN batches ON batch = id
            WHERE item IN (SELECT item FROM patches WHERE batch = ?) ORDER BY item, patches.rowid
        """
        by_item = groupby(self._db.execute(sql, batch.id), key=lambda row: row[0])
        return {number: _replayed(rows) for number, rows in by_item}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def author(named: str | None) -> str:
    """By default, the user's login name. takedowns.txt puts it between brackets."""
    try:
        return " ".join((named or "").replace("[", " ").replace("]", " ").split()) or getpass.getuser()
    except KeyError, OSError:
        return "unknown"


def batch_named(batches: Iterable[Batch], id_: str) -> Batch:
    for batch in batches:
        if batch.id == id_.strip().lower():
            return batch
    raise ParakhError(f"There is no batch '{id_}'. `parakh batches` lists them.")


def _replayed(rows: Iterable[tuple[int, bytes, bytes, str | None]]) -> Findings:
    layer: Findings | None = None
    for _, before, patch, undone_at in rows:
        layer = orjson.loads(before) if layer is None else layer
        if not undone_at:
            layer = Patch(*orjson.loads(patch)).applied_to(layer)
    return layer or {}
