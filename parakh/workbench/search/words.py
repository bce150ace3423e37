"""The items' words, in FTS5.

FTS5 cuts text only at spaces and ASCII punctuation, which is quick and leaves vowel signs in their words. What else
clings to a token, and how it is spelt, is worked out once for each distinct token, in the table `spellings`.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from parakh.corpus.database import EACH, each
from parakh.corpus.item import Item
from parakh.corpus.sounds import as_devanagari
from parakh.corpus.text import loose, normalise, words
from parakh.workbench.search.spellings import indic_keys, key_of, latin_keys, likeliest
from parakh.workbench.wording import comparable

_FTS = "fts5(text, content='', tokenize=ascii, detail=none, columnsize=0)"
SCHEMA = (
    f"CREATE VIRTUAL TABLE texts USING {_FTS}",
    # With FTS5's default of a megabyte, merging its many small segments takes two thirds of the time.
    f"INSERT INTO texts (texts, rank) VALUES ('hashsize', {32 << 20})",
    "CREATE TABLE spellings (key TEXT, word TEXT, token TEXT, PRIMARY KEY (key, word, token)) WITHOUT ROWID",
)
_LONGEST_TOKEN = 1_000  # bytes
_LAST_CHARACTER = "\U0010ffff"


class Spellings(NamedTuple):
    """The words of the corpus that a word of a query stands for."""

    exact: set[str]
    indic: set[str]
    """The same word in an Indic script other than the query's."""
    romanised: set[str]
    """These count only in romanised text: many of them are English words too."""


def searched_words(text: str) -> list[str]:
    return list(map(comparable, words(text)))


def searched_texts(item: Item) -> tuple[str, str]:
    """What a word counts for more in, and all the rest."""
    heading = "\n".join(dict.fromkeys(filter(None, (item.statement, item.title))))
    in_pictures = (findings["text"] for findings in item.picture_findings.values())
    rest = "\n".join(filter(None, (item.text, item.text_en or item.given_text_en, *in_pictures)))
    # Chinese has no spaces to cut it at.
    return (" ".join(words(heading)), " ".join(words(rest))) if item.script == "Hani" else (heading, rest)


class WordIndex:
    """A document is two rows: its heading, and then the rest. A text that changes becomes a new document."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._tables = ["texts"]

    @contextmanager
    def adding(self, few: bool) -> Iterator[None]:
        """FTS5 lists the tokens only of a whole table, so `few` documents also go into a table of their own."""
        source = "temp, new_texts" if few else "main, texts"
        self._db.execute(f"CREATE VIRTUAL TABLE temp.new_texts USING {_FTS}")
        self._db.execute(f"CREATE VIRTUAL TABLE temp.tokens USING fts5vocab({source}, row)")
        self._tables = ["texts", *["new_texts"] * few]
        yield
        sql = "SELECT CAST(term AS BLOB) FROM tokens WHERE length(CAST(term AS BLOB)) <= ?"
        tokens = [token.decode() for (token,) in self._db.execute(sql, [_LONGEST_TOKEN])]
        rows = [(key_of(word), word, token) for token in tokens for word in _words_of(token)]
        self._db.executemany("INSERT OR IGNORE INTO spellings VALUES (?, ?, ?)", rows)
        for table in ("tokens", "new_texts"):
            self._db.execute(f"DROP TABLE temp.{table}")

    def add(self, documents: Iterable[tuple[int, bytes, bytes]]) -> None:
        """Each is a number that is higher than any before, with `searched_texts` in UTF-8."""
        rows = [(2 * number + part, text) for number, *texts in documents for part, text in enumerate(texts) if text]
        for table in self._tables:
            self._db.executemany(f"INSERT INTO {table} (rowid, text) VALUES (?, ?)", rows)

    def spellings(self, word: str, is_opening: bool, exactly: bool) -> Spellings:
        """With `is_opening`, of all the words that begin so."""
        key = key_of(word).removesuffix("अ") if is_opening and len(word) > 1 else key_of(word)

        def named(costs: Mapping[str, int]) -> dict[str, int]:
            """The words that have these keys, each with the least of their costs."""
            sql = """
                SELECT word, min(value) FROM json_each(?) AS wanted, spellings
                ON spellings.key BETWEEN wanted.key AND wanted.key || ? GROUP BY word
            """
            return dict(self._db.execute(sql, (orjson.dumps(costs).decode(), _LAST_CHARACTER * is_opening)))

        def same(one: str, other: str) -> bool:
            return one.startswith(other) if is_opening else one == other

        alike = named({key: 0})
        exact = {found for found in alike if same(found, word)}
        if exactly:
            return Spellings(exact, set(), set())
        begins_a_key = cache(self._begins_a_key)
        if word.isascii():
            indic = likeliest(word, named(indic_keys(key, is_opening, begins_a_key)), is_opening)
        else:
            indic = {found for found in alike if same(as_devanagari(found), as_devanagari(word))}
        return Spellings(exact, indic - exact, named(latin_keys(key, is_opening, begins_a_key)).keys() - exact)

    def holding(self, wanted: Iterable[str]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The documents that have one of these words, and those that have one in their heading."""
        sql = f"""
            SELECT group_concat(texts.rowid)
            FROM (SELECT DISTINCT token FROM spellings WHERE key IN {EACH} AND word IN {EACH})
            CROSS JOIN texts ON texts MATCH '"' || token || '"'
        """
        (listed,) = self._db.execute(sql, (each(map(key_of, wanted := list(wanted))), each(wanted))).fetchone()
        rows = np.fromstring(listed or "", np.intp, sep=",")
        return rows >> 1, rows[rows & 1 == 0] >> 1

    def _begins_a_key(self, opening: str) -> bool:
        sql = "SELECT 1 FROM spellings WHERE key BETWEEN ?1 AND ?1 || ?2 LIMIT 1"
        return bool(self._db.execute(sql, (opening, _LAST_CHARACTER)).fetchone())


def _words_of(token: str) -> list[str]:
    """The text of an item that has not been cleaned yet may hold invisible characters."""
    return [token] if token.isascii() else list(map(loose, words(token if token.isprintable() else normalise(token))))
