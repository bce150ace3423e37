"""Items and their layers, in SQLite."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

import orjson

from parakh.corpus.database import EACH, Database, each
from parakh.corpus.errors import ParakhError
from parakh.corpus.item import Findings, Item, layer_order, overlay
from parakh.corpus.purged import Purged

RELEASED = "reason IS NULL AND label IS NOT NULL AND split IS NOT NULL AND kind != 'factcheck'"
"""The items that a release holds, as a condition on the store's columns."""

_COLUMNS = ("kind", "language", "reason", "rating", "verdict", "label", "label_basis", "given_split", "split")
_TALLIED = ", ".join(("source", *_COLUMNS))
_SUMMARISED = frozenset((*_COLUMNS, "drop", "keep"))
_UNORDERED = "crawl began"
_READ_AT_ONCE = 500
_IN_GIVEN_ORDER = "SELECT number, items.id, source FROM json_each(?) CROSS JOIN items ON number = value"


class Stored(NamedTuple):
    """A layer of one item, with the key of the input that it was made from."""

    findings: Findings
    key: bytes | None = None


class Event(NamedTuple):
    at: int
    name: str
    detail: Findings

    @property
    def time(self) -> str:
        return datetime.fromtimestamp(self.at, UTC).isoformat()


@dataclass
class Intake:
    """What became of some records."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    purged: int = 0


class Store:
    def __init__(self, database: Database) -> None:
        self.db = database
        self.tombstones = Purged(database)

    def add(self, source: str, records: Mapping[str, Findings]) -> Intake:
        """Take in records by id. One that differs from the stored record replaces it, which stays in the history."""
        with self.db.transaction():
            purged = self.barred(records)
            known = self.numbers(records.keys() - purged)
            before = self.layer("record", known.values())
            changed = {n: records[id_] for id_, n in known.items() if records[id_] != before[n].findings}
            for number in changed:
                self.log(number, "replaced", before[number].findings)
            self.save("record", changed)
            new = {id_: record for id_, record in records.items() if id_ not in known and id_ not in purged}
            self._insert(source, new)
        return Intake(len(new), len(changed), len(known) - len(changed), len(purged))

    def save(self, layer: str, findings: Mapping[int, Findings]) -> None:
        """Set a layer of these items, by number."""
        self.save_keyed(layer, {number: Stored(found) for number, found in findings.items()})

    def save_keyed(self, layer: str, results: Mapping[int, Stored]) -> None:
        """Set a layer. Findings that equal the stored ones are no change, and wake no later step."""
        with self.db.transaction():
            before = self.layer(layer, results)
            changed, rekeyed, recount = {}, [], []
            for number, result in results.items():
                old = before.get(number)
                if old is None or old.findings != result.findings:
                    changed[number] = result
                    if _summary(result.findings) != (_summary(old.findings) if old else None):
                        recount.append(number)
                elif old.key != result.key:
                    rekeyed.append((result.key, number, layer))
            self.db.execute_many("UPDATE findings SET key = ? WHERE item = ? AND layer = ?", rekeyed)
            self._write(layer, changed)
            self._refresh_columns(recount)

    def touch(self, layer: str, numbers: Iterable[int]) -> None:
        """Count these items as changed in a layer that holds no findings."""
        self._write(layer, dict.fromkeys(numbers, Stored({})))

    def layer(self, layer: str, numbers: Iterable[int]) -> dict[int, Stored]:
        sql = f"SELECT item, value, key FROM findings WHERE item IN {EACH} AND +layer = ?"
        return {n: Stored(orjson.loads(value), key) for n, value, key in self.db.execute(sql, each(numbers), layer)}

    def with_layer(self, layer: str, holding: str = "") -> list[int]:
        """The numbers of the items that have this layer, in order. `holding` is a key or a value that it must have."""
        sql = "SELECT item FROM findings WHERE layer = ?" + " AND instr(value, ?)" * bool(holding)
        return sorted(self.db.column(sql, layer, *[orjson.dumps(holding)] * bool(holding)))

    def has_layer(self, layer: str) -> bool:
        return bool(self.db.value("SELECT 1 FROM findings WHERE layer = ? LIMIT 1", layer))

    def items(self, numbers: Sequence[int] | None = None, layers: Collection[str] | None = None) -> Iterator[Item]:
        """These items, or all, made of the given layers, or of all."""
        if numbers is None:
            numbers = self.select("true")
        sql = f"SELECT item, layer, value FROM findings WHERE item IN {EACH} AND (? OR +layer IN {EACH})"
        for start in range(0, len(numbers), _READ_AT_ONCE):
            wanted = each(numbers[start : start + _READ_AT_ONCE])
            with self.db.transaction():
                found = _by_item(self.db.execute(sql, wanted, layers is None, each(layers or ())))
                rows = self.db.execute(_IN_GIVEN_ORDER, wanted).fetchall()
            for number, id_, source in rows:
                yield Item(number, id_, source, **overlay(found[number]))

    def item(self, id_: str) -> Item:
        return next(self.items(self.required([id_])))

    def required(self, ids: Sequence[str]) -> list[int]:
        """The number of each id. Raises unless they all exist."""
        numbers = self.numbers(ids)
        if unknown := [id_ for id_ in dict.fromkeys(ids) if id_ not in numbers]:
            if self.purged(unknown[:1]):
                raise ParakhError(f"Item {unknown[0]} was purged.")
            more = f", nor with {len(unknown) - 1:,} of the others" if unknown[1:] else ""
            raise ParakhError(f"There is no item with the id '{unknown[0]}'{more}.")
        return [numbers[id_] for id_ in ids]

    def numbers(self, ids: Iterable[str]) -> dict[str, int]:
        """The number of each id that exists."""
        return dict(self.db.execute(f"SELECT id, number FROM items WHERE id IN {EACH}", each(ids)))

    def newest_number(self) -> int:
        """The highest that has been given out."""
        return self.db.value("SELECT seq FROM sqlite_sequence WHERE name = 'items'") or 0

    def ids(self, numbers: Iterable[int]) -> dict[int, str]:
        return dict(self.values(("number", "id"), numbers))

    def purged(self, ids: Iterable[str]) -> set[str]:
        """Those of the ids that were purged, and so may not come back."""
        return self.tombstones.ids(ids)

    def barred(self, records: Mapping[str, Findings]) -> set[str]:
        """The ids of the records that were purged, under these ids or under others."""
        found = self.purged(records)
        if self.tombstones.text_count():
            found.update(id_ for id_, record in records.items() if self.tombstones.has_text(record.get("text", "")))
        return found

    def values(
        self, columns: Sequence[str], numbers: Iterable[int] | None = None, where: str = "true"
    ) -> list[tuple[Any, ...]]:
        """Some of the store's columns, which cost no reading of text, for these items or all, in order."""
        among = "" if numbers is None else f"number IN {EACH} AND"
        sql = f"SELECT {', '.join(columns)} FROM items WHERE {among} {where} ORDER BY number"
        return self.db.execute(sql, *(() if numbers is None else [each(numbers)])).fetchall()

    def counts(self, *columns: str, where: str = "true") -> list[tuple[Any, ...]]:
        """Each combination of these columns' values, followed by its number of items."""
        named = ", ".join(columns)
        return self.db.execute(f"SELECT {named}, sum(items) FROM tallies WHERE {where} GROUP BY {named}").fetchall()

    def exists(self, condition: str, *parameters: object) -> bool:
        return bool(self.db.value(f"SELECT 1 FROM items WHERE {condition} LIMIT 1", *parameters))

    def select(self, condition: str, *parameters: object) -> list[int]:
        """The numbers of the items whose columns meet an SQL condition, in order."""
        return self.db.column(f"SELECT number FROM items WHERE {condition} ORDER BY number", *parameters)

    def changed(self, layers: Collection[str], since: int) -> list[int]:
        """The numbers of the items that changed in one of these layers after a revision, in order."""
        if not since:
            return self.select("true")
        sql = f"SELECT item FROM findings WHERE layer IN {EACH} AND revision > ?"
        return sorted(set(self.db.column(sql, each(layers), since)))

    def count_changed(self, layers: Collection[str], since: int) -> int:
        if not since:
            return int(self.db.value("SELECT total(items) FROM tallies"))
        sql = f"SELECT count(DISTINCT item) FROM findings WHERE layer IN {EACH} AND revision > ?"
        return int(self.db.value(sql, each(layers), since))

    def changed_at_all(self, since: int) -> list[int]:
        """The numbers of the items that changed in any layer after a revision, in order."""
        sql = "SELECT item FROM findings WHERE revision > ?"
        return sorted(set(self.db.column(sql, since))) if since else self.select("true")

    def revision(self) -> int:
        """That of the newest change. Not even a purge lowers it."""
        return self.db.value("SELECT seq FROM sqlite_sequence WHERE name = 'findings'") or 0

    def watermark(self, step: str, fingerprint: bytes | None = None) -> int:
        """The revision up to which a step is done; 0 if it last finished with another fingerprint."""
        sql = "SELECT revision FROM watermarks WHERE step = ? AND fingerprint = coalesce(?, fingerprint)"
        return self.db.value(sql, step, fingerprint) or 0

    def set_watermark(self, step: str, fingerprint: bytes, revision: int | None = None) -> None:
        """Record that a step is done up to a revision, by default the newest."""
        if revision is None:
            revision = self.db.value("SELECT max(revision) FROM findings") or 0
        self.db.execute("REPLACE INTO watermarks VALUES (?, ?, ?)", step, fingerprint, revision)

    def has_run(self, step: str) -> bool:
        return bool(self.db.value("SELECT 1 FROM watermarks WHERE step = ?", step))

    def forget_watermark(self, step: str) -> None:
        self.db.execute("DELETE FROM watermarks WHERE step = ?", step)

    def failures(self, limit: int = -1) -> list[tuple[int, str, str]]:
        """The item's number, the layer and the error, wherever a step failed."""
        sql = "SELECT item, layer, error FROM findings INDEXED BY failures WHERE error IS NOT NULL LIMIT ?"
        return self.db.execute(sql, limit).fetchall()

    def history(self, number: int) -> list[Event]:
        """An item's layers and logged events, the oldest first."""
        layers = self.db.execute("SELECT at, layer, value FROM findings WHERE item = ? AND layer != 'override'", number)
        logged = self.db.execute("SELECT at, event, detail FROM events WHERE item = ? ORDER BY rowid", number)
        found = [*sorted(layers, key=lambda row: layer_order(row[1])), *logged]
        return sorted((Event(at, name, orjson.loads(value)) for at, name, value in found), key=lambda event: event.at)

    def records(self, numbers: Collection[int]) -> list[Findings]:
        """All that came in for these items, with the records that later ones replaced."""
        sql = f"SELECT detail FROM events WHERE event = 'replaced' AND item IN {EACH}"
        replaced = map(orjson.loads, self.db.column(sql, each(numbers)))
        return [*replaced, *(stored.findings for stored in self.layer("record", numbers).values())]

    @contextmanager
    def side_by_side(self) -> Iterator[None]:
        """The items that are added meanwhile take their turns by source, and not as they happen to arrive."""
        if not self.has_run(_UNORDERED):  # otherwise this goes on from a crawl that was cut short
            self.set_watermark(_UNORDERED, b"", self.db.value("SELECT coalesce(max(number), 0) FROM items"))
        yield
        new = self.db.execute(
            "SELECT source, number FROM items WHERE number > ?", self.watermark(_UNORDERED)
        ).fetchall()
        turns = zip((number for _, number in sorted(new)), sorted(number for _, number in new), strict=True)
        with self.db.transaction():
            self.db.execute_many("REPLACE INTO turns VALUES (?, ?)", (pair for pair in turns if pair[0] != pair[1]))
            self.forget_watermark(_UNORDERED)

    def turns(self) -> dict[int, int]:
        """Each item's place in line, where that is not its number."""
        return dict(self.db.execute("SELECT item, turn FROM turns"))

    def erase(self, numbers: Collection[int]) -> None:
        """Delete items, with every row of every table that belongs to them."""
        with self._recounting(numbers):
            self.db.execute(f"DELETE FROM items WHERE number IN {EACH}", each(numbers))

    def log(self, number: int, event: str, detail: Mapping[str, Any]) -> None:
        """Add to an item's history."""
        self.db.execute(
            "INSERT INTO events (item, event, detail) VALUES (?, ?, ?)", number, event, orjson.dumps(detail)
        )

    def _insert(self, source: str, records: Mapping[str, Findings]) -> None:
        first = self.newest_number() + 1
        now = int(time.time())
        # Binding None is slow, so columns that no record fills are not named.
        filled = set().union(*records.values())
        keys = [key for key in (*_COLUMNS, "drop") if key in filled]
        columns = "".join(f", {'reason' if key == 'drop' else key}" for key in keys)
        numbered = list(enumerate(records.items(), first))
        self.db.execute_many(
            f"INSERT INTO items (number, id, source{columns}) VALUES (?, ?, ?{', ?' * len(keys)})",
            ((number, id_, source, *map(record.get, keys)) for number, (id_, record) in numbered),
        )
        self.db.execute_many(
            "INSERT INTO findings (item, layer, at, brief, value) VALUES (?, 'record', ?, ?, ?)",
            ((number, now, _summary(record), orjson.dumps(record)) for number, (_, record) in numbered),
        )
        self._tally(1, "number >= ?", first)

    def _write(self, layer: str, results: Mapping[int, Stored]) -> None:
        self.db.execute_many(
            "REPLACE INTO findings (item, layer, key, error, brief, value) VALUES (?, ?, ?, ?, ?, ?)",
            (
                (number, layer, key, findings.get("error"), _summary(findings), orjson.dumps(findings))
                for number, (findings, key) in results.items()
            ),
        )

    def _refresh_columns(self, numbers: Sequence[int]) -> None:
        sql = f"SELECT item, layer, brief FROM findings WHERE item IN {EACH} AND brief IS NOT NULL"
        summaries = _by_item(self.db.execute(sql, each(numbers)))
        with self._recounting(summaries):
            self.db.execute_many(
                f"UPDATE items SET {', '.join(f'{column} = ?' for column in _COLUMNS)} WHERE number = ?",
                ((*map(overlay(layers).get, _COLUMNS), number) for number, layers in summaries.items()),
            )

    @contextmanager
    def _recounting(self, numbers: Iterable[int]) -> Iterator[None]:
        """Keep the tallies in step with a change to these items' columns."""
        with self.db.transaction():
            self._tally(-1, f"number IN {EACH}", listed := each(numbers))
            yield
            self._tally(1, f"number IN {EACH}", listed)
            self.db.execute("DELETE FROM tallies WHERE items = 0")

    def _tally(self, sign: int, condition: str, parameter: object) -> None:
        self.db.execute(
            f"""
            INSERT INTO tallies SELECT json_array({_TALLIED}), {_TALLIED}, ? * count(*) FROM items WHERE {condition}
            GROUP BY {_TALLIED} ON CONFLICT DO UPDATE SET items = items + excluded.items
            """,
            sign,
            parameter,
        )


def _summary(findings: Findings) -> bytes | None:
    """The part of a layer that the store's columns repeat."""
    summary = {key: value for key, value in findings.items() if key in _SUMMARISED}
    return orjson.dumps(summary) if summary else None


def _by_item(rows: Iterable[tuple[int, str, bytes]]) -> dict[int, dict[str, Findings]]:
    layers: dict[int, dict[str, Findings]] = defaultdict(dict)
    for number, layer, value in rows:
        layers[number][layer] = orjson.loads(value)
    return layers
