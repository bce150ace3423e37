"""What a frozen encoder has computed, by content: on disk for datasets, and otherwise for a moment in memory."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager

import torch
from filelock import FileLock
from safetensors.torch import load, save

from parakh.corpus.errors import ParakhError
from parakh.corpus.models import cache_folder
from parakh.corpus.steps import digest

_RECENT = 64
_SCHEMA = """
    PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS features (key BLOB PRIMARY KEY, tensor BLOB NOT NULL)
"""


class FeatureCache:
    def __init__(self, most_gb: float, *recipe: object) -> None:
        """`recipe` is everything but the input that the features depend on."""
        self._path = cache_folder() / "features" / f"{digest(*recipe).hex()}.sqlite"
        self._most_bytes = most_gb * 1e9
        self._db: sqlite3.Connection | None = None
        self._recent: dict[bytes, torch.Tensor] = {}

    @contextmanager
    def on_disk(self) -> Iterator[None]:
        if self._db or not self._most_bytes:
            yield
            return
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._path, timeout=120)) as self._db:
                # SQLite does not wait for another process that is also switching to WAL.
                with FileLock(f"{self._path}.lock"):
                    self._db.executescript(_SCHEMA)
                yield
        except sqlite3.Error as error:
            raise ParakhError(f"The cache {self._path} cannot be used ({error}). Delete it, and try again.") from None
        finally:
            self._db = None

    def has(self, given: object) -> bool:
        key = digest(given)
        stored = self._db and self._db.execute("SELECT 1 FROM features WHERE key = ?", (key,)).fetchone()
        return bool(stored) or key in self._recent

    def get(self, inputs: Sequence[object], compute: Callable[[list[int]], list[torch.Tensor]]) -> list[torch.Tensor]:
        """The features of each input. `compute` is given the positions of those that are not yet known."""
        keys = [digest(one) for one in inputs]
        found = {key: known for key in keys if (known := self._read(key)) is not None}
        if missing := {key: at for at, key in enumerate(keys) if key not in found}:
            with torch.no_grad():
                computed = dict(zip(missing, (one.cpu() for one in compute(list(missing.values()))), strict=True))
            self._write(computed)
            found |= computed
        return [found[key] for key in keys]

    def _read(self, key: bytes) -> torch.Tensor | None:
        stored = self._db and self._db.execute("SELECT tensor FROM features WHERE key = ?", (key,)).fetchone()
        return load(stored[0])["features"] if stored else self._recent.get(key)

    def _write(self, computed: dict[bytes, torch.Tensor]) -> None:
        if self._db and self._path.stat().st_size < self._most_bytes:
            rows = [(key, save({"features": tensor.contiguous()})) for key, tensor in computed.items()]
            with self._db:
                self._db.executemany("INSERT OR IGNORE INTO features VALUES (?, ?)", rows)
        else:
            self._recent = dict([*self._recent.items(), *computed.items()][-_RECENT:])
