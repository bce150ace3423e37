"""search.sqlite: all that finding items needs, worked out from the store and brought up to date whenever it is opened.

It is a file of its own, so that a reader can update it while another command holds the workspace, and so that a purge
can delete it whole: FTS5 keeps the words of a deleted row.
"""

import secrets
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

from parakh.corpus.folder import Corpus
from parakh.corpus.item import day_of
from parakh.corpus.runner import Progress, Runner, silent
from parakh.workbench.search import catalogue, words
from parakh.workbench.search.catalogue import ENTRY, Catalogue, profile_of
from parakh.workbench.search.words import WordIndex, searched_texts

INDEX_FILE = "search.sqlite"
_VERSION = 1
_LAYERS = ("record", "extract", "clean", "language", "images", "enrich", "translate", "override")
_COLUMNS = ("source", "kind", "language", "reason", "verdict", "label", "label_basis", "split")
_BATCH = 500
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_READ = ("BEGIN", "SELECT 1 FROM sqlite_schema")
_USING_A_COPY = threading.Lock()
_copies: dict[Path, sqlite3.Connection] = {}
_loaded: dict[bytes, Catalogue] = {}
"""The catalogue that this process last used, by its stamp."""


class _OutdatedError(Exception):
    """The index is of another store, or holds the words of an item that has been purged."""


class SearchIndex:
    def __init__(self, corpus: Corpus, db: sqlite3.Connection) -> None:
        self._corpus, self._db = corpus, db
        self.words = WordIndex(db)

    @property
    def catalogue(self) -> Catalogue:
        if (found := _loaded.get(stamp := self.saved("stamp"))) is None:
            _loaded.clear()
            found = _loaded[stamp] = Catalogue.load(self._db)
        return found

    def saved(self, name: str) -> Any:
        row = self._db.execute("SELECT value FROM saved WHERE name = ?", [name]).fetchone()
        return row and row[0]

    def catch_up(self, progress: Progress, to_save: Mapping[str, bytes]) -> None:
        """It ends in a transaction, so that all that is then read fits together."""
        self._db.execute("PRAGMA temp_store = MEMORY")
        self._wait_for(_READ, progress)
        if not to_save and self._indexed() == self._corpus.store.revision():
            return
        self._wait_for(("ROLLBACK", "BEGIN EXCLUSIVE"), progress)
        if (since := self._indexed()) is None:
            for statement in ("CREATE TABLE saved (name TEXT PRIMARY KEY, value)", *words.SCHEMA, *catalogue.SCHEMA):
                self._db.execute(statement)
            self._save({"identity": self._identity()})
        if since != (revision := self._corpus.store.revision()):
            self._update(self._corpus.store.changed_at_all(since or 0), progress)
        self._save({**to_save, "revision": revision})
        self._indexed()  # raises if a purge came meanwhile
        self._wait_for(("COMMIT", *_READ), progress)

    def _save(self, values: Mapping[str, object]) -> None:
        self._db.executemany("REPLACE INTO saved VALUES (?, ?)", values.items())

    def _wait_for(self, statements: Sequence[str], progress: Progress) -> None:
        """Whoever holds the index is doing the work that this would otherwise do."""
        for statement in statements:
            while True:
                try:
                    self._db.execute(statement).fetchall()
                    break
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorname != "SQLITE_BUSY":
                        raise
                    progress("waiting for another command to finish indexing", 0, None)

    def _identity(self) -> str:
        return f"{_VERSION} {self._corpus.marker} {len(self._corpus.store.tombstones.ids())}"

    def _indexed(self) -> int | None:
        """The store's revision when it was last indexed."""
        if not self._db.execute("SELECT 1 FROM sqlite_schema").fetchone():
            return None
        if self.saved("identity") != self._identity() or self.saved("revision") > self._corpus.store.revision():
            raise _OutdatedError
        return int(self.saved("revision"))

    def _update(self, changed: Sequence[int], progress: Progress) -> None:
        store, known = self._corpus.store, Catalogue.load(self._db).with_room_for(max(changed, default=0))
        profiles = {profile: place for place, profile in enumerate(known.profiles)}
        document = int(known.entries["document"].max())
        with self.words.adding(few=len(changed) < document // 5):
            for batch in Runner(self._corpus, progress).batches("index", changed, _BATCH):
                with self._corpus.db.transaction():
                    items = list(store.items(batch, _LAYERS))
                    columns = store.values(_COLUMNS, numbers := [item.number for item in items])
                entries, new = [], []
                for item, values, before in zip(items, columns, known.entries[numbers].tolist(), strict=True):
                    heading, rest = map(str.encode, searched_texts(item))
                    if (text := before[3:])[1] != (checksum := crc32(rest, crc32(heading, 1))):
                        text = (document := document + 1), checksum
                        new.append((document, heading, rest))
                    profile = profile_of(item, dict(zip(_COLUMNS, values, strict=True)))
                    place = profiles.setdefault(profile, len(profiles))
                    entries.append((place, day_of(item.published_at) or 0, len(rest), *text))
                known.entries[numbers] = np.array(entries, ENTRY)
                self.words.add(new)
        Catalogue(known.entries, list(profiles)).save(self._db, changed)
        self._save({"stamp": secrets.token_bytes(8)})


@contextmanager
def opened_index(
    corpus: Corpus, progress: Progress = silent, to_save: Mapping[str, bytes] = {}
) -> Iterator[SearchIndex]:
    """In a read-only folder or on a full disk, this process goes on with a copy in memory.

    `to_save` is what took long to work out. It is kept until a purge.
    """
    path = corpus.root / INDEX_FILE
    if path not in _copies:
        try:
            db = _on_disk(corpus, progress, to_save)
        except sqlite3.OperationalError, OSError:
            _copies[path] = _in_memory(path)
        else:
            with closing(db):
                yield SearchIndex(corpus, db)
            return
    with _USING_A_COPY:
        try:
            _copies[path].rollback()
            SearchIndex(corpus, _copies[path]).catch_up(progress, to_save)
        except _OutdatedError:
            _copies[path] = _in_memory()
            SearchIndex(corpus, _copies[path]).catch_up(progress, to_save)
        yield SearchIndex(corpus, _copies[path])


def save_in_index(corpus: Corpus, values: Mapping[str, bytes], progress: Progress) -> None:
    with opened_index(corpus, progress, values):
        pass


def update_index(corpus: Corpus, progress: Progress) -> None:
    _on_disk(corpus, progress, {}).close()


def delete_index(corpus: Corpus) -> None:
    for path in corpus.root.glob(f"{INDEX_FILE}*"):
        path.unlink(missing_ok=True)


def _on_disk(corpus: Corpus, progress: Progress, to_save: Mapping[str, bytes]) -> sqlite3.Connection:
    while True:
        with ExitStack() as stack:
            db = stack.enter_context(
                closing(sqlite3.connect(corpus.root / INDEX_FILE, timeout=1, isolation_level=None))
            )
            try:
                SearchIndex(corpus, db).catch_up(progress, to_save)
                stack.pop_all()
                return db
            except _OutdatedError:
                pass
            except sqlite3.DatabaseError as error:
                # With an empty index, it is the store that is damaged.
                if not (error.sqlite_errorname.startswith(_DAMAGED) and (corpus.root / INDEX_FILE).stat().st_size):
                    raise
        delete_index(corpus)


def _in_memory(copy_of: Path | None = None) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    if copy_of:
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"{copy_of.as_uri()}?mode=ro", uri=True)) as stored:
            stored.backup(db)
    return db
