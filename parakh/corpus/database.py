"""The SQLite connection: WAL, migrations and transactions."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import orjson

from parakh.corpus.errors import ParakhError

# Folder N holds the SQL that leads from version N - 1 to N. A released folder is never edited.
_MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("[0-9]*"), key=lambda folder: int(folder.name))

EACH = "(SELECT value FROM json_each(?))"
"""`IN {EACH}` takes one parameter, made by `each`, however many values there are."""


def each(values: Iterable[int | str]) -> str:
    return orjson.dumps(list(values)).decode()


class Database:
    def __init__(self, path: Path) -> None:
        # Even to read, WAL mode makes files beside the store, unless a writer has them open already.
        frozen = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
        address = path.resolve().as_uri() + "?immutable=1" * frozen
        self._connection = sqlite3.connect(address, timeout=30, isolation_level=None, check_same_thread=False, uri=True)
        version = self.value("PRAGMA user_version")
        if version > len(_MIGRATIONS):
            raise ParakhError(f"{path} was written by a newer Parakh (store version {version}). Upgrade Parakh.")
        for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON", "cache_size = -65536"):
            self.execute(f"PRAGMA {pragma}")
        # Otherwise freed pages would keep the text of a purged item.
        self.execute("PRAGMA secure_delete = ON")
        for folder in _MIGRATIONS[version:]:
            script = "".join(path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.sql")))
            self._connection.executescript(f"BEGIN IMMEDIATE; {script} PRAGMA user_version = {folder.name}; COMMIT;")

    def execute(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        return self._connection.execute(sql, parameters)

    def execute_many(self, sql: str, rows: Iterable[tuple[object, ...]]) -> None:
        self._connection.executemany(sql, rows)

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.execute(sql, *parameters).fetchone()
        return row[0] if row else None

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.execute(sql, *parameters)]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, on one view of the store. An inner transaction is part of the outer one."""
        if self._connection.in_transaction:
            yield
            return
        self.execute("BEGIN")
        with self._connection:
            yield

    def copy_to(self, path: Path) -> None:
        with closing(sqlite3.connect(path)) as copy:
            self._connection.backup(copy)

    def close(self) -> None:
        self._connection.close()
