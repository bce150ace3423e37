"""A text's words by their sound, and the step that keeps them for each item."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from parakh.corpus.database import EACH, Table, each
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Item
from parakh.corpus.sounds import consonants, sound
from parakh.corpus.steps import ItemStep
from parakh.corpus.store import Stored
from parakh.corpus.text import loose_words
from parakh.curation.search.opening import opening
from parakh.curation.wording import stop_words

TERM_COUNT = 1 << 20


class Indexed(NamedTuple):
    number: int
    kind: str
    kept: bool
    language: str
    terms: bytes


def terms_of(text: str) -> bytes:
    """The openings of its words, by sound: they survive a case ending, a misspelling and a change of script."""
    unwanted = stop_words()
    found = {term for word in loose_words(text) if word not in unwanted for term in _openings(word)}
    return array("I", sorted(found)).tobytes()


@lru_cache(maxsize=200_000)
def _openings(word: str) -> tuple[int, ...]:
    spoken, bare = f"{sound(word)} ", f"#{consonants(word)} "
    return tuple(crc32(term.encode()) % TERM_COUNT for term in (spoken[:3], spoken[:5], bare[:4]))


class IndexTerms(ItemStep[tuple[str, str, bool, str]]):
    """Its layer holds nothing but the key of its input, so that a change of that wakes the searches."""

    name = "terms"
    needs = ("clean", "language", "dedup")
    uses = ("claims",)
    tables = (Table("terms", "kind TEXT, kept INTEGER, language TEXT, terms BLOB"),)
    batch_size = 1024
    essential = False

    def select(self, item: Item) -> tuple[str, str, bool, str] | None:
        text = opening(item)
        return None if text is None else (text, item.kind, not item.reason, item.language or "")

    def measure(self, inputs: list[tuple[str, str, bool, str]]) -> list[Findings]:
        return [{"row": (*facts, terms_of(text))} for text, *facts in inputs]

    def commit(self, corpus: Corpus, items: Sequence[Item], results: Mapping[int, Stored]) -> None:
        rows = {number: findings.pop("row") for number, (findings, _) in results.items() if "row" in findings}
        gone = [number for number, (findings, key) in results.items() if not key or "error" in findings]
        corpus.db.execute(f"DELETE FROM terms WHERE item IN {EACH}", each((*rows, *gone)))
        corpus.db.execute_many("INSERT INTO terms VALUES (?, ?, ?, ?, ?)", ((n, *row) for n, row in rows.items()))
        super().commit(corpus, items, marked(results))


def marked(results: Mapping[int, Stored]) -> dict[int, Stored]:
    """For a step that keeps its findings in a table: each layer changes whenever its key does."""
    return {
        number: Stored(findings | {"details": {"key": key.hex()}} if key else findings, key)
        for number, (findings, key) in results.items()
    }


def indexed(corpus: Corpus, kinds: Sequence[str], only_kept: bool) -> Iterator[Indexed]:
    if corpus.db.has(IndexTerms.tables[0]):
        sql = f"SELECT * FROM terms WHERE kind IN {EACH} AND kept >= ? ORDER BY item"
        yield from map(Indexed._make, corpus.db.execute(sql, each(kinds), only_kept))
