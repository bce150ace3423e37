"""What is remembered of purged items, so that they cannot come back: their ids, and hashes of their texts."""

from collections.abc import Callable, Iterable
from hashlib import blake2b
from itertools import dropwhile

from parakh.corpus.database import EACH, Database, each
from parakh.corpus.languages import known_languages
from parakh.corpus.text import HANDLE, HASHTAG, loose_words, normalise, sentences, without_links, words

# Fewer words are no one's own: many posts say "Good morning".
_LEAST_WORDS = 3
_LEAST_IN_A_SENTENCE = 6
_LONG_TEXT = 50  # words
_LEAST_REPEATED = 0.85  # of a long text's words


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
        return TextHashes(text).is_repost(lambda one: self._db.value("SELECT 1 FROM purged_texts WHERE hash = ?", one))

    def add(self, ids: Iterable[str], texts: Iterable[str]) -> None:
        self._db.execute_many("INSERT OR IGNORE INTO purged (id) VALUES (?)", ((id_,) for id_ in ids))
        hashes = ((hashed,) for text in texts for hashed in TextHashes(text).all)
        self._db.execute_many("INSERT OR IGNORE INTO purged_texts VALUES (?)", hashes)


class TextHashes:
    """Enough to know a text again when it has other links, tags and handles or, if it is long, a line more or less."""

    def __init__(self, text: str) -> None:
        text = without_links(normalise(text))
        whole = loose_words(text)
        untagged = loose_words(_untagged(text)) if "#" in text or "@" in text else whole
        self._wholes = {_hash(found) for found in (whole, untagged) if len(found) >= _LEAST_WORDS}
        parts = map(loose_words, sentences(text)) if len(whole) >= _LONG_TEXT else ()
        self._sentences = [(_hash(found, b"sentence"), len(found)) for found in parts]
        self._words = len(whole)

    @property
    def all(self) -> set[bytes]:
        # A short sentence could be guessed from its hash.
        return self._wholes.union(hashed for hashed, size in self._sentences if size >= _LEAST_IN_A_SENTENCE)

    def is_repost(self, is_known: Callable[[bytes], object]) -> bool:
        """`is_known` says whether a hash is one of the earlier texts'."""
        repeated = sum(size for hashed, size in self._sentences if is_known(hashed))
        return any(map(is_known, self._wholes)) or repeated > _LEAST_REPEATED * self._words


def _untagged(text: str) -> str:
    """Without the handles before it, and the tags and handles after it. A tag that opens it may be its subject."""
    pieces = text.removeprefix("RT ").split()
    while pieces and (HASHTAG.match(pieces[-1]) or HANDLE.match(pieces[-1]) or not words(pieces[-1])):
        pieces.pop()
    # In "Schools are shut in #Pune" the tag is part of the sentence.
    if pieces and pieces[-1].lower() in known_languages()["en"].vocabulary.stop_words:
        return text
    return " ".join(dropwhile(HANDLE.match, pieces))


def _hash(found: list[str], of: bytes = b"") -> bytes:
    return blake2b(" ".join(found).encode(), digest_size=12, person=of).digest()
