"""Where the items' texts hold personal details. Workers search each text once, and later releases look it up."""

from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from operator import attrgetter
from typing import NamedTuple

import orjson

from parakh.corpus.database import EACH, Table, each
from parakh.corpus.item import Item
from parakh.corpus.languages import languages_digest
from parakh.corpus.personal.finder import Detail, details
from parakh.corpus.runner import Failure, Runner
from parakh.corpus.steps import digest

_FOUND = Table("found_details", "key BLOB NOT NULL, details BLOB NOT NULL")
_LONG_TEXTS = attrgetter("text", "title", "statement", "text_en", "back_translation")


class _Batch(NamedTuple):
    items: list[Item]
    known: dict[str, list[Detail]]
    unknown: list[tuple[int, bytes, list[str]]]
    """An item's number, its key and its texts."""


def with_details(
    runner: Runner, batches: Iterable[Sequence[int]]
) -> Iterator[tuple[list[Item], dict[str, list[Detail]]]]:
    """Each batch of items, with the details in their long texts."""
    db = runner.corpus.db
    if not db.has(_FOUND):
        db.make_table(_FOUND)
    for batch, outputs in runner.map(_search, _looked_up(runner, batches)):
        rows = []
        for (number, key, texts), found in zip(batch.unknown, outputs, strict=True):
            if not isinstance(found, Failure):
                batch.known.update(zip(texts, found, strict=True))
                rows.append((number, key, orjson.dumps(found, default=tuple)))
        with db.transaction():
            db.execute(f"DELETE FROM found_details WHERE item IN {EACH}", each(row[0] for row in rows))
            db.execute_many("INSERT INTO found_details VALUES (?, ?, ?)", rows)
        yield batch.items, batch.known


def _looked_up(runner: Runner, batches: Iterable[Sequence[int]]) -> Iterator[tuple[_Batch, list[list[str]]]]:
    corpus, rules = runner.corpus, _rules_digest()
    for numbers in batches:
        batch = _Batch(list(corpus.store.items(numbers)), {}, [])
        stored = dict(corpus.db.execute(f"SELECT key, details FROM found_details WHERE item IN {EACH}", each(numbers)))
        for item in batch.items:
            texts = list(dict.fromkeys(filter(None, _LONG_TEXTS(item))))
            if (key := digest(rules, item.number, texts)) in stored:
                found = ([Detail(*one) for one in some] for some in orjson.loads(stored[key]))
                batch.known.update(zip(texts, found, strict=True))
            else:
                batch.unknown.append((item.number, key, texts))
        yield batch, [texts for _, _, texts in batch.unknown]


def _search(texts_of_items: list[list[str]]) -> list[list[list[Detail]]]:
    return [list(map(details, texts)) for texts in texts_of_items]


def _rules_digest() -> str:
    """Of the rules themselves, so that nothing which older rules missed can reach a release."""
    modules = (one for one in files("parakh.corpus.personal").iterdir() if one.name.endswith(".py"))
    return digest(sorted(one.read_text("utf-8") for one in modules), languages_digest()).hex()
