"""The kind of rows that state none. It is one for a whole source, so it says nothing about a row's length or label."""

from collections.abc import Sequence
from typing import Literal

from parakh.corpus.store import Store
from parakh.crawler.importing.readers.table import ASSUMED_ARTICLE, Table

_AT_ONCE = 1000  # items


def default_kind(store: Store, source: str, tables: Sequence[Table]) -> Literal["article", "post"]:
    """Articles only if that drops no text as too short."""
    has_posts = store.exists("source = ? AND kind = 'post'", source)
    return "article" if not has_posts and all(table.holds_articles() for table in tables) else "post"


def turn_into_posts(store: Store, source: str) -> int:
    """Make posts of the rows that earlier imports took for articles, and give their number."""
    numbers, turned = store.select("source = ? AND kind = 'article'", source), 0
    for start in range(0, len(numbers), _AT_ONCE):
        posts = {}
        for number, stored in store.layer("record", numbers[start : start + _AT_ONCE]).items():
            record = {**stored.findings, "kind": "post"}
            details = record.pop("details", {})
            if details.pop(ASSUMED_ARTICLE, False):
                posts[number] = {**record, "details": details} if details else record
        store.save("record", posts)
        turned += len(posts)
    return turned
