"""The SQLite connection: WAL, migrations, transactions, and the tables that steps declare."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from parakh.corpus.errors import ParakhError

# Folder N holds the SQL that leads from version N - 1 to N. A released folder is never edited.
_MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("[0-9]*"), key=lambda folder: int(folder.name))
_LEAST_SQLITE = (3, 35)
_CANNOT_WRITE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")

EACH = "(SELECT value FROM json_each(?))"
"""`IN {EACH}` takes one parameter, made by `each`, however many values there are."""


def each(values: Iterable[int | str]) -> str:
    return orjson.dumps(list(values)).decode()


@dataclass(frozen=True)
class Table:
    """A step's own table, for what it can work out again. It is made afresh whenever its declaration changes.

    Args:
        name: Its name in the workspace's store.
        columns: Its columns and constraints, in SQL. They follow the column `item`, the number of the item that a
            row belongs to, and with which a purge erases it.
        indexes: The columns of each further index.
    """

    name: str
    columns: str
    indexes: tuple[str, ...] = ()

    @property
    def statements(self) -> list[str]:
        return [
            f"CREATE TABLE {self.name} (item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE, {self.columns})",
            *(f"CREATE INDEX {self.name}_{n} ON {self.name} ({on})" for n, on in enumerate(("item", *self.indexes))),
        ]


class Database:
    def __init__(self, path: Path, only_reading: bool = False) -> None:
        """With `only_reading`, a store opens even in a read-only folder or on a full disk."""
        if sqlite3.sqlite_version_info < _LEAST_SQLITE:
            raise ParakhError(f"Parakh needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}.")
        self._path = path
        try:
            self._connect()
            self.execute("PRAGMA journal_mode = WAL")
            self._migrate()
        except sqlite3.OperationalError as error:
            if not (only_reading and error.sqlite_errorname.startswith(_CANNOT_WRITE)):
                raise
            self.close()
            self._open_without_writing()
        # Otherwise freed pages would keep the text of a purged item.
        for pragma in ("secure_delete = ON", "synchronous = NORMAL", "foreign_keys = ON", "cache_size = -65536"):
            self.execute(f"PRAGMA {pragma}")
        if only_reading:
            self.execute("PRAGMA temp_store = MEMORY")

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
    def transaction(self, begin: str = "BEGIN") -> Iterator[None]:
        """All or nothing, on one view of the store. An inner transaction is part of the outer one."""
        if self._connection.in_transaction:
            yield
            return
        self.execute(begin)
        with self._connection:
            yield

    def has(self, table: Table) -> bool:
        """Whether the table exists, as it is declared now."""
        sql = "SELECT sql FROM sqlite_schema WHERE tbl_name = ? AND sql NOT NULL"
        return set(self.column(sql, table.name)) == set(table.statements)

    def has_name(self, name: str) -> bool:
        return bool(self.value("SELECT 1 FROM sqlite_schema WHERE name = ? COLLATE NOCASE", name))

    def make_table(self, table: Table) -> None:
        with self.transaction():
            self.drop_table(table.name)
            for statement in table.statements:
                self.execute(statement)

    def drop_table(self, name: str) -> None:
        self.execute(f"DROP TABLE IF EXISTS {name}")

    def copy_to(self, path: Path) -> None:
        with closing(sqlite3.connect(path)) as copy:
            self._connection.backup(copy)

    def close(self) -> None:
        self._connection.close()

    def _connect(self, options: str = "", pragma: str = "locking_mode = NORMAL") -> None:
        address = self._path.resolve().as_uri() + options
        self._connection = sqlite3.connect(address, timeout=30, isolation_level=None, check_same_thread=False, uri=True)
        self.execute(f"PRAGMA {pragma}")
        if (version := self.value("PRAGMA user_version")) > len(_MIGRATIONS):
            raise ParakhError(f"{self._path} was written by a newer Parakh (store version {version}). Upgrade Parakh.")

    def _open_without_writing(self) -> None:
        """Even to read, WAL mode makes an index of its log in a file. A lone reader can keep that in memory."""
        log = Path(f"{self._path}-wal")
        if log.exists() and log.stat().st_size and os.access(self._path, os.W_OK):
            self._connect(pragma="locking_mode = EXCLUSIVE")
        else:
            self._connect("?immutable=1")
        if self.value("PRAGMA user_version") < len(_MIGRATIONS):
            with closing(self._connection) as stored:
                self._connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
                stored.backup(self._connection)
            self._migrate()

    def _migrate(self) -> None:
        if self.value("PRAGMA user_version") == len(_MIGRATIONS):
            return
        self.execute("PRAGMA secure_delete = ON")
        # The version is read again under the lock, since two commands may open an old store at once.
        with self.transaction("BEGIN IMMEDIATE"):
            for folder in _MIGRATIONS[self.value("PRAGMA user_version") :]:
                for statement in _statements(folder):
                    self.execute(statement)
                self.execute(f"PRAGMA user_version = {folder.name}")


def _statements(folder: Path) -> Iterator[str]:
    statement = ""
    for path in sorted(folder.glob("*.sql")):
        for line in path.read_text(encoding="utf-8").splitlines(keepends=True):
            if sqlite3.complete_statement(statement := statement + line):
                yield statement
                statement = ""
