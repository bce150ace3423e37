"""An item as users see it. `export` and a release share these names."""

from collections.abc import Iterable, Iterator
from typing import Any

from corpus.folder import Corpus
from corpus.item import Item

Row = dict[str, Any]

FIELDS = (
    *("id", "external_id", "source", "url", "canonical_url", "licence"),
    *("kind", "title", "text", "statement", "author", "published_at"),
    *("language", "script", "code_mixed", "images"),
    *("rating", "claimant", "appearances", "reviewed_in", "verdict", "label", "label_basis"),
    *("status", "reason", "duplicate_of", "group", "split"),
)


def rows(corpus: Corpus, items: Iterable[Item]) -> Iterator[Row]:
    for item in items:
        row = {name: getattr(item, name) for name in FIELDS}
        if not item.licence and item.source in corpus.sources:
            row["licence"] = corpus.sources[item.source].licence
        yield row
