"""What is remembered of purged items, so that they cannot come back: their ids, and a hash of each text."""

from collections.abc import Iterable
from hashlib import blake2b

from parakh.corpus.database import EACH, Database, each
from parakh.corpus.text import loose_words, normalise, without_links

# Fewer words are no one's own: many posts say "Good morning".
_LEAST_WORDS = 3


class Purged:
    def __init__(self, db: Database) -> None:
        self._db = db

    def ids(self, among: Iterable[str] | None = None) -> set[str]:
        if among is None:
            return set(self._db.column("SELECT id FROM purged"))
        return set(self._db.column(f"SELECT id FROM purged WHERE id IN {EACH}", each(among)))

    def text_count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM purged_texts"))

    def has_text(self, text: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM purged_texts WHERE hash = ?", _hash(text)))

    def add(self, ids: Iterable[str], texts: Iterable[str]) -> None:
        self._db.execute_many("INSERT OR IGNORE INTO purged (id) VALUES (?)", ((id_,) for id_ in ids))
        hashes = ((hashed,) for hashed in map(_hash, texts) if hashed)
        self._db.execute_many("INSERT OR IGNORE INTO purged_texts VALUES (?)", hashes)


def _hash(text: str) -> bytes | None:
    found = loose_words(without_links(normalise(text)))
    return blake2b(" ".join(found).encode(), digest_size=12).digest() if len(found) >= _LEAST_WORDS else None
