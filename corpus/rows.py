"""An item as users see it. `export` and a release share these names."""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any

from corpus.folder import Corpus
from corpus.item import Item

Row = dict[str, Any]

FIELDS = (
    *("id", "external_id", "source", "url", "canonical_url", "licence"),
    *("kind", "title", "text", "statement", "author", "published_at"),
    *("language", "script", "code_mixed", "topic", "places", "normalised_text", "images", "social"),
    *("text_en", "back_translation", "translation_status", "translation", "translation_review"),
    *("rating", "claimant", "appearances", "reviewed_in", "appearance_of"),
    *("verdict", "label", "label_basis", "evidence", "rationales", "aligned"),
    *("status", "reason", "duplicate_of", "group", "split"),
)
_VALUES = attrgetter(*FIELDS)


def rows(corpus: Corpus, items: Iterable[Item]) -> Iterator[Row]:
    for item in items:
        row = dict(zip(FIELDS, _VALUES(item), strict=True))
        if not item.licence and item.source in corpus.sources:
            row["licence"] = corpus.sources[item.source].licence
        row["images"] = [{**image, "findings": item.picture_findings.get(image["sha256"])} for image in item.images]
        row["translation_status"] = item.translation_status or ("not_needed" if item.language == "en" else "pending")
        yield row
